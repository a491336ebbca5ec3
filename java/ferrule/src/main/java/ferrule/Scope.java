package ferrule;

import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Elements;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Scopes;
import ferrule.internal.pipelines.DoubleSteps;
import ferrule.internal.pipelines.FloatSteps;
import ferrule.internal.pipelines.IntSteps;
import ferrule.internal.pipelines.LongSteps;
import ferrule.internal.pipelines.Pipeline;
import ferrule.internal.pipelines.Step;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;
import ferrule.internal.translate.Form;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import jcuda.driver.CUstream;
import jcuda.jcublas.cublasHandle;

/**
 * One request's share of a GPU: a stream that waits for no other, and pooled arrays that close with it. Both are
 * recycled, so opening and closing one is cheap.
 *
 * <pre>{@code
 * try (Scope scope = gpu.scope()) {
 *     FloatArray x = scope.copyOf(values);
 *     scale.launch(scope, Grid.covering(values.length), values.length, 2f, x);
 *     return x.toArray();
 * }
 * }</pre>
 *
 * <p>Its work runs in order. An array from elsewhere may be used too: the scope then sees the work that the array was
 * given before, and waits for nothing else. Scopes that only read an array do not wait for each other.
 *
 * <p>An interrupt ends a wait for the scope or one of its arrays with a
 * {@link java.util.concurrent.CancellationException}, and stays set.
 */
public final class Scope implements AutoCloseable {
    final Queue queue;

    private final DeviceStream stream;
    private final Device device;

    Scope(Device device, Queue queue) {
        this.device = device;
        this.queue = queue;
        this.stream = new DeviceStream(queue, false);
    }

    /** Returns an array of zeros. */
    public ByteArray bytes(long length) {
        return new ByteArray(zeros(byte[].class, length));
    }

    /** Returns an array with these values. */
    public ByteArray copyOf(byte[] values) {
        return HostEnds.copyOf(queue, values, ByteArray::new);
    }

    /** Returns an array with the remaining values of a buffer, whose position stays. */
    public ByteArray copyOf(ByteBuffer values) {
        return HostEnds.copyOf(queue, values, ByteArray::new);
    }

    /** Returns an array of zeros. */
    public ShortArray shorts(long length) {
        return new ShortArray(zeros(short[].class, length));
    }

    /** Returns an array with these values. */
    public ShortArray copyOf(short[] values) {
        return HostEnds.copyOf(queue, values, ShortArray::new);
    }

    /** Returns an array with the remaining values of a buffer, whose position stays. */
    public ShortArray copyOf(ShortBuffer values) {
        return HostEnds.copyOf(queue, values, ShortArray::new);
    }

    /** Returns an array of zeros. */
    public IntArray ints(long length) {
        return new IntArray(zeros(int[].class, length));
    }

    /** Returns an array with these values. */
    public IntArray copyOf(int[] values) {
        return HostEnds.copyOf(queue, values, IntArray::new);
    }

    /** Returns an array with the remaining values of a buffer, whose position stays. */
    public IntArray copyOf(IntBuffer values) {
        return HostEnds.copyOf(queue, values, IntArray::new);
    }

    /** Returns an array of zeros. */
    public LongArray longs(long length) {
        return new LongArray(zeros(long[].class, length));
    }

    /** Returns an array with these values. */
    public LongArray copyOf(long[] values) {
        return HostEnds.copyOf(queue, values, LongArray::new);
    }

    /** Returns an array with the remaining values of a buffer, whose position stays. */
    public LongArray copyOf(LongBuffer values) {
        return HostEnds.copyOf(queue, values, LongArray::new);
    }

    /** Returns an array of zeros. */
    public FloatArray floats(long length) {
        return new FloatArray(zeros(float[].class, length));
    }

    /** Returns an array with these values. */
    public FloatArray copyOf(float[] values) {
        return HostEnds.copyOf(queue, values, FloatArray::new);
    }

    /** Returns an array with the remaining values of a buffer, whose position stays. */
    public FloatArray copyOf(FloatBuffer values) {
        return HostEnds.copyOf(queue, values, FloatArray::new);
    }

    /** Returns an array of zeros. */
    public DoubleArray doubles(long length) {
        return new DoubleArray(zeros(double[].class, length));
    }

    /** Returns an array with these values. */
    public DoubleArray copyOf(double[] values) {
        return HostEnds.copyOf(queue, values, DoubleArray::new);
    }

    /** Returns an array with the remaining values of a buffer, whose position stays. */
    public DoubleArray copyOf(DoubleBuffer values) {
        return HostEnds.copyOf(queue, values, DoubleArray::new);
    }

    /** Returns an array of zeros. */
    public Float16Array float16s(long length) {
        return new Float16Array(zeros(short[].class, length));
    }

    /** Returns an array with these values, rounded. */
    public Float16Array float16s(float[] values) {
        return rounded(values, Float16Array::new);
    }

