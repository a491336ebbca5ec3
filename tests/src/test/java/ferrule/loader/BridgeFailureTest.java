package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.Model;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.Jdks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each reason why Ferrule's own library cannot load gets its own first line. */
@OnLinuxHost
class BridgeFailureTest {
    @TempDir
    Path dir;

    private Child.Result loadBridge(Path file) throws Exception {
        return ChildJvm.bare().property("ferrule.library", file).run(Probe.class, "bridge");
    }

    private Path realBridge() throws Exception {
        return Libraries.write(dir.resolve("libferrule.so"), Jars.read(ChildJvm.JAR).get(Libraries.BRIDGE));
    }

    @Test
    void anErrorHasCauseRemedyPlatformAndPlaces() throws Exception {
        Path missing = dir.resolve("nothing.so");
        Child.Result result = loadBridge(missing).cause("-Dferrule.library", missing + " does not exist")
                .remedy("path");
        assertTrue(result.line(2).startsWith("Platform: linux-x86_64, 64-bit Java"), result.output);
        result.has("\nTried:\n  " + missing + " (-Dferrule.library): does not exist");
    }

    @Test
    void everyLibraryReportsAMissingBridge() throws Exception {
        ChildJvm.bare().environment("FERRULE_LIBRARY", "/nothing.so").run(Probe.class, "NVRTC")
                .cause("FERRULE_LIBRARY", "/nothing.so");
    }

    @Test
    void aPlatformThatIsNotInTheJarListsThoseThatAre() throws Exception {
        ChildJvm.bare().property("os.arch", "ppc64le").run(Probe.class, "bridge")
                .cause("no native library for linux-ppc64le", "linux-x86_64").remedy("-Dferrule.library");
    }

    @Test
    void aJarThatLostItsNativesSaysSo() throws Exception {
        Map<String, byte[]> files = Jars.read(ChildJvm.JAR);
        files.keySet().removeIf(name -> name.startsWith("ferrule/native/"));
        ChildJvm.bare().classPath(Jars.write(dir.resolve("a.jar"), files), ChildJvm.TESTS).run(Probe.class, "bridge")
                .cause("none at all").remedy("ferrule/native/");
    }

    @Test
    void aTruncatedLibraryInTheJarDoesNotCrash() throws Exception {
        Map<String, byte[]> files = Jars.read(ChildJvm.JAR);
        files.put(Libraries.BRIDGE, Arrays.copyOf(files.get(Libraries.BRIDGE), 20_000));
        ChildJvm.bare().classPath(Jars.write(dir.resolve("a.jar"), files), ChildJvm.TESTS).run(Probe.class, "bridge")
                .cause("is truncated: it has 20000 bytes").remedy("again");
    }

    @Test
    void wrongWidth() throws Exception {
        loadBridge(Libraries.exporting(dir.resolve("a.so"), "f", "-m32"))
                .cause("is 32-bit (x86), but this JVM is 64-bit").remedy("linux-x86_64");
    }

    @Test
    void wrongArchitecture() throws Exception {
        loadBridge(Libraries.markAsAarch64(realBridge())).cause("built for aarch64, but this JVM for x86_64");
    }

    @Test
    void notALibrary() throws Exception {
        loadBridge(Libraries.write(dir.resolve("a.so"), "version https://git-lfs.github.com/spec/v1\n"))
                .cause("is not a shared library: it is a Git LFS pointer").lacks("stack guard");
    }

    @Test
    void aBrokenSymlinkShowsItsChain() throws Exception {
        Path link = Files.createSymbolicLink(dir.resolve("a.so"), Paths.get("a.so.1"));
        Files.createSymbolicLink(dir.resolve("a.so.1"), Paths.get("a.so.1.2"));
        loadBridge(link).cause("broken symbolic link: " + link + " -> " + link + ".1 -> " + link + ".1.2, which does");
    }

    @Test
    void missingDependency() throws Exception {
        loadBridge(Libraries.replace(realBridge(), "libc.so.6", "libq.so.6"))
                .cause("needs libq.so.6, which is not in").remedy("LD_LIBRARY_PATH");
    }

