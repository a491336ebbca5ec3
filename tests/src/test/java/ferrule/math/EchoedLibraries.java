package ferrule.math;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.loader.CudaLibrary;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandGenerator;
import jcuda.jcurand.curandRngType;

/** Puts {@link Echo} in the place of the three libraries, on top of the simulator, and has it hand out handles. */
public final class EchoedLibraries {
    private static final AtomicInteger LAST_HANDLE = new AtomicInteger();

    private EchoedLibraries() {
    }

    public static void start() {
        Echo.startAs(CudaLibrary.CUBLAS, CudaLibrary.CURAND, CudaLibrary.CUFFT);
        for (String export : new String[] {"cublasCreate_v2", "curandCreateGenerator", "curandCreateGeneratorHost"}) {
            Echo.always(export, c -> yieldHandle(c[0], Sizeof.POINTER));
        }
        for (String export : Arrays.asList("Create", "Plan1d", "Plan2d", "Plan3d", "PlanMany")) {
            Echo.always("cufft" + export, c -> yieldHandle(c[0], Sizeof.INT));
        }
        Echo.always("curandCreatePoissonDistribution", c -> yieldHandle(c[1], Sizeof.POINTER));
    }

    private static long yieldHandle(long at, int width) {
        Memory.put(at, width, LAST_HANDLE.incrementAndGet());
        return 0;
    }

    public static cublasHandle blas(int pointerMode) {
        cublasHandle handle = new cublasHandle();
        JCublas2.cublasCreate(handle);
        JCublas2.cublasSetPointerMode(handle, pointerMode);
        return handle;
    }

    public static curandGenerator generator(boolean onHost) {
        curandGenerator generator = new curandGenerator();
        int type = curandRngType.CURAND_RNG_PSEUDO_DEFAULT;
        assertEquals(0, onHost ? JCurand.curandCreateGeneratorHost(generator, type)
                : JCurand.curandCreateGenerator(generator, type));
        return generator;
    }

    public static cufftHandle plan(int size, int type) {
        cufftHandle plan = new cufftHandle();
        JCufft.cufftPlan1d(plan, size, type, 1);
        return plan;
    }
}
