// The part of NVTX that Ferrule uses. The generator reads this file; nothing compiles it.

pub unsafe fn nvtxMarkA(message: *const c_char) {}
pub unsafe fn nvtxRangePushA(message: *const c_char) -> c_int {}
pub unsafe fn nvtxRangePop() -> c_int {}
pub unsafe fn nvtxRangeStartA(message: *const c_char) -> u64 {}
pub unsafe fn nvtxRangeEnd(id: u64) {}
