//! Loading PTX and launching its kernels.

mod arguments;
pub mod function;
mod jit;
pub mod launch;
pub mod library;
pub mod link;
pub mod module;
mod occupancy;
