package ferrule.operations;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.ByteArray;
import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.IntArray;
import ferrule.Scope;
import ferrule.internal.sorting.Tuning;
import ferrule.testing.WithScope;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** An operation that reads an array in several launches sees one state of it, whatever another scope writes. */
class ConcurrentWriterTest extends WithScope {
    private static final int ROUNDS = 6;
    private static final int MOST_WRITES = 2000;

    @Test
    void sumsByKeyAddTheValuesThatTheirScaleWasFoundFor() {
        DoubleArray values = scope.doubles(1);
        IntArray keys = scope.ints(1);
        values.fill(1);
        whileChanging(values, 1, 0x1p200, () -> scope.values(values).sumsByKey(keys, 1),
                sums -> assertTrue(sums.get(0) == 1 || sums.get(0) == 0x1p200, "the sum is " + sums.get(0)));
    }

    @Test
    void aRadixSortMovesTheKeysThatItHasCounted() {
        ByteArray keys = scope.bytes(Tuning.MOST_MERGED + 1);
        whileChanging(keys.slice(0, 1000), 0, -1, () -> scope.sortedIndexes(keys),
                order -> assertArrayEquals(LongStream.range(0, keys.length()).toArray(), order.toArray()));
    }

    @Test
    void aSelectionTakesTheKeysThatItsThresholdWasFoundFor() {
        int k = Tuning.FEW + 1;
        ByteArray keys = scope.bytes(2 * k);
        keys.slice(k, 2 * k).fill(1);
        whileChanging(keys.slice(k, 2 * k), 1, 2, () -> scope.topK(keys, k).indexes(),
                chosen -> assertArrayEquals(LongStream.range(k, 2 * k).toArray(), chosen.toArray()));
    }

    /** Runs an operation while another scope fills an array with two values in turn, and checks each result. */
    private static <T> void whileChanging(DeviceArray<?> array, Number one, Number other,
            Supplier<T> operation, Consumer<T> check) {
        check.accept(operation.get());
        for (int round = 0; round < ROUNDS; round++) {
            AtomicBoolean isOver = new AtomicBoolean();
            AtomicInteger writes = new AtomicInteger();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                try (Scope writing = gpu.scope()) {
                    while (!isOver.get() && writes.incrementAndGet() < MOST_WRITES) {
                        array.fill(writing.stream(), writes.get() % 2 == 0 ? one : other);
                    }
                }
            });
            while (writes.get() < 2 && !writer.isDone()) {
                Thread.yield();
            }
            T result = operation.get();
            isOver.set(true);
            writer.join();
            check.accept(result);
        }
    }
}
