package ferrule.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertNull;

import ferrule.internal.compile.CacheEntry;
import ferrule.internal.compile.Compiled;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class CacheEntryTest {
    private static byte[] sealed(byte[] entry) {
        CRC32 crc = new CRC32();
        crc.update(entry, 0, entry.length - 4);
        return ByteBuffer.wrap(entry).putInt(entry.length - 4, (int) crc.getValue()).array();
    }

    @Test
    void theStoredFormatIsAsDocumented() {
        byte[] stored = sealed("FERRULEP\0\0\0\1\0\0\0\1k\0\0\0\2\7\7\0\0\0\3ptx\0\0\0\0\0\0\0\1e\0\0\0\1s...."
                .getBytes(UTF_8));
        Compiled compiled = new Compiled(new byte[] {7, 7}, "ptx", Collections.singletonMap("e", "s"), "", false);
        assertArrayEquals(stored, CacheEntry.encode("k", compiled));
        assertArrayEquals(stored, CacheEntry.encode("k", CacheEntry.decode("k", stored)));
        assertNull(CacheEntry.decode("another key", stored));
        byte[] later = stored.clone();
        later[11] = 2;
        assertNull(CacheEntry.decode("k", sealed(later)), "a later version");

        Random random = new Random(9);
        for (int i = 0; i < 2000; i++) {
            byte[] damaged = stored.clone();
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 + random.nextInt(255));
            assertNull(CacheEntry.decode("k", damaged));
            assertDoesNotThrow(() -> CacheEntry.decode("k", sealed(damaged)));
        }
    }
}
