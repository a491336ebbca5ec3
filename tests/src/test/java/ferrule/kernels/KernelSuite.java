package ferrule.kernels;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.Kernels;
import ferrule.testing.WithContext;
import java.util.Random;
import jcuda.driver.CUmodule;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the kernels of one source file, in every {@link Build}, against plain Java on seeded random inputs. */
@WithContext
@ParameterizedClass
@MethodSource("ferrule.kernels.Build#available")
abstract class KernelSuite {
    final Random random = new Random(3);
    CUmodule module;

    @Parameter
    Build build;

    private final String resource;

    KernelSuite(String resource) {
        this.resource = resource;
    }

    @BeforeEach
    void loadModule() {
        module = Kernels.load(build.ptx(resource));
    }

    static int[] shape(int x, int y, int z) {
        return new int[] {x, y, z};
    }

    void run(String kernel, int blocks, int threads, Object... arguments) {
        launch(kernel, shape(blocks, 1, 1), shape(threads, 1, 1), 0, arguments);
    }

    void launch(String kernel, int[] grid, int[] block, int sharedBytes, Object... arguments) {
        cuLaunchKernel(Kernels.function(module, kernel), grid[0], grid[1], grid[2], block[0], block[1], block[2],
                sharedBytes, null, Kernels.arguments(arguments), null);
        cuCtxSynchronize();
    }

    byte[] randomBytes(int count) {
        byte[] values = new byte[count];
        random.nextBytes(values);
        return values;
    }

    int[] randomInts(int count) {
        return random.ints(count).toArray();
    }

    long[] randomLongs(int count) {
        return random.longs(count).toArray();
    }

    double[] randomDoubles(int count, double limit) {
        return random.doubles(count, -limit, limit).toArray();
    }

    float[] randomFloats(int count, float limit) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (2 * random.nextFloat() - 1) * limit;
        }
        return values;
    }
}
