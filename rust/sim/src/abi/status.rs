//! The driver's status codes, with their names and descriptions.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use super::entry::guard;
use super::pointer::Ptr;

/// `CUresult`.
pub type Code = u32;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// A failing status, and the explanation that goes to the driver's log.
#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    pub reason: Option<Arc<str>>,
}

impl Error {
    pub fn name(&self) -> &'static str {
        describe(self.code).map_or("", |(name, _)| name.trim_end_matches('\0'))
    }

    pub fn because(self, reason: impl Into<Arc<str>>) -> Error {
        Error { code: self.code, reason: Some(reason.into()) }
    }
}

pub fn ensure(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

macro_rules! errors {
    ($($name:ident = $code:literal, $description:literal;)*) => {
        $(
            #[allow(dead_code, reason = "every code has a name, though the simulator returns only some")]
            pub const $name: Error = Error { code: $code, reason: None };
        )*

        /// The NUL-terminated name and the description of a code.
        fn describe(code: Code) -> Option<(&'static str, &'static CStr)> {
            match code {
                0 => Some(("CUDA_SUCCESS\0", c"no error")),
                $($code => Some((concat!("CUDA_ERROR_", stringify!($name), "\0"), $description)),)*
                _ => None,
            }
        }
    };
}

errors! {
    INVALID_VALUE = 1, c"an argument is invalid";
    OUT_OF_MEMORY = 2, c"out of memory";
    NOT_INITIALIZED = 3, c"the driver is not initialized";
    DEINITIALIZED = 4, c"the driver is shutting down";
    PROFILER_DISABLED = 5, c"another tool has disabled the profiler";
    PROFILER_NOT_INITIALIZED = 6, c"the profiler is not initialized";
    PROFILER_ALREADY_STARTED = 7, c"the profiler is running already";
    PROFILER_ALREADY_STOPPED = 8, c"the profiler has stopped already";
    STUB_LIBRARY = 34, c"the driver library is only a stub for linking";
    CALL_REQUIRES_NEWER_DRIVER = 36, c"this call needs a newer driver";
    DEVICE_UNAVAILABLE = 46, c"the device is busy or unavailable";
    NO_DEVICE = 100, c"there is no CUDA device";
    INVALID_DEVICE = 101, c"no device has this ordinal";
    DEVICE_NOT_LICENSED = 102, c"the device has no valid licence";
    INVALID_IMAGE = 200, c"the module image is invalid";
    INVALID_CONTEXT = 201, c"the context is missing or invalid";
    CONTEXT_ALREADY_CURRENT = 202, c"the context is current already";
    MAP_FAILED = 205, c"the resource could not be mapped";
    UNMAP_FAILED = 206, c"the resource could not be unmapped";
    ARRAY_IS_MAPPED = 207, c"the array is still mapped";
    ALREADY_MAPPED = 208, c"the resource is mapped already";
    NO_BINARY_FOR_GPU = 209, c"the image has no code for this device";
    ALREADY_ACQUIRED = 210, c"the resource is acquired already";
    NOT_MAPPED = 211, c"the resource is not mapped";
    NOT_MAPPED_AS_ARRAY = 212, c"the resource is not mapped as an array";
    NOT_MAPPED_AS_POINTER = 213, c"the resource is not mapped as a pointer";
    ECC_UNCORRECTABLE = 214, c"ECC could not correct a memory error";
    UNSUPPORTED_LIMIT = 215, c"the device does not have this limit";
    CONTEXT_ALREADY_IN_USE = 216, c"another thread is using the context";
    PEER_ACCESS_UNSUPPORTED = 217, c"these devices cannot access each other";
    INVALID_PTX = 218, c"the PTX could not be compiled";
    INVALID_GRAPHICS_CONTEXT = 219, c"the OpenGL or DirectX context is invalid";
    NVLINK_UNCORRECTABLE = 220, c"an NVLink error could not be corrected";
    JIT_COMPILER_NOT_FOUND = 221, c"the PTX compiler is missing";
    UNSUPPORTED_PTX_VERSION = 222, c"the PTX is newer than the driver";
    JIT_COMPILATION_DISABLED = 223, c"compiling PTX is turned off";
    UNSUPPORTED_EXEC_AFFINITY = 224, c"the device does not have this execution affinity";
    UNSUPPORTED_DEVSIDE_SYNC = 225, c"device code may not synchronize the device";
    CONTAINED = 226, c"the device contained an exception";
    INVALID_SOURCE = 300, c"the kernel source is invalid";
    FILE_NOT_FOUND = 301, c"the file was not found";
    SHARED_OBJECT_SYMBOL_NOT_FOUND = 302, c"a shared object lacks a symbol";
    SHARED_OBJECT_INIT_FAILED = 303, c"a shared object could not be initialized";
    OPERATING_SYSTEM = 304, c"a call to the operating system failed";
    INVALID_HANDLE = 400, c"a handle is invalid";
    ILLEGAL_STATE = 401, c"the resource's state does not allow this";
    LOSSY_QUERY = 402, c"the answer would leave out information";
    NOT_FOUND = 500, c"nothing has this name or address";
    NOT_READY = 600, c"the work is not finished";
    ILLEGAL_ADDRESS = 700, c"a kernel accessed an illegal address";
    LAUNCH_OUT_OF_RESOURCES = 701, c"the launch needs more resources than there are";
    LAUNCH_TIMEOUT = 702, c"a kernel could not finish in time";
    LAUNCH_INCOMPATIBLE_TEXTURING = 703, c"the launch mixes texturing modes";
    PEER_ACCESS_ALREADY_ENABLED = 704, c"peer access is enabled already";
    PEER_ACCESS_NOT_ENABLED = 705, c"peer access is not enabled";
    PRIMARY_CONTEXT_ACTIVE = 708, c"the primary context is active already";
    CONTEXT_IS_DESTROYED = 709, c"the current context has been destroyed";
    ASSERT = 710, c"an assertion failed in a kernel";
    TOO_MANY_PEERS = 711, c"no more peers can be mapped";
    HOST_MEMORY_ALREADY_REGISTERED = 712, c"some of this host memory is registered already";
    HOST_MEMORY_NOT_REGISTERED = 713, c"this host memory is not registered";
    HARDWARE_STACK_ERROR = 714, c"a kernel overflowed or corrupted its stack";
    ILLEGAL_INSTRUCTION = 715, c"a kernel ran an illegal instruction";
    MISALIGNED_ADDRESS = 716, c"a kernel accessed a misaligned address";
    INVALID_ADDRESS_SPACE = 717, c"a kernel used an address in the wrong address space";
    INVALID_PC = 718, c"a kernel jumped to an invalid address";
    LAUNCH_FAILED = 719, c"a kernel failed";
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, c"the blocks of the cooperative launch do not all fit at once";
    TENSOR_MEMORY_LEAK = 721, c"a kernel ended without freeing its tensor memory";
    NOT_PERMITTED = 800, c"the operation is not permitted";
    NOT_SUPPORTED = 801, c"the operation is not supported";
    SYSTEM_NOT_READY = 802, c"the system is not ready for CUDA";
    SYSTEM_DRIVER_MISMATCH = 803, c"the CUDA driver does not match the kernel driver";
    COMPAT_NOT_SUPPORTED_ON_DEVICE = 804, c"the device does not allow forward compatibility";
    MPS_CONNECTION_FAILED = 805, c"the MPS daemon or server could not be reached";
    MPS_RPC_FAILURE = 806, c"a call to the MPS server failed";
    MPS_SERVER_NOT_READY = 807, c"the MPS server is not ready";
    MPS_MAX_CLIENTS_REACHED = 808, c"the MPS server can take no more clients";
    MPS_MAX_CONNECTIONS_REACHED = 809, c"the MPS server can take no more connections";
    MPS_CLIENT_TERMINATED = 810, c"the MPS server ended this client";
    CDP_NOT_SUPPORTED = 811, c"dynamic parallelism is not available here";
    CDP_VERSION_MISMATCH = 812, c"two versions of dynamic parallelism are mixed";
    STREAM_CAPTURE_UNSUPPORTED = 900, c"this is not allowed during stream capture";
    STREAM_CAPTURE_INVALIDATED = 901, c"an earlier error invalidated the capture";
    STREAM_CAPTURE_MERGE = 902, c"this would merge two captures";
    STREAM_CAPTURE_UNMATCHED = 903, c"the capture did not begin in this stream";
    STREAM_CAPTURE_UNJOINED = 904, c"a forked stream has not rejoined the capture";
    STREAM_CAPTURE_ISOLATION = 905, c"the capture would depend on work outside it";
    STREAM_CAPTURE_IMPLICIT = 906, c"the legacy stream would depend on a capturing stream";
    CAPTURED_EVENT = 907, c"the event was last recorded during a capture";
    STREAM_CAPTURE_WRONG_THREAD = 908, c"another thread began the capture";
    TIMEOUT = 909, c"the wait timed out";
    GRAPH_EXEC_UPDATE_FAILURE = 910, c"the graph differs too much for an update";
    EXTERNAL_DEVICE = 911, c"a device outside CUDA reported an error";
    INVALID_CLUSTER_SIZE = 912, c"the cluster size is invalid";
    FUNCTION_NOT_LOADED = 913, c"the function is not loaded";
    INVALID_RESOURCE_TYPE = 914, c"a resource has the wrong type";
    INVALID_RESOURCE_CONFIGURATION = 915, c"the resources do not fit this operation";
    KEY_ROTATION = 916, c"rotating the keys failed";
    UNKNOWN = 999, c"an unknown error occurred";
}

fn write_description(out: Ptr<*const c_char>, text: Option<*const c_char>) -> Code {
    guard(|| {
        out.write(text.unwrap_or(std::ptr::null()))?;
        ensure(text.is_some(), INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
extern "system" fn cuGetErrorName(code: Code, out: Ptr<*const c_char>) -> Code {
    write_description(out, describe(code).map(|(name, _)| name.as_ptr().cast()))
}

#[unsafe(no_mangle)]
extern "system" fn cuGetErrorString(code: Code, out: Ptr<*const c_char>) -> Code {
    write_description(out, describe(code).map(|(_, description)| description.as_ptr()))
}