    @Test
    void undefinedSymbol() throws Exception {
        loadBridge(Libraries.replace(realBridge(), "\0dlerror\0", "\0dlerrox\0")).cause("undefined symbol", "dlerrox");
    }

    @Test
    void glibcTooOld() throws Exception {
        Matcher version = Pattern.compile("[0-9.]+$").matcher(Child.tool(dir, "getconf", "GNU_LIBC_VERSION").trim());
        assertTrue(version.find());
        loadBridge(Libraries.replace(realBridge(), "GLIBC_2.14\0", "GLIBC_2.99\0"))
                .cause("needs glibc 2.99, but this system has " + version.group()).remedy("newer distribution");
    }

    /** The JVM here runs on glibc, so the test maps musl's loader by name and takes a library that must fail. */
    @Test
    void aJvmOnMusl() throws Exception {
        Path musl = Libraries.exporting(dir.resolve("ld-musl-x86_64.so.1"), "unused");
        Path bridge = Libraries.replace(realBridge(), "\0dlerror\0", "\0dlerrox\0");
        ChildJvm.bare().environment("LD_PRELOAD", musl).property("ferrule.library", bridge).run(Probe.class, "bridge")
                .cause("built for glibc, but this JVM runs on musl").remedy("glibc");
    }

    @Test
    void noexec() throws Exception {
        Path bridge = realBridge();
        ChildJvm.bare().mounts("--bind|" + dir + "|" + dir, "-o|remount,bind,noexec|" + dir)
                .property("ferrule.library", bridge).run(Probe.class, "bridge")
                .cause("is on " + dir + ", which is mounted noexec");
    }

    @Test
    void differentBuilds() throws Exception {
        Path other = Libraries.elf(dir.resolve("a.so"),
                "long long Java_ferrule_internal_loader_LoaderNative_modelHash(void) { return 0xabcdef; }");
        loadBridge(other).cause("different builds", Long.toHexString(Model.HASH), "abcdef").remedy("one build");
    }

    @Test
    void anotherLibraryAltogether() throws Exception {
        loadBridge(Libraries.exporting(dir.resolve("a.so"), "f")).cause("is a library, but not Ferrule's");
    }

    /** Like a shading tool, this rewrites file names, class names and the strings that look like either. */
    @Test
    void aRelocatedPackage() throws Exception {
        Map<String, byte[]> relocated = new LinkedHashMap<>();
        Jars.withProbe(Jars.read(ChildJvm.JAR), "").forEach((name, bytes) -> relocated.put(
                name.replace("ferrule/internal", "example/shadedby"), !name.endsWith(".class") ? bytes
                        : Libraries.replace(Libraries.replace(bytes, "ferrule/internal", "example/shadedby"),
                                "ferrule.internal", "example.shadedby")));
        ChildJvm.bare().classPath(Jars.write(dir.resolve("a.jar"), relocated)).run(Probe.class, "bridge")
                .cause("relocated (shaded) from ferrule.internal.loader to example.shadedby.loader").remedy("Exclude");
    }

    @Test
    void deniedNativeAccessPrintsTheFlagThatMendsIt() throws Exception {
        Path home = Jdks.from24();
        ChildJvm.bare().javaHome(home).option("--illegal-native-access=deny").run(Probe.class, "bridge")
                .cause("denies native access").remedy("--enable-native-access=ALL-UNNAMED");
        ChildJvm.bare().javaHome(home).option("--illegal-native-access=deny")
                .option("--enable-native-access=ALL-UNNAMED")
                .run(Probe.class, "bridge").cause("loaded");
    }

    @Test
    void deniedNativeAccessNamesTheModule() throws Exception {
        ChildJvm.bare().javaHome(Jdks.from24()).option("--illegal-native-access=deny")
                .option("--module-path=" + ChildJvm.JAR)
                .option("--add-modules=ferrule").classPath(ChildJvm.TESTS).run(Probe.class, "bridge")
                .remedy("--enable-native-access=ferrule");
    }
}