    /** Returns an array of zeros. */
    public BFloat16Array bfloat16s(long length) {
        return new BFloat16Array(zeros(short[].class, length));
    }

    /** Returns an array with these values, rounded. */
    public BFloat16Array bfloat16s(float[] values) {
        return rounded(values, BFloat16Array::new);
    }

    /** Returns an array of zeros in pinned host memory. {@code type} is the class of a Java array. */
    public <A> PinnedArray<A> allocatePinned(Class<A> type, long length) {
        return new PinnedArray<>(type, Allocations.pinned(queue, Elements.bytes(type, length)));
    }

    private Memory zeros(Class<?> type, long length) {
        return Allocations.onDevice(queue, Elements.bytes(type, length), true);
    }

    private <T extends DeviceArray<short[]>> T rounded(float[] values, Function<Memory, T> maker) {
        T array = maker.apply(Allocations.onDevice(queue, 2L * Objects.requireNonNull(values, "values").length, false));
        Allocations.initialized(array.memory, () -> array.copyFloats(values, true));
        return array;
    }

    /**
     * Runs Java code on the GPU for each index from 0 up to {@code count}, in any order and at the same time.
     *
     * <p>The Java arrays that it captures are copied to the GPU. If it may write one, this waits and copies that back;
     * otherwise it only adds work to the scope. An exception in the body is thrown by the scope's next wait.
     *
     * @throws UnsupportedKernelException if the body cannot run on a GPU
     */
    public void forEach(int count, Body.OfInt body) {
        device.javaKernels().forEach(queue, Form.INTS, body, count, 1, 1);
    }

    /** As {@link #forEach(int, Body.OfInt)}, for a range of {@code long}. */
    public void forEach(long count, Body.OfLong body) {
        device.javaKernels().forEach(queue, body instanceof Body.OfInt && count <= Integer.MAX_VALUE ? Form.INTS
                : Form.LONGS, body, count, 1, 1);
    }

    /** As {@link #forEach(int, Body.OfInt)}, for each point of a rectangle. */
    public void forEach(int width, int height, Body.Of2D body) {
        device.javaKernels().forEach(queue, Form.RECTANGLE, body, width, height, 1);
    }

    /** As {@link #forEach(int, Body.OfInt)}, for each point of a box. */
    public void forEach(int width, int height, int depth, Body.Of3D body) {
        device.javaKernels().forEach(queue, Form.BOX, body, width, height, depth);
    }

    /** As {@link #forEach(int, Body.OfInt)}, for each thread of a grid. It may use {@link Block} and {@link Warp}. */
    public void launch(Grid grid, Body.OfGrid body) {
        device.javaKernels().launch(queue, grid, body);
    }

    /** Starts a pipeline over an array's elements, widened. */
    public IntValues values(ByteArray array) {
        return new IntValues(over(array, new IntSteps.Element()));
    }

    /** Starts a pipeline over an array's elements, widened. */
    public IntValues values(ShortArray array) {
        return new IntValues(over(array, new IntSteps.Element()));
    }

    /** Starts a pipeline over an array's elements. */
    public IntValues values(IntArray array) {
        return new IntValues(over(array, new IntSteps.Element()));
    }

    /** Starts a pipeline over an array's elements. */
    public LongValues values(LongArray array) {
        return new LongValues(over(array, new LongSteps.Element()));
    }

    /** Starts a pipeline over an array's elements, widened. */
    public FloatValues values(Float16Array array) {
        return new FloatValues(over(array, new FloatSteps.Element()));
    }

    /** Starts a pipeline over an array's elements, widened. */
    public FloatValues values(BFloat16Array array) {
        return new FloatValues(over(array, new FloatSteps.Element()));
    }

    /** Starts a pipeline over an array's elements. */
    public FloatValues values(FloatArray array) {
        return new FloatValues(over(array, new FloatSteps.Element()));
    }

    /** Starts a pipeline over an array's elements. */
    public DoubleValues values(DoubleArray array) {
        return new DoubleValues(over(array, new DoubleSteps.Element()));
    }

    private Pipeline over(DeviceArray<?> array, Step first) {
        NumberType type = TypedArrays.typeOf(array, "array");
        return Pipeline.over(programs(), queue, array.memory, type, first);
    }

    /** Starts a pipeline over the numbers from {@code from} up to but not including {@code to}. */
    public IntValues range(int from, int to) {
        return new IntValues(Pipeline.range(programs(), queue, NumberType.INT, from, to, new IntSteps.Range(from)));
    }

    /** Starts a pipeline over the numbers from {@code from} up to but not including {@code to}. */
    public LongValues range(long from, long to) {
        return new LongValues(Pipeline.range(programs(), queue, NumberType.LONG, from, to, new LongSteps.Range(from)));
    }

    /** Sorts an array in place, in the order of {@link java.util.Arrays#sort}: -0.0 before 0.0, and NaN last. */
    public void sort(DeviceArray<?> keys) {
        Sorting.sort(programs(), queue, keys);
    }

