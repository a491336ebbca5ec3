package ferrule.internal.math;

import ferrule.internal.memory.Pointers;
import ferrule.internal.system.Logging;
import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.Pointer;

/** A {@code double[]} where a library takes floats. Published programs do that, so it draws one warning only. */
public final class FloatScalars {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private FloatScalars() {
    }

    public static void warnOfDoubles(Pointer pointer, String function, String name) {
        if (!WARNED.get() && pointer != null && Pointers.array(pointer) instanceof double[]
                && WARNED.compareAndSet(false, true)) {
            Logging.warning(function + ": " + name + " is a double[], but the library takes it for single precision,"
                    + " in which 1.0 reads as 0. Pass a float[]. Only the first such call is reported.", null);
        }
    }

    /** For a scalar whose type other arguments give. */
    public static void warnOfDoubles(Pointer pointer, long bytes, String function, String name) {
        if (bytes == Float.BYTES) {
            warnOfDoubles(pointer, function, name);
        }
    }
}
