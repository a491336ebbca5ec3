package ferrule.pipelines;

import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import ferrule.IntArray;
import ferrule.IntValues;
import ferrule.LongArray;
import ferrule.UnsupportedKernelException;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Exceptions in a pipeline's lambdas, and wrong arguments. */
class MistakesTest extends WithScope {
    @Test
    void aLambdasExceptionReachesEveryKindOfOperationWithoutAHang() {
        IntArray keys = scope.ints(30_000);
        IntValues failing = scope.range(0, 30_000).map(i -> 1000 / (i - 9000));
        List<Consumer<IntValues>> ends = Arrays.asList(IntValues::sum, IntValues::toArray,
                values -> values.prefixSums().get(0), values -> values.filter(x -> x > 0).toDevice(),
                values -> values.histogram(4, 0, 4).get(0), values -> values.sumsByKey(keys, 1).get(0));
        for (Consumer<IntValues> end : ends) {
            StackTraceElement top = assertFails(ArithmeticException.class, () -> end.accept(failing), "/ by zero")
                    .getStackTrace()[0];
            assertEquals("MistakesTest.java", top.getFileName());
        }
        assertEquals(3, scope.range(0, 3).sum());
    }

    @Test
    void aRangeThatOverrunsAnArrayIsCaughtAndOneThatFitsIsNot() {
        IntArray data = scope.ints(1000);
        data.fill(1);
        for (int[] ends : new int[][] {{0, 1000}, {0, 1001}, {-1, 1000}, {1, 1000}}) {
            IntValues values = scope.range(ends[0], ends[1]).map(i -> data.get(i));
            if (ends[0] >= 0 && ends[1] <= 1000) {
                assertEquals(ends[1] - ends[0], values.sum());
            } else {
                IndexOutOfBoundsException thrown = assertFails(IndexOutOfBoundsException.class, values::sum,
                        "Index " + (ends[0] < 0 ? -1 : 1000) + " out of bounds for length 1000");
                assertFalse(Arrays.toString(thrown.getStackTrace()).contains("Steps"));
            }
        }
    }

    @Test
    void anOperatorsExceptionArrivesAtTheNextWait() {
        scope.range(0, 70_000).scan(Math::addExact);
        assertFails(ArithmeticException.class, scope::synchronize, "overflow");
    }

    @Test
    void whatCannotRunIsRefusedEvenForNoValues() {
        String message = assertFails(UnsupportedKernelException.class, () -> scope.range(0, 0).filter(i -> {
            System.out.println(i);
            return true;
        }).count(), "println", "MistakesTest.java").getMessage();
        assertFalse(message.contains("ferrule.internal"), message);
        int[] seen = new int[1];
        assertFails(UnsupportedKernelException.class, () -> scope.range(0, 9).map(i -> seen[0]++).sum(),
                "changes an array", "forEach");
    }

    @Test
    void theLongestChainWorksAndALongerOneIsRefused() {
        IntValues values = scope.range(0, 10);
        for (int step = 0; step < 24; step++) {
            int added = step;
            values = values.map(x -> Math.max(x + added, 0));
        }
        IntValues longest = values;
        assertEquals(45 + 10 * 276, longest.sumsByKey(scope.ints(10), 1).get(0));
        assertFails(IllegalStateException.class, () -> longest.map(x -> x), "24 steps");
    }

    @Test
    void wrongArgumentsAreNamed() {
        IntArray data = scope.ints(10);
        IntValues values = scope.values(data);
        LongArray one = scope.longs(1);
        assertFails(NullPointerException.class, () -> values.map(null), "mapper");
        assertFails(NullPointerException.class, () -> values.filter(null), "predicate");
        assertFails(NullPointerException.class, () -> values.reduce(null), "operator");
        assertFails(NullPointerException.class, () -> scope.values((IntArray) null), "array");
        assertFails(IllegalArgumentException.class, () -> values.sumInto(scope.longs(2)), "one element");
        assertFails(UnsupportedOperationException.class, () -> values.sumInto(one.readOnly()), "read-only");
        assertFails(UnsupportedOperationException.class, () -> values.copyInto(data.readOnly()), "read-only");
        assertFails(IllegalArgumentException.class, () -> values.copyInto(scope.ints(9)), "10 values", "9 elements");
        assertFails(IllegalStateException.class, () -> values.filter(x -> true).copyInto(data), "count");
        assertFails(IllegalArgumentException.class,
                () -> scope.values(data.slice(0, 9)).copyInto(data.slice(1, 10)), "overlaps");
        assertFails(IllegalArgumentException.class, () -> scope.range(0L, 1L).copyInto(one, one), "overlaps");
        assertFails(IllegalArgumentException.class, () -> values.histogram(0, 0, 1), "0 bins");
        assertFails(IllegalArgumentException.class, () -> values.histogram(2, 5, 5), "5 and 5");
        assertFails(IllegalArgumentException.class, () -> values.asDoubles().histogram(2, 0, Double.NaN), "finite");
        assertFails(IllegalArgumentException.class, () -> values.sumsByKey(scope.ints(9), 1), "10 elements", "9 keys");
        assertFails(IllegalArgumentException.class, () -> values.sumsByKey(data, 0), "0 different keys");
        assertFails(IllegalArgumentException.class, () -> scope.range(Long.MIN_VALUE, Long.MAX_VALUE), "more than");
        data.close();
        assertFails(IllegalStateException.class, values::sum, "closed");
    }
}
