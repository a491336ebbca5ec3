//! The native floor of the benchmarks: the natives of `ferrule.bench.Floor`.
//!
//! Each makes a burst of calls through cudarc's raw bindings, without returning to Java in between. Running inside the
//! benchmark's JVM gives it the same thread, context and handles as the code it is compared with.

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::ptr::{from_mut, null_mut};

use cudarc::cublas::sys as blas;
use cudarc::cudnn::sys as dnn;
use cudarc::cusparse::sys as sparse;
use cudarc::driver::sys as cuda;

/// Defines a native that returns the first status other than success among `count` runs of `call`.
macro_rules! burst {
    ($name:ident($($parameter:ident: $type:ty),*) |$index:pat_param| $call:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name(_: *mut c_void, _: *mut c_void, count: i32, $($parameter: $type),*) -> i32 {
            // SAFETY: the benchmark passes live handles, and memory of the sizes that it names.
            (0..count).map(|$index| unsafe { $call } as i32).find(|&status| status != 0).unwrap_or(0)
        }
    };
}

macro_rules! launch {
    ($function:expr, $stream:expr, [$($argument:expr),*]) => {
        cuda::cuLaunchKernel(
            $function as _, 1, 1, 1, 1, 1, 1, 0, $stream as _,
            [$(from_mut(&mut { $argument }).cast::<c_void>()),*].as_mut_ptr(),
            null_mut(),
        )
    };
}

burst!(Java_ferrule_bench_Floor_getVersion() | _ | cuda::cuDriverGetVersion(&mut 0));

burst!(Java_ferrule_bench_Floor_getContext() | _ | cuda::cuCtxGetCurrent(&mut null_mut()));

burst!(Java_ferrule_bench_Floor_recordEvent(event: i64, stream: i64) |_| cuda::cuEventRecord(event as _, stream as _));

burst!(Java_ferrule_bench_Floor_launch4(function: i64, stream: i64, data: i64) |n| {
    launch!(function, stream, [n, data, data, data])
});

burst!(Java_ferrule_bench_Floor_launch12(function: i64, stream: i64, data: i64) |n| {
    launch!(function, stream, [n, n, n, 1f32, 2f32, 3f32, data, data, data, data, data, data])
});

burst!(Java_ferrule_bench_Floor_toDevice(device: i64, host: i64, bytes: i64) |_| {
    cuda::cuMemcpyHtoD_v2(device as _, host as _, bytes as _)
});

burst!(Java_ferrule_bench_Floor_fromDevice(host: i64, device: i64, bytes: i64) |_| {
    cuda::cuMemcpyDtoH_v2(host as _, device as _, bytes as _)
});

burst!(Java_ferrule_bench_Floor_sgemm(handle: i64, n: c_int, a: i64, b: i64, c: i64) |_| {
    let plain = blas::cublasOperation_t::CUBLAS_OP_N;
    blas::cublasSgemm_v2(handle as _, plain, plain, n, n, n, &1.0, a as _, n, b as _, n, &0.0, c as _, n)
});

burst!(Java_ferrule_bench_Floor_spmv(handle: i64, a: i64, x: i64, y: i64, buffer: i64) |_| {
    sparse::cusparseSpMV(
        handle as _, sparse::cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE, from_mut(&mut 1f32).cast(), a as _,
        x as _, from_mut(&mut 0f32).cast(), y as _, sparse::cudaDataType::CUDA_R_32F,
        sparse::cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT, buffer as _,
    )
});

burst!(Java_ferrule_bench_Floor_convolve(handle: i64, images: i64, x: i64, filter: i64, w: i64, conv: i64, y: i64) |_| {
    dnn::cudnnConvolutionForward(
        handle as _, from_mut(&mut 1f32).cast(), images as _, x as _, filter as _, w as _, conv as _,
        dnn::cudnnConvolutionFwdAlgo_t::CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, null_mut(), 0,
        from_mut(&mut 0f32).cast(), images as _, y as _,
    )
});

/// A thousand floats go up to memory of the device's pool, through a kernel, and down again.
///
/// # Safety
/// The handles must be alive, and each of `up` and `down` null or pinned memory for the floats.
unsafe fn request(
    function: cuda::CUfunction,
    stream: cuda::CUstream,
    up: *mut f32,
    down: *mut f32,
    polling: bool,
) -> cuda::CUresult {
    const FLOATS: usize = 1000;
    const BYTES: usize = size_of::<[f32; FLOATS]>();
    static INPUT: [f32; FLOATS] = [21.0; FLOATS];
    let (mut output, mut data, mut length) = ([0f32; FLOATS], 0, FLOATS as i32);
    // SAFETY: the caller's promise, and the stream is waited for before the locals go.
    unsafe {
        cuda::cuMemAllocAsync(&mut data, BYTES, stream);
        if !up.is_null() {
            up.copy_from(INPUT.as_ptr(), FLOATS);
        }
        cuda::cuMemcpyHtoDAsync_v2(data, if up.is_null() { INPUT.as_ptr() } else { up }.cast(), BYTES, stream);
        let mut arguments = [from_mut(&mut length).cast::<c_void>(), from_mut(&mut data).cast()];
        cuda::cuLaunchKernel(function, 4, 1, 1, 256, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut());
        cuda::cuMemcpyDtoHAsync_v2(if down.is_null() { output.as_mut_ptr() } else { down }.cast(), data, BYTES, stream);
        let mut status = cuda::CUresult::CUDA_ERROR_NOT_READY;
        while status == cuda::CUresult::CUDA_ERROR_NOT_READY {
            status = if polling { cuda::cuStreamQuery(stream) } else { cuda::cuStreamSynchronize(stream) };
        }
        if !down.is_null() {
            down.copy_to(output.as_mut_ptr(), FLOATS);
        }
        cuda::cuMemFreeAsync(data, stream);
        if black_box(&output)[FLOATS - 1] == 42.0 { status } else { cuda::CUresult::CUDA_ERROR_UNKNOWN }
    }
}

burst!(Java_ferrule_bench_Floor_requests(function: i64, stream: i64, up: i64, down: i64, polling: u8) |_| {
    request(function as _, stream as _, up as _, down as _, polling != 0)
});

/// Pageable memory, as a C program would get it. It lasts as long as the process.
#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_bench_Floor_allocate(_env: *mut c_void, _class: *mut c_void, bytes: i64) -> i64 {
    vec![0u8; bytes as usize].leak().as_mut_ptr() as i64
}
