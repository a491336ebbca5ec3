package ferrule.internal.system.binary;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Bounds-checked reads from a file of any size, with a cap on the total so that no table can keep a reader busy. */
final class Bytes implements Closeable {
    private static final int PAGE_BITS = 12;
    private static final int PAGES = 64;
    /** Several times the symbol tables of the largest libraries, such as LLVM's. */
    private static final long MAX_BYTES_READ = 64L << 20;

    final long length;
    boolean bigEndian;

    private final RandomAccessFile file;
    private final byte[][] pages = new byte[PAGES][];
    private final long[] pageNumbers = new long[PAGES];
    private long bytesRead;

    Bytes(File path) throws IOException {
        file = new RandomAccessFile(path, "r");
        length = file.length();
    }

    int u8(long offset) throws IOException {
        requireRange(offset, 1);
        if (++bytesRead > MAX_BYTES_READ) {
            throw MalformedException.because("its tables are larger than " + (MAX_BYTES_READ >> 20) + " MiB");
        }
        long number = offset >> PAGE_BITS;
        int slot = (int) (number % PAGES);
        if (pages[slot] == null || pageNumbers[slot] != number) {
            pages[slot] = new byte[(int) Math.min(1 << PAGE_BITS, length - (number << PAGE_BITS))];
            pageNumbers[slot] = number;
            file.seek(number << PAGE_BITS);
            file.readFully(pages[slot]);
            bytesRead += 64;
        }
        return pages[slot][(int) (offset - (number << PAGE_BITS))] & 0xff;
    }

    int u16(long offset) throws IOException {
        return (int) unsigned(offset, 2);
    }

    long u32(long offset) throws IOException {
        return unsigned(offset, 4);
    }

    long unsigned(long offset, int size) throws IOException {
        requireRange(offset, size);
        long value = 0;
        for (int i = 0; i < size; i++) {
            value = value << 8 | u8(offset + (bigEndian ? i : size - 1 - i));
        }
        return value;
    }

    /** Reads up to a NUL. */
    String string(long offset) throws IOException {
        byte[] text = new byte[64];
        int count = 0;
        for (int c = u8(offset); c != 0; c = u8(offset + count)) {
            if (count == text.length) {
                text = Arrays.copyOf(text, 2 * count);
            }
            text[count++] = (byte) c;
        }
        return new String(text, 0, count, StandardCharsets.UTF_8);
    }

    /** Compares the start of the file with a text of one character per byte. */
    boolean startsWith(String magic) throws IOException {
        for (int i = 0; i < magic.length(); i++) {
            if (i >= length || u8(i) != magic.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    void requireRange(long offset, long size) throws IOException {
        if (offset < 0 || size < 0 || offset + size < 0) {
            throw MalformedException.because("its headers are damaged");
        }
        if (offset + size > length) {
            throw MalformedException.truncated(length, offset + size);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
