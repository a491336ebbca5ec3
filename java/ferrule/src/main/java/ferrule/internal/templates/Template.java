package ferrule.internal.templates;

import ferrule.internal.compile.Inputs;
import java.util.Arrays;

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

    /** Returns a template that goes on with more files. */
    public Template and(String... more) {
        String[] all = Arrays.copyOf(files, files.length + more.length);
        System.arraycopy(more, 0, all, files.length, more.length);
        return new Template(all);
    }

    public String text() {
        if (text == null) {
            StringBuilder all = new StringBuilder();
            for (String file : files) {
                all.append("#line 1 \"").append(file).append("\"\n")
                        .append(Inputs.text(Inputs.resource(Template.class, file)).replace("\r\n", "\n"));
            }
            text = all.toString();
        }
        return text;
    }

    /** {@code definitions} go before the text, and so are macros. Keep the result, which knows what it has loaded. */
    public Instance with(String definitions) {
        return new Instance(this, definitions);
    }
}
