// Declarations that cudarc lacks or has wrong. The generator reads this file; nothing compiles it.

pub unsafe fn cuDeviceGetNvSciSyncAttributes(nvSciSyncAttrList: *mut c_void, dev: CUdevice, flags: c_int) -> CUresult {}

// C shortens the padding as the pointer grows; aligning gives the same 64 bytes on every target.
#[repr(align(8))]
pub struct CUcheckpointRestoreArgs_st {
    gpuPairs: *mut CUcheckpointGpuPair,
    gpuPairsCount: c_uint,
    reserved: [c_char; 52],
}

#[cfg(feature = "cuda-12080")]
pub unsafe fn cuCheckpointProcessGetRestoreThreadId(pid: c_int, tid: *mut c_int) -> CUresult {}
#[cfg(feature = "cuda-12080")]
pub unsafe fn cuCheckpointProcessGetState(pid: c_int, state: *mut CUprocessState) -> CUresult {}
#[cfg(feature = "cuda-12080")]
pub unsafe fn cuCheckpointProcessLock(pid: c_int, args: *mut CUcheckpointLockArgs) -> CUresult {}
#[cfg(feature = "cuda-12080")]
pub unsafe fn cuCheckpointProcessCheckpoint(pid: c_int, args: *mut c_void) -> CUresult {}
#[cfg(feature = "cuda-12080")]
pub unsafe fn cuCheckpointProcessRestore(pid: c_int, args: *mut CUcheckpointRestoreArgs) -> CUresult {}
#[cfg(feature = "cuda-12080")]
pub unsafe fn cuCheckpointProcessUnlock(pid: c_int, args: *mut c_void) -> CUresult {}

pub unsafe fn cuGLInit() -> CUresult {}
pub unsafe fn cuGLCtxCreate_v2(pCtx: *mut CUcontext, Flags: c_uint, device: CUdevice) -> CUresult {}
pub unsafe fn cuGLGetDevices_v2(count: *mut c_uint, devices: *mut CUdevice, capacity: c_uint, list: c_int) -> CUresult {}
pub unsafe fn cuGraphicsGLRegisterBuffer(resource: *mut CUgraphicsResource, buffer: c_uint, Flags: c_uint) -> CUresult {}
pub unsafe fn cuGraphicsGLRegisterImage(resource: *mut CUgraphicsResource, image: c_uint, target: c_uint, Flags: c_uint) -> CUresult {}
pub unsafe fn cuGLRegisterBufferObject(buffer: c_uint) -> CUresult {}
pub unsafe fn cuGLMapBufferObject_v2(dptr: *mut CUdeviceptr, size: *mut usize, buffer: c_uint) -> CUresult {}
pub unsafe fn cuGLUnmapBufferObject(buffer: c_uint) -> CUresult {}
pub unsafe fn cuGLUnregisterBufferObject(buffer: c_uint) -> CUresult {}
pub unsafe fn cuGLSetBufferObjectMapFlags(buffer: c_uint, Flags: c_uint) -> CUresult {}
pub unsafe fn cuGLMapBufferObjectAsync_v2(dptr: *mut CUdeviceptr, size: *mut usize, buffer: c_uint, hStream: CUstream) -> CUresult {}
pub unsafe fn cuGLUnmapBufferObjectAsync(buffer: c_uint, hStream: CUstream) -> CUresult {}
pub unsafe fn cuWGLGetDevice(pDevice: *mut CUdevice, hGpu: *mut c_void) -> CUresult {}