    /** Sorts the keys in place, and moves each value with its key. Values of equal keys keep their order. */
    public void sort(DeviceArray<?> keys, DeviceArray<?> values) {
        Sorting.sort(programs(), queue, keys, values);
    }

    /** Returns the indexes of the keys in their sorted order, equal keys by rising index. The keys stay as they are. */
    public LongArray sortedIndexes(DeviceArray<?> keys) {
        return Sorting.sortedIndexes(programs(), queue, keys);
    }

    /**
     * Returns the {@code k} greatest keys in the order of {@link #sort(DeviceArray)}, or all if there are fewer. The
     * greatest comes first, and equal keys come by rising index.
     */
    public <T extends DeviceArray<?>> TopK<T> topK(T keys, int k) {
        return Sorting.topK(programs(), queue, keys, k);
    }

    /** Returns the product of two matrices, through cuBLAS. */
    public <T extends DeviceArray<?>> Matrix<T> multiply(Matrix<T> a, Matrix<T> b) {
        return Algebra.multiply(this, a, b);
    }

    /** Writes the product of two matrices. That of half-precision matrices may be of {@code float}. */
    public <T extends DeviceArray<?>> void multiply(Matrix<T> a, Matrix<T> b, Matrix<?> product) {
        Algebra.multiply(this, a, b, product);
    }

    /** Returns the product of a matrix and a vector, through cuBLAS. */
    public <T extends DeviceArray<?>> T multiply(Matrix<T> a, T x) {
        return Algebra.multiply(this, a, x);
    }

    /** Writes the product of a matrix and a vector. That of half-precision ones may be of {@code float}. */
    public <T extends DeviceArray<?>> void multiply(Matrix<T> a, T x, DeviceArray<?> product) {
        Algebra.multiply(this, a, x, product);
    }

    /**
     * Returns the {@code x} for which {@code a x = b}, and waits for the scope. All but small systems need cuSOLVER.
     *
     * @throws ArithmeticException if {@code a} is exactly singular
     */
    public <T extends DeviceArray<?>> Matrix<T> solve(Matrix<T> a, Matrix<T> b) {
        return Algebra.solve(this, a, b);
    }

    /** As {@link #solve(Matrix, Matrix)}, for one right-hand side. */
    public <T extends DeviceArray<?>> T solve(Matrix<T> a, T b) {
        return Algebra.solve(this, a, b);
    }

    /** Returns the Fourier transform of each signal in an array, through cuFFT. */
    public <T extends DeviceArray<?>> T fft(Fft shape, T signals) {
        return Transforms.run(this, shape, signals, false);
    }

    /** Returns the signals that have these transforms, so that it undoes {@link #fft}. */
    public <T extends DeviceArray<?>> T inverseFft(Fft shape, T spectra) {
        return Transforms.run(this, shape, spectra, true);
    }

    /** Fills an array with uniform random numbers. Each depends on the seed and its index alone. */
    public void fillUniform(DeviceArray<?> array, long seed) {
        RandomFills.fillUniform(this, array, seed);
    }

    /** Fills an array with standard normal random numbers. Each depends on the seed and its index alone. */
    public void fillNormal(DeviceArray<?> array, long seed) {
        RandomFills.fillNormal(this, array, seed);
    }

    Instances programs() {
        return device.javaKernels().instances();
    }

    /** Lets one of this scope's arrays outlive it, and returns that array. Close it yourself, or with the device. */
    public <T extends CudaArray<?>> T keep(T array) {
        Objects.requireNonNull(array, "array").memory.outlive(queue);
        return array;
    }

    /** Returns the scope's stream, for the methods that take one. It closes with the scope, and not before. */
    public DeviceStream stream() {
        return stream;
    }

    /**
     * Runs code that uses {@code jcuda.*} on the calling thread, with the device's context current and this scope's
     * stream as its argument. Every failed status throws {@link jcuda.CudaException} there. Ask for each array's
     * {@link CudaArray#pointer pointer} inside the action, which orders the stream after the array's other uses.
     */
    public void run(Consumer<CUstream> action) {
        Scopes.run(queue, Objects.requireNonNull(action, "action"));
    }

    /**
     * Returns a cuBLAS handle that works in this scope's stream, for {@link #run}. It is the scope's: do not keep it.
     */
    public cublasHandle cublas() {
        return Scopes.cublas(queue);
    }

    /** Waits for the work added so far. It throws if a kernel has failed. */
    public void synchronize() {
        queue.synchronize();
    }

    /** Waits for the work added so far, for at most this long. Returns whether it is done; if not, it goes on. */
    public boolean await(Duration timeout) throws InterruptedException {
        return stream.await(timeout);
    }

    /** Closes the arrays that were not kept. This does not wait: work in flight goes on, and keeps its memory. */
    @Override
    public void close() {
        queue.resource.close();
    }
}
