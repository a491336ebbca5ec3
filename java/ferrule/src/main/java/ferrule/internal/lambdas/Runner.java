package ferrule.internal.lambdas;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;

import ferrule.internal.compile.Unit;
import ferrule.internal.objects.Code;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.translate.Captured;
import ferrule.internal.translate.DeviceArrays;
import ferrule.internal.translate.Form;
import ferrule.internal.translate.Refusal;
import ferrule.internal.translate.Translations;
import java.util.Objects;
import java.util.function.BiFunction;
import jcuda.CudaException;

/** Runs bodies on one device. The public package supplies what only it can see. */
public abstract class Runner implements DeviceArrays {
    private static final int MOST_THREADS = 256;
    private static final int FEWEST_THREADS = 64;
    private static final int WARP = 32;

    public final int multiprocessors;
    /** The size of the second-level cache. */
    public final int cacheBytes;

    private final Programs programs;

    /** An explicit grid. */
    public interface Layout {
        /** The threads in a block, or 0 if they are left open. */
        double threads();

        /** Returns the blocks in x, y and z, and then the threads of a block. */
        int[] shapeFor(Launcher kernel);
    }

    /** {@code rejected} makes the exception from NVRTC's status and log. */
    protected Runner(Resource device, int capability, BiFunction<Integer, String, CudaException> rejected) {
        programs = new Programs(device, capability, rejected);
        multiprocessors = device.context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        cacheBytes = device.context.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    }

    protected abstract Memory memoryOf(Object deviceArray);

    protected abstract long lengthOf(Object deviceArray);

    protected abstract RuntimeException refused(String message);

    /** Compiles a source that includes no file, once for the device. */
    public final Code load(Unit unit) {
        return programs.load(unit);
    }

    public final boolean isClosed() {
        return programs.device.isClosed();
    }

    public final String source(Form form, Object body) {
        return capture(form, body).translation.unit.text;
    }

    public final void forEach(Queue scope, Form form, Object body, long x, long y, long z) {
        if ((x | y | z) < 0) {
            throw new IllegalArgumentException("A range cannot have the negative size " + Math.min(x, Math.min(y, z)));
        }
        Launch launch = prepare(scope, form, body);
        if (x != 0 && y != 0 && z != 0) {
            launch.run(programs.entries(launch.captures.translation), new long[] {x, y, z}, blockFor(x, y, z));
        }
    }

    public final void launch(Queue scope, Layout grid, Object body) {
        Launch launch = prepare(scope, Form.GRID, body);
        Entries entries = programs.entries(launch.captures.translation);
        int[] shape = grid.shapeFor(grid.threads() <= entries.preferred.mostThreads ? entries.preferred
                : entries.checked());
        if (shape[0] != 0 && shape[1] != 0 && shape[2] != 0) {
            launch.run(entries, null, shape);
        }
    }

    private Launch prepare(Queue scope, Form form, Object body) {
        scope.resource.requireOpen();
        WarmUp warmUp = WarmUp.start(scope);
        Launch launch;
        try {
            launch = new Launch(scope, new Captures(this, scope, capture(form, body)));
        } finally {
            if (warmUp != null) {
                warmUp.await();
            }
        }
        boolean isStale = launch.captures.writesTable() && Translations.forgoTables(body.getClass());
        return isStale ? prepare(scope, form, body) : launch;
    }

    /** For a body that becomes a device function. {@code keeper} is as in {@link Translations#of}. */
    public final Captures function(Queue scope, Class<?> keeper, Object body) {
        scope.resource.requireOpen();
        return new Captures(this, scope, capture(keeper, Form.FUNCTION, body));
    }

    private Captured capture(Form form, Object body) {
        return capture(Objects.requireNonNull(body, "body").getClass(), form, body);
    }

    private Captured capture(Class<?> keeper, Form form, Object body) {
        try {
            return Translations.of(keeper, form, body, this);
        } catch (Refusal e) {
            throw refused(e.getMessage());
        }
    }

    /** Rows of a warp, unless the range is thin. A small range gets small blocks, so that it spreads over the GPU. */
    private int[] blockFor(long x, long y, long z) {
        int threads = MOST_THREADS;
        while (threads > FEWEST_THREADS && (double) x * y * z < 2.0 * multiprocessors * threads) {
            threads /= 2;
        }
        if (y == 1 && z == 1) {
            return new int[] {0, 0, 0, side(x, threads), 1, 1};
        }
        int inX = side(x, WARP);
        int inY = side(y, threads / inX);
        int inZ = side(z, Math.min(threads / (inX * inY), WARP));
        return new int[] {0, 0, 0, side(x, threads / (inY * inZ)), inY, inZ};
    }

    /** The least power of two that covers the extent, up to {@code most}. */
    private static int side(long extent, int most) {
        return extent >= most ? most : Integer.highestOneBit(2 * (int) extent - 1);
    }
}
