package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Test;

class PngTest {
    @Test
    void theFileHoldsItsPixels() throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Png.encode(new int[] {0x010203, 0xfffefd}, 1, 2));
        assertEquals("\u0089PNG\r\n\u001a\n", new String(take(file, 8), StandardCharsets.ISO_8859_1));
        Map<String, byte[]> chunks = new LinkedHashMap<>();
        while (file.hasRemaining()) {
            int length = file.getInt();
            byte[] type = take(file, 4);
            byte[] data = take(file, length);
            CRC32 checksum = new CRC32();
            checksum.update(type);
            checksum.update(data);
            assertEquals((int) checksum.getValue(), file.getInt());
            chunks.put(new String(type, StandardCharsets.US_ASCII), data);
        }

        assertEquals("[IHDR, IDAT, IEND]", chunks.keySet().toString());
        assertArrayEquals(new byte[] {0, 0, 0, 1, 0, 0, 0, 2, 8, 2, 0, 0, 0}, chunks.get("IHDR"));
        byte[] rows = new byte[8];
        new DataInputStream(new InflaterInputStream(new ByteArrayInputStream(chunks.get("IDAT")))).readFully(rows);
        assertArrayEquals(new byte[] {0, 1, 2, 3, 0, -1, -2, -3}, rows);
    }

    private static byte[] take(ByteBuffer buffer, int count) {
        byte[] bytes = new byte[count];
        buffer.get(bytes);
        return bytes;
    }
}
