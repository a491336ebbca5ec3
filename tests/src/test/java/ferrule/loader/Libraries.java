package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Child;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds small real libraries with gcc and binutils, and damages them. */
final class Libraries {
    static final String BRIDGE = "ferrule/native/libferrule-linux-x86_64.so";

    private Libraries() {
    }

    /** Compiles C to an ELF library whose soname is its file name. Libraries among the options become dependencies. */
    static Path elf(Path file, String source, Object... options) throws Exception {
        Path c = write(file.resolveSibling("source.c"), source + "\n");
        List<Object> command = new ArrayList<>(Arrays.asList("gcc", "-shared", "-fPIC", "-nostdlib", "-o", file, c,
                "-Wl,--no-as-needed", "-Wl,-soname," + file.getFileName()));
        command.addAll(Arrays.asList(options));
        Child.tool(file.getParent(), command.toArray());
        Files.delete(c);
        return file;
    }

    /** A driver whose {@code cuInit} returns the status, with just enough else to describe it. */
    static Path driver(Path file, int version, int status, Object... options) throws Exception {
        return elf(file, "int cuInit(unsigned flags) { return " + status + "; }\n"
                + "int cuGetErrorString(int status, const char **text) { *text = 0; return 1; }\n"
                + "int cuDriverGetVersion(int *v) { *v = " + version + "; return " + (status == 34 ? 34 : 0) + "; }",
                options);
    }

    static Path exporting(Path file, String function, Object... options) throws Exception {
        return elf(file, "int " + function + "(void) { return 0; }", options);
    }

    /** Links a DLL that exports one function and, if there is a provider, imports another from it. */
    static Path dll(Path file, int bits, String export, String imported, Path provider) throws Exception {
        String prefix = bits == 32 ? "_" : "";
        String code = ".globl " + prefix + export + "\n" + prefix + export + ": ret\n";
        write(file.resolveSibling("d.s"), code + (imported == null ? "" : ".globl " + prefix + imported + "\n"));
        Path folder = file.getParent();
        Child.tool(folder, "as", "--" + bits, "-o", "d.o", "d.s");
        List<Object> link = new ArrayList<>(Arrays.asList("ld", "-m", bits == 32 ? "i386pe" : "i386pep", "--shared",
                "-s", "-e", "0", "--export-all-symbols", "-o", file, "d.obj"));
        Child.tool(folder, "objcopy", "-O", bits == 32 ? "pe-i386" : "pe-x86-64", "d.o", "d.obj");
        if (provider != null) {
            link.add(provider);
        }
        Child.tool(folder, link.toArray());
        return file;
    }

    static Path write(Path file, String text) throws IOException {
        return write(file, text.getBytes(StandardCharsets.UTF_8));
    }

    static Path write(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.write(file, bytes);
    }

    static Path copy(Path from, Path to) throws IOException {
        return write(to, Files.readAllBytes(from));
    }

    static Path truncate(Path file, int length) throws IOException {
        return write(file, Arrays.copyOf(Files.readAllBytes(file), length));
    }

    static Path markAsAarch64(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[18] = (byte) 183;
        return write(file, bytes);
    }

    static Path replace(Path file, String from, String to) throws IOException {
        byte[] before = Files.readAllBytes(file);
        byte[] after = replace(before, from, to);
        assertTrue(!Arrays.equals(before, after), file + " does not contain " + from);
        return write(file, after);
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        assertEquals(from.length(), to.length(), "a replacement must keep all offsets");
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }
}
