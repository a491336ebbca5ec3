package ferrule.internal.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import ferrule.internal.system.Logging;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** The SHA-256 of all that decides NVRTC's output. A change to what is hashed orphans every stored entry. */
public final class CacheKey {
    /** Precompiled headers and time traces are files of NVRTC's own, which a hit would neither check nor write. */
    private static final Pattern FILE_OPTION = Pattern.compile("(?s)\\s*--?(?:[a-z-]*pch|fdevice-time-trace).*");

    private final MessageDigest digest = sha256();

    private CacheKey() {
    }

    /** Returns 64 hexadecimal digits, or null if no key can cover this unit. It reads the unit's headers now. */
    public static String of(String compiler, Unit unit) {
        return of(compiler, unit, new HeaderFiles(unit));
    }

    static String of(String compiler, Unit unit, HeaderFiles files) {
        List<String> options = unit.effectiveOptions();
        String doubt = options.stream().filter(option -> FILE_OPTION.matcher(option).matches()).findFirst()
                .map(option -> "the option " + option + " has NVRTC use files of its own").orElse(files.doubt());
        if (doubt != null) {
            Logging.debug("Not caching " + unit.name + ": " + doubt);
            return null;
        }
        CacheKey key = new CacheKey();
        key.addAll(Arrays.asList(CacheEntry.VERSION + " " + compiler, unit.name, unit.text));
        key.addAll(unit.headers.keySet());
        key.addAll(unit.headers.values());
        key.addAll(options);
        key.addAll(unit.nameExpressions);
        files.contents.forEach((file, content) -> {
            key.add(file.getPath().getBytes(UTF_8));
            key.add(content);
        });
        StringBuilder hex = new StringBuilder();
        for (byte b : key.digest.digest()) {
            hex.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
        }
        return hex.toString();
    }

    private void addAll(Collection<String> texts) {
        digest.update(ByteBuffer.allocate(4).putInt(texts.size()).array());
        texts.forEach(text -> add(text.getBytes(UTF_8)));
    }

    private void add(byte[] bytes) {
        digest.update(ByteBuffer.allocate(4).putInt(bytes.length).array());
        digest.update(bytes);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-256", e);
        }
    }
}
