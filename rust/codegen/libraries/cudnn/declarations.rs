// Declarations that cudarc lacks or has wrong. The generator reads this file; nothing compiles it.

// Handles in Java, and plain pointers in C.
pub struct cudnnBackendStruct { _unused: [u8; 0] }
pub type cudnnBackendDescriptor_t = *mut cudnnBackendStruct;
pub type cudnnRuntimeTag = *mut cudnnRuntimeTag_t;
pub unsafe fn cudnnQueryRuntimeError(
    handle: cudnnHandle_t, rstatus: *mut cudnnStatus_t, mode: cudnnErrQueryMode_t, tag: cudnnRuntimeTag,
) -> cudnnStatus_t {}

// JCuda's names of the structs.
pub type cudnnConvolutionFwdAlgoPerf = cudnnConvolutionFwdAlgoPerf_t;
pub type cudnnConvolutionBwdDataAlgoPerf = cudnnConvolutionBwdDataAlgoPerf_t;
pub type cudnnConvolutionBwdFilterAlgoPerf = cudnnConvolutionBwdFilterAlgoPerf_t;
pub type cudnnDebug = cudnnDebug_t;
