package ferrule;

import ferrule.internal.compile.Inputs;
import ferrule.internal.compile.Unit;
import ferrule.internal.core.Texts;
import java.nio.file.Path;
import java.util.Objects;

/**
 * CUDA C++ with what it takes to compile it. It is immutable: each method returns a new source.
 *
 * <pre>{@code
 * Source.file(path).options("--use_fast_math", "-DTILE=16").instantiate("reduce<float>")
 * }</pre>
 *
 * <p>Files and resources are UTF-8, and are read at once; one that cannot be gives an
 * {@link java.io.UncheckedIOException}. The common standard headers work with NVRTC alone, and the toolkit's are found
 * if they are installed with it.
 */
public final class Source {
    final Unit unit;

    private Source(Unit unit) {
        this.unit = unit;
    }

    /** Returns the source with this text, which messages call {@code program.cu}. */
    public static Source of(String text) {
        return of("program.cu", text);
    }

    /** Returns the source with this text, which messages call {@code name}. */
    public static Source of(String name, String text) {
        return new Source(new Unit(checked(name, "name"), checked(text, "text")));
    }

    /** Returns the source in a file. It can include the files beside it. */
    public static Source file(Path file) {
        return of(file.toAbsolutePath().toString(), Inputs.text(Inputs.file(file)));
    }

    /** Returns a source on the class path, named as for {@link Class#getResource}. It can include those beside it. */
    public static Source resource(Class<?> anchor, String name) {
        Unit unit = Inputs.resourceWithHeaders(anchor, name);
        checked(unit.text, name);
        return new Source(unit);
    }

    /** Adds a header that {@code #include "name"} finds. */
    public Source header(String name, String text) {
        Unit changed = unit.copy();
        changed.headers.put(checked(name, "name"), Texts.withLineFeeds(checked(text, "text")));
        return new Source(changed);
    }

    /** Adds a folder in which to look for headers. */
    public Source includePath(Path folder) {
        return options("--include-path=" + folder.toAbsolutePath());
    }

    /** Adds NVRTC options, one in each string. The architecture is the device's unless an option names one. */
    public Source options(String... options) {
        Unit changed = unit.copy();
        for (String option : options) {
            changed.options.add(checked(option, "option"));
        }
        return new Source(changed);
    }

    /**
     * Instantiates templates, such as {@code reduce<float, 256>}. {@link Program#kernel} then finds each by the same
     * text. For {@link Program#variable}, give a variable's address, such as {@code &tables::sine}.
     */
    public Source instantiate(String... names) {
        Unit changed = unit.copy();
        for (String name : names) {
            changed.nameExpressions.add(checked(name, "name"));
        }
        return new Source(changed);
    }

    /** NVRTC would silently stop reading at a NUL. */
    private static String checked(String text, String what) {
        if (Objects.requireNonNull(text, what).indexOf('\0') >= 0) {
            throw new IllegalArgumentException("Source: " + what + " has a NUL character at index " + text.indexOf('\0')
                    + "; a file must be UTF-8 text, not UTF-16 or a binary");
        }
        return text;
    }

    /** Returns text such as {@code Source[program.cu]}. */
    @Override
    public String toString() {
        return "Source[" + unit.name + "]";
    }
}
