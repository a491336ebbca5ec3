package ferrule.math;

import static jcuda.jcublas.JCublas2.*;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import jcuda.Pointer;
import jcuda.driver.CUdevice;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasPointerMode;
import jcuda.jcublas.cublasStatus;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftResult;
import jcuda.jcufft.cufftType;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandGenerator;
import jcuda.jcurand.curandRngType;
import jcuda.jcurand.curandStatus;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** The libraries work in the context that the runtime API has chosen, on its streams and its memory. */
class SharedContextTest {
    @Test
    @HostOnly
    void eachLibraryStartsOnTheDeviceOfItsThread() {
        String output = ChildJvm.of(SharedContextTest.class).environment("FERRULE_SIM_DEVICES", "2")
                .property("ferrule.test.echo", System.getProperty("ferrule.test.echo")).output();
        assertTrue(output.contains("devices [0, 0, 0, 0, 1, 1, 1, 1]"), output);
    }

    @Test
    @HostOnly
    void aVirtualThreadTakesItsDeviceToEachCall() {
        assumeTrue(Arrays.stream(Thread.class.getMethods()).anyMatch(it -> it.getName().equals("startVirtualThread")),
                "this JVM has no virtual threads");
        String output = ChildJvm.of(OnVirtualThreads.class).environment("FERRULE_SIM_DEVICES", "2")
                .option("-Djdk.virtualThreadScheduler.parallelism=1")
                .property("ferrule.test.echo", System.getProperty("ferrule.test.echo")).output();
        assertTrue(output.contains("scaled on device 1"), output);
    }

    /** Another thread chooses another device on the only carrier. */
    static final class OnVirtualThreads {
        private OnVirtualThreads() {
        }

        public static void main(String[] arguments) throws Exception {
            EchoedLibraries.start();
            Echo.always("cublasSscal_v2", c -> {
                System.out.println("scaled on device " + currentDevice());
                return 0;
            });
            runVirtual(() -> {
                cudaSetDevice(1);
                cublasHandle handle = EchoedLibraries.blas(cublasPointerMode.CUBLAS_POINTER_MODE_HOST);
                Pointer x = new Pointer();
                cudaMalloc(x, Float.BYTES);
                runVirtual(() -> cudaSetDevice(0));
                cublasSscal(handle, 1, Pointer.to(new float[1]), x, 1);
            });
        }

        private static void runVirtual(Runnable task) {
            try {
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
            } catch (ReflectiveOperationException | InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static long currentDevice() {
        CUdevice device = new CUdevice();
        return JCudaDriver.cuCtxGetDevice(device) == 0 ? Handles.value(device) : -1;
    }

    /** Each call is the first on its thread, but for {@code cudaSetDevice}. */
    public static void main(String[] arguments) throws InterruptedException {
        EchoedLibraries.start();
        List<Long> devices = new CopyOnWriteArrayList<>();
        for (String export : new String[] {"cublasCreate_v2", "cublasInit", "curandCreateGenerator", "cufftPlan1d"}) {
            Echo.always(export, c -> {
                devices.add(currentDevice());
                return 0;
            });
        }
        for (Runnable choice : Arrays.<Runnable>asList(Thread::yield, () -> cudaSetDevice(1))) {
            for (Runnable call : Arrays.<Runnable>asList(() -> cublasCreate(new cublasHandle()), JCublas::cublasInit,
                    () -> EchoedLibraries.generator(false), () -> EchoedLibraries.plan(8, cufftType.CUFFT_C2C))) {
                Thread thread = new Thread(() -> {
                    choice.run();
                    call.run();
                });
                thread.start();
                thread.join();
            }
        }
        System.out.println("devices " + devices);
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void threeLibrariesWorkOnOneStreamAndOneAllocationAcrossAReset() {
        int n = 1 << 16;
        for (int round = 0; round < 2; round++) {
            cudaStream_t stream = new cudaStream_t();
            Pointer data = new Pointer();
            curandGenerator generator = new curandGenerator();
            cublasHandle handle = new cublasHandle();
            cufftHandle plan = new cufftHandle();
            float[] sum = new float[1];
            float[] constantTerm = new float[2];
            int[] statuses = {
                cublasCreate(handle),
                JCurand.curandCreateGenerator(generator, curandRngType.CURAND_RNG_PSEUDO_DEFAULT),
                JCufft.cufftPlan1d(plan, n, cufftType.CUFFT_R2C, 1),
                cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking),
                cudaMalloc(data, 4 * (n + 2)),
                JCurand.curandSetStream(generator, stream),
                cublasSetStream(handle, stream),
                JCufft.cufftSetStream(plan, stream),
                JCurand.curandGenerateUniform(generator, data, n),
                cublasSscal(handle, n, Pointer.to(new float[] {2}), data, 1),
                cublasSasum(handle, n, data, 1, Pointer.to(sum)),
                JCufft.cufftExecR2C(plan, data, data),
                cudaMemcpyAsync(Pointer.to(constantTerm), data, 8, cudaMemcpyKind.cudaMemcpyDeviceToHost, stream),
                cudaStreamSynchronize(stream),
                JCufft.cufftDestroy(plan),
                JCurand.curandDestroyGenerator(generator),
                cublasDestroy(handle),
                cudaDeviceReset(),
            };
            assertArrayEquals(new int[statuses.length], statuses, "round " + round + ": " + Arrays.toString(statuses));
            assertEquals(n, sum[0], 0.02 * n);
            assertArrayEquals(new float[] {sum[0], 0}, constantTerm, 1);
        }
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void whatWasNeverCreatedFailsWithAStatus() {
        Pointer data = new Pointer();
        assertEquals(0, cudaMalloc(data, 64));
        Pointer one = Pointer.to(new float[] {1});
        assertEquals(cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED, cublasSscal(new cublasHandle(), 1, one, data, 1));
        assertEquals(curandStatus.CURAND_STATUS_NOT_INITIALIZED,
                JCurand.curandGenerate(new curandGenerator(), data, 1));
        assertEquals(cufftResult.CUFFT_INVALID_PLAN, JCufft.cufftExecR2C(new cufftHandle(), data, data));
        assertEquals(0, cudaFree(data));
    }
}
