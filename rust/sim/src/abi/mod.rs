//! The C side of the driver: pointers, structs, status codes, and the way into and out of an export.

pub mod entry;
pub mod pointer;
pub mod status;
pub mod structs;

/// What nearly every file of exports needs.
pub mod prelude {
    pub use super::entry::{call, guard, locked};
    pub use super::pointer::{Ptr, Text};
    pub use super::status::{self, Code, Error, INVALID_HANDLE, INVALID_VALUE, NOT_SUPPORTED, Result, ensure};
    pub use crate::driver::{Driver, Handle};
}
