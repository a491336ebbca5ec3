package ferrule.compile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.compile.CacheKey;
import ferrule.internal.compile.Unit;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spells out the bytes behind a key, so that no change loses the entries that users have stored. */
class CacheKeyTest {
    private final ByteArrayOutputStream hashed = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(hashed);

    @Test
    void theKeyIsThatOfTheFirstRelease(@TempDir Path folder) throws IOException, NoSuchAlgorithmException {
        Path header = Files.write(folder.resolve("disk.h"), "int disk;".getBytes(UTF_8));
        Unit unit = new Unit("r\u00e9sum\u00e9.cu", "#include <disk.h>\n");
        unit.headers.put("b.h", "int b;");
        unit.headers.put("a.h", "int a;");
        unit.options.add("-I" + folder);
        unit.nameExpressions.add("f<int>");

        list("1 13000 123 456", unit.name, unit.text);
        list("a.h", "b.h");
        list("int a;", "int b;");
        list("-I" + folder);
        list("f<int>");
        fields(header.toFile().getCanonicalPath(), "int disk;");

        BigInteger digest = new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(hashed.toByteArray()));
        assertEquals(String.format("%064x", digest), CacheKey.of("13000 123 456", unit));
    }

    private void list(String... texts) throws IOException {
        out.writeInt(texts.length);
        fields(texts);
    }

    private void fields(String... texts) throws IOException {
        for (String text : texts) {
            byte[] bytes = text.getBytes(UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }
}
