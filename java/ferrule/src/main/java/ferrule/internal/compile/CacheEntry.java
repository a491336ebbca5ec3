package ferrule.internal.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** The bytes of one cache file, as docs/program-cache.md describes them. Any change to them needs a new version. */
public final class CacheEntry {
    static final int VERSION = 1;
    /** "FERRULEP". */
    private static final long MAGIC = 0x46455252554C4550L;
    private static final int FRAME_BYTES = 16;

    private CacheEntry() {
    }

    public static byte[] encode(String key, Compiled compiled) {
        List<byte[]> fields = new ArrayList<>();
        fields.add(key.getBytes(UTF_8));
        fields.add(compiled.cubin);
        fields.add(compiled.ptx.getBytes(UTF_8));
        fields.add(compiled.log.getBytes(UTF_8));
        for (Map.Entry<String, String> name : compiled.loweredNames.entrySet()) {
            fields.add(name.getKey().getBytes(UTF_8));
            fields.add(name.getValue().getBytes(UTF_8));
        }
        int size = FRAME_BYTES;
        for (byte[] field : fields) {
            size += 4 + field.length;
        }
        ByteBuffer out = ByteBuffer.allocate(size);
        out.putLong(MAGIC).putInt(VERSION);
        for (byte[] field : fields) {
            out.putInt(field.length).put(field);
        }
        return out.putInt(checksum(out.array())).array();
    }

    /** Returns null for a file that is damaged, or has another version or key. */
    public static Compiled decode(String key, byte[] file) {
        if (file.length < FRAME_BYTES || ByteBuffer.wrap(file).getInt(file.length - 4) != checksum(file)) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(file, 0, file.length - 4);
        try {
            if (in.getLong() != MAGIC || in.getInt() != VERSION || !text(in).equals(key)) {
                return null;
            }
            byte[] cubin = field(in);
            String ptx = text(in);
            String log = text(in);
            Map<String, String> loweredNames = new LinkedHashMap<>();
            while (in.hasRemaining()) {
                loweredNames.put(text(in), text(in));
            }
            return new Compiled(cubin, ptx, loweredNames, log, true);
        } catch (BufferUnderflowException e) {
            return null;
        }
    }

    private static String text(ByteBuffer in) {
        return new String(field(in), UTF_8);
    }

    private static byte[] field(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] field = new byte[length];
        in.get(field);
        return field;
    }

    private static int checksum(byte[] file) {
        CRC32 crc = new CRC32();
        crc.update(file, 0, file.length - 4);
        return (int) crc.getValue();
    }
}
