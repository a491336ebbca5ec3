package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Diagnosis;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code doctor FILE} on libraries that have nothing to do with CUDA. */
@OnLinuxHost
class DoctorFileTest {
    private static final String CALLS_G = "int g(void); int f(void) { return g(); }";

    @TempDir
    Path dir;

    private final ChildJvm jvm = ChildJvm.bare();

    /** The JVM's own verdict. */
    public static final class Load {
        public static void main(String[] file) {
            System.load(file[0]);
        }
    }

    /** Runs the doctor and then really loads the file, to hold the doctor to what the system does. */
    private Child.Result doctor(Path file, boolean loads) throws Exception {
        Child.Result real = jvm.start(Load.class, file.toString()).await();
        assertEquals(loads, real.exitCode == 0, real.output);
        return jvm.jar(ChildJvm.JAR, "doctor", file).exitsWith(loads ? 0 : 1);
    }

    private static void assertCause(String expected, Path file) {
        Diagnosis diagnosis = Diagnosis.ofLibrary(file);
        assertTrue(diagnosis.cause().orElse("").contains(expected), diagnosis.toString());
    }

    @Test
    void aGoodLibraryIsNotRun() throws Exception {
        Path trace = dir.resolve("ran");
        Path library = Libraries.elf(dir.resolve("libGL.so"), "int creat(const char *, int);\n"
                + "__attribute__((constructor)) void start(void) { creat(\"" + trace + "\", 0600); }", "-lc");
        jvm.jar(ChildJvm.JAR, "doctor", library).exitsWith(0).cause("This JVM can load " + library).has("libc.so.6: /");
        assertFalse(Files.exists(trace));
        doctor(library, true);
        assertTrue(Files.exists(trace));
    }

    @Test
    void aBareNameIsSearchedFor() throws Exception {
        Path link = Files.createSymbolicLink(dir.resolve("libshapes.so"), Paths.get("libshapes.so.1"));
        jvm.environment("LD_LIBRARY_PATH", dir).jar(ChildJvm.JAR, "doctor", "libshapes.so").exitsWith(1)
                .cause(link + " is a broken symbolic link");
    }

    @Test
    void runPathsAndTheJvmsOwnSymbolsCount() throws Exception {
        Path helper = Libraries.exporting(dir.resolve("private/libhelper.so"), "g", "-Wl,--hash-style=sysv");
        doctor(Libraries.elf(dir.resolve("liba.so"), "int g(void), JNI_GetCreatedJavaVMs(void);"
                + "int optional(void) __attribute__((weak));"
                + "int f(void) { return g() + JNI_GetCreatedJavaVMs() + optional(); }",
                helper, "-Wl,-z,now,-rpath,$ORIGIN/private"), true).has("libhelper.so: " + helper);
    }

    @Test
    void anIndirectDependencyIsMissing() throws Exception {
        Path deep = Libraries.exporting(dir.resolve("libdeep.so"), "g");
        Path helper = Libraries.elf(dir.resolve("private/libhelper.so"), CALLS_G, deep);
        doctor(Libraries.exporting(dir.resolve("liba.so"), "h", helper, "-Wl,-rpath,$ORIGIN/private"), false)
                .cause(helper + " (needed by liba.so) needs libdeep.so, which is not in");
    }

    @Test
    void aDependencyBesideTheLibraryIsPointedOut() throws Exception {
        Path helper = Libraries.exporting(dir.resolve("libhelper.so"), "g");
        doctor(Libraries.elf(dir.resolve("liba.so"), CALLS_G, helper), false)
                .remedy("Add " + dir + " to LD_LIBRARY_PATH");
    }

    @Test
    void linuxPassesOverAnotherArchitectureButNotOverRubbish() throws Exception {
        Path good = Libraries.exporting(dir.resolve("good/libhelper.so"), "g");
        Path library = Libraries.elf(dir.resolve("liba.so"), CALLS_G, good);
        Path early = Libraries.markAsAarch64(Libraries.copy(good, dir.resolve("early/libhelper.so")));
        jvm.environment("LD_LIBRARY_PATH", early.getParent());
        doctor(library, false).cause("needs libhelper.so: " + early + " is built for aarch64");
        jvm.environment("LD_LIBRARY_PATH", ChildJvm.join(early.getParent(), good.getParent()));
        doctor(library, true).has("libhelper.so: " + good);
        Libraries.write(early, "<html>Not found</html>");
        doctor(library, false).cause(early, "HTML").remedy("Put " + good.getParent() + " before " + early.getParent());
    }

    @Test
    void aDependencyWithDamagedTablesIsNotOfferedAsItsOwnRemedy() throws Exception {
        Path helper = Libraries.exporting(dir.resolve("lib/libhelper.so"), "g");
        Path library = Libraries.elf(dir.resolve("liba.so"), CALLS_G, helper);
        // Turns the dynamic segment's DT_STRTAB into a DT_DEBUG.
        Libraries.replace(helper, "\5\0\0\0\0\0\0\0", "\25\0\0\0\0\0\0\0");
        jvm.environment("LD_LIBRARY_PATH", helper.getParent()).jar(ChildJvm.JAR, "doctor", library).exitsWith(1)
                .cause(helper, "lacks a table").remedy("install it again");
    }

