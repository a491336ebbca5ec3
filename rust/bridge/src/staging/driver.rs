//! The driver functions that staged copies need, with `Result` in place of a status.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::transmute;
use std::ptr;

use crate::arrays::Direction;
use crate::library::{Library, Symbol};

/// A `CUresult` other than success.
pub type Status = c_int;
pub type DevicePointer = usize;

const ERROR_NOT_READY: Status = 600;
const ERROR_NOT_SUPPORTED: Status = 801;
const HOST_REGISTER_PORTABLE: c_uint = 1;
const STREAM_NON_BLOCKING: c_uint = 1;
const EVENT_DISABLE_TIMING: c_uint = 2;
const CAPTURE_MODE_RELAXED: c_int = 2;
const POINTER_ATTRIBUTE_CONTEXT: c_int = 1;
const POINTER_ATTRIBUTE_MEMORY_TYPE: c_int = 2;

/// Calls a driver export. A driver that lacks it answers "not supported", and the copy takes a plainer route.
macro_rules! call {
    ($name:literal($($argument:expr => $type:ty),*)) => {{
        static SYMBOL: Symbol = Symbol::new(Library::Driver, $name, 0);
        match SYMBOL.find().map(|entry| {
            transmute::<*mut c_void, unsafe extern "system" fn($($type),*) -> c_int>(entry.as_ptr())($($argument),*)
        }) {
            Some(0) => Ok(()),
            status => Err(status.unwrap_or(ERROR_NOT_SUPPORTED)),
        }
    }};
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Rectangle {
    pub source: End,
    pub destination: End,
    pub width: usize,
    pub height: usize,
}

#[repr(C)]
pub struct End {
    pub x: usize,
    pub y: usize,
    pub memory_type: u32,
    pub host: *mut u8,
    pub device: DevicePointer,
    pub array: usize,
    pub pitch: usize,
}

/// A context. The handle is used again after a destruction or a reset; the id never is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Context {
    pub handle: usize,
    pub id: u64,
}

impl Context {
    pub fn current() -> Result<Self, Status> {
        let (mut handle, mut id) = (0, 0);
        // SAFETY: both outputs are locals. A null context means the current one, and fails if there is none.
        unsafe {
            call!(c"cuCtxGetCurrent"(&mut handle => *mut usize))?;
            call!(c"cuCtxGetId"(0 => usize, &mut id => *mut u64))?;
        }
        Ok(Self { handle, id })
    }

    /// Makes the context current until the result is dropped.
    ///
    /// # Safety
    /// The context must be alive.
    pub unsafe fn enter(self) -> Result<Entered, Status> {
        // SAFETY: the caller's promise.
        unsafe { call!(c"cuCtxPushCurrent_v2"(self.handle => usize)) }.map(|()| Entered(()))
    }
}

pub struct Entered(());

impl Drop for Entered {
    fn drop(&mut self) {
        let mut popped = 0;
        // SAFETY: the output is a local.
        let _ = unsafe { call!(c"cuCtxPopCurrent_v2"(&mut popped => *mut usize)) };
    }
}

/// While it lives, this thread may pin memory and wait for streams without invalidating a capture that is under way.
/// A plain blocking copy leaves the capture of a non-blocking stream intact, so a staged one must too.
pub struct RelaxedCapture(c_int);

impl RelaxedCapture {
    pub fn new() -> Result<Self, Status> {
        Self::exchange(CAPTURE_MODE_RELAXED).map(Self)
    }

    fn exchange(mut mode: c_int) -> Result<c_int, Status> {
        // SAFETY: the argument is a local.
        unsafe { call!(c"cuThreadExchangeStreamCaptureMode"(&mut mode => *mut c_int)) }.map(|()| mode)
    }
}

impl Drop for RelaxedCapture {
    fn drop(&mut self) {
        let _ = Self::exchange(self.0);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stream(pub usize);

impl Stream {
    pub const DEFAULT: Self = Self(0);

    /// A stream that waits for no other.
    pub fn private() -> Result<Self, Status> {
        let mut handle = 0;
        // SAFETY: the output is a local.
        unsafe { call!(c"cuStreamCreate"(&mut handle => *mut usize, STREAM_NON_BLOCKING => c_uint)) }?;
        Ok(Self(handle))
    }

    /// Whether work sent to the stream would be run, and neither captured nor refused because of a capture.
    ///
    /// # Safety
    /// The stream's context must be alive.
    pub unsafe fn runs_work(self) -> bool {
        let mut capture = 0;
        // SAFETY: the caller's promise, and the output is a local.
        unsafe { call!(c"cuStreamIsCapturing"(self.0 => usize, &mut capture => *mut c_int)) }.is_ok() && capture == 0
    }

    /// A number that no other stream ever gets, if the stream is one of `context`.
    ///
    /// # Safety
    /// The stream's context must be alive.
    pub unsafe fn id_in(self, context: Context) -> Option<u64> {
        let (mut handle, mut id) = (0, 0);
        // SAFETY: the caller's promise, and both outputs are locals.
        unsafe {
            call!(c"cuStreamGetCtx"(self.0 => usize, &mut handle => *mut usize)).ok()?;
            call!(c"cuStreamGetId"(self.0 => usize, &mut id => *mut u64)).ok()?;
        }
        (handle == context.handle).then_some(id)
    }

    /// # Safety
    /// The stream's context must be alive.
    pub unsafe fn synchronize(self) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe { call!(c"cuStreamSynchronize"(self.0 => usize)) }
    }

    /// # Safety
    /// The stream's context must be alive, and `host` valid for `bytes` until the stream has done the copy.
    pub unsafe fn copy(self, way: Direction, device: DevicePointer, host: *mut u8, bytes: usize) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe {
            match way {
                Direction::ToDevice => {
                    call!(c"cuMemcpyHtoDAsync_v2"(device => usize, host => *mut u8, bytes => usize, self.0 => usize))
                }
                Direction::FromDevice => {
                    call!(c"cuMemcpyDtoHAsync_v2"(host => *mut u8, device => usize, bytes => usize, self.0 => usize))
                }
            }
        }
    }

