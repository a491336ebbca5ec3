package ferrule.lambdas;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.TestDevice;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares random methods with the JVM, bit for bit and exception for exception. {@code -Dferrule.test.seed} and
 * {@code -Dferrule.test.classes} choose other classes, and {@link RandomClass#source} gives the text of one.
 */
class GeneratedMethodsTest {
    static final int MOST_CLASSES = 128;

    private static final int FIRST_SEED = Integer.getInteger("ferrule.test.seed", 0);
    private static final int CLASSES = Integer.getInteger("ferrule.test.classes", TestDevice.isGpu() ? 32 : 8);
    private static final int INPUTS = 64;
    private static final int FAULTS_FOR_EACH_METHOD = 4;

    private int results;
    private int faults;

    @Test
    void theDeviceAgreesWithTheJvm(@TempDir Path folder) throws IOException {
        compareInJvms(folder, CLASSES);
    }

    @Test
    @Tag("soak")
    void alsoForTwoThousandMethods(@TempDir Path folder) throws IOException {
        compareInJvms(folder, MOST_CLASSES);
    }

    /** NVRTC compiles one program at a time in a process, so each core gets a JVM. */
    private void compareInJvms(Path folder, int classes) throws IOException {
        if (getClass().getResource("/" + RandomClass.PACKAGE + "/" + RandomClass.name(FIRST_SEED) + ".class") == null) {
            Javac.randomClasses(folder, FIRST_SEED, classes);
        }
        int jvms = Math.min(classes, Runtime.getRuntime().availableProcessors());
        List<Child> children = new ArrayList<>();
        for (int jvm = 0; jvm < jvms; jvm++) {
            children.add(ChildJvm.of(getClass()).classPath(System.getProperty("java.class.path"), folder)
                    .property("ferrule.test.classes", classes).property("share", jvm).property("shares", jvms)
                    .timeout(Duration.ofMinutes(9)).start(getClass()));
        }
        assertAll(children.stream().map(child -> () -> System.out.print(child.await().exitsWith(0).output)));
    }

    /** Compares one JVM's share of the classes. */
    public static void main(String[] arguments) {
        GeneratedMethodsTest test = new GeneratedMethodsTest();
        StringBuilder failures = new StringBuilder();
        int methods = 0;
        try (Device gpu = Device.open()) {
            for (int i = Integer.getInteger("share"); i < CLASSES; i += Integer.getInteger("shares")) {
                failures.append(test.failure(gpu, FIRST_SEED + i));
                methods += RandomClass.METHODS;
            }
        }
        assertEquals("", failures.toString());
        System.out.println(methods + " methods: " + test.results + " results, " + test.faults + " faults");
        assertTrue(test.results > methods * INPUTS / 2);
    }

    private String failure(Device gpu, int seed) {
        try {
            compare(gpu, new Inputs((Methods) Class.forName(RandomClass.PACKAGE + "." + RandomClass.name(seed))
                    .getConstructor().newInstance(), new Random(seed)));
            return "";
        } catch (ReflectiveOperationException | RuntimeException | AssertionError e) {
            return "\nseed " + seed + ": " + e;
        }
    }

    private void compare(Device gpu, Inputs inputs) {
        List<Integer> sound = new ArrayList<>();
        int[] faultsSeen = new int[RandomClass.METHODS];
        for (int call = 0; call < RandomClass.METHODS * INPUTS; call++) {
            try {
                inputs.call(call);
                sound.add(call);
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException expected) {
                if (faultsSeen[call / INPUTS]++ < FAULTS_FOR_EACH_METHOD) {
                    compareFault(gpu, inputs, call, expected);
                }
            }
        }
        int[] calls = sound.stream().mapToInt(Integer::intValue).toArray();
        long[] actual = onDevice(gpu, inputs, calls);
        for (int i = 0; i < calls.length; i++) {
            assertEquals(inputs.call(calls[i]), actual[i], inputs.describe(calls[i]));
        }
        results += calls.length;
    }

    private void compareFault(Device gpu, Inputs inputs, int call, RuntimeException expected) {
        String what = inputs.describe(call);
        RuntimeException actual = assertThrows(expected.getClass(), () -> onDevice(gpu, inputs, call), what);
        // Compiled code may throw an exception that has neither a message nor a stack.
        if (expected.getStackTrace().length > 0) {
            assertEquals(expected.getStackTrace()[0].toString(), actual.getStackTrace()[0].toString(), what);
            assertTrue(actual.getMessage().contains(expected.getMessage()), what + ": " + actual + ", " + expected);
        }
        faults++;
    }

    private static long[] onDevice(Device gpu, Inputs inputs, int... calls) {
        long[] values = new long[calls.length];
        gpu.forEach(calls.length, i -> values[i] = inputs.call(calls[i]));
        return values;
    }

    /** The arguments that every method of a class is called with. */
    private static final class Inputs {
        private final Methods methods;
        private final int[] table;
        private final int[] a = new int[INPUTS];
        private final int[] b = new int[INPUTS];
        private final long[] c = new long[INPUTS];
        private final float[] e = new float[INPUTS];
        private final double[] g = new double[INPUTS];

        Inputs(Methods methods, Random random) {
            this.methods = methods;
            table = IntStream.generate(() -> (int) RandomExpressions.integer(random)).limit(16).toArray();
            for (int i = 0; i < INPUTS; i++) {
                a[i] = (int) RandomExpressions.integer(random);
                b[i] = (int) RandomExpressions.integer(random);
                c[i] = RandomExpressions.integer(random);
                e[i] = (float) RandomExpressions.real(random);
                g[i] = RandomExpressions.real(random);
            }
        }

        long call(int call) {
            int i = call % INPUTS;
            return methods.call(call / INPUTS, a[i], b[i], c[i], e[i], g[i], table);
        }

        String describe(int call) {
            int i = call % INPUTS;
            return "m" + call / INPUTS + "(" + a[i] + ", " + b[i] + ", " + c[i] + "L, " + e[i] + "f, " + g[i] + ")";
        }
    }
}