    @Test
    void anUndefinedSymbol() throws Exception {
        doctor(Libraries.elf(dir.resolve("liba.so"), "extern int Pointer_buffer; int f() { return Pointer_buffer; }"),
                false).cause("undefined symbol", "Pointer_buffer");
    }

    @Test
    void aDependencyThatIsTooOld() throws Exception {
        String script = "-Wl,--version-script=" + dir.resolve("versions");
        Libraries.write(dir.resolve("versions"), "HELPER_1.10 { g; };");
        Path helper = Libraries.exporting(dir.resolve("libhelper.so"), "g", script);
        Path library = Libraries.elf(dir.resolve("liba.so"), CALLS_G, helper, "-Wl,-rpath,$ORIGIN");
        Libraries.write(dir.resolve("versions"), "HELPER_1.9 { g; };");
        Libraries.exporting(helper, "g", script);
        doctor(library, false).cause("needs version HELPER_1.10 of libhelper.so", "has HELPER_1.9");
    }

    @Test
    void aLibraryForMusl() throws Exception {
        Path musl = Libraries.exporting(dir.resolve("libc.musl-x86_64.so.1"), "g");
        doctor(Libraries.elf(dir.resolve("liba.so"), CALLS_G, musl), false).cause("is built for musl");
    }

    @Test
    void thingsThatAreNoLibraries() throws Exception {
        assertCause("it is a folder", dir);
        assertCause("it is empty", Libraries.write(dir.resolve("empty.so"), ""));
        assertCause("a linker script", Libraries.write(dir.resolve("script.so"), "/* GNU ld script */"));
        assertCause("a zip or jar", ChildJvm.JAR);
        assertCause("an object file", Libraries.exporting(dir.resolve("a.o"), "f", "-c"));
        Child.tool(dir, "gcc", "-pie", "-o", "program",
                Libraries.write(dir.resolve("p.c"), "int main() { return 0; }"));
        assertCause("it is a program", dir.resolve("program"));
        assertCause("a Windows (PE) file", Libraries.dll(dir.resolve("OpenCL.dll"), 64, "f", null, null));
        assertCause("which is a loop", Files.createSymbolicLink(dir.resolve("loop.so"), Paths.get("loop.so")));
        assertCause("lies behind a broken symbolic link",
                Files.createSymbolicLink(dir.resolve("cuda"), Paths.get("cuda-12")).resolve("lib/liba.so"));
        Child.tool(dir, "mkfifo", "pipe.so");
        assertTimeoutPreemptively(Duration.ofSeconds(60),
                () -> assertCause("not a regular file", dir.resolve("pipe.so")));
    }

    @Test
    void theJdksAndNvidiasLibrariesRaiseNoFalseAlarm() {
        Path nvidia = Paths.get(System.getProperty("ferrule.cuda.home"), "lib");
        Path jdk = Paths.get(System.getProperty("java.home"), ChildJvm.javaVersion() == 8 ? "lib/amd64" : "lib");
        for (Path file : new Path[] {nvidia.resolve("libnvrtc.so.13"), nvidia.resolve("libnvJitLink.so.13"),
            jdk.resolve("libnio.so"), jdk.resolve("libmanagement.so"), jdk.resolve("server/libjvm.so")}) {
            Diagnosis diagnosis = Diagnosis.ofLibrary(file);
            assertTrue(diagnosis.isUsable() && !diagnosis.remedy().isPresent(), diagnosis.toString());
        }
    }

    /** The doctor reads files and runs none, so a JVM that only claims to be on Windows follows Windows' rules. */
    @Test
    void windowsTakesTheFirstDllOnThePathEvenOfTheWrongWidth() throws Exception {
        Path good = Libraries.dll(dir.resolve("x64/helper.dll"), 64, "g", null, null);
        Path narrow = Libraries.dll(dir.resolve("x86/helper.dll"), 32, "g", null, null);
        Path library = Libraries.dll(dir.resolve("OpenCL.dll"), 64, "f", "g", good);
        jvm.property("os.name", "Windows 11");
        jvm.jar(ChildJvm.JAR, "doctor", narrow).exitsWith(1).cause("is 32-bit (x86), but this JVM is 64-bit");
        jvm.jar(ChildJvm.JAR, "doctor", library).exitsWith(1).cause("needs helper.dll, which is not in").remedy("PATH");
        jvm.environment("PATH", narrow.getParent() + File.pathSeparator + good.getParent())
                .jar(ChildJvm.JAR, "doctor", library)
                .exitsWith(1).cause(narrow + " is 32-bit").remedy("Put " + good.getParent() + " before");
        jvm.environment("PATH", good.getParent()).jar(ChildJvm.JAR, "doctor", library).exitsWith(0)
                .has("helper.dll: " + good);
        Libraries.dll(good, 64, "renamed", null, null);
        jvm.jar(ChildJvm.JAR, "doctor", library).exitsWith(1).cause("undefined symbol", good + " does not export g.");
    }

    @Test
    void jsonKeepsAnOddNameAsText() throws Exception {
        Path odd = Libraries.write(dir.resolve("a \"b\" \\c\n\t.so"), "text");
        String json = jvm.jar(ChildJvm.JAR, "doctor", "--json", odd).exitsWith(1).output;
        assertEquals("False not-a-library " + odd + "\n",
                JsonOracle.print(dir, json, "j['usable'], j['problem']['code'], j['file']"));
    }
}
