package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUfunction_attribute.*;

import ferrule.internal.compile.Ptx;
import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.driver.launch.FunctionCalls;
import ferrule.internal.driver.launch.KernelSignature;
import ferrule.internal.faults.Faults;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.ordering.Claim;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import jcuda.driver.CUfunction;

/** Launches one kernel. What a launch needs from the driver is asked for once. */
public final class Launcher {
    static final String LAUNCH = "Kernel.launch";

    public final Resource resource;
    public final String name;
    public final int mostThreads;

    /** Null for a function from elsewhere. */
    private final Code code;
    private final CUfunction function;
    /** Null for a translated kernel. */
    private final Arguments arguments;
    /** 0 for a translated kernel, which rarely needs it. */
    private final int plainBlockSize;
    /** By dynamic shared bytes, of which a block has under 256 KiB. */
    private final Map<Integer, Integer> blockSizes = new ConcurrentHashMap<>();
    /** By threads in the upper half and shared bytes in the lower. */
    private final Map<Long, Integer> residentBlocks = new ConcurrentHashMap<>();
    private volatile int allowedSharedBytes;

    /** Within a call: for a function from elsewhere. */
    public Launcher(Resource resource, String name, CUfunction function) {
        this(resource, null, name, function, arguments(name, function, null, null));
    }

    /** Within a call. {@code ptx} may be null. */
    Launcher(Code code, String name, CUfunction function, Ptx ptx, String symbol) {
        this(code.resource, code, name, function, arguments(name, function, ptx, symbol));
    }

    /** Within a call: for a translated kernel. */
    Launcher(Code code, String name, CUfunction function) {
        this(code.resource, code, name, function, null);
    }

    private Launcher(Resource resource, Code code, String name, CUfunction function, Arguments arguments) {
        this.resource = resource;
        this.code = code;
        this.name = name;
        this.function = function;
        this.arguments = arguments;
        mostThreads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        allowedSharedBytes = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
        plainBlockSize = arguments == null ? 0 : askBlockSize(0);
    }

    private static Arguments arguments(String name, CUfunction function, Ptx ptx, String symbol) {
        return new Arguments(
                new Parameters(name, ptx == null ? null : ptx.parameters(symbol), KernelSignature.of(function).sizes),
                () -> ptx == null ? null : ptx.writtenParameters(symbol));
    }

    public CUfunction handle() {
        Capture.exposed(resource);
        return Handles.copy(function, new CUfunction());
    }

    /** {@code memoryOf} gives an array argument's memory, and null for any other argument. */
    public void launch(Queue queue, int x, int y, int z, int threadsX, int threadsY, int threadsZ, int sharedBytes,
            boolean cooperative, Object[] values, Function<Object, Memory> memoryOf) {
        Capture.refuseStrayWork(queue.capture);
        allowShared(sharedBytes);
        arguments.prepare();
        queue.begin();
        try (Frame frame = Frame.open(LAUNCH)) {
            queue.use(resource);
            long kernel = Handles.required(function, LAUNCH, "the kernel");
            long table = arguments.lower(frame, queue, values, memoryOf);
            boolean withVariables = code != null && (code.hasVariables || queue.capture != null);
            if (withVariables) {
                queue.use(code.variables, false);
            }
            if (queue.needsClaim()) {
                claim(queue, values, memoryOf, withVariables);
            }
            if (x != 0 && y != 0 && z != 0) {
                check(ShortcutNative.launchIn(resource.context.value, kernel, x, y, z, threadsX, threadsY, threadsZ,
                        sharedBytes, cooperative, queue.stream, table), "cuLaunchKernelEx");
            }
        } finally {
            queue.end(true);
        }
    }

    private void claim(Queue queue, Object[] values, Function<Object, Memory> memoryOf, boolean withVariables) {
        Claim claim = new Claim();
        if (withVariables) {
            claim.add(code.variables, false);
        }
        Memory[] arrays = new Memory[values.length];
        for (int i = 0; i < values.length; i++) {
            arrays[i] = memoryOf.apply(values[i]);
            if (arrays[i] != null) {
                arrays[i].addTo(claim, arguments.mayWrite(i));
            }
        }
        queue.make(claim);
        for (Memory array : arrays) {
            if (array != null) {
                queue.use(array.resource);
            }
        }
    }

