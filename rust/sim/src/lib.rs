//! A simulated GPU behind the CUDA driver's C ABI.
//!
//! All state lives in one [`driver::Driver`] behind one lock. An export checks its arguments and queues work under
//! that lock; waiting, running kernels and calling the user's functions all happen outside it. Handles are numbers that
//! are never reused, so a stale one is always recognised. Device memory is host memory that `memory::space` accounts
//! for.

mod abi;
mod code;
mod context;
mod device;
mod driver;
#[rustfmt::skip]
mod generated;
mod graph;
mod log;
mod memory;
mod settings;
mod stream;
