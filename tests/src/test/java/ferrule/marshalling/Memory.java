package ferrule.marshalling;

import ferrule.internal.core.Abi;
import ferrule.internal.core.NativeMemory;
import java.nio.ByteBuffer;

/** Native memory as the C side of a test sees it: little-endian numbers of any width, zero-extended. */
public final class Memory {
    private Memory() {
    }

    public static long get(long address, int width) {
        ByteBuffer bytes = NativeMemory.view(address, width);
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes.get(i) & 0xFFL) << 8 * i;
        }
        return value;
    }

    public static void put(long address, int width, long value) {
        ByteBuffer bytes = NativeMemory.view(address, width);
        for (int i = 0; i < width; i++) {
            bytes.put(i, (byte) (value >>> 8 * i));
        }
    }

    public static long word(long address, int index) {
        return get(address + (long) index * Abi.WORD, Abi.WORD);
    }

    /** Returns the status of success, for a C function that has nothing else to do. */
    public static long yielding(long address, int width, long value) {
        put(address, width, value);
        return 0;
    }

    public static long yielding(long address, long word) {
        return yielding(address, Abi.WORD, word);
    }

    static void putText(long address, String ascii) {
        for (int i = 0; i <= ascii.length(); i++) {
            put(address + i, 1, i < ascii.length() ? ascii.charAt(i) : 0);
        }
    }
}
