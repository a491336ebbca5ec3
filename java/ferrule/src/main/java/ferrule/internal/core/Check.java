package ferrule.internal.core;

import ferrule.internal.system.Settings;

/** The checks of single arguments. Each message names the function and the parameter. */
public final class Check {
    /** Without checks, only the bounds of Java arrays and null arguments are still looked at. */
    public static final boolean ENABLED = !"false".equalsIgnoreCase(Settings.get("ferrule.checks"));

    private Check() {
    }

    public static <T> T required(T value, String function, String name) {
        if (value == null) {
            throw new NullPointerException(function + ": " + name + " is null");
        }
        return value;
    }

    /** Refuses what {@code size_t} cannot hold. -1 passes, as the largest size. */
    public static long size(long value, String function, String name) {
        if (Abi.WORD == 4 && value >>> 32 != 0 && value != -1) {
            throw wrong(function, name, "is " + value + ", which does not fit the 32-bit size_t of this JVM");
        }
        return value;
    }

    public static void positive(long value, String function, String name) {
        if (value <= 0) {
            throw wrong(function, name, "is " + value + ", but must be at least 1");
        }
    }

    /** A product for extents: it stays negative if a factor is, and stops at the largest long. */
    public static long times(long a, long b) {
        if ((a | b) >>> 31 == 0) {
            return a * b;
        }
        if (a < 0 || b < 0) {
            return Math.min(a, b);
        }
        return b != 0 && a > Long.MAX_VALUE / b ? Long.MAX_VALUE : a * b;
    }

    /** A sum for extents, as {@link #times}. */
    public static long plus(long a, long b) {
        if (a < 0 || b < 0) {
            return Math.min(a, b);
        }
        return a + b < 0 ? Long.MAX_VALUE : a + b;
    }

    /** Checks that an array has {@code needed} elements. */
    public static void length(int length, long needed, String function, String name) {
        if (needed < 0) {
            throw wrong(function, name, "is used with the negative count " + needed);
        }
        if (needed > length) {
            throw wrong(function, name, "needs " + needed + (needed == 1 ? " element" : " elements") + " but has "
                    + length);
        }
    }

    /** Checks that {@code needed} bytes from {@code offset} lie within {@code capacity}. */
    public static void extent(long offset, long needed, long capacity, String function, String name) {
        if ((offset | needed) < 0 || needed > capacity - offset) {
            throw wrongExtent(offset, needed, capacity, function, name);
        }
    }

    private static IllegalArgumentException wrongExtent(long offset, long needed, long capacity, String function,
            String name) {
        if (needed < 0) {
            return wrong(function, name, "is used with the negative size " + needed + "; it has " + capacity
                    + " bytes");
        }
        if (offset < 0) {
            return wrong(function, name, "has the negative offset " + offset + "; it needs " + needed
                    + " bytes, and its memory has " + capacity);
        }
        String rest = offset == 0 ? "" : " (" + capacity + " less its offset of " + offset + ")";
        return wrong(function, name, "needs " + (needed == Long.MAX_VALUE ? "more than " : "") + needed
                + " bytes but has " + Math.max(0, capacity - offset) + rest);
    }

    public static IllegalArgumentException wrong(String function, String name, String problem) {
        return new IllegalArgumentException(function + ": " + name + " " + problem);
    }
}
