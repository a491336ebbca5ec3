package ferrule.math;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasPointerMode.*;
import static jcuda.jcufft.JCufft.*;
import static jcuda.jcufft.cufftType.CUFFT_C2C;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Statuses;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUresult;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.cublasHandle;
import jcuda.jcufft.cufftHandle;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What a pointer remembers of its allocation. On a GPU the libraries are NVIDIA's, and else they do nothing. */
@WithContext
class AllocationTest {
    private static final Pointer ONE = Pointer.to(new float[] {1});
    private static final Pointer ZERO = Pointer.to(new float[] {-0f});
    private static final int WORKSPACE = 1 << 20;

    private cublasHandle handle;

    @BeforeAll
    static void start() {
        if (!TestDevice.isGpu()) {
            EchoedLibraries.start();
        }
    }

    @BeforeEach
    void createHandle() {
        handle = MathFixtures.blas();
    }

    @Test
    void everyAllocatorGivesAnExtentThatEndsWithTheMemory() {
        CUdeviceptr p = new CUdeviceptr();
        long[] pitch = new long[1];
        cuMemAlloc(p, 40);
        holdsUntil(p, 10, "cuMemFree", () -> cuMemFree(p));
        cuMemAllocPitch(p, pitch, 12, 3, 4);
        holdsUntil(p, (int) (3 * pitch[0] / 4), "cuMemFree", () -> cuMemFree(p));
        cuMemAllocManaged(p, 40, 1);
        holdsUntil(p, 10, "cuMemFree", () -> cuMemFree(p));
        cuMemAllocHost(p, 40);
        holdsUntil(p, 10, "cuMemFreeHost", () -> cuMemFreeHost(p));
        JCuda.cudaMalloc(p, 40);
        holdsUntil(p, 10, "cudaFree", () -> JCuda.cudaFree(Handles.assign(new Pointer(), Handles.value(p), null)));
        JCuda.cudaMallocPitch(p, pitch, 12, 3);
        holdsUntil(p, (int) (3 * pitch[0] / 4), "cudaFree", () -> JCuda.cudaFree(p));
    }

    @Test
    void soDoesStreamOrderedMemory() {
        CUdeviceptr p = new CUdeviceptr();
        CUmemoryPool pool = new CUmemoryPool();
        cuDeviceGetDefaultMemPool(pool, TestDevice.device());
        cuMemAllocAsync(p, 40, null);
        holdsUntil(p, 10, "cuMemFreeAsync", () -> cuMemFreeAsync(p, null));
        cuMemAllocFromPoolAsync(p, 40, pool, null);
        holdsUntil(p, 10, "cuMemFreeAsync", () -> cuMemFreeAsync(p, null));
        JCuda.cudaMallocAsync(p, 40, null);
        holdsUntil(p, 10, "cudaFreeAsync", () -> JCuda.cudaFreeAsync(p, null));
    }

    @Test
    void soDoesTheLegacyAllocator() {
        Pointer p = new Pointer();
        if (TestDevice.isGpu()) {
            MathFixtures.legacyBlas();
        } else {
            Echo.always("cublasAlloc", c -> DriverNative.cuMemAlloc_v2(c[2], c[0] * c[1]));
            Echo.always("cublasFree", c -> DriverNative.cuMemFree_v2(c[0]));
        }
        JCublas.cublasAlloc(10, Sizeof.FLOAT, p);
        holdsUntil(p, 10, "cublasFree", () -> JCublas.cublasFree(p));
    }

    @Test
    void anArrayOfTheObjectApiReachesToTheEndOfItsAllocation() {
        try (Device gpu = Device.wrap(TestDevice.context())) {
            DeviceArray<float[]> array = gpu.allocate(float[].class, 10);
            assertWrong("x needs 32 bytes but has 28", () -> scale(array.slice(3, 4).pointer(), 8));
            assertEquals(0, scale(array.slice(3, 4).pointer(), 7));
            Pointer wrapped = gpu.wrap(array.pointer(), float[].class, 2).pointer();
            assertWrong("x needs 44 bytes but has 40", () -> scale(wrapped, 11));
            holdsUntil(array.pointer(), 10, "DeviceArray.close", array::close);
        }
    }

    private void holdsUntil(Pointer memory, int floats, String end, Runnable free) {
        Pointer second = memory.withByteOffset(4);
        assertEquals(0, scale(memory, floats));
        assertWrong("cublasSscal: x needs " + 4 * floats + " bytes but has " + 4 * (floats - 1),
                () -> scale(second, floats));
        assertWrong("x has the negative offset -4", () -> scale(memory.withByteOffset(-4), 1));
        cuCtxSynchronize();
        free.run();
        cuCtxSynchronize();
        stale("cublasSscal: x was freed by " + end, () -> scale(second, 1));
    }

    @Test
    void memoryEndsWithItsContext() {
        CUcontext context = new CUcontext();
        CUdeviceptr memory = new CUdeviceptr();
        cuCtxCreate(context, 0, TestDevice.device());
        cuMemAlloc(memory, 4);
        cuCtxDestroy(context);
        stale("x was destroyed along with its owner by cuCtxDestroy", () -> scale(memory, 1));
    }

