package ferrule.internal.templates;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;

/**
 * CUDA C++ from the resources beside this class, joined in order. What is compiled must depend on neither the device
 * nor the data's size, or a program that a build has recorded would not be found in production.
 */
public final class Template {
    private final String[] files;
    private volatile String text;

    public Template(String... files) {
        this.files = files;
    }

    public String text() {
        if (text == null) {
            StringBuilder all = new StringBuilder();
            for (String file : files) {
                append(file, all);
            }
            text = all.toString();
        }
        return text;
    }

    private static void append(String file, StringBuilder all) {
        all.append("#line 1 \"").append(file).append("\"\n");
        try (BufferedReader in = new BufferedReader(
                new InputStreamReader(Template.class.getResourceAsStream(file), UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                all.append(line).append('\n');
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code definitions} go before the text, and so are macros. Keep the result, which knows what it has loaded. */
    public Instance with(String definitions) {
        return new Instance(this, definitions);
    }
}
