package ferrule;

import static ferrule.internal.ordering.Binding.check;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;

import ferrule.internal.compile.Compiled;
import ferrule.internal.compile.Compiler;
import ferrule.internal.compile.Inputs;
import ferrule.internal.core.Texts;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.objects.Action;
import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Capture;
import ferrule.internal.objects.Code;
import ferrule.internal.objects.Context;
import ferrule.internal.objects.Elements;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.OpenContexts;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.objects.Scopes;
import ferrule.internal.ordering.Waiter;
import ferrule.internal.pool.Allocator;
import ferrule.internal.transfer.SegmentData;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;

/**
 * A GPU, and the owner of the scopes, programs, arrays, streams, events and graphs that are made with it.
 *
 * <pre>{@code
 * try (Device gpu = Device.open()) {
 *     DeviceArray<float[]> x = gpu.copyOf(xs);
 *     gpu.compile(source).kernel("scale").launch(Grid.covering(xs.length), xs.length, 2f, x);
 *     float[] result = x.toArray();
 * }
 * }</pre>
 *
 * <p>It works in the GPU's primary context, as the runtime API and NVIDIA's libraries do. Opening takes a while if
 * nothing else has that context open, so keep a device for as long as you need it. Objects of two {@code Device}s for
 * one GPU can be mixed.
 */
public final class Device implements AutoCloseable {
    private final Resource resource;
    private final DeviceStream defaultStream;
    private volatile JavaKernels javaKernels;

    private Device(Context context) {
        resource = Resource.device(context);
        defaultStream = new DeviceStream(Queue.standard(resource), false);
    }

    /**
     * Returns the number of GPUs.
     *
     * @throws UnsatisfiedLinkError if there is no driver; {@link Diagnosis} asks without throwing
     * @throws jcuda.CudaException if the driver cannot start, as when it finds no GPU
     */
    public static int count() {
        return OpenContexts.deviceCount();
    }

    /** Opens the first GPU. It fails as {@link #count} does. */
    public static Device open() {
        return open(0);
    }

    /** Opens the GPU with this number, from 0 to {@link #count} less one. */
    public static Device open(int ordinal) {
        return new Device(OpenContexts.primary(ordinal));
    }

    /** Returns a device that works in an existing context. Closing it leaves that context alive. */
    public static Device wrap(CUcontext context) {
        return new Device(OpenContexts.of(context));
    }

    /** Returns the GPU's number. */
    public int ordinal() {
        return resource.context.ordinal();
    }

    /** Returns the GPU's product name. */
    public String name() {
        resource.requireOpen();
        byte[] name = new byte[256];
        check(DeviceCalls.cuDeviceGetName(name, name.length, resource.context.device()), "cuDeviceGetName");
        return Texts.ofCString(name);
    }

    /** Returns the compute capability as one number: 86 for 8.6. */
    public int computeCapability() {
        return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }

    /** Returns the value for a constant of {@link jcuda.driver.CUdevice_attribute}. */
    public int attribute(int attribute) {
        resource.requireOpen();
        return resource.context.attribute(attribute);
    }

    /** Returns the bytes of memory that the GPU has. */
    public long totalMemory() {
        long[] total = new long[1];
        resource.run(() -> check(MemoryCalls.cuMemGetInfo(new long[1], total), "cuMemGetInfo"));
        return total[0];
    }

    /** Returns the bytes of memory that are there for new arrays: what no process is using, and what is pooled. */
    public long freeMemory() {
        return withAllocator(allocator -> allocator.freeOnDevice() + allocator.pooled(false));
    }

    /** Returns what the arrays of all {@code Device}s for this GPU hold now, and what is pooled for them. */
    public MemoryUsage memoryUsage() {
        return withAllocator(MemoryUsage::new);
    }

