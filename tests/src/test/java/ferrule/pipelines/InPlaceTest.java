package ferrule.pipelines;

import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Pipelines that write the array that they read. */
class InPlaceTest extends WithScope {
    @Test
    void noLambdaIsGivenAValueThatHasBeenReplaced() {
        LongArray count = scope.longs(1);
        for (int length : new int[] {1, 5, 33, 513, 4097}) {
            IntArray data = scope.ints(length);
            // Each gives zeros, by which it would then divide.
            for (Consumer<IntArray> divide : Arrays.<Consumer<IntArray>>asList(
                    array -> scope.values(array).map(x -> 100 / x).copyInto(array),
                    array -> scope.range(0, length).map(i -> 100 / array.get(i)).copyInto(array),
                    array -> scope.range(0, length).map(i -> 100 / array.get(i)).copyInto(array, count))) {
                data.fill(200);
                divide.accept(data);
                assertArrayEquals(new int[length], data.toArray());
            }
        }
    }

    @Test
    void aClosedArrayIsCalledClosedWhoeverHasItsAddress() {
        LongArray data = scope.longs(10);
        LongArray shifted = data.slice(1, 10);
        LongArray count = data.slice(0, 1);
        shifted.close();
        count.close();
        for (Runnable copy : new Runnable[] {() -> scope.values(data.slice(0, 9)).copyInto(shifted),
            () -> scope.values(data).copyInto(data, count)}) {
            assertFails(IllegalStateException.class, copy::run, "closed");
        }
    }
}
