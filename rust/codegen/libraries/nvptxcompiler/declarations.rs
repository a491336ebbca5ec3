// nvJitLink, which cudarc lacks. The generator reads this file; nothing compiles it.

pub unsafe fn nvJitLinkCreate(handle: *mut *mut c_void, numOptions: c_uint, options: *const *const c_char) -> c_int {}
pub unsafe fn nvJitLinkDestroy(handle: *mut *mut c_void) -> c_int {}
pub unsafe fn nvJitLinkAddData(handle: *mut c_void, inputType: c_int, data: *const c_void, size: usize, name: *const c_char) -> c_int {}
pub unsafe fn nvJitLinkComplete(handle: *mut c_void) -> c_int {}
pub unsafe fn nvJitLinkGetLinkedCubinSize(handle: *mut c_void, size: *mut usize) -> c_int {}
pub unsafe fn nvJitLinkGetLinkedCubin(handle: *mut c_void, into: *mut c_void) -> c_int {}
pub unsafe fn nvJitLinkGetErrorLogSize(handle: *mut c_void, size: *mut usize) -> c_int {}
pub unsafe fn nvJitLinkGetErrorLog(handle: *mut c_void, into: *mut c_void) -> c_int {}
pub unsafe fn nvJitLinkGetInfoLogSize(handle: *mut c_void, size: *mut usize) -> c_int {}
pub unsafe fn nvJitLinkGetInfoLog(handle: *mut c_void, into: *mut c_void) -> c_int {}

// The first releases of CUDA 12 export only these names, and CUDA 13 does not have them.
pub unsafe fn __nvJitLinkCreate_12_0(handle: *mut *mut c_void, numOptions: c_uint, options: *const *const c_char) -> c_int {}
pub unsafe fn __nvJitLinkDestroy_12_0(handle: *mut *mut c_void) -> c_int {}
pub unsafe fn __nvJitLinkAddData_12_0(handle: *mut c_void, inputType: c_int, data: *const c_void, size: usize, name: *const c_char) -> c_int {}
pub unsafe fn __nvJitLinkComplete_12_0(handle: *mut c_void) -> c_int {}
pub unsafe fn __nvJitLinkGetLinkedCubinSize_12_0(handle: *mut c_void, size: *mut usize) -> c_int {}
pub unsafe fn __nvJitLinkGetLinkedCubin_12_0(handle: *mut c_void, into: *mut c_void) -> c_int {}
pub unsafe fn __nvJitLinkGetErrorLogSize_12_0(handle: *mut c_void, size: *mut usize) -> c_int {}
pub unsafe fn __nvJitLinkGetErrorLog_12_0(handle: *mut c_void, into: *mut c_void) -> c_int {}
pub unsafe fn __nvJitLinkGetInfoLogSize_12_0(handle: *mut c_void, size: *mut usize) -> c_int {}
pub unsafe fn __nvJitLinkGetInfoLog_12_0(handle: *mut c_void, into: *mut c_void) -> c_int {}