    @Test
    void theDriverStillAnswersForFreedMemoryWithAStatus() {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, 4);
        cuMemFree(memory);
        Statuses.assertFails(CUresult.CUDA_ERROR_INVALID_VALUE, () -> cuMemFree(memory));
    }

    @Test
    void whatWasChangedBehindFerruleIsNotHeldToTheOldAllocation() {
        CUdeviceptr large = DeviceData.zeros(400);
        CUdeviceptr pointer = new CUdeviceptr();
        cuMemAlloc(pointer, 4);
        CUdeviceptr original = pointer.withByteOffset(0);
        overwrite(pointer, Handles.value(large));
        assertEquals(0, scale(pointer, 100));
        assertEquals(0, scale(new Pointer().withByteOffset(Handles.value(large)), 100));

        // Native code allocates into the freed pointer, and may well get the same address.
        cuMemFree(original);
        try (Frame frame = Frame.open("test")) {
            long at = frame.slot();
            assertEquals(0, DriverNative.cuMemAlloc_v2(at, 40));
            overwrite(pointer, frame.getWord(at));
        }
        assertEquals(0, scale(pointer, 10));
        cuMemFree(pointer);
    }

    /** As JNI code does, which knows only the address. */
    private static void overwrite(Pointer pointer, long address) {
        Internals.OF.assign(pointer, address, Internals.OF.lifetime(pointer), null);
    }

    @Test
    void nullPassesOnlyWhereNothingIsRead() {
        Pointer none = new Pointer();
        Pointer c = DeviceData.zeros(16);
        assertWrong("Saxpy: x needs 16 bytes but is the null pointer",
                () -> cublasSaxpy(handle, 4, ONE, none, 1, c, 1));
        assertEquals(0, cublasSaxpy(handle, 0, ONE, none, 1, none, 1));
        assertEquals(0, cublasSgemm(handle, 0, 0, 2, 2, 0, ONE, none, 2, none, 1, ONE, c, 2));
        assertEquals(0, add(c, ONE, null, ZERO));
        assertWrong("cublasSgeam: B needs 16 bytes but is the null pointer", () -> add(c, ONE, null, ONE));

        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
        Pointer one = DeviceData.upload(new float[] {1});
        assertWrong("B needs 16 bytes but is the null pointer", () -> add(c, one, none, one));
        assertWrong("B needs 16 bytes but is the null pointer", () -> add(c, one, none, ONE));
        assertWrong("alpha needs 4 bytes but has 0", () -> add(c, one.withByteOffset(4), c, one));
        assertEquals(0, add(c, one, none, DeviceData.zeros(4)));
        assertEquals(0, add(c, one, none, ZERO));
        cuCtxSynchronize();
    }

    private int add(Pointer a, Pointer alpha, Pointer b, Pointer beta) {
        return cublasSgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, alpha, a, 2, beta, b, 2, a, 2);
    }

    @Test
    void aHandleWhoseWorkspaceWasFreedIsRefusedUntilItHasAnother() {
        Pointer x = DeviceData.zeros(4);
        CUdeviceptr workspace = new CUdeviceptr();
        Pointer another = DeviceData.zeros(WORKSPACE);
        Executable[] remedies = {() -> cublasSetWorkspace(handle, another, WORKSPACE),
            () -> cublasSetWorkspace(handle, new Pointer(), 0), () -> cublasSetStream(handle, null)};
        for (Executable remedy : remedies) {
            cuMemAlloc(workspace, WORKSPACE);
            assertWrong("workspace needs " + (WORKSPACE + 1),
                    () -> cublasSetWorkspace(handle, workspace, WORKSPACE + 1));
            cublasSetWorkspace(handle, workspace, WORKSPACE);
            assertEquals(0, scale(x, 1));
            cuMemFree(workspace);
            stale("cublasSscal: the workspace that handle keeps was freed by cuMemFree", () -> scale(x, 1));
            assertDoesNotThrow(remedy);
            assertEquals(0, scale(x, 1));
        }
    }

    @Test
    void soIsAPlanWhoseWorkAreaWasFreed() {
        // A large prime needs a work area.
        int points = 10_007;
        if (!TestDevice.isGpu()) {
            Echo.always("cufftGetSize", c -> {
                Memory.put(c[1], Sizeof.POINTER, 64);
                return 0;
            });
        }
        cufftHandle plan = new cufftHandle();
        long[] bytes = new long[1];
        assertEquals(0, cufftCreate(plan));
        Cleanup.afterTest(() -> cufftDestroy(plan));
        assertEquals(0, cufftSetAutoAllocation(plan, 0) | cufftMakePlan1d(plan, points, CUFFT_C2C, 1, bytes)
                | cufftGetSize(plan, bytes));
        Pointer data = DeviceData.zeros(8 * points);
        CUdeviceptr area = new CUdeviceptr();
        cuMemAlloc(area, bytes[0]);
        assertWrong("workArea needs " + bytes[0] + " bytes", () -> cufftSetWorkArea(plan, area.withByteOffset(8)));
        assertEquals(0, cufftSetWorkArea(plan, area) | cufftExecC2C(plan, data, data, CUFFT_FORWARD));
        cuCtxSynchronize();
        cuMemFree(area);
        stale("cufftExecC2C: the workArea that plan keeps was freed by cuMemFree",
                () -> cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    }

    private int scale(Pointer x, int n) {
        return cublasSscal(handle, n, ONE, x, 1);
    }

    private static void stale(String expected, Executable call) {
        assertRefused(IllegalStateException.class, expected, call);
    }
}
