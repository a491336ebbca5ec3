package ferrule.lambdas;

import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Block;
import ferrule.Body;
import ferrule.DeviceArray;
import ferrule.Grid;
import ferrule.UnsupportedKernelException;
import java.lang.reflect.Proxy;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** Code that cannot run on a GPU. */
class RefusalTest extends WithDevice {
    private static int counter;

    private final long[] out = new long[1];
    private int total;

    static final class Broken {
        static final int VALUE = Integer.parseInt("no number");
    }

    private void assertRefused(Body.OfInt body, String... words) {
        assertFails(UnsupportedKernelException.class, () -> gpu.forEach(1, body), words);
        assertEquals(0, out[0] + counter + total, "nothing has run");
    }

    private static long clock() {
        return System.nanoTime();
    }

    private static int factorial(int n) {
        return n < 2 ? 1 : n * factorial(n - 1);
    }

    @Test
    void eachConstructHasItsLineAndCallChain() {
        int line = thisLine();
        assertRefused(i -> {
            out[0] = 1;
            out[0] += clock();
            counter = i;
        }, "nanoTime", "RefusalTest.clock(RefusalTest.java:", "RefusalTest.java:" + (line + 3) + ")", "counter",
                "RefusalTest.java:" + (line + 4) + ")");
    }

    @Test
    void whatAGpuLacks() {
        assertRefused(i -> System.out.println(i), "RefusalTest.java");
        assertRefused(i -> out[0] = factorial(i), "factorial", "loop");
        assertRefused(i -> out[0] = new int[i + 1].length, "constant");
        assertRefused(i -> total += i, "total");
        assertRefused(i -> out[0] = ("" + i).length(), "RefusalTest.java");
        assertRefused(i -> out[0] = (long) (100 * Math.random()), "random");
        assertRefused(i -> {
            synchronized (out) {
                out[0]++;
            }
        }, "Atomics");
    }

    @Test
    void anUntypedDeviceArrayIsToComeFromAScope() {
        try (DeviceArray<float[]> untyped = gpu.copyOf(new float[1])) {
            assertRefused(i -> out[0] = untyped.length(), "no typed array", "Scope.copyOf");
        }
    }

    @Test
    void whatNeedsAGridOrTooMuchMemory() {
        assertRefused(i -> Block.barrier(), "Grid");
        assertFails(UnsupportedKernelException.class,
                () -> gpu.launch(Grid.blocks(1), () -> out[0] = Block.sharedLongs(1 << 20)[Block.threadX()]), "hared");
        assertRefused(i -> out[0] = (new long[1 << 28])[i], "RefusalTest.java");
    }

    @Test
    void classesThatCannotBeReadOrInitialized() {
        IntSupplier proxy = (IntSupplier) Proxy.newProxyInstance(getClass().getClassLoader(),
                new Class<?>[] {IntSupplier.class}, (self, method, arguments) -> 1);
        assertRefused(i -> out[0] = proxy.getAsInt(), "made at run time");
        assertRefused(i -> out[0] = Broken.VALUE, "cannot be initialized", "no number");
    }

    @Test
    void codeThatWouldGrowPastTheLimitIsRefusedQuickly() {
        Values values = i -> i;
        for (int level = 0; level < 22; level++) {
            Values inner = values;
            values = i -> inner.at(i) * inner.at(i + 1);
        }
        Values doubled = values;
        assertPrompt(() -> assertRefused(i -> out[0] = doubled.at(i)));
    }
}
