package ferrule.pipelines;

import static ferrule.testing.Failures.assertFails;
import static ferrule.testing.Pools.settledUse;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.DoubleArray;
import ferrule.FloatArray;
import ferrule.FloatValues;
import ferrule.Graph;
import ferrule.IntArray;
import ferrule.IntValues;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Results that stay on the device, in graphs and between scopes. */
class OnDeviceTest extends WithScope {
    @Test
    void eachResultGoesToItsOwnElement() {
        FloatValues values = scope.values(scope.copyOf(new float[] {2, -1, 8, 3}));
        for (boolean isEmpty : new boolean[] {false, true}) {
            FloatValues kept = values.filter(x -> !isEmpty);
            DoubleArray wide = scope.doubles(2);
            FloatArray narrow = scope.floats(4);
            LongArray whole = scope.longs(3);
            narrow.fill(77);
            kept.averageInto(wide.slice(1, 2));
            kept.sumInto(wide.slice(0, 1));
            kept.reduceInto(narrow.slice(2, 3), 1, (a, b) -> a * b);
            kept.maxInto(narrow.slice(1, 2));
            kept.minInto(narrow.slice(0, 1));
            kept.indexOfMaxInto(whole.slice(2, 3));
            kept.indexOfMinInto(whole.slice(1, 2));
            kept.countInto(whole.slice(0, 1));
            assertArrayEquals(isEmpty ? new double[] {0, Double.NaN} : new double[] {12, 3}, wide.toArray());
            assertArrayEquals(isEmpty ? new float[] {Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 1, 77}
                    : new float[] {-1, 8, -48, 77}, narrow.toArray());
            assertArrayEquals(isEmpty ? new long[] {0, -1, -1} : new long[] {4, 1, 2}, whole.toArray());
        }
    }

    @Test
    void aGraphReplaysAChainOnNewData() {
        int length = 20_000;
        IntArray data = scope.ints(length);
        LongArray total = scope.longs(1);
        LongArray count = scope.longs(1);
        IntArray above = scope.ints(length);
        IntArray sums = scope.ints(length);
        LongArray bins = scope.longs(10);
        DoubleArray byKey = scope.doubles(100);
        try (Graph graph = gpu.captureScope(recording -> {
            IntValues values = recording.values(data);
            values.sumInto(total);
            values.filter(x -> (long) x * length > total.get(0)).copyInto(above, count);
            sums.copyFrom(recording.stream(), values.prefixSums());
            bins.copyFrom(recording.stream(), values.histogram(10, 0, 100));
            byKey.copyFrom(recording.stream(), values.asFloats().sumsByKey(data, 100));
        })) {
            for (int seed = 0; seed < 3; seed++) {
                int[] host = new Random(seed).ints(length, 0, 100).toArray();
                data.copyFrom(host);
                graph.launch(scope.stream());
                long sum = Arrays.stream(host).sum();
                int[] expected = Arrays.stream(host).filter(x -> (long) x * length > sum).toArray();
                assertArrayEquals(expected, above.slice(0, count.get(0)).toArray());
                assertEquals(sum, sums.get(length - 1));
                assertEquals(Arrays.stream(host).filter(x -> x < 10).count(), bins.get(0));
                assertEquals(Arrays.stream(host).filter(x -> x == 99).sum(), byKey.get(99));
            }
        }
    }

    @Test
    void whatWouldWaitIsRefusedInAGraph() {
        assertFails(IllegalStateException.class, () -> gpu.captureScope(recording -> recording.range(0, 9).sum()),
                "sumInto");
        assertFails(IllegalStateException.class,
                () -> gpu.captureScope(recording -> recording.range(0, 9).filter(i -> i > 2).toDevice()), "copyInto");
    }

    @Test
    void threadsShareAnArrayThatAnotherScopeIsWriting() {
        IntArray shared = scope.range(0, 30_000).map(i -> i % 7).toDevice();
        long[] sums = IntStream.range(0, 7).parallel().mapToLong(digit -> {
            try (Scope own = gpu.scope()) {
                return own.values(shared).filter(x -> x == digit).sum();
            }
        }).toArray();
        assertArrayEquals(IntStream.range(0, 7).mapToLong(digit -> digit * (digit < 5 ? 4286L : 4285L)).toArray(),
                sums);
    }

    @Test
    void aPipelineReadsTheArrayAsItIsWhenItEnds() {
        IntArray data = scope.ints(5);
        IntValues values = scope.values(data.readOnly());
        assertEquals(0, values.sum());
        data.fill(2);
        assertEquals(10, values.sum());
    }

    @Test
    void workingMemoryIsGivenBack() {
        IntArray data = scope.ints(40_000);
        gpu.synchronize();
        long before = settledUse(gpu);
        int[] plain = {1};
        scope.values(data).map(x -> plain[x]).sum();
        scope.values(data).prefixSums().close();
        scope.values(data).asFloats().sumsByKey(data, 5).close();
        gpu.synchronize();
        assertEquals(before, settledUse(gpu));
    }
}
