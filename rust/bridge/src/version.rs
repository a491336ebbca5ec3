//! Asks an open library for its version.

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::NonNull;

use crate::library::SharedObject;

/// The function that tells a library's version, by its signature. The library's manifest says which it is.
#[derive(Clone, Copy)]
pub enum VersionQuery {
    /// `status f(int *version)`
    Whole(&'static CStr),
    /// `status f(int *major, int *minor)`, in C's own calling convention.
    MajorAndMinor(&'static CStr),
    /// `status f(libraryPropertyType type, int *value)`
    Property(&'static CStr),
}

const MAJOR_VERSION: c_int = 0;
const MINOR_VERSION: c_int = 1;

impl VersionQuery {
    /// 12040 for 12.4, or the status of the failure. None if the library lacks the function.
    pub(crate) fn ask(self, library: &SharedObject) -> Option<Result<c_int, c_int>> {
        let (Self::Whole(name) | Self::MajorAndMinor(name) | Self::Property(name)) = self;
        let address = library.address_of(name.to_bytes_with_nul())?;
        let (mut major, mut minor) = (0, 0);
        let status = match self {
            Self::Whole(_) => {
                let mut version = 0;
                // SAFETY: the manifest gives the function this signature.
                let whole = unsafe { transmute::<NonNull<c_void>, extern "system" fn(&mut c_int) -> c_int>(address) };
                let status = whole(&mut version);
                return Some(if status == 0 { Ok(version) } else { Err(status) });
            }
            Self::MajorAndMinor(_) => {
                type Both = extern "C" fn(&mut c_int, &mut c_int) -> c_int;
                // SAFETY: the manifest gives the function this signature.
                let both = unsafe { transmute::<NonNull<c_void>, Both>(address) };
                both(&mut major, &mut minor)
            }
            Self::Property(_) => {
                type Property = extern "system" fn(c_int, &mut c_int) -> c_int;
                // SAFETY: the manifest gives the function this signature.
                let property = unsafe { transmute::<NonNull<c_void>, Property>(address) };
                match property(MAJOR_VERSION, &mut major) {
                    0 => property(MINOR_VERSION, &mut minor),
                    failure => failure,
                }
            }
        };
        Some(if status == 0 {
            Ok(major.saturating_mul(1000).saturating_add(minor.saturating_mul(10)))
        } else {
            Err(status)
        })
    }
}
