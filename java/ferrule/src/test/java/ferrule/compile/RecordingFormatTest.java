package ferrule.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.compile.Recording;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class RecordingFormatTest {
    private static final String KEY = "0123abcd";
    private static final String BODY = "Ferrule recording 1\nkey 0123abcd\nnote caf\u00e9.cu, by hand\n"
            + "target 75 1 3\n_Z1fIiEvv\n.version 8.0\n\ntarget 1 2 3\n"
            + "target 90 1 1\n_Z1gIiEvv\n.version 9.0\n";

    private static byte[] sealed(String body) {
        CRC32 crc = new CRC32();
        crc.update(body.getBytes(UTF_8));
        return String.format("%scrc32 %08x\n", body, crc.getValue()).getBytes(UTF_8);
    }

    private static void assertRefused(String words, String key, byte[] file) {
        String message = assertThrows(IOException.class, () -> Recording.decode(key, file)).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void theBytesAreThoseOfTheManual() throws IOException {
        Recording recording = new Recording("caf\u00e9.cu,\nby hand");
        recording.targets.put(90, new Recording.Target(Collections.singletonList("_Z1gIiEvv"), ".version 9.0\r\n"));
        recording.targets.put(75,
                new Recording.Target(Collections.singletonList("_Z1fIiEvv"), ".version 8.0\n\ntarget 1 2 3\n\n"));
        assertArrayEquals(sealed(BODY), recording.encode(KEY));

        Recording read = Recording.decode(KEY, sealed(BODY));
        assertEquals("[75, 90]", read.targets.keySet().toString());
        assertEquals(".version 8.0\n\ntarget 1 2 3\n", read.targets.get(75).ptx);
        assertEquals(Collections.singletonList("_Z1gIiEvv"), read.targets.get(90).symbols);
    }

    @Test
    void aCheckoutOnWindowsDoesNoHarm() throws IOException {
        String saved = "\uFEFF" + new String(sealed(BODY), UTF_8).replace("\n", "\r\n") + "\r\n";
        assertArrayEquals(sealed(BODY), Recording.decode(KEY, saved.getBytes(UTF_8)).encode(KEY));
    }

    @Test
    void everyCutAndEveryChangedByteIsNoticed() {
        byte[] file = sealed(BODY);
        Random random = new Random(19);
        // The last byte is the end of a line.
        for (int at = 0; at < file.length - 1; at++) {
            assertRefused("", KEY, Arrays.copyOf(file, at));
            byte[] changed = file.clone();
            changed[at] ^= (byte) (1 + random.nextInt(255));
            assertRefused("", KEY, changed);
        }
    }

    @Test
    void eachFaultIsNamed() {
        assertRefused("does not begin with", KEY, sealed(BODY.replace("recording 1", "recording 2")));
        assertRefused("holds another program", "ff", sealed(BODY));
        for (String counts : new String[] {"1 99", "-1 3", "1 -9", "1", "1 x", "2147483647 2147483647"}) {
            assertRefused("sections", KEY, sealed(BODY.replace("target 75 1 3", "target 75 " + counts)));
        }
    }
}
