package ferrule.internal.system.binary;

import java.io.File;
import java.io.IOException;

/** What the headers of an ELF or PE file say. */
public abstract class Binary {
    /** The {@link #kind} of a file that can be loaded. */
    public static final String LIBRARY = "a shared library";

    int bits;
    String arch;
    String kind;

    Binary() {
    }

    /** Reads the headers, and checks that the file has every byte that a loader would map. */
    public static Binary readHeaders(File file) throws IOException {
        try (Bytes bytes = new Bytes(file)) {
            return of(bytes);
        }
    }

    public static Linkage readLinkage(File file) throws IOException {
        try (Bytes bytes = new Bytes(file)) {
            return of(bytes).linkage();
        }
    }

    /** Returns whether {@link #arch} would give this name to a file of that architecture. */
    public static boolean isKnownArch(String arch) {
        return arch.equals("x86") || arch.equals("x86_64") || arch.equals("aarch64") || arch.equals("arm");
    }

    public abstract boolean isWindows();

    public int bits() {
        return bits;
    }

    public String arch() {
        return arch;
    }

    /** Returns {@link #LIBRARY}, or a phrase such as "a program". */
    public String kind() {
        return kind;
    }

    /** Valid only while the file is open. */
    abstract Linkage linkage() throws IOException;

    private static Binary of(Bytes bytes) throws IOException {
        if (bytes.startsWith("\177ELF")) {
            return ElfFile.read(bytes);
        }
        if (bytes.startsWith("MZ")) {
            return PeFile.read(bytes);
        }
        throw MalformedException.because(guessContent(bytes));
    }

    private static String guessContent(Bytes bytes) throws IOException {
        if (bytes.length == 0) {
            return "it is empty";
        }
        String[][] signatures = {
            {"version https://git-lfs", "a Git LFS pointer"},
            {"/* GNU ld script", "a linker script"},
            {"INPUT", "a linker script"},
            {"GROUP", "a linker script"},
            {"!<arch>", "a static library"},
            {"PK\3\4", "a zip or jar archive"},
            {"\317\372\355\376", "a macOS (Mach-O) file"},
            {"<", "an HTML or XML page"},
        };
        for (String[] signature : signatures) {
            if (bytes.startsWith(signature[0])) {
                return "it is " + signature[1];
            }
        }
        return "it starts with neither an ELF nor a PE header";
    }
}
