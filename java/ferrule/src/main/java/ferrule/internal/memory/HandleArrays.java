package ferrule.internal.memory;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import java.util.function.Supplier;
import jcuda.NativePointerObject;

/** Arrays of handles or addresses. */
public final class HandleArrays {
    private HandleArrays() {
    }

    /** {@code size} is that of a C element. */
    public static long lower(Frame frame, NativePointerObject[] handles, String name, long count, int size) {
        if (!frame.holds(handles, name, count)) {
            return 0;
        }
        long at = frame.allocate(count * size);
        for (int i = 0; i < count; i++) {
            long value = Pointers.address(frame, frame.element(handles, name, i), name);
            if (size == 8) {
                frame.putLong(at + 8L * i, value);
            } else {
                frame.putInt(at + 4L * i, (int) value);
            }
        }
        return at;
    }

    /** Fills {@code handles} from an array that CUDA owns. */
    public static <T extends NativePointerObject> T[] copyOf(Frame frame, long address, T[] handles, Supplier<T> make) {
        long at = frame.copyOf(address, (long) handles.length * Abi.WORD);
        for (int i = 0; i < handles.length; i++) {
            T handle = make.get();
            handles[i] = Handles.found(handle, handle.getClass(), frame.getWord(at + (long) i * Abi.WORD));
        }
        return handles;
    }
}
