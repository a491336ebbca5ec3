//! Loading PTX and launching its kernels.

pub mod function;
mod jit;
pub mod launch;
pub mod library;
pub mod link;
pub mod module;
mod occupancy;
