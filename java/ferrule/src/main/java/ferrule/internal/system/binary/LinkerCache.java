package ferrule.internal.system.binary;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Looks a library up in glibc's {@code ld.so.cache}. */
public final class LinkerCache {
    private static final String MAGIC = "glibc-ld.so.cache1.1";
    private static final int HEADER_SIZE = 48;
    private static final int ENTRY_SIZE = 24;
    private static final int MAX_SIZE = 16 << 20;

    private LinkerCache() {
    }

    /** Returns the files listed under a name, for all architectures; none if the cache is missing or damaged. */
    public static List<File> find(File cache, String name) {
        List<File> files = new ArrayList<>();
        // Read at once and searched as text: this runs at every start, before the JIT has compiled anything.
        byte[] bytes;
        try (RandomAccessFile file = new RandomAccessFile(cache, "r")) {
            bytes = new byte[(int) Math.min(file.length(), MAX_SIZE)];
            file.readFully(bytes);
        } catch (IOException e) {
            return files;
        }
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        // Before glibc 2.32 a table in an older format comes first.
        int header = text.indexOf(MAGIC);
        if (header < 0 || header + HEADER_SIZE > bytes.length) {
            return files;
        }
        int count = Math.min(int32(bytes, header + 20), (bytes.length - header - HEADER_SIZE) / ENTRY_SIZE);
        String key = name + '\0';
        for (int i = 0; i < count; i++) {
            int entry = header + HEADER_SIZE + i * ENTRY_SIZE;
            // An entry with hardware capabilities is a variant that this processor may be unable to run.
            if (text.startsWith(key, header + int32(bytes, entry + 4)) && int32(bytes, entry + 20) == 0) {
                int start = header + int32(bytes, entry + 8);
                int end = start < 0 ? -1 : text.indexOf('\0', start);
                if (end > start && start >= 0) {
                    files.add(new File(new String(bytes, start, end - start, StandardCharsets.UTF_8)));
                }
            }
        }
        return files;
    }

    private static int int32(byte[] bytes, int at) {
        return bytes[at] & 0xff | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16 | bytes[at + 3] << 24;
    }
}
