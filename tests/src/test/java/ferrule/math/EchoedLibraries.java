package ferrule.math;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.loader.CudaLibrary;
import ferrule.marshalling.Echo;
import ferrule.testing.BoundLibrary;
import java.util.Arrays;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandGenerator;
import jcuda.jcurand.curandRngType;

/** Puts {@link Echo} in the place of the libraries that need a GPU, on top of the simulator. */
public final class EchoedLibraries {
    private EchoedLibraries() {
    }

    public static void start() {
        CudaLibrary[] libraries = BoundLibrary.needingGpu().map(BoundLibrary::binary).toArray(CudaLibrary[]::new);
        Echo.startAs(libraries);
        Arrays.stream(libraries).forEach(Echo::handOutHandles);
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
