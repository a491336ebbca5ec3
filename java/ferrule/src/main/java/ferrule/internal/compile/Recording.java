package ferrule.internal.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32;

/** One recorded program and its file, as docs/deployment.md describes it. Any change to that needs a new version. */
public final class Recording {
    static final String FIRST_LINE = "Ferrule recording 1";
    static final int MOST_BYTES = 64 << 20;
    private static final String CHECKSUM = "crc32 ";

    /** For people: which source it is, and which NVRTC compiled it. */
    public final String note;
    /** By the least compute capability that runs it, 75 for 7.5. */
    public final NavigableMap<Integer, Target> targets = new TreeMap<>();

    /** The code for one architecture. */
    public static final class Target {
        /** One for each of the source's name expressions. */
        public final List<String> symbols;
        public final String ptx;

        public Target(List<String> symbols, String ptx) {
            this.symbols = symbols;
            this.ptx = ptx;
        }
    }

    public Recording(String note) {
        this.note = note.replace('\r', ' ').replace('\n', ' ');
    }

    /** Where on the class path the recording with this key is. */
    public static String resource(String key) {
        return "META-INF/ferrule/" + key + ".recording";
    }

    public byte[] encode(String key) {
        List<String> lines = new ArrayList<>(Arrays.asList(FIRST_LINE, "key " + key, "note " + note));
        targets.forEach((capability, target) -> {
            List<String> ptx = Arrays.asList(target.ptx.split("\r*\n|\r"));
            lines.add("target " + capability + " " + target.symbols.size() + " " + ptx.size());
            lines.addAll(target.symbols);
            lines.addAll(ptx);
        });
        lines.add(checksum(lines));
        return (String.join("\n", lines) + "\n").getBytes(UTF_8);
    }

    /** Throws with a clause that names the fault. A checkout may have changed line ends, or an editor added a BOM. */
    public static Recording decode(String key, byte[] file) throws IOException {
        String text = new String(file, UTF_8).replace("\r\n", "\n");
        List<String> lines = Arrays.asList(text.substring(text.startsWith("\uFEFF") ? 1 : 0).split("\n"));
        if (lines.size() < 4 || !lines.get(0).equals(FIRST_LINE)) {
            throw new IOException("it is empty, or does not begin with \"" + FIRST_LINE + "\"");
        }
        List<String> body = lines.subList(0, lines.size() - 1);
        if (!lines.get(body.size()).equals(checksum(body))) {
            throw new IOException("its checksum is wrong, so it was cut off, edited or filtered");
        }
        if (!body.get(1).equals("key " + key)) {
            throw new IOException("it was renamed, and holds another program");
        }
        try {
            Recording recording = new Recording(body.get(2).substring("note ".length()));
            for (int at = 3; at < body.size();) {
                at = recording.readTarget(body, at);
            }
            return recording;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException("its sections do not fit together", e);
        }
    }

    /** Returns the line after the section. */
    private int readTarget(List<String> lines, int at) {
        String[] head = lines.get(at).split(" ");
        int code = at + 1 + Integer.parseInt(head[2]);
        int end = code + Integer.parseInt(head[3]);
        targets.put(Integer.valueOf(head[1]), new Target(new ArrayList<>(lines.subList(at + 1, code)),
                String.join("\n", lines.subList(code, end)) + "\n"));
        return end;
    }

    private static String checksum(List<String> lines) {
        CRC32 crc = new CRC32();
        crc.update((String.join("\n", lines) + "\n").getBytes(UTF_8));
        return CHECKSUM + Long.toHexString(1L << 32 | crc.getValue()).substring(1);
    }
}
