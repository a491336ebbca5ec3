// The legacy cuBLAS API, which cudarc lacks. The generator reads this file; nothing compiles it.

// Complex numbers, in single and double precision.
pub type C = [f32; 2];
pub type Z = [f64; 2];

unsafe fn cublasAlloc(n: i32, elemSize: i32, ptr: *mut *mut c_void) -> cublasStatus_t {}
unsafe fn cublasFree(ptr: *mut c_void) -> cublasStatus_t {}
unsafe fn cublasGetError() -> cublasStatus_t {}
unsafe fn cublasInit() -> cublasStatus_t {}
unsafe fn cublasSetKernelStream(stream: cudaStream_t) -> cublasStatus_t {}
unsafe fn cublasShutdown() -> cublasStatus_t {}
unsafe fn cublasDasum(n: i32, x: *const f64, incx: i32) -> f64 {}
unsafe fn cublasSasum(n: i32, x: *const f32, incx: i32) -> f32 {}
unsafe fn cublasCaxpy(n: i32, alpha: C, x: *const C, incx: i32, y: *mut C, incy: i32) {}
unsafe fn cublasDaxpy(n: i32, alpha: f64, x: *const f64, incx: i32, y: *mut f64, incy: i32) {}
unsafe fn cublasSaxpy(n: i32, alpha: f32, x: *const f32, incx: i32, y: *mut f32, incy: i32) {}
unsafe fn cublasZaxpy(n: i32, alpha: Z, x: *const Z, incx: i32, y: *mut Z, incy: i32) {}
unsafe fn cublasIcamax(n: i32, x: *const C, incx: i32) -> i32 {}
unsafe fn cublasIcamin(n: i32, x: *const C, incx: i32) -> i32 {}
unsafe fn cublasScasum(n: i32, x: *const C, incx: i32) -> f32 {}
unsafe fn cublasScnrm2(n: i32, x: *const C, incx: i32) -> f32 {}
unsafe fn cublasCcopy(n: i32, x: *const C, incx: i32, y: *mut C, incy: i32) {}
unsafe fn cublasDcopy(n: i32, x: *const f64, incx: i32, y: *mut f64, incy: i32) {}
unsafe fn cublasScopy(n: i32, x: *const f32, incx: i32, y: *mut f32, incy: i32) {}
unsafe fn cublasZcopy(n: i32, x: *const Z, incx: i32, y: *mut Z, incy: i32) {}
unsafe fn cublasIdamax(n: i32, x: *const f64, incx: i32) -> i32 {}
unsafe fn cublasIdamin(n: i32, x: *const f64, incx: i32) -> i32 {}
unsafe fn cublasDdot(n: i32, x: *const f64, incx: i32, y: *const f64, incy: i32) -> f64 {}
unsafe fn cublasSdot(n: i32, x: *const f32, incx: i32, y: *const f32, incy: i32) -> f32 {}
unsafe fn cublasCdotc(n: i32, x: *const C, incx: i32, y: *const C, incy: i32) -> C {}
unsafe fn cublasZdotc(n: i32, x: *const Z, incx: i32, y: *const Z, incy: i32) -> Z {}
unsafe fn cublasCdotu(n: i32, x: *const C, incx: i32, y: *const C, incy: i32) -> C {}
unsafe fn cublasZdotu(n: i32, x: *const Z, incx: i32, y: *const Z, incy: i32) -> Z {}
unsafe fn cublasZdrot(n: i32, x: *mut Z, incx: i32, y: *mut Z, incy: i32, c: f64, s: f64) {}
unsafe fn cublasZdscal(n: i32, alpha: f64, x: *mut Z, incx: i32) {}
unsafe fn cublasCgbmv(trans: u8, m: i32, n: i32, kl: i32, ku: i32, alpha: C, A: *const C, lda: i32, x: *const C, incx: i32, beta: C, y: *mut C, incy: i32) {}
unsafe fn cublasDgbmv(trans: u8, m: i32, n: i32, kl: i32, ku: i32, alpha: f64, A: *const f64, lda: i32, x: *const f64, incx: i32, beta: f64, y: *mut f64, incy: i32) {}
unsafe fn cublasSgbmv(trans: u8, m: i32, n: i32, kl: i32, ku: i32, alpha: f32, A: *const f32, lda: i32, x: *const f32, incx: i32, beta: f32, y: *mut f32, incy: i32) {}
unsafe fn cublasZgbmv(trans: u8, m: i32, n: i32, kl: i32, ku: i32, alpha: Z, A: *const Z, lda: i32, x: *const Z, incx: i32, beta: Z, y: *mut Z, incy: i32) {}
unsafe fn cublasCgemm(transa: u8, transb: u8, m: i32, n: i32, k: i32, alpha: C, A: *const C, lda: i32, B: *const C, ldb: i32, beta: C, C: *mut C, ldc: i32) {}
unsafe fn cublasDgemm(transa: u8, transb: u8, m: i32, n: i32, k: i32, alpha: f64, A: *const f64, lda: i32, B: *const f64, ldb: i32, beta: f64, C: *mut f64, ldc: i32) {}
unsafe fn cublasSgemm(transa: u8, transb: u8, m: i32, n: i32, k: i32, alpha: f32, A: *const f32, lda: i32, B: *const f32, ldb: i32, beta: f32, C: *mut f32, ldc: i32) {}
unsafe fn cublasZgemm(transa: u8, transb: u8, m: i32, n: i32, k: i32, alpha: Z, A: *const Z, lda: i32, B: *const Z, ldb: i32, beta: Z, C: *mut Z, ldc: i32) {}
unsafe fn cublasCgemv(trans: u8, m: i32, n: i32, alpha: C, A: *const C, lda: i32, x: *const C, incx: i32, beta: C, y: *mut C, incy: i32) {}
unsafe fn cublasDgemv(trans: u8, m: i32, n: i32, alpha: f64, A: *const f64, lda: i32, x: *const f64, incx: i32, beta: f64, y: *mut f64, incy: i32) {}
unsafe fn cublasSgemv(trans: u8, m: i32, n: i32, alpha: f32, A: *const f32, lda: i32, x: *const f32, incx: i32, beta: f32, y: *mut f32, incy: i32) {}
unsafe fn cublasZgemv(trans: u8, m: i32, n: i32, alpha: Z, A: *const Z, lda: i32, x: *const Z, incx: i32, beta: Z, y: *mut Z, incy: i32) {}
unsafe fn cublasDger(m: i32, n: i32, alpha: f64, x: *const f64, incx: i32, y: *const f64, incy: i32, A: *mut f64, lda: i32) {}
unsafe fn cublasSger(m: i32, n: i32, alpha: f32, x: *const f32, incx: i32, y: *const f32, incy: i32, A: *mut f32, lda: i32) {}
unsafe fn cublasCgerc(m: i32, n: i32, alpha: C, x: *const C, incx: i32, y: *const C, incy: i32, A: *mut C, lda: i32) {}
unsafe fn cublasZgerc(m: i32, n: i32, alpha: Z, x: *const Z, incx: i32, y: *const Z, incy: i32, A: *mut Z, lda: i32) {}
unsafe fn cublasCgeru(m: i32, n: i32, alpha: C, x: *const C, incx: i32, y: *const C, incy: i32, A: *mut C, lda: i32) {}
unsafe fn cublasZgeru(m: i32, n: i32, alpha: Z, x: *const Z, incx: i32, y: *const Z, incy: i32, A: *mut Z, lda: i32) {}
unsafe fn cublasChbmv(uplo: u8, n: i32, k: i32, alpha: C, A: *const C, lda: i32, x: *const C, incx: i32, beta: C, y: *mut C, incy: i32) {}
unsafe fn cublasZhbmv(uplo: u8, n: i32, k: i32, alpha: Z, A: *const Z, lda: i32, x: *const Z, incx: i32, beta: Z, y: *mut Z, incy: i32) {}
unsafe fn cublasChemm(side: u8, uplo: u8, m: i32, n: i32, alpha: C, A: *const C, lda: i32, B: *const C, ldb: i32, beta: C, C: *mut C, ldc: i32) {}
unsafe fn cublasZhemm(side: u8, uplo: u8, m: i32, n: i32, alpha: Z, A: *const Z, lda: i32, B: *const Z, ldb: i32, beta: Z, C: *mut Z, ldc: i32) {}
unsafe fn cublasChemv(uplo: u8, n: i32, alpha: C, A: *const C, lda: i32, x: *const C, incx: i32, beta: C, y: *mut C, incy: i32) {}
unsafe fn cublasZhemv(uplo: u8, n: i32, alpha: Z, A: *const Z, lda: i32, x: *const Z, incx: i32, beta: Z, y: *mut Z, incy: i32) {}
unsafe fn cublasCher(uplo: u8, n: i32, alpha: f32, x: *const C, incx: i32, A: *mut C, lda: i32) {}
unsafe fn cublasZher(uplo: u8, n: i32, alpha: f64, x: *const Z, incx: i32, A: *mut Z, lda: i32) {}
unsafe fn cublasCher2(uplo: u8, n: i32, alpha: C, x: *const C, incx: i32, y: *const C, incy: i32, A: *mut C, lda: i32) {}
unsafe fn cublasZher2(uplo: u8, n: i32, alpha: Z, x: *const Z, incx: i32, y: *const Z, incy: i32, A: *mut Z, lda: i32) {}
unsafe fn cublasCher2k(uplo: u8, trans: u8, n: i32, k: i32, alpha: C, A: *const C, lda: i32, B: *const C, ldb: i32, beta: f32, C: *mut C, ldc: i32) {}
unsafe fn cublasZher2k(uplo: u8, trans: u8, n: i32, k: i32, alpha: Z, A: *const Z, lda: i32, B: *const Z, ldb: i32, beta: f64, C: *mut Z, ldc: i32) {}
unsafe fn cublasCherk(uplo: u8, trans: u8, n: i32, k: i32, alpha: f32, A: *const C, lda: i32, beta: f32, C: *mut C, ldc: i32) {}
unsafe fn cublasZherk(uplo: u8, trans: u8, n: i32, k: i32, alpha: f64, A: *const Z, lda: i32, beta: f64, C: *mut Z, ldc: i32) {}
unsafe fn cublasZhpmv(uplo: u8, n: i32, alpha: Z, AP: *const Z, x: *const Z, incx: i32, beta: Z, y: *mut Z, incy: i32) {}
unsafe fn cublasChpr(uplo: u8, n: i32, alpha: f32, x: *const C, incx: i32, AP: *mut C) {}
unsafe fn cublasZhpr(uplo: u8, n: i32, alpha: f64, x: *const Z, incx: i32, AP: *mut Z) {}
unsafe fn cublasChpr2(uplo: u8, n: i32, alpha: C, x: *const C, incx: i32, y: *const C, incy: i32, AP: *mut C) {}
unsafe fn cublasZhpr2(uplo: u8, n: i32, alpha: Z, x: *const Z, incx: i32, y: *const Z, incy: i32, AP: *mut Z) {}
unsafe fn cublasDnrm2(n: i32, x: *const f64, incx: i32) -> f64 {}
unsafe fn cublasSnrm2(n: i32, x: *const f32, incx: i32) -> f32 {}
unsafe fn cublasCrot(n: i32, x: *mut C, incx: i32, y: *mut C, incy: i32, c: f32, s: C) {}
unsafe fn cublasDrot(n: i32, x: *mut f64, incx: i32, y: *mut f64, incy: i32, sc: f64, ss: f64) {}
unsafe fn cublasSrot(n: i32, x: *mut f32, incx: i32, y: *mut f32, incy: i32, sc: f32, ss: f32) {}
unsafe fn cublasZrot(n: i32, x: *mut Z, incx: i32, y: *mut Z, incy: i32, sc: f64, cs: Z) {}
unsafe fn cublasCrotg(host_ca: *mut C, cb: C, host_sc: *mut f32, host_cs: *mut C) {}
unsafe fn cublasDrotg(host_sa: *mut f64, host_sb: *mut f64, host_sc: *mut f64, host_ss: *mut f64) {}
unsafe fn cublasSrotg(host_sa: *mut f32, host_sb: *mut f32, host_sc: *mut f32, host_ss: *mut f32) {}
unsafe fn cublasZrotg(host_ca: *mut Z, cb: Z, host_sc: *mut f64, host_cs: *mut Z) {}
unsafe fn cublasDrotm(n: i32, x: *mut f64, incx: i32, y: *mut f64, incy: i32, sparam: *const f64) {}
unsafe fn cublasSrotm(n: i32, x: *mut f32, incx: i32, y: *mut f32, incy: i32, sparam: *const f32) {}
unsafe fn cublasDrotmg(sd1: *mut f64, sd2: *mut f64, sx1: *mut f64, sy1: *const f64, sparam: *mut f64) {}
unsafe fn cublasSrotmg(sd1: *mut f32, sd2: *mut f32, sx1: *mut f32, sy1: *const f32, sparam: *mut f32) {}
unsafe fn cublasIsamax(n: i32, x: *const f32, incx: i32) -> i32 {}
unsafe fn cublasIsamin(n: i32, x: *const f32, incx: i32) -> i32 {}
unsafe fn cublasDsbmv(uplo: u8, n: i32, k: i32, alpha: f64, A: *const f64, lda: i32, x: *const f64, incx: i32, beta: f64, y: *mut f64, incy: i32) {}
unsafe fn cublasSsbmv(uplo: u8, n: i32, k: i32, alpha: f32, A: *const f32, lda: i32, x: *const f32, incx: i32, beta: f32, y: *mut f32, incy: i32) {}
unsafe fn cublasCscal(n: i32, alpha: C, x: *mut C, incx: i32) {}
unsafe fn cublasDscal(n: i32, alpha: f64, x: *mut f64, incx: i32) {}
unsafe fn cublasSscal(n: i32, alpha: f32, x: *mut f32, incx: i32) {}
unsafe fn cublasZscal(n: i32, alpha: Z, x: *mut Z, incx: i32) {}
unsafe fn cublasDspmv(uplo: u8, n: i32, alpha: f64, AP: *const f64, x: *const f64, incx: i32, beta: f64, y: *mut f64, incy: i32) {}
unsafe fn cublasSspmv(uplo: u8, n: i32, alpha: f32, AP: *const f32, x: *const f32, incx: i32, beta: f32, y: *mut f32, incy: i32) {}
unsafe fn cublasDspr(uplo: u8, n: i32, alpha: f64, x: *const f64, incx: i32, AP: *mut f64) {}
unsafe fn cublasSspr(uplo: u8, n: i32, alpha: f32, x: *const f32, incx: i32, AP: *mut f32) {}
unsafe fn cublasDspr2(uplo: u8, n: i32, alpha: f64, x: *const f64, incx: i32, y: *const f64, incy: i32, AP: *mut f64) {}
unsafe fn cublasSspr2(uplo: u8, n: i32, alpha: f32, x: *const f32, incx: i32, y: *const f32, incy: i32, AP: *mut f32) {}
unsafe fn cublasCsrot(n: i32, x: *mut C, incx: i32, y: *mut C, incy: i32, c: f32, s: f32) {}
unsafe fn cublasCsscal(n: i32, alpha: f32, x: *mut C, incx: i32) {}
unsafe fn cublasCswap(n: i32, x: *mut C, incx: i32, y: *mut C, incy: i32) {}
unsafe fn cublasDswap(n: i32, x: *mut f64, incx: i32, y: *mut f64, incy: i32) {}
unsafe fn cublasSswap(n: i32, x: *mut f32, incx: i32, y: *mut f32, incy: i32) {}
unsafe fn cublasZswap(n: i32, x: *mut Z, incx: i32, y: *mut Z, incy: i32) {}
unsafe fn cublasCsymm(side: u8, uplo: u8, m: i32, n: i32, alpha: C, A: *const C, lda: i32, B: *const C, ldb: i32, beta: C, C: *mut C, ldc: i32) {}
unsafe fn cublasDsymm(side: u8, uplo: u8, m: i32, n: i32, alpha: f64, A: *const f64, lda: i32, B: *const f64, ldb: i32, beta: f64, C: *mut f64, ldc: i32) {}
unsafe fn cublasSsymm(side: u8, uplo: u8, m: i32, n: i32, alpha: f32, A: *const f32, lda: i32, B: *const f32, ldb: i32, beta: f32, C: *mut f32, ldc: i32) {}
unsafe fn cublasZsymm(side: u8, uplo: u8, m: i32, n: i32, alpha: Z, A: *const Z, lda: i32, B: *const Z, ldb: i32, beta: Z, C: *mut Z, ldc: i32) {}
unsafe fn cublasDsymv(uplo: u8, n: i32, alpha: f64, A: *const f64, lda: i32, x: *const f64, incx: i32, beta: f64, y: *mut f64, incy: i32) {}
unsafe fn cublasSsymv(uplo: u8, n: i32, alpha: f32, A: *const f32, lda: i32, x: *const f32, incx: i32, beta: f32, y: *mut f32, incy: i32) {}
unsafe fn cublasDsyr(uplo: u8, n: i32, alpha: f64, x: *const f64, incx: i32, A: *mut f64, lda: i32) {}
unsafe fn cublasSsyr(uplo: u8, n: i32, alpha: f32, x: *const f32, incx: i32, A: *mut f32, lda: i32) {}
unsafe fn cublasDsyr2(uplo: u8, n: i32, alpha: f64, x: *const f64, incx: i32, y: *const f64, incy: i32, A: *mut f64, lda: i32) {}
unsafe fn cublasSsyr2(uplo: u8, n: i32, alpha: f32, x: *const f32, incx: i32, y: *const f32, incy: i32, A: *mut f32, lda: i32) {}
unsafe fn cublasCsyr2k(uplo: u8, trans: u8, n: i32, k: i32, alpha: C, A: *const C, lda: i32, B: *const C, ldb: i32, beta: C, C: *mut C, ldc: i32) {}
unsafe fn cublasDsyr2k(uplo: u8, trans: u8, n: i32, k: i32, alpha: f64, A: *const f64, lda: i32, B: *const f64, ldb: i32, beta: f64, C: *mut f64, ldc: i32) {}
unsafe fn cublasSsyr2k(uplo: u8, trans: u8, n: i32, k: i32, alpha: f32, A: *const f32, lda: i32, B: *const f32, ldb: i32, beta: f32, C: *mut f32, ldc: i32) {}
unsafe fn cublasZsyr2k(uplo: u8, trans: u8, n: i32, k: i32, alpha: Z, A: *const Z, lda: i32, B: *const Z, ldb: i32, beta: Z, C: *mut Z, ldc: i32) {}
unsafe fn cublasCsyrk(uplo: u8, trans: u8, n: i32, k: i32, alpha: C, A: *const C, lda: i32, beta: C, C: *mut C, ldc: i32) {}
unsafe fn cublasDsyrk(uplo: u8, trans: u8, n: i32, k: i32, alpha: f64, A: *const f64, lda: i32, beta: f64, C: *mut f64, ldc: i32) {}
unsafe fn cublasSsyrk(uplo: u8, trans: u8, n: i32, k: i32, alpha: f32, A: *const f32, lda: i32, beta: f32, C: *mut f32, ldc: i32) {}
unsafe fn cublasZsyrk(uplo: u8, trans: u8, n: i32, k: i32, alpha: Z, A: *const Z, lda: i32, beta: Z, C: *mut Z, ldc: i32) {}
unsafe fn cublasCtbmv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const C, lda: i32, x: *mut C, incx: i32) {}
unsafe fn cublasDtbmv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const f64, lda: i32, x: *mut f64, incx: i32) {}
unsafe fn cublasStbmv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const f32, lda: i32, x: *mut f32, incx: i32) {}
unsafe fn cublasZtbmv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const Z, lda: i32, x: *mut Z, incx: i32) {}
unsafe fn cublasCtbsv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const C, lda: i32, x: *mut C, incx: i32) {}
unsafe fn cublasDtbsv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const f64, lda: i32, x: *mut f64, incx: i32) {}
unsafe fn cublasStbsv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const f32, lda: i32, x: *mut f32, incx: i32) {}
unsafe fn cublasZtbsv(uplo: u8, trans: u8, diag: u8, n: i32, k: i32, A: *const Z, lda: i32, x: *mut Z, incx: i32) {}
unsafe fn cublasCtpmv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const C, x: *mut C, incx: i32) {}
unsafe fn cublasDtpmv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const f64, x: *mut f64, incx: i32) {}
unsafe fn cublasStpmv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const f32, x: *mut f32, incx: i32) {}
unsafe fn cublasZtpmv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const Z, x: *mut Z, incx: i32) {}
unsafe fn cublasCtpsv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const C, x: *mut C, incx: i32) {}
unsafe fn cublasDtpsv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const f64, x: *mut f64, incx: i32) {}
unsafe fn cublasStpsv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const f32, x: *mut f32, incx: i32) {}
unsafe fn cublasZtpsv(uplo: u8, trans: u8, diag: u8, n: i32, AP: *const Z, x: *mut Z, incx: i32) {}
unsafe fn cublasCtrmm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: C, A: *const C, lda: i32, B: *mut C, ldb: i32) {}
unsafe fn cublasDtrmm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: f64, A: *const f64, lda: i32, B: *mut f64, ldb: i32) {}
unsafe fn cublasStrmm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: f32, A: *const f32, lda: i32, B: *mut f32, ldb: i32) {}
unsafe fn cublasZtrmm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: Z, A: *const Z, lda: i32, B: *mut Z, ldb: i32) {}
unsafe fn cublasCtrmv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const C, lda: i32, x: *mut C, incx: i32) {}
unsafe fn cublasDtrmv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const f64, lda: i32, x: *mut f64, incx: i32) {}
unsafe fn cublasStrmv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const f32, lda: i32, x: *mut f32, incx: i32) {}
unsafe fn cublasZtrmv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const Z, lda: i32, x: *mut Z, incx: i32) {}
unsafe fn cublasCtrsm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: C, A: *const C, lda: i32, B: *mut C, ldb: i32) {}
unsafe fn cublasDtrsm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: f64, A: *const f64, lda: i32, B: *mut f64, ldb: i32) {}
unsafe fn cublasStrsm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: f32, A: *const f32, lda: i32, B: *mut f32, ldb: i32) {}
unsafe fn cublasZtrsm(side: u8, uplo: u8, transa: u8, diag: u8, m: i32, n: i32, alpha: Z, A: *const Z, lda: i32, B: *mut Z, ldb: i32) {}
unsafe fn cublasCtrsv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const C, lda: i32, x: *mut C, incx: i32) {}
unsafe fn cublasDtrsv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const f64, lda: i32, x: *mut f64, incx: i32) {}
unsafe fn cublasStrsv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const f32, lda: i32, x: *mut f32, incx: i32) {}
unsafe fn cublasZtrsv(uplo: u8, trans: u8, diag: u8, n: i32, A: *const Z, lda: i32, x: *mut Z, incx: i32) {}
unsafe fn cublasIzamax(n: i32, x: *const Z, incx: i32) -> i32 {}
unsafe fn cublasIzamin(n: i32, x: *const Z, incx: i32) -> i32 {}
unsafe fn cublasDzasum(n: i32, x: *const Z, incx: i32) -> f64 {}
unsafe fn cublasDznrm2(n: i32, x: *const Z, incx: i32) -> f64 {}
