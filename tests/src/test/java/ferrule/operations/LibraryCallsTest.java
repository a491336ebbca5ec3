package ferrule.operations;

import static ferrule.marshalling.Memory.yielding;
import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Deadlines.eventually;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Pools.settledUse;
import static jcuda.cudaDataType.*;
import static jcuda.jcublas.cublasComputeType.*;
import static jcuda.jcublas.cublasOperation.*;
import static jcuda.jcufft.cufftType.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DoubleArray;
import ferrule.Fft;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.Matrix;
import ferrule.Scope;
import ferrule.internal.core.Abi;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import ferrule.math.EchoedLibraries;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import ferrule.testing.VirtualThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import jcuda.CudaException;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasStatus;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftResult;
import jcuda.jcusolver.cusolverStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What reaches cuBLAS, cuSOLVER and cuFFT, and for how long their handles live. The echo plays the libraries. */
@HostOnly
class LibraryCallsTest extends WithMatrices {
    private static final String GEMM = "cublasGemmEx_64";
    private static final String PLAN = "cufftMakePlanMany64";
    private static final int N = LIBRARY_ROWS;
    private static final int WORK_BYTES = 5000;
    private static final Queue<Call> CALLS = new ConcurrentLinkedQueue<>();
    private static final Map<String, Echo.Body> BODIES = new ConcurrentHashMap<>();
    private static final AtomicInteger LAST_HANDLE = new AtomicInteger();

    private static final class Call {
        final String function;
        final long[] arguments;

        Call(String function, long[] arguments) {
            this.function = function;
            this.arguments = arguments;
        }
    }

    @BeforeAll
    static void playTheLibraries() {
        EchoedLibraries.start();
        for (String function : ("cublasDestroy_v2 cublasSetMathMode cublasSetStream_v2 cublasSetWorkspace_v2 " + GEMM
                + " cublasDgeam_64 cusolverDnDestroy cusolverDnDestroyParams cusolverDnSetStream cusolverDnXgetrs"
                + " cufftDestroy cufftSetAutoAllocation cufftSetStream cufftSetWorkArea cufftExecC2C cufftExecR2C"
                + " cufftExecC2R cufftExecZ2Z cufftExecD2Z cufftExecZ2D").split(" ")) {
            play(function, c -> 0);
        }
        for (String function : new String[] {"cublasCreate_v2", "cusolverDnCreate", "cusolverDnCreateParams"}) {
            play(function, c -> yielding(c[0], Abi.WORD, LAST_HANDLE.incrementAndGet()));
        }
        play("cufftCreate", c -> yielding(c[0], 4, LAST_HANDLE.incrementAndGet()));
        play(PLAN, c -> yielding(c[11], Abi.WORD, WORK_BYTES));
        play("cusolverDnXgetrf_bufferSize", c -> yielding(c[8], Abi.WORD, WORK_BYTES) + yielding(c[9], Abi.WORD, 77));
        play("cusolverDnXgetrf", c -> yielding(c[13], 4, 0));
    }

    private static void play(String function, Echo.Body usual) {
        Echo.always(function, arguments -> {
            CALLS.add(new Call(function, arguments));
            return BODIES.getOrDefault(function, usual).run(arguments);
        });
    }

    /** Each test starts without a handle or a plan. */
    @AfterEach
    @Override
    protected void closeScope() {
        super.closeScope();
        closeDevice();
        openDevice();
        int[] made = {count("cublasCreate_v2"), count("cusolverDnCreate"), count("cusolverDnCreateParams"),
            count("cufftCreate")};
        int[] destroyed = {count("cublasDestroy_v2"), count("cusolverDnDestroy"), count("cusolverDnDestroyParams"),
            count("cufftDestroy")};
        CALLS.clear();
        BODIES.clear();
        assertArrayEquals(made, destroyed, "closing the device destroys all that was made");
    }

    private static Matrix<FloatArray> square(Scope owner) {
        return Matrix.of(owner.floats(N * N), N, N);
    }