    /// # Safety
    /// As for [`Self::copy`].
    pub unsafe fn copy_rectangle(self, rectangle: &Rectangle) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe { call!(c"cuMemcpy2DAsync_v2"(rectangle => *const Rectangle, self.0 => usize)) }
    }
}

#[derive(Clone, Copy)]
pub struct Event(usize);

impl Event {
    pub fn new() -> Result<Self, Status> {
        let mut handle = 0;
        // SAFETY: the output is a local.
        unsafe { call!(c"cuEventCreate"(&mut handle => *mut usize, EVENT_DISABLE_TIMING => c_uint)) }?;
        Ok(Self(handle))
    }

    /// # Safety
    /// The context of event and stream must be alive.
    pub unsafe fn record(self, stream: Stream) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe { call!(c"cuEventRecord"(self.0 => usize, stream.0 => usize)) }
    }

    /// # Safety
    /// The event's context must be alive.
    pub unsafe fn synchronize(self) -> Result<(), Status> {
        // SAFETY: the caller's promise.
        unsafe { call!(c"cuEventSynchronize"(self.0 => usize)) }
    }

    /// Any other failure than "not ready" means that the context is lost, and its work with it.
    ///
    /// # Safety
    /// The event's context must be alive.
    pub unsafe fn is_pending(self) -> bool {
        // SAFETY: the caller's promise.
        unsafe { call!(c"cuEventQuery"(self.0 => usize)) == Err(ERROR_NOT_READY) }
    }
}

/// The driver's own blocking copy.
///
/// # Safety
/// `host` must be valid for `bytes`.
pub unsafe fn copy(way: Direction, device: DevicePointer, host: *mut u8, bytes: usize) -> Result<(), Status> {
    // SAFETY: the caller's promise.
    unsafe {
        match way {
            Direction::ToDevice => call!(c"cuMemcpyHtoD_v2"(device => usize, host => *mut u8, bytes => usize)),
            Direction::FromDevice => call!(c"cuMemcpyDtoH_v2"(host => *mut u8, device => usize, bytes => usize)),
        }
    }
}

/// Whether the range lies in one allocation, so that the driver accepts it in pieces exactly if it accepts it whole.
pub fn is_one_allocation(device: DevicePointer, bytes: usize) -> bool {
    let (mut base, mut size) = (0, 0);
    // SAFETY: both outputs are locals.
    let found =
        unsafe { call!(c"cuMemGetAddressRange_v2"(&mut base => *mut usize, &mut size => *mut usize, device => usize)) };
    found.is_ok() && size.checked_sub(device.wrapping_sub(base)).is_some_and(|room| bytes <= room)
}

/// Whether another context than the current one has allocated this memory. That of pools and mappings has no context.
pub fn is_of_other_context(device: DevicePointer) -> bool {
    let mut owner = 0;
    // SAFETY: this attribute is a context, and the address is only looked up.
    let found = unsafe {
        call!(c"cuPointerGetAttribute"(&mut owner => *mut usize, POINTER_ATTRIBUTE_CONTEXT => c_int, device => usize))
    };
    found.is_ok() && owner != 0 && Context::current().is_ok_and(|context| context.handle != owner)
}

/// Whether the driver knows this host address, as pinned or managed memory.
pub fn is_known(host: *mut u8) -> bool {
    let mut kind = 0;
    let output = ptr::from_mut::<c_uint>(&mut kind);
    // SAFETY: this attribute is an unsigned int, and the address is only looked up.
    let found = unsafe {
        call!(c"cuPointerGetAttribute"(output => *mut c_uint, POINTER_ATTRIBUTE_MEMORY_TYPE => c_int, host => *mut u8))
    };
    found.is_ok()
}

/// Pins memory for every context, until the current one ends.
///
/// # Safety
/// The memory must not be freed while it is pinned.
pub unsafe fn pin(host: *mut u8, bytes: usize) -> Result<(), Status> {
    // SAFETY: the caller's promise.
    unsafe { call!(c"cuMemHostRegister_v2"(host => *mut u8, bytes => usize, HOST_REGISTER_PORTABLE => c_uint)) }
}

/// # Safety
/// No copy may be using the memory.
pub unsafe fn unpin(host: *mut u8) -> Result<(), Status> {
    // SAFETY: the caller's promise.
    unsafe { call!(c"cuMemHostUnregister"(host => *mut u8)) }
}
