package ferrule.safety;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.BoundLibrary;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Calls every function with null, empty, short, negative, huge and stale arguments against the simulator. Each call
 * must return, or throw one of Ferrule's own explanations.
 */
@HostOnly
class MistakenArgumentTest {
    /** {@code -Dferrule.test.seed} tries other arguments. */
    private static final long SEED = Long.getLong("ferrule.test.seed", 1);
    private static final int CALLS_PER_PARAMETER = 16;

    /** {@link MistakenMathArgumentTest} has the others. */
    static Stream<String> facades() {
        return BoundLibrary.facades(BoundLibrary.all().filter(library -> !library.needsGpu));
    }

    @ParameterizedTest
    @MethodSource("facades")
    void noCallCrashesOrHangs(String api, @TempDir Path folder) throws Exception {
        Path lastCall = Files.createFile(folder.resolve("last-call.txt"));
        Child.Result result = ChildJvm.of(MistakenArgumentTest.class, api, lastCall.toString()).directory(folder)
                .timeout(Duration.ofMinutes(3)).run();
        String last = new String(Files.readAllBytes(lastCall), StandardCharsets.UTF_8).split("\n")[0];
        assertEquals(0, result.exitCode, () -> "at " + last + "\n" + result.output);
        assertTrue(result.output.contains(functions(api).size() + " functions, 0 unexplained"), result.output);
    }

    static List<Method> functions(String api) throws ClassNotFoundException {
        return Arrays.stream(Class.forName(api).getMethods()).filter(method -> method.getName().matches("(cu|nv).*"))
                .sorted(Comparator.comparing(Method::toString)).collect(Collectors.toList());
    }

    public static void main(String[] arguments) throws Exception {
        JCudaDriver.cuInit(0);
        List<Method> functions = functions(arguments[0]);
        Method throwing = Class.forName(arguments[0]).getMethod("setExceptionsEnabled", boolean.class);
        World stale = new World();
        stale.close();
        int unexplained = 0;
        for (Method function : functions) {
            Random random = new Random(SEED + function.toString().hashCode());
            try (World live = new World()) {
                Arguments source = new Arguments(random, live, stale, function.getName().matches(".*(Launch|Node).*"));
                for (int i = 0; i <= CALLS_PER_PARAMETER * function.getParameterCount(); i++) {
                    Object[] values = new Object[function.getParameterCount()];
                    for (int at = 0; at < values.length; at++) {
                        boolean mistaken = at == i % (values.length + 1) || random.nextInt(12) == 0;
                        values[at] = source.of(function.getParameterTypes()[at], mistaken);
                    }
                    throwing.invoke(null, i % 2 == 0);
                    if (!isExplained(function, values, Paths.get(arguments[1]))) {
                        unexplained++;
                        break;
                    }
                }
                throwing.invoke(null, false);
            }
        }
        System.out.println(functions.size() + " functions, " + unexplained + " unexplained");
    }

    static boolean isExplained(Method function, Object[] values, Path lastCall)
            throws IOException, IllegalAccessException {
        String call = function.getName() + Arrays.deepToString(values);
        // Truncating would make the file system flush at every call. What follows the line feed is older.
        Files.write(lastCall, (call + "\n").getBytes(StandardCharsets.UTF_8), StandardOpenOption.WRITE);
        try {
            function.invoke(null, values);
            return true;
        } catch (InvocationTargetException e) {
            Throwable thrown = e.getCause();
            boolean isOurs = thrown instanceof NullPointerException || thrown instanceof IllegalArgumentException
                    || thrown instanceof IllegalStateException || thrown instanceof UnsupportedOperationException;
            if (thrown instanceof CudaException || isOurs
                    && String.valueOf(thrown.getMessage()).matches("(?s)(cu|nv)\\w+:? .*")) {
                return true;
            }
            System.out.println(thrown + " at " + Arrays.toString(Arrays.copyOf(thrown.getStackTrace(), 3)) + " from "
                    + call.substring(0, Math.min(call.length(), 300)));
            return false;
        }
    }
}
