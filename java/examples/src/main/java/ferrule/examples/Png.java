package ferrule.examples;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;

/** Encodes 8-bit RGB images. ImageIO is in java.desktop, which the small runtimes of GPU servers leave out. */
final class Png {
    private static final long SIGNATURE = 0x89504e470d0a1a0aL;
    private static final byte BITS_PER_CHANNEL = 8;
    private static final byte TRUE_COLOUR = 2;

    private Png() {
    }

    static byte[] encode(int[] rgb, int width, int height) throws IOException {
        ByteArrayOutputStream pixels = new ByteArrayOutputStream();
        try (OutputStream deflated = new DeflaterOutputStream(pixels)) {
            for (int y = 0; y < height; y++) {
                // Each row starts with its filter type; 0 is none.
                ByteBuffer row = ByteBuffer.allocate(1 + 3 * width).put((byte) 0);
                for (int i = y * width; i < (y + 1) * width; i++) {
                    row.put((byte) (rgb[i] >> 16)).putShort((short) rgb[i]);
                }
                deflated.write(row.array());
            }
        }
        ByteBuffer header = ByteBuffer.allocate(13).putInt(width).putInt(height).put(BITS_PER_CHANNEL).put(TRUE_COLOUR);

        ByteArrayOutputStream file = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(file);
        out.writeLong(SIGNATURE);
        writeChunk(out, "IHDR", header.array());
        writeChunk(out, "IDAT", pixels.toByteArray());
        writeChunk(out, "IEND", new byte[0]);
        return file.toByteArray();
    }

    private static void writeChunk(DataOutputStream out, String type, byte[] data) throws IOException {
        byte[] name = type.getBytes(StandardCharsets.US_ASCII);
        CRC32 checksum = new CRC32();
        checksum.update(name);
        checksum.update(data);
        out.writeInt(data.length);
        out.write(name);
        out.write(data);
        out.writeInt((int) checksum.getValue());
    }
}
