package ferrule.internal.objects;

import static ferrule.internal.objects.Context.check;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUfunction_attribute.*;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.driver.launch.FunctionCalls;
import ferrule.internal.driver.launch.KernelSignature;
import ferrule.internal.lifetime.Handles;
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

    private final CUfunction function;
    private final Arguments arguments;
    private final int plainBlockSize;
    /** By dynamic shared bytes, of which a block has under 256 KiB. */
    private final Map<Integer, Integer> blockSizes = new ConcurrentHashMap<>();
    /** By threads in the upper half and shared bytes in the lower. */
    private final Map<Long, Integer> residentBlocks = new ConcurrentHashMap<>();
    private volatile int allowedSharedBytes;

    /** Within a call. {@code declarations} is the kernel's PTX parameter list, or null. */
    public Launcher(Resource resource, String name, CUfunction function, String declarations) {
        this.resource = resource;
        this.name = name;
        this.function = function;
        mostThreads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        allowedSharedBytes = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
        arguments = new Arguments(new Parameters(name, declarations, KernelSignature.of(function).sizes));
        plainBlockSize = askBlockSize(0);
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
        Context context = resource.context;
        int ticket = context.gate.enter();
        try (Frame frame = Frame.open(LAUNCH)) {
            queue.resource.requireOpen();
            queue.use(resource);
            long kernel = Handles.required(function, LAUNCH, "the kernel");
            long stream = Handles.required(queue.handle, LAUNCH, "the stream");
            long table = arguments.lower(frame, queue, values, memoryOf);
            if (x != 0 && y != 0 && z != 0) {
                check(ShortcutNative.launchIn(context.value, kernel, x, y, z, threadsX, threadsY, threadsZ, sharedBytes,
                        cooperative, stream, table), "cuLaunchKernelEx");
            }
        } finally {
            context.gate.leave(ticket);
        }
    }

    public static int checkSharedBytes(int bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A block cannot have " + bytes + " bytes of shared memory");
        }
        return bytes;
    }

    public int blockSize(int sharedBytes) {
        if (sharedBytes == 0) {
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
