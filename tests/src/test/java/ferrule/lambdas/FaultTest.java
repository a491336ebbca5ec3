package ferrule.lambdas;

import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Atomics;
import ferrule.Block;
import ferrule.Device;
import ferrule.Graph;
import ferrule.Grid;
import ferrule.IntArray;
import ferrule.Scope;
import ferrule.Warp;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Exceptions in kernels, and who gets them. */
class FaultTest extends WithDevice {
    private static final int READ_LINE = thisLine() + 3;

    private static int read(int[] array, int index) {
        return array[index];
    }

    static final class Overdrawn extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final long amount;

        private Overdrawn(long amount) {
            super("by " + amount);
            this.amount = amount;
        }
    }

    @AfterEach
    void theGpuStaysUsable() {
        assertAsOnJvm(3, i -> i * i);
        gpu.synchronize();
    }

    private static void overrun(Scope scope, IntArray array) {
        scope.forEach((int) array.length() + 1, i -> array.set(i, 1));
    }

    @Test
    void anIndexOutOfBoundsHasItsIndexLengthAndStack() {
        int[] data = {1, 2, 3, 4};
        int line = thisLine() + 2;
        StackTraceElement[] stack = assertFails(ArrayIndexOutOfBoundsException.class,
                () -> gpu.forEach(4, i -> data[i] = read(data, i == 2 ? -7 : i) + 1),
                "Index -7 out of bounds for length 4").getStackTrace();
        assertEquals(FaultTest.class.getName() + ".read(FaultTest.java:" + READ_LINE + ")", stack[0].toString());
        assertEquals(line, stack[1].getLineNumber());
        assertTrue(Arrays.toString(stack).contains("ferrule.Device.forEach"), Arrays.toString(stack));
        assertArrayEquals(new int[] {1, 2, 3, 4}, data, "nothing is copied back");
    }

    @Test
    void noOtherMemoryIsTouched() {
        try (Scope scope = gpu.scope()) {
            IntArray whole = scope.ints(9);
            IntArray middle = whole.slice(3, 6);
            scope.forEach(9, i -> middle.set(i - 3, 7));
            assertFails(IndexOutOfBoundsException.class, scope::synchronize, "length 3");
            scope.forEach(1, i -> Atomics.add(middle, (1L << 32) + i, 1));
            assertFails(IndexOutOfBoundsException.class, scope::synchronize, "4294967296");
            assertArrayEquals(new int[] {0, 0, 0, 7, 7, 7, 0, 0, 0}, whole.toArray());
        }
    }

    @Test
    void divisionsNullsAndOverflows() {
        int[][] rows = {{1}, null};
        int[] none = null;
        assertFails(ArithmeticException.class, () -> onDevice(3, i -> 5 / (i - 1)), "/ by zero");
        assertFails(ArithmeticException.class, () -> onDevice(3, i -> 5L % i), "/ by zero");
        assertFails(ArithmeticException.class, () -> onDevice(3, i -> Math.multiplyExact(i, 1 << 30)), "overflow");
        assertFails(NullPointerException.class, () -> onDevice(2, i -> rows[i][0]));
        assertFails(NullPointerException.class, () -> onDevice(2, i -> i == 1 ? none.length : 0));
        assertFails(ArrayIndexOutOfBoundsException.class, () -> onDevice(5, i -> new int[] {1, 2, 3, 4}[i]), "Index 4");
    }

    @Test
    void anExplicitThrowKeepsItsClassAndMessage() {
        double[] prices = {1, -2.5};
        assertFails(IllegalArgumentException.class, () -> gpu.forEach(2, i -> {
            if (prices[i] < 0) {
                throw new IllegalArgumentException("price " + i + " is " + prices[i] + " \"€\"\n");
            }
        }), "price 1 is -2.5 \"€\"\n");
        assertEquals(1L << 40, assertFails(Overdrawn.class, () -> gpu.forEach(1, i -> {
            throw new Overdrawn(1L << 40 + i);
        })).amount);
    }

    @Test
    void assertionsAreOnWhenTheyAreOnTheJvm() {
        Values checked = i -> {
            assert i < 1 : "too large";
            return i;
        };
        if (getClass().desiredAssertionStatus()) {
            assertFails(AssertionError.class, () -> onDevice(2, checked), "too large");
        } else {
            assertAsOnJvm(2, checked);
        }
    }

    @Test
    void aThreadThatFaultsLeavesItsLoopAndStrandsNoBarrier() {
        int[] zeros = new int[40];
        assertFails(ArrayIndexOutOfBoundsException.class, () -> onDevice(1, i -> {
            int at = 0;
            while (zeros[at] == 0) {
                at++;
            }
            return at;
        }), "Index 40");
        assertFails(ArrayIndexOutOfBoundsException.class, () -> gpu.launch(Grid.blocks(2).threads(96), () -> {
            int[] tile = Block.sharedInts(50);
            for (int round = 0; round < 3; round++) {
                tile[Block.threadX()] = Warp.shuffleXor(round, 1);
                Block.barrier();
            }
            zeros[0] = tile[1];
        }), "length 50");
    }

    @Test
    void everyWaitOfTheScopeThrowsItOnce() throws InterruptedException {
        try (Scope scope = gpu.scope(); Scope other = gpu.scope()) {
            IntArray array = scope.ints(2);
            overrun(scope, array);
            other.synchronize();
            assertFails(IndexOutOfBoundsException.class, array::toArray);
            overrun(scope, array);
            assertFails(IndexOutOfBoundsException.class, () -> scope.await(Duration.ofMinutes(1)));
            overrun(scope, array);
            assertInstanceOf(IndexOutOfBoundsException.class,
                    assertFails(CompletionException.class, () -> scope.stream().completion().join()).getCause());
            assertTrue(scope.await(Duration.ofMinutes(1)));
            assertArrayEquals(new int[] {1, 1}, array.toArray());
        }
    }

    @Test
    void itKeepsItsMessageWhenManyOtherTranslationsFollow() {
        try (Scope scope = gpu.scope()) {
            for (int request = 0; request < 50; request++) {
                String name = "request " + request;
                boolean fails = request == 1;
                scope.forEach(1, i -> {
                    if (fails) {
                        throw new IllegalStateException(name);
                    }
                });
            }
            System.gc();
            assertEquals("request 1", assertFails(IllegalStateException.class, scope::synchronize).getMessage());
        }
    }

    @Test
    void aWaitForTheDeviceDoesNotTakeItFromTheScope() {
        try (Scope scope = gpu.scope()) {
            overrun(scope, scope.ints(2));
            assertFails(IndexOutOfBoundsException.class, gpu::synchronize);
            gpu.synchronize();
            assertFails(IndexOutOfBoundsException.class, scope::synchronize);
        }
    }

    @Test
    void itOutlivesAScopeThatNobodyWaitedFor() {
        IntArray kept;
        try (Scope scope = gpu.scope()) {
            kept = scope.keep(scope.ints(2));
            overrun(scope, kept);
        }
        assertAsOnJvm(3, i -> 6 / (i + 1));
        assertFails(IndexOutOfBoundsException.class, kept::toArray);
        kept.close();

        Device second = Device.open();
        try (Scope scope = second.scope()) {
            overrun(scope, scope.ints(2));
        }
        gpu.synchronize();
        assertFails(IndexOutOfBoundsException.class, second::close);
        second.close();
    }

    @Test
    void eachLaunchOfAGraphReportsItsOwn() {
        try (Scope scope = gpu.scope()) {
            IntArray divisor = scope.ints(1);
            IntArray result = scope.ints(1);
            try (Graph graph = gpu.captureScope(inner -> inner.forEach(1, i -> result.set(i, 12 / divisor.get(i))))) {
                for (int value : new int[] {0, 4, 0}) {
                    divisor.set(0, value);
                    graph.launch(scope.stream());
                    if (value == 0) {
                        assertFails(ArithmeticException.class, scope::synchronize);
                    } else {
                        assertEquals(3, result.get(0));
                    }
                }
            }
        }
    }
}
