package ferrule.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.EchoedLibraries;
import ferrule.testing.BoundLibrary;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.cublasPointerMode;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link MistakenArgumentTest} for the libraries that need a GPU, with one that does nothing in their place. */
@HostOnly
class MistakenMathArgumentTest {
    private static final long SEED = Long.getLong("ferrule.test.seed", 1);
    private static final int CALLS_PER_PARAMETER = 3;

    @Test
    void noCallCrashesOrHangs(@TempDir Path folder) throws Exception {
        Path lastCall = Files.createFile(folder.resolve("last-call.txt"));
        Child.Result result = ChildJvm.of(MistakenMathArgumentTest.class, lastCall.toString()).directory(folder)
                .property("ferrule.test.echo", System.getProperty("ferrule.test.echo")).timeout(Duration.ofMinutes(3))
                .run();
        String last = new String(Files.readAllBytes(lastCall), StandardCharsets.UTF_8).split("\n")[0];
        assertEquals(0, result.exitCode, () -> "at " + last + "\n" + result.output);
        assertTrue(result.output.contains("done, 0 unexplained"), result.output);
    }

    public static void main(String[] arguments) throws Exception {
        EchoedLibraries.start();
        JCudaDriver.cuInit(0);
        World stale = withMathHandles(new World());
        cufftHandle stalePlan = EchoedLibraries.plan(2, cufftType.CUFFT_C2C);
        stale.close();
        int unexplained = 0;
        for (String api : BoundLibrary.facades(BoundLibrary.needingGpu()).toArray(String[]::new)) {
            for (Method function : MistakenArgumentTest.functions(api)) {
                try (World live = withMathHandles(new World())) {
                    unexplained += survives(function, live, stale, stalePlan, Paths.get(arguments[0])) ? 0 : 1;
                }
            }
        }
        System.out.println("done, " + unexplained + " unexplained");
    }

    private static World withMathHandles(World world) {
        world.handles.addAll(Arrays.asList(EchoedLibraries.blas(cublasPointerMode.CUBLAS_POINTER_MODE_HOST),
                EchoedLibraries.blas(cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE), EchoedLibraries.generator(true),
                EchoedLibraries.generator(false)));
        return world;
    }

    private static boolean survives(Method function, World live, World stale, cufftHandle stalePlan, Path lastCall)
            throws Exception {
        Random random = new Random(SEED + function.toString().hashCode());
        Arguments source = new Arguments(random, live, stale, false);
        Class<?>[] types = function.getParameterTypes();
        for (int i = 0; i <= CALLS_PER_PARAMETER * types.length; i++) {
            Object[] values = new Object[types.length];
            for (int at = 0; at < values.length; at++) {
                boolean mistaken = at == i % (values.length + 1) || random.nextInt(24) == 0;
                if (types[at] == cufftHandle.class) {
                    values[at] = mistaken ? new cufftHandle[] {null, stalePlan, new cufftHandle()}[random.nextInt(3)]
                            : EchoedLibraries.plan(2, random.nextBoolean() ? cufftType.CUFFT_C2C : cufftType.CUFFT_Z2D);
                } else if (types[at] == Pointer.class && !mistaken && random.nextInt(4) != 0) {
                    // Pinned memory suits the host and the device, so the call gets as far as the mistake.
                    values[at] = live.memory.get(1).withByteOffset(0);
                } else {
                    values[at] = types[at].getSimpleName().contains("Complex") ? complex(types[at], mistaken, random)
                            : source.of(types[at], mistaken);
                }
            }
            if (!MistakenArgumentTest.isExplained(function, values, lastCall)) {
                return false;
            }
        }
        return true;
    }

    private static Object complex(Class<?> type, boolean mistaken, Random random) {
        if (!type.isArray()) {
            return mistaken ? null : type == cuComplex.class ? cuComplex.cuCmplx(1, 2) : cuDoubleComplex.cuCmplx(1, 2);
        }
        Object[] array = (Object[]) Array.newInstance(type.getComponentType(), mistaken ? random.nextInt(9) : 64);
        Arrays.setAll(array, i -> complex(type.getComponentType(), mistaken, random));
        return array;
    }
}
