package ferrule.bench;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.Fft;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.Matrix;
import ferrule.Scope;
import ferrule.TopK;
import java.lang.reflect.Array;
import java.util.Locale;
import java.util.Scanner;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Ferrule as a {@link Contender}. {@code operations.cu} and {@code operations.py} make the same input. */
final class ScopeOperations {
    private final Scope scope;
    private final int length;
    private final int side;
    private final int calls;

    /** {@code call} is given its number, from 0. {@code result} is asked for after the first. */
    private static final class Work {
        final IntConsumer call;
        final Supplier<? extends DeviceArray<?>> result;

        Work(IntConsumer call, Supplier<? extends DeviceArray<?>> result) {
            this.call = call;
            this.result = result;
        }
    }

    private ScopeOperations(Scope scope, int length, int calls) {
        this.scope = scope;
        this.length = length;
        this.side = (int) Math.sqrt(length);
        this.calls = calls;
    }

    public static void main(String[] arguments) {
        try (Device gpu = Device.open(); Scanner requests = new Scanner(System.in, "UTF-8")) {
            System.out.println("ok");
            while (requests.hasNext()) {
                Operation operation = Operation.valueOf(requests.next().toUpperCase(Locale.ROOT));
                System.out.println(answer(gpu, operation, requests.nextInt(), requests.nextInt()));
            }
        }
    }

    private static String answer(Device gpu, Operation operation, int length, int calls) {
        try (Scope scope = gpu.scope()) {
            Work work = new ScopeOperations(scope, length, calls).prepare(operation);
            work.call.accept(0);
            scope.synchronize();
            if (calls == 0) {
                return "ok " + samples(work.result.get());
            }
            long start = System.nanoTime();
            for (int i = 1; i <= calls; i++) {
                work.call.accept(i);
            }
            scope.synchronize();
            return "ok " + (System.nanoTime() - start);
        } catch (UnsatisfiedLinkError e) {
            return "absent " + e.getMessage().split("\n")[0];
        } catch (RuntimeException e) {
            e.printStackTrace();
            return "failed " + e.toString().split("\n")[0];
        }
    }

    private static String samples(DeviceArray<?> result) {
        StringBuilder text = new StringBuilder().append(result.length());
        long count = Math.min(result.length(), Contender.SAMPLES);
        for (long i = 0; i < count; i++) {
            long at = i * (result.length() - 1) / Math.max(1, count - 1);
            text.append(' ').append(result instanceof Float16Array ? ((Float16Array) result).get(at)
                    : Array.getDouble(result.slice(at, at + 1).toArray(), 0));
        }
        return text.toString();
    }

    private Work prepare(Operation operation) {
        FloatArray x = floats();
        switch (operation) {
            case SUM_INTS:
                IntArray terms = below(16);
                return into(scope.longs(1), sum -> scope.values(terms).sumInto(sum));
            case SUM_FLOATS:
                return into(scope.doubles(1), sum -> scope.values(x).sumInto(sum));
            case SUM_TO_HOST:
                double[] onHost = new double[1];
                return new Work(call -> onHost[0] = scope.values(x).sum(), () -> scope.copyOf(onHost));
            case CHAIN:
                return into(scope.doubles(1),
                        sum -> scope.values(x).filter(t -> t < 0.5f).map(t -> t * t).sumInto(sum));
            case MIN:
                return into(scope.floats(1), least -> scope.values(x).minInto(least));
            case INDEX_OF_MIN:
                return into(scope.longs(1), index -> scope.values(x).indexOfMinInto(index));
            case SCAN_INTS:
                IntArray steps = below(16);
                return fresh(() -> scope.values(steps).prefixSums());
            case SCAN_FLOATS:
                return fresh(() -> scope.values(x).prefixSums());
            case FILTER:
                FloatArray kept = scope.floats(length);
                LongArray count = scope.longs(1);
                return new Work(call -> scope.values(x).filter(t -> t < 0.5f).copyInto(kept, count),
                        () -> kept.slice(0, count.get(0)));
            case FILTER_TO_NEW:
                return fresh(() -> scope.values(x).filter(t -> t < 0.5f).toDevice());
            case HISTOGRAM_INTS:
                IntArray bins = below(256);
                return fresh(() -> scope.values(bins).histogram(256, 0, 256));
            case HISTOGRAM_FLOATS:
                return fresh(() -> scope.values(x).histogram(256, 0, 1));
            case SORT_INTS:
                return sort(this::ints);
            case SORT_FLOATS:
                return sort(this::floats);
            case SORT_LONGS:
                return sort(this::longs);
            case SORT_PAIRS:
                DeviceArray<?>[] keys = oneForEachCall(this::ints);
                DeviceArray<?>[] values = oneForEachCall(this::floats);
                return new Work(call -> scope.sort(keys[call], values[call]), () -> values[0]);
            case SORTED_INDEXES:
                IntArray unsorted = ints();
                return fresh(() -> scope.sortedIndexes(unsorted));
            case TOP_10:
                return top(x, 10);
            case TOP_1000:
                return top(x, 1000);
            case SUMS_BY_FEW_KEYS:
                return sumsByKey(x, 16);
            case SUMS_BY_MANY_KEYS:
                return sumsByKey(x, length / 25);
            case UNIFORM:
                return new Work(call -> scope.fillUniform(x, call), () -> moments(x));
            case NORMAL:
                return new Work(call -> scope.fillNormal(x, call), () -> moments(x));
            default:
                return inLibrary(operation, x);
        }
    }

