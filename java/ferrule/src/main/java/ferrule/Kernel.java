package ferrule;

import ferrule.internal.objects.Launcher;
import java.util.Objects;
import jcuda.driver.CUfunction;

/**
 * A {@code __global__} function. It can be used for as long as its {@link Program} is open.
 *
 * <p>Arguments are checked against the parameters, and never converted:
 * <ul>
 * <li>a pointer takes a {@link CudaArray}, a native {@link jcuda.Pointer}, or an address as a {@code long};
 * <li>a number or {@code bool} takes the Java primitive of the same size and kind, so {@code 2f} and not {@code 2} for
 * a {@code float};
 * <li>a struct takes a {@link java.nio.ByteBuffer} in native byte order, whose remaining bytes are copied.
 * </ul>
 */
public final class Kernel {
    private final Launcher launcher;
    private final DeviceStream defaultStream;

    Kernel(Launcher launcher, DeviceStream defaultStream) {
        this.launcher = launcher;
        this.defaultStream = defaultStream;
    }

    /** Launches in the default stream, as {@link #launch(DeviceStream, Grid, Object...)} does. */
    public void launch(Grid grid, Object... arguments) {
        launch(defaultStream, grid, arguments);
    }

    /** Launches in a scope, as {@link #launch(DeviceStream, Grid, Object...)} does. */
    public void launch(Scope scope, Grid grid, Object... arguments) {
        launch(Objects.requireNonNull(scope, "scope").stream(), grid, arguments);
    }

    /**
     * Adds a launch to the stream, and returns without waiting. If the kernel fails, a later call throws.
     *
     * @throws IllegalArgumentException if the arguments or the grid do not fit the kernel
     */
    public void launch(DeviceStream stream, Grid grid, Object... arguments) {
        Objects.requireNonNull(grid, "grid").launch(launcher, Objects.requireNonNull(stream, "stream").queue,
                Objects.requireNonNull(arguments, "arguments"));
    }

    /** Returns the threads in a block that give the highest occupancy, with this much dynamic shared memory. */
    public int bestBlockSize(int sharedBytes) {
        launcher.resource.requireOpen();
        return launcher.blockSize(sharedBytes);
    }

    /** Returns how many blocks of this size the whole GPU can run at once, which {@link Grid#resident} launches. */
    public int residentBlocks(int threads, int sharedBytes) {
        launcher.resource.requireOpen();
        return launcher.residentBlocks(threads, sharedBytes);
    }

    /** Returns the function, for {@code jcuda.*} calls. */
    public CUfunction handle() {
        return launcher.handle();
    }

    /** Returns text such as {@code Kernel[saxpy]}. */
    @Override
    public String toString() {
        return "Kernel[" + launcher.name + "]";
    }
}