    /**
     * For a translated kernel, whose arguments need no check. {@code shape} has the blocks and then the threads of one.
     * {@code arrays} may have nulls, and {@code faults} may be null.
     */
    public void launch(Queue queue, int[] shape, long[] values, Memory[] arrays, boolean[] written, Faults faults) {
        Capture.refuseStrayWork(queue.capture);
        queue.begin();
        try (Frame frame = Frame.open(LAUNCH)) {
            queue.use(resource);
            queue.order(arrays, written, faults);
            enqueue(frame, queue, shape, values);
        } finally {
            queue.end(true);
        }
    }

    /** Between the queue's begin and end, once the arrays are ordered. */
    void enqueue(Frame frame, Queue queue, int[] shape, long[] values) {
        check(ShortcutNative.launchIn(resource.context.value, Handles.value(function), shape[0], shape[1], shape[2],
                shape[3], shape[4], shape[5], 0, false, queue.stream, table(frame, values)), "cuLaunchKernelEx");
    }

    /** Returns the C array of pointers to values of up to eight bytes. */
    private static long table(Frame frame, long[] values) {
        long cells = frame.takeCells(values.length);
        long table = cells != 0 ? cells : frame.reserve((long) values.length * Abi.WORD);
        for (int i = 0; i < values.length; i++) {
            if (cells != 0) {
                frame.putCell(i, values[i]);
            } else {
                long at = frame.reserve(8);
                frame.putLong(at, values[i]);
                frame.putWord(table + (long) i * Abi.WORD, at);
            }
        }
        return table;
    }

    public static int checkSharedBytes(int bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A block cannot have " + bytes + " bytes of shared memory");
        }
        return bytes;
    }

    public int blockSize(int sharedBytes) {
        if (sharedBytes == 0 && plainBlockSize != 0) {
            return plainBlockSize;
        }
        Integer known = blockSizes.get(sharedBytes);
        if (known == null) {
            allowShared(checkSharedBytes(sharedBytes));
            known = resource.call(() -> askBlockSize(sharedBytes));
            blockSizes.put(sharedBytes, known);
        }
        return known;
    }

    public int residentBlocks(int threads, int sharedBytes) {
        long key = (long) threads << 32 | checkSharedBytes(sharedBytes);
        Integer known = residentBlocks.get(key);
        if (known == null) {
            if (threads < 1 || threads > mostThreads) {
                throw new IllegalArgumentException("Kernel " + name + " can have 1 to " + mostThreads
                        + " threads in a block, not " + threads);
            }
            allowShared(sharedBytes);
            int[] each = new int[1];
            resource.run(() -> check(FunctionCalls.cuOccupancyMaxActiveBlocksPerMultiprocessor(each, function, threads,
                    sharedBytes), "cuOccupancyMaxActiveBlocksPerMultiprocessor"));
            // With no block at all the launch would silently do nothing; with one, the driver says what is wrong.
            known = Math.max(1, each[0] * resource.context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
            residentBlocks.put(key, known);
        }
        return known;
    }

    private int askBlockSize(int sharedBytes) {
        int[] size = new int[1];
        check(FunctionCalls.cuOccupancyMaxPotentialBlockSize(new int[1], size, function, null, sharedBytes, 0),
                "cuOccupancyMaxPotentialBlockSize");
        return Math.max(size[0], 1);
    }

    /** CUDA gives a kernel more than 48 KiB only on request. */
    private void allowShared(int bytes) {
        if (bytes > allowedSharedBytes) {
            resource.run(() -> raiseSharedLimit(bytes));
        }
    }

    private synchronized void raiseSharedLimit(int bytes) {
        int most = resource.context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
                - attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        if (bytes > most) {
            throw new IllegalArgumentException("Kernel " + name + " can have " + most + " bytes of dynamic shared"
                    + " memory on this device, not " + bytes);
        }
        // Other code may have raised it further.
        if (bytes > attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
            check(FunctionCalls.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
                    "cuFuncSetAttribute");
        }
        allowedSharedBytes = Math.max(allowedSharedBytes, bytes);
    }

    private int attribute(int attribute) {
        int[] value = new int[1];
        check(FunctionCalls.cuFuncGetAttribute(value, attribute, function), "cuFuncGetAttribute");
        return value[0];
    }
}
