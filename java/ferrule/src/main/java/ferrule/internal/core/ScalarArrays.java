package ferrule.internal.core;

import java.lang.reflect.Array;

/** Arrays of numbers. {@code size} is that of a C element, which for a {@code long[]} may be 4. */
public final class ScalarArrays {
    private ScalarArrays() {
    }

    /** Also for outputs, so that elements which the call leaves alone keep their values. */
    public static long lower(Frame frame, Object array, String name, long count, int size) {
        if (array == null && count == 0) {
            return 0;
        }
        check(frame, array, name, count);
        long at = frame.allocate(count * size + 1);
        write(frame, at, array, name, count, size);
        return at;
    }

    public static void write(Frame frame, long at, Object array, String name, long count, int size) {
        check(frame, array, name, count);
        if (array instanceof long[] && size == 4) {
            for (int i = 0; i < count; i++) {
                frame.putInt(at + 4L * i, (int) Check.size(((long[]) array)[i], frame.function(), name));
            }
        } else {
            NativeMemory.fromArray(at, array, 0, count * size);
        }
    }

    /** The array was checked when it was lowered, or has just been made. */
    public static void read(Frame frame, long at, Object array, long count, int size) {
        if (array instanceof long[] && size == 4) {
            for (int i = 0; i < count; i++) {
                ((long[]) array)[i] = frame.getInt(at + 4L * i) & 0xFFFF_FFFFL;
            }
        } else if (count > 0) {
            NativeMemory.toArray(array, 0, at, count * size);
        }
    }

    private static void check(Frame frame, Object array, String name, long count) {
        Check.length(Array.getLength(Check.required(array, frame.function(), name)), count, frame.function(), name);
    }
}