    private Work inLibrary(Operation operation, FloatArray x) {
        Matrix<FloatArray> a = Matrix.of(x, side, side);
        FloatArray vector = floats().slice(0, side);
        switch (operation) {
            case MATRIX_VECTOR:
                return fresh(() -> scope.multiply(a, vector));
            case PRODUCT_FLOAT:
                return fresh(() -> scope.multiply(a, a).array());
            case PRODUCT_HALF:
                Float16Array halves = scope.float16s(length);
                scope.forEach(length, i -> halves.set(i, x.get(i)));
                Matrix<Float16Array> h = Matrix.of(halves, side, side);
                return fresh(() -> scope.multiply(h, h).array());
            case FFT:
                Fft shape = Fft.complex(1000);
                return fresh(() -> scope.fft(shape, x));
            case SOLVE:
                int n = side;
                // A heavy diagonal makes the system well conditioned.
                scope.forEach(n, i -> x.set(i * (n + 1), x.get(i * (n + 1)) + n));
                return fresh(() -> scope.solve(a, vector));
            default:
                throw new IllegalArgumentException("Ferrule has no turn for " + operation);
        }
    }

    private static <T extends DeviceArray<?>> Work into(T result, Consumer<T> operation) {
        return new Work(call -> operation.accept(result), () -> result);
    }

    private static Work fresh(Supplier<DeviceArray<?>> operation) {
        return new Work(call -> operation.get().close(), operation);
    }

    private Work sort(Supplier<DeviceArray<?>> input) {
        DeviceArray<?>[] keys = oneForEachCall(input);
        return new Work(call -> scope.sort(keys[call]), () -> keys[0]);
    }

    /** A sort uses up its input. */
    private DeviceArray<?>[] oneForEachCall(Supplier<DeviceArray<?>> input) {
        return IntStream.rangeClosed(0, calls).mapToObj(call -> input.get()).toArray(DeviceArray<?>[]::new);
    }

    private Work top(FloatArray x, int k) {
        return fresh(() -> {
            TopK<FloatArray> top = scope.topK(x, k);
            top.values().close();
            return top.indexes();
        });
    }

    private Work sumsByKey(FloatArray x, int keyCount) {
        IntArray keys = below(keyCount);
        return fresh(() -> scope.values(x).sumsByKey(keys, keyCount));
    }

    private DoubleArray moments(FloatArray x) {
        return scope.copyOf(new double[] {scope.values(x).sum() / length,
            scope.values(x).map(t -> t * t).sum() / length});
    }

    private static int hash(int index, int column) {
        int x = index + column * 0x9e3779b9;
        x = (x ^ x >>> 16) * 0x85ebca6b;
        x = (x ^ x >>> 13) * 0xc2b2ae35;
        return x ^ x >>> 16;
    }

    private IntArray ints() {
        IntArray array = scope.ints(length);
        scope.forEach(length, i -> array.set(i, hash(i, 1)));
        return array;
    }

    private LongArray longs() {
        LongArray array = scope.longs(length);
        scope.forEach(length, i -> array.set(i, (long) hash(i, 1) << 32 | hash(i, 2) & 0xffffffffL));
        return array;
    }

    /** From 0 up to 1. */
    private FloatArray floats() {
        FloatArray array = scope.floats(length);
        scope.forEach(length, i -> array.set(i, (hash(i, 2) >>> 8) * 0x1p-24f));
        return array;
    }

    private IntArray below(int limit) {
        IntArray array = scope.ints(length);
        scope.forEach(length, i -> array.set(i, (hash(i, 3) >>> 1) % limit));
        return array;
    }
}