    private static List<long[]> calls(String function) {
        return CALLS.stream().filter(call -> call.function.equals(function)).map(call -> call.arguments)
                .collect(Collectors.toList());
    }

    private static int count(String function) {
        return calls(function).size();
    }

    /** The arguments at these places in the function's last call. */
    private static long[] last(String function, int... places) {
        long[] arguments = calls(function).get(count(function) - 1);
        return Arrays.stream(places).mapToLong(place -> arguments[place]).toArray();
    }

    private static void assertPassed(long[] actual, long... expected) {
        assertArrayEquals(expected, actual);
    }

    @Test
    void aProductRunsInTheScopesStreamAndWorkspace() {
        DoubleArray a = scope.doubles(6);
        DoubleArray b = scope.doubles(12);
        long[] scalars = new long[2];
        BODIES.put(GEMM, c -> (scalars[0] = Memory.get(c[6], 8)) & (scalars[1] = Memory.get(c[13], 8)));
        DoubleArray c = scope.multiply(Matrix.of(a, 2, 3), Matrix.of(b, 4, 3).transposed()).array();
        assertEquals(Arrays.asList("cublasCreate_v2", "cublasSetMathMode", "cublasSetStream_v2",
                "cublasSetWorkspace_v2", GEMM, "cublasSetStream_v2"),
                CALLS.stream().map(call -> call.function).collect(Collectors.toList()));
        assertEquals(Handles.value(scope.stream().handle()), calls("cublasSetStream_v2").get(0)[1]);
        assertPassed(last("cublasSetMathMode", 1), cublasMath.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
        assertPassed(last("cublasSetWorkspace_v2", 2), 256 << 10);
        assertPassed(last(GEMM, 1, 2, 3, 4, 5, 9, 12, 16), CUBLAS_OP_T, CUBLAS_OP_N, 4, 2, 3, 3, 3, 4);
        assertPassed(last(GEMM, 7, 10, 14), b.address(), a.address(), c.address());
        assertPassed(last(GEMM, 8, 11, 15, 17), CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
        assertPassed(scalars, Double.doubleToLongBits(1), 0);
    }

    @Test
    void halvesAreSummedAndScaledAsFloats() {
        long[] one = new long[1];
        BODIES.put(GEMM, c -> (one[0] = Memory.get(c[6], 4)) & 0);
        Float16Array table = scope.float16s(40);
        scope.multiply(Matrix.of(table, 5, 8), scope.float16s(8), scope.floats(5));
        assertPassed(last(GEMM, 1, 2, 3, 4, 5, 7), CUBLAS_OP_T, CUBLAS_OP_N, 5, 1, 8, table.address());
        assertPassed(last(GEMM, 8, 11, 15, 17), CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
        scope.multiply(Matrix.of(scope.bfloat16s(1), 1, 1), scope.bfloat16s(1));
        assertPassed(last(GEMM, 8, 11, 15, 17), CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
        assertPassed(one, Float.floatToIntBits(1));
    }

    @Test
    void theScopesOwnHandleIsAnother() {
        long own = Handles.value(scope.cublas());
        scope.multiply(Matrix.of(scope.floats(1), 1, 1), scope.floats(1));
        assertNotEquals(own, last(GEMM, 0)[0]);
    }

    @Test
    void scopesShareAHandleButNoWorkspace() {
        Matrix<FloatArray> a = Matrix.of(scope.floats(4), 2, 2);
        try (Scope other = gpu.scope()) {
            for (Scope each : Arrays.asList(scope, other, scope, other)) {
                each.multiply(a, a);
            }
        }
        assertEquals(1, count("cublasCreate_v2"));
        assertEquals(2, calls("cublasSetWorkspace_v2").stream().mapToLong(c -> c[1]).distinct().count());
    }

    @Test
    void readersDoNotWaitForEachOtherButAWriterDoes() throws InterruptedException {
        Matrix<FloatArray> shared = square(scope);
        scope.inverseFft(Fft.real(2), shared.array());
        try (Scope slow = gpu.scope(); Scope writer = gpu.scope()) {
            CompletableFuture<Void> stall = stall(slow);
            Matrix<FloatArray> late = slow.multiply(shared, shared);
            slow.fft(Fft.real(2), shared.array());
            scope.multiply(shared, shared);
            scope.fft(Fft.real(2), shared.array());
            scope.inverseFft(Fft.real(2), shared.array());
            assertPrompt(() -> scope.solve(shared, shared));
            scope.multiply(late, late);
            assertFalse(scope.await(Duration.ofMillis(50)), "a product is read after it is written");
            Matrix<FloatArray> own = square(writer);
            writer.multiply(own, own, shared);
            assertFalse(writer.await(Duration.ofMillis(50)), "a factor is written after it is read");
            stall.complete(null);
        }
    }

    @Test
    void memoryComesBackWhileAnotherScopeIsStalled() {
        Runnable request = () -> {
            try (Scope own = gpu.scope()) {
                Matrix<FloatArray> a = Matrix.of(own.floats(1 << 18), 1 << 9, 1 << 9);
                own.solve(a, own.fft(Fft.complex(4), own.multiply(a, a).array().slice(0, 1 << 9)));
            }
        };
        stall(scope);
        // Memory whose address has been handed out would be held back for the stalled scope, and pass this limit.
        gpu.limitMemory(8 << 20);
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> {
            for (int i = 0; i < 12; i++) {
                request.run();
            }
        });
    }

    @Test
    void aFailureThrowsAndLosesNothing() {
        Matrix<FloatArray> a = square(scope);
        FloatArray x = scope.floats(N);
        scope.multiply(a, x);
        long inUse = settledUse(gpu);
        BODIES.put(GEMM, c -> cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED);
        BODIES.put("cusolverDnXgetrs", c -> cusolverStatus.CUSOLVER_STATUS_INTERNAL_ERROR);
        BODIES.put("cufftExecR2C", c -> cufftResult.CUFFT_EXEC_FAILED);
        for (int i = 0; i < 20; i++) {
            assertRefused(CudaException.class, "CUBLAS_STATUS_NOT_SUPPORTED in " + GEMM, () -> scope.multiply(a, a));
            assertRefused(CudaException.class, "INTERNAL_ERROR in cusolverDnXgetrs", () -> scope.solve(a, x));
            assertRefused(CudaException.class, "CUFFT_EXEC_FAILED in cufftExecR2C", () -> scope.fft(Fft.real(2), x));
        }
        BODIES.put(PLAN, c -> cufftResult.CUFFT_INVALID_SIZE);
        assertRefused(CudaException.class, "CUFFT_INVALID_SIZE in " + PLAN, () -> scope.fft(Fft.real(1), x));
        BODIES.put("cusolverDnXgetrf", c -> yielding(c[13], 4, 2));
        BODIES.remove("cusolverDnXgetrs");
        assertRefused(ArithmeticException.class, "singular", () -> scope.solve(a, x));
        eventually(() -> gpu.memoryUsage().inUse() == inUse);
    }

    @Test
    void aSystemIsSolvedInCopiesWithItsRightHandSidesByColumns() {
        DoubleArray a = scope.copyOf(Arrays.copyOf(new double[] {1, 2}, N * N));
        DoubleArray b = scope.doubles(3 * N);
        long[] corner = new long[1];
        BODIES.put("cusolverDnXgetrf", c -> (corner[0] = Memory.get(c[5] + 8, 8)) & yielding(c[13], 4, 0));
        DoubleArray x = scope.solve(Matrix.of(a, N, N), Matrix.of(b, N, 3)).array();
        assertPassed(corner, Double.doubleToLongBits(2));
        assertNotEquals(a.address(), last("cusolverDnXgetrf", 5)[0]);
        assertPassed(last("cusolverDnXgetrf", 2, 3, 4, 6, 8, 10, 12), N, N, CUDA_R_64F, N, CUDA_R_64F, WORK_BYTES, 77);
        assertPassed(last("cusolverDnXgetrs", 2, 3, 4, 7, 11), CUBLAS_OP_T, N, 3, N, N);
        assertPassed(last("cusolverDnXgetrs", 6, 8), last("cusolverDnXgetrf", 5, 7));
        assertPassed(last("cusolverDnSetStream", 1), Handles.value(scope.stream().handle()));
        long columns = last("cusolverDnXgetrs", 10)[0];
        long[] there = calls("cublasDgeam_64").get(0);
        assertPassed(new long[] {there[1], there[3], there[4], there[6], there[7], there[11], there[12]},
                CUBLAS_OP_T, N, 3, b.address(), 3, columns, N);
        assertPassed(last("cublasDgeam_64", 1, 3, 4, 6, 7, 11, 12), CUBLAS_OP_T, 3, N, columns, N, x.address(), 3);

        DoubleArray y = scope.solve(Matrix.of(a, N, N).transposed(), b.slice(0, N));
        assertPassed(last("cusolverDnXgetrs", 2, 4, 10), CUBLAS_OP_N, 1, y.address());
        assertEquals(2, count("cublasDgeam_64"));
    }

    @Test
    void aSystemThatWaitsForItsScopeHasNoHandleAndCanBeInterrupted() {
        Matrix<FloatArray> a = square(scope);
        stall(scope);
        Thread.currentThread().interrupt();
        assertThrows(CancellationException.class, () -> scope.solve(a, a));
        assertTrue(Thread.interrupted());
        assertEquals(0, count("cusolverDnCreate"));
    }

    @Test
    void aPlanHasTheShapeAndBatchAndIsMadeOnce() {
        long[] sizes = new long[2];
        BODIES.put(PLAN, c -> (sizes[0] = Memory.get(c[2], 8)) & (sizes[1] = Memory.get(c[2] + 8, 8))
                & yielding(c[11], Abi.WORD, WORK_BYTES));
        DoubleArray signals = scope.doubles(3 * 35);
        scope.fft(Fft.real(5, 1, 7), signals);
        DoubleArray spectra = scope.fft(Fft.real(5, 7), signals);
        assertEquals(1, count(PLAN));
        assertEquals(3 * 5 * 4 * 2, spectra.length());
        assertPassed(sizes, 5, 7);
        assertPassed(last(PLAN, 1, 3, 5, 6, 8, 9, 10), 2, 0, 35, 0, 20, CUFFT_D2Z, 3);
        assertPassed(last("cufftSetAutoAllocation", 1), 0);
        assertNotEquals(0, last("cufftSetWorkArea", 1)[0]);
        assertEquals(Handles.value(scope.stream().handle()), calls("cufftSetStream").get(0)[1]);
        assertPassed(last("cufftExecD2Z", 1, 2), signals.address(), spectra.address());

        FloatArray complex = scope.floats(12);
        scope.fft(Fft.complex(2, 3), complex);
        assertEquals(JCufft.CUFFT_FORWARD, (int) last("cufftExecC2C", 3)[0]);
        scope.inverseFft(Fft.complex(2, 3), complex);
        assertEquals(JCufft.CUFFT_INVERSE, (int) last("cufftExecC2C", 3)[0]);
        assertEquals(2, count(PLAN));
    }

    @Test
    void anInverseIsScaledAndNeverGetsTheUsersRealSpectrum() {
        for (int length : new int[] {6, 1020, 1026, 3000}) {
            float[] values = new float[length];
            float[] quarters = new float[length];
            for (int i = 0; i < length; i++) {
                values[i] = i + 1;
                quarters[i] = values[i] / 4;
            }
            FloatArray spectra = scope.copyOf(values);
            float[] seen = new float[length];
            long stream = Handles.value(scope.stream().handle());
            BODIES.put("cufftExecC2R", c -> {
                int status = DriverNative.cuStreamSynchronize(stream);
                for (int i = 0; i < length; i++) {
                    seen[i] = Float.intBitsToFloat((int) Memory.get(c[1] + 4 * i, 4));
                    Memory.put(c[1] + 4 * i, 4, -1);
                }
                return status;
            });
            assertEquals(length / 6 * 4, scope.inverseFft(Fft.real(4), spectra).length());
            assertArrayEquals(quarters, seen);
            assertArrayEquals(values, spectra.toArray());
        }
        BODIES.put("cufftExecZ2Z", c -> yielding(c[2] + 8 * 9, 8, Double.doubleToLongBits(1)));
        assertEquals(0.2, scope.inverseFft(Fft.complex(5), scope.doubles(10)).get(9));
    }

    @Test
    void onlyAnUnalignedSliceIsCopied() {
        FloatArray array = scope.floats(10);
        scope.fft(Fft.real(8), array.slice(2, 10));
        assertEquals(array.address() + 8, last("cufftExecR2C", 1)[0]);
        scope.fft(Fft.real(8), array.slice(1, 9));
        assertEquals(0, last("cufftExecR2C", 1)[0] % 8);
    }

    private Set<Long> destroyedPlans() {
        return calls("cufftDestroy").stream().map(c -> c[0]).collect(Collectors.toSet());
    }

    @Test
    void oldPlansGoButNotWhileWorkOrAGraphNeedsThem() {
        FloatArray signal = scope.floats(100);
        Graph graph = gpu.captureScope(captured -> captured.fft(Fft.real(100), signal));
        long ofGraph = last(PLAN, 0)[0];
        try (Scope slow = gpu.scope()) {
            CompletableFuture<Void> stall = stall(slow);
            slow.fft(Fft.real(50), signal);
            long ofWork = last(PLAN, 0)[0];
            for (int size = 1; size <= 40; size++) {
                scope.fft(Fft.real(size), signal.slice(0, size));
            }
            eventually(() -> destroyedPlans().size() == 8);
            assertFalse(destroyedPlans().contains(ofGraph) || destroyedPlans().contains(ofWork));
            stall.complete(null);
            eventually(() -> destroyedPlans().contains(ofWork));
        }
        graph.close();
        eventually(() -> destroyedPlans().contains(ofGraph));
    }

    @Test
    void aGraphKeepsItsWorkspaceAndItsFactors() {
        Matrix<FloatArray> a = Matrix.of(scope.floats(4), 2, 2);
        Graph graph = gpu.captureScope(captured -> captured.multiply(captured.multiply(a, a), a));
        assertNotEquals(Handles.value(scope.stream().handle()), calls("cublasSetStream_v2").get(0)[1]);
        a.array().close();
        assertEquals(1, calls("cublasSetWorkspace_v2").stream().mapToLong(c -> c[1]).distinct().count());
        assertTrue(gpu.memoryUsage().inUse() > 256 << 10);
        graph.close();
        eventually(() -> gpu.memoryUsage().inUse() == 0);
    }

    @Test
    void manyThreadsShareAFewHandlesOneAtATime() throws Exception {
        serve(gpu, Executors.newFixedThreadPool(50));
    }

    @Test
    void soDoVirtualThreads() throws IOException {
        ChildJvm.of(LibraryCallsTest.class).javaHome(Jdks.from24())
                .option("-Djdk.virtualThreadScheduler.parallelism=2").output();
    }

    public static void main(String[] arguments) throws Exception {
        playTheLibraries();
        try (Device device = Device.open()) {
            serve(device, VirtualThreads.executor());
        }
    }

    private static void serve(Device device, ExecutorService threads) throws Exception {
        Set<Long> busy = ConcurrentHashMap.newKeySet();
        for (String function : new String[] {GEMM, "cufftExecR2C", "cusolverDnXgetrs"}) {
            BODIES.put(function, c -> {
                boolean isAlone = busy.add(c[0]);
                Thread.sleep(1);
                return isAlone && busy.remove(c[0]) ? 0 : 1;
            });
        }
        List<Future<?>> requests = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            requests.add(threads.submit(() -> {
                try (Scope request = device.scope()) {
                    Matrix<FloatArray> a = square(request);
                    request.fft(Fft.real(2), request.solve(a, request.multiply(a, request.floats(N))));
                }
            }));
        }
        threads.shutdown();
        for (Future<?> request : requests) {
            request.get();
        }
        assertTrue(count("cublasCreate_v2") <= 8 && count("cusolverDnCreate") <= 8 && count("cufftCreate") <= 4);
    }
}
