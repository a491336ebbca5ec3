package ferrule.internal.curand;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;

/** Copies cuRAND's tables for Sobol sequences into new Java arrays. */
public final class SobolTables {
    private static final int DIMENSIONS = 20_000;

    private interface Lookup {
        int writeAddressTo(long at);
    }

    private SobolTables() {
    }

    public static int curandGetDirectionVectors32(int[][][] vectors, int set) {
        return read("curandGetDirectionVectors32", "vectors", vectors,
                at -> CurandNative.curandGetDirectionVectors32(at, set), new int[DIMENSIONS][Integer.SIZE],
                Integer.SIZE * Integer.BYTES);
    }

    public static int curandGetDirectionVectors64(long[][][] vectors, int set) {
        return read("curandGetDirectionVectors64", "vectors", vectors,
                at -> CurandNative.curandGetDirectionVectors64(at, set), new long[DIMENSIONS][Long.SIZE],
                Long.SIZE * Long.BYTES);
    }

    public static int curandGetScrambleConstants32(int[][] constants) {
        return read("curandGetScrambleConstants32", "constants", constants, CurandNative::curandGetScrambleConstants32,
                new int[DIMENSIONS], DIMENSIONS * Integer.BYTES);
    }

    public static int curandGetScrambleConstants64(long[][] constants) {
        return read("curandGetScrambleConstants64", "constants", constants, CurandNative::curandGetScrambleConstants64,
                new long[DIMENSIONS], DIMENSIONS * Long.BYTES);
    }

    /** The table is one row of numbers, or an array of rows. */
    private static <T> int read(String function, String name, T[] result, Lookup lookup, T table, int rowBytes) {
        try (Frame frame = Frame.open(function)) {
            long at = frame.slotFor(Check.required(result, function, name).length, name);
            int status = lookup.writeAddressTo(at);
            long address = frame.getWord(at);
            if (status == 0 && address != 0) {
                Object[] rows = table instanceof Object[] ? (Object[]) table : new Object[] {table};
                for (int i = 0; i < rows.length; i++) {
                    NativeMemory.toArray(rows[i], 0, address + (long) i * rowBytes, rowBytes);
                }
                result[0] = table;
            }
            return status;
        }
    }
}
