package ferrule.harness;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails the test during which {@code -Xcheck:jni} printed a warning. The VM prints past {@code System.out}, so this
 * reads the copy that {@code -XX:+LogVMOutput} keeps. Without that flag, as in an IDE, it does nothing.
 */
public final class JniWarningGuard implements AfterEachCallback, AfterAllCallback {
    static final String LOG_OPTION = "-XX:LogFile=";

    /** HotSpot's three wordings, with the stack trace that follows. */
    private static final Pattern WARNING = Pattern.compile(
            "(WARNING in native method|WARNING: JNI|Warning: Calling other JNI functions).*(\\R\\t.*){0,12}");
    private static final Path LOG = findLog();

    private static int charactersRead;

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        failOnNewWarning();
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        failOnNewWarning();
    }

    /** For the output of a child JVM, which this one's log does not hold. */
    public static void assertNoWarningIn(String output) {
        Matcher warning = WARNING.matcher(output);
        if (warning.find()) {
            throw new AssertionError("-Xcheck:jni: " + warning.group());
        }
    }

    static boolean isWatching() {
        return LOG != null && Files.exists(LOG);
    }

    private static synchronized void failOnNewWarning() throws IOException {
        if (LOG == null || Files.size(LOG) == charactersRead) {
            return;
        }
        String log = new String(Files.readAllBytes(LOG), StandardCharsets.ISO_8859_1);
        String news = log.substring(charactersRead);
        charactersRead = log.length();
        assertNoWarningIn(news);
    }

    private static Path findLog() {
        Path log = null;
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (option.startsWith(LOG_OPTION)) {
                log = Paths.get(option.substring(LOG_OPTION.length()));
            }
        }
        return log;
    }
}