    /**
     * Limits the device memory of the arrays of all {@code Device}s for this GPU. An allocation past it fails as if the
     * GPU were full. {@code Long.MAX_VALUE} lifts the limit.
     */
    public void limitMemory(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("The limit cannot be " + bytes + " bytes");
        }
        withAllocator(allocator -> resource.context.blocking(() -> allocator.limit(bytes)));
    }

    /** Gives all pooled memory back to the GPU and the host. This may wait for all work on the GPU. */
    public void trimMemory() {
        resource.using(resource.context::trim);
    }

    private <T> T withAllocator(Function<Allocator, T> work) {
        return resource.using(() -> work.apply(resource.context.allocator()));
    }

    /** Opens a scope for one request or task: a stream of its own, and pooled arrays that close with it. */
    public Scope scope() {
        return new Scope(this, Scopes.open(resource, null, Waiter.INTERRUPTIBLE));
    }

    /** Opens a scope whose name shows in reports of leaks and of a full device, and as a range in Nsight. */
    public Scope scope(String name) {
        return new Scope(this, Scopes.open(resource, Objects.requireNonNull(name, "name"), Waiter.INTERRUPTIBLE));
    }

    /**
     * Runs Java code on the GPU for each index from 0 up to {@code count}, in any order and at the same time, and waits
     * for it. The Java arrays that it captures are copied to the GPU, and back if it may write them. An exception in
     * the body is thrown here.
     *
     * <pre>{@code
     * gpu.forEach(y.length, i -> y[i] += a * x[i]);
     * }</pre>
     *
     * @throws UnsupportedKernelException if the body cannot run on a GPU
     */
    public void forEach(int count, Body.OfInt body) {
        try (Scope scope = patientScope()) {
            scope.forEach(count, body);
            scope.synchronize();
        }
    }

    /** As {@link #forEach(int, Body.OfInt)}, for a range of {@code long}. */
    public void forEach(long count, Body.OfLong body) {
        try (Scope scope = patientScope()) {
            scope.forEach(count, body);
            scope.synchronize();
        }
    }

    /** As {@link #forEach(int, Body.OfInt)}, for each point of a rectangle. */
    public void forEach(int width, int height, Body.Of2D body) {
        try (Scope scope = patientScope()) {
            scope.forEach(width, height, body);
            scope.synchronize();
        }
    }

    /** As {@link #forEach(int, Body.OfInt)}, for each point of a box. */
    public void forEach(int width, int height, int depth, Body.Of3D body) {
        try (Scope scope = patientScope()) {
            scope.forEach(width, height, depth, body);
            scope.synchronize();
        }
    }

    /** As {@link #forEach(int, Body.OfInt)}, for each thread of a grid. It may use {@link Block} and {@link Warp}. */
    public void launch(Grid grid, Body.OfGrid body) {
        try (Scope scope = patientScope()) {
            scope.launch(grid, body);
            scope.synchronize();
        }
    }

    /**
     * Returns the CUDA C++ that a body is translated to, for reading. It runs nothing.
     *
     * @throws UnsupportedKernelException if the body cannot run on a GPU
     */
    public String sourceOf(Body body) {
        resource.requireOpen();
        return javaKernels().source(body);
    }

    private Scope patientScope() {
        return new Scope(this, Scopes.open(resource, null, Waiter.PATIENT));
    }

    JavaKernels javaKernels() {
        if (javaKernels == null) {
            synchronized (defaultStream.queue) {
                javaKernels = javaKernels != null ? javaKernels : new JavaKernels(resource, computeCapability());
            }
        }
        return javaKernels;
    }

    /** Compiles CUDA C++ text, as {@link #compile(Source)} does. */
    public Program compile(String source) {
        return compile(Source.of(source));
    }

    /**
     * Compiles CUDA C++ for this GPU, or takes the result from a recording or the disk cache, and loads it.
     *
     * @throws CompileException if the source or an option is wrong
     * @throws UnsatisfiedLinkError if NVRTC is not installed, and the class path has no recording of the source
     */
    public Program compile(Source source) {
        Compiled compiled = Compiler.compile(source.unit, computeCapability(), CompileException::new);
        return new Program(this, Code.load(resource, compiled), compiled.log, compiled.fromCache);
    }

    /** Loads PTX, a cubin or a fat binary. This needs no NVRTC. */
    public Program load(byte[] image) {
        return new Program(this, Code.load(resource, Objects.requireNonNull(image, "image")), "", false);
    }

    /** Loads a file of PTX, a cubin or a fat binary; throws {@link java.io.UncheckedIOException} if unreadable. */
    public Program load(Path file) {
        return load(Inputs.file(file));
    }

    /** Loads PTX, a cubin or a fat binary from the class path, named as for {@link Class#getResource}. */
    public Program load(Class<?> anchor, String resourceName) {
        return load(Inputs.resource(anchor, resourceName));
    }

    /** Returns an array of zeros on the GPU. {@code type} is the class of a Java array: {@code float[].class}. */
    public <A> DeviceArray<A> allocate(Class<A> type, long length) {
        return new DeviceArray<>(type, Allocations.onDevice(defaultStream.queue, Elements.bytes(type, length), true));
    }

    /**
     * Returns an array on the GPU with the content of a Java array of any primitive type but {@code boolean}. For a
     * {@code MemorySegment}, it is an array of bytes whose methods take and return segments.
     */
    public <A> DeviceArray<A> copyOf(A values) {
        if (Objects.requireNonNull(values, "values") instanceof Buffer) {
            throw new IllegalArgumentException("Give Device.copyOf a buffer as a FloatBuffer, a ByteBuffer or the like,"
                    + " or allocate an array and use its copyFrom");
        }
        @SuppressWarnings("unchecked")
        Class<A> type = (Class<A>) values.getClass();
        return SegmentData.isSegment(values) ? HostEnds.copyOf(defaultStream.queue, values, SegmentCopy<A>::new)
                : copyOf(type, values);
    }

    /** Returns an array on the GPU with the remaining elements of a buffer, whose position stays. */
    public DeviceArray<byte[]> copyOf(ByteBuffer values) {
        return copyOf(byte[].class, values);
    }

    /** Returns an array on the GPU with the remaining elements of a buffer, whose position stays. */
    public DeviceArray<short[]> copyOf(ShortBuffer values) {
        return copyOf(short[].class, values);
    }

    /** Returns an array on the GPU with the remaining elements of a buffer, whose position stays. */
    public DeviceArray<int[]> copyOf(IntBuffer values) {
        return copyOf(int[].class, values);
    }

    /** Returns an array on the GPU with the remaining elements of a buffer, whose position stays. */
    public DeviceArray<long[]> copyOf(LongBuffer values) {
        return copyOf(long[].class, values);
    }

    /** Returns an array on the GPU with the remaining elements of a buffer, whose position stays. */
    public DeviceArray<float[]> copyOf(FloatBuffer values) {
        return copyOf(float[].class, values);
    }

    /** Returns an array on the GPU with the remaining elements of a buffer, whose position stays. */
    public DeviceArray<double[]> copyOf(DoubleBuffer values) {
        return copyOf(double[].class, values);
    }

    private <A> DeviceArray<A> copyOf(Class<A> type, Object values) {
        return HostEnds.copyOf(defaultStream.queue, values, memory -> new DeviceArray<>(type, memory));
    }

    /** Returns an array of zeros in pinned host memory, for copies that overlap with other work. */
    public <A> PinnedArray<A> allocatePinned(Class<A> type, long length) {
        return new PinnedArray<>(type, Allocations.pinned(defaultStream.queue, Elements.bytes(type, length)));
    }

    /**
     * Returns the stream of all work for which none is named. That work waits for earlier work in the streams of
     * {@link #newStream}, and later work in them waits for it. Closing this stream does nothing.
     */
    public DeviceStream defaultStream() {
        resource.requireOpen();
        return defaultStream;
    }

    /** Returns a new stream, whose work can overlap with that of other new streams. */
    public DeviceStream newStream() {
        return new DeviceStream(Queue.create(resource), true);
    }

    /**
     * Records as a graph the launches, copies and fills that {@code work} gives to the stream it is passed. None of
     * them runs until the graph is launched. {@code work} is called as by {@link #run}, and the stream is closed when
     * it returns. It may allocate and copy Java arrays, which happens at once; any other work that it does not give to
     * the stream is refused.
     */
    public Graph capture(Consumer<DeviceStream> work) {
        Objects.requireNonNull(work, "work");
        return record(queue -> work.accept(new DeviceStream(queue, true)));
    }

    /**
     * Records as a graph all that {@code work} does in the scope it is passed, as {@link #capture} does. Every launch
     * of the graph zeroes or fills the scope's new arrays again. They last as long as the graph, and those that are
     * {@linkplain Scope#keep kept} hold its results. The scope cannot be waited for, nor can its arrays be read.
     */
    public Graph captureScope(Consumer<Scope> work) {
        Objects.requireNonNull(work, "work");
        return record(origin -> Scopes.capturing(resource, origin, queue -> work.accept(new Scope(this, queue))));
    }

    private Graph record(Consumer<Queue> work) {
        Capture[] capture = new Capture[1];
        run(() -> capture[0] = Capture.record(resource, work));
        return new Graph(capture[0], defaultStream);
    }

    /**
     * Waits for the default stream, all scopes, and the streams made or wrapped here. It throws if a kernel has failed.
     */
    public void synchronize() {
        resource.using(Resource.returningNull(resource.context::awaitAll));
        resource.context.faults.report(resource);
    }

    /**
     * Runs code that uses {@code jcuda.*}, such as a cuBLAS call, with this device's context current. The thread's own
     * context is restored afterwards. Statuses are returned as usual; in {@link Scope#run} they throw.
     */
    public void run(Runnable action) {
        Action.run(defaultStream.queue, Objects.requireNonNull(action, "action"));
    }

    /** Returns the context, for {@code jcuda.*} calls. Do not destroy it. */
    public CUcontext handle() {
        resource.requireOpen();
        return resource.context.handle();
    }

    /** Views existing device memory as an array. Closing that waits for the work it was given, and frees nothing. */
    public <A> DeviceArray<A> wrap(Pointer pointer, Class<A> type, long length) {
        Objects.requireNonNull(pointer, "pointer");
        long bytes = Elements.bytes(type, length);
        return new DeviceArray<>(type, Allocations.wrap(defaultStream.queue, pointer, bytes, Elements.size(type)));
    }

    /**
     * Views an existing stream of this context. Closing the view waits for the stream, and does not destroy it. A
     * non-blocking stream stays unordered with the default stream, and so with methods that name no stream.
     */
    public DeviceStream wrap(CUstream stream) {
        return new DeviceStream(Queue.wrap(resource, stream), true);
    }

    /** Views an existing event of this context. Closing the view does not destroy it. */
    public Event wrap(CUevent event) {
        Handles.required(event, "Device.wrap", "event");
        resource.requireOpen();
        return new Event(resource.view("event"), Handles.copy(event, new CUevent()));
    }

    /** Views an existing module of this context. Closing the view does not unload it. */
    public Program wrap(CUmodule module) {
        return new Program(this, Code.wrap(resource, module), "", false);
    }

    /** Views an existing function of this context, for as long as this device is open. */
    public Kernel wrap(CUfunction function) {
        Handles.required(function, "Device.wrap", "function");
        CUfunction copy = Handles.copy(function, new CUfunction());
        return new Kernel(resource.call(() -> new Launcher(resource.view("kernel"), "(wrapped)", copy)),
                defaultStream);
    }

    /** Views an existing executable graph of this context. Closing the view does not destroy it. */
    public Graph wrap(CUgraphExec graph) {
        return new Graph(Capture.wrap(resource, graph), defaultStream);
    }

    /**
     * Waits for work in flight, and closes everything that was made with this device.
     *
     * @throws jcuda.CudaException if a kernel has failed; everything is closed all the same
     * @throws RuntimeException what a kernel in Java has thrown, if no wait has reported it
     */
    @Override
    public void close() {
        resource.close();
        resource.context.faults.report(resource);
    }

    /** Returns text such as {@code Device[0]}. */
    @Override
    public String toString() {
        return "Device[" + ordinal() + "]";
    }
}
