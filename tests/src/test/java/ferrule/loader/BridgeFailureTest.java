package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.core.Model;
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

    private Jvm.Result loadBridge(Path file) throws Exception {
        return new Jvm().property("ferrule.library", file).probe("bridge");
    }

    private Path realBridge() throws Exception {
        return Libraries.write(dir.resolve("libferrule.so"), Jars.read(Jvm.JAR).get(Libraries.BRIDGE));
    }

    @Test
    void anErrorHasCauseRemedyPlatformAndPlaces() throws Exception {
        Path missing = dir.resolve("nothing.so");
        Jvm.Result result = loadBridge(missing).cause("-Dferrule.library", missing + " does not exist").remedy("path");
        assertTrue(result.line(2).startsWith("Platform: linux-x86_64, 64-bit Java"), result.output);
        result.has("\nTried:\n  " + missing + " (-Dferrule.library): does not exist");
    }

    @Test
    void everyLibraryReportsAMissingBridge() throws Exception {
        new Jvm().variable("FERRULE_LIBRARY", "/nothing.so").probe("NVRTC").cause("FERRULE_LIBRARY", "/nothing.so");
    }

    @Test
    void aPlatformThatIsNotInTheJarListsThoseThatAre() throws Exception {
        new Jvm().property("os.arch", "ppc64le").probe("bridge")
                .cause("no native library for linux-ppc64le", "linux-x86_64").remedy("-Dferrule.library");
    }

    @Test
    void aJarThatLostItsNativesSaysSo() throws Exception {
        Map<String, byte[]> files = Jars.read(Jvm.JAR);
        files.keySet().removeIf(name -> name.startsWith("ferrule/native/"));
        new Jvm().classPath(Jars.write(dir.resolve("a.jar"), files), Jvm.PROBES).probe("bridge")
                .cause("none at all").remedy("ferrule/native/");
    }

    @Test
    void aTruncatedLibraryInTheJarDoesNotCrash() throws Exception {
        Map<String, byte[]> files = Jars.read(Jvm.JAR);
        files.put(Libraries.BRIDGE, Arrays.copyOf(files.get(Libraries.BRIDGE), 20_000));
        new Jvm().classPath(Jars.write(dir.resolve("a.jar"), files), Jvm.PROBES).probe("bridge")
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
        Matcher version = Pattern.compile("[0-9.]+$").matcher(Jvm.tool(dir, "getconf", "GNU_LIBC_VERSION").trim());
        assertTrue(version.find());
        loadBridge(Libraries.replace(realBridge(), "GLIBC_2.14\0", "GLIBC_2.99\0"))
                .cause("needs glibc 2.99, but this system has " + version.group()).remedy("newer distribution");
    }

    /** The JVM here runs on glibc, so the test maps musl's loader by name and takes a library that must fail. */
    @Test
    void aJvmOnMusl() throws Exception {
        Path musl = Libraries.exporting(dir.resolve("ld-musl-x86_64.so.1"), "unused");
        Path bridge = Libraries.replace(realBridge(), "\0dlerror\0", "\0dlerrox\0");
        new Jvm().variable("LD_PRELOAD", musl).property("ferrule.library", bridge).probe("bridge")
                .cause("built for glibc, but this JVM runs on musl").remedy("glibc");
    }

    @Test
    void noexec() throws Exception {
        Path bridge = realBridge();
        new Jvm().mounts("--bind|" + dir + "|" + dir, "-o|remount,bind,noexec|" + dir)
                .property("ferrule.library", bridge).probe("bridge")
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
        Jars.withProbe(Jars.read(Jvm.JAR), "").forEach((name, bytes) -> relocated.put(
                name.replace("ferrule/internal", "example/shadedby"), !name.endsWith(".class") ? bytes
                        : Libraries.replace(Libraries.replace(bytes, "ferrule/internal", "example/shadedby"),
                                "ferrule.internal", "example.shadedby")));
        new Jvm().classPath(Jars.write(dir.resolve("a.jar"), relocated)).probe("bridge")
                .cause("relocated (shaded) from ferrule.internal.loader to example.shadedby.loader").remedy("Exclude");
    }

    @Test
    void deniedNativeAccessPrintsTheFlagThatMendsIt() throws Exception {
        Path home = Jdks.from24();
        new Jvm().javaHome(home).option("--illegal-native-access=deny").probe("bridge")
                .cause("denies native access").remedy("--enable-native-access=ALL-UNNAMED");
        new Jvm().javaHome(home).option("--illegal-native-access=deny").option("--enable-native-access=ALL-UNNAMED")
                .probe("bridge").cause("loaded");
    }

    @Test
    void deniedNativeAccessNamesTheModule() throws Exception {
        new Jvm().javaHome(Jdks.from24()).option("--illegal-native-access=deny").option("--module-path=" + Jvm.JAR)
                .option("--add-modules=ferrule").classPath(Jvm.PROBES).probe("bridge")
                .remedy("--enable-native-access=ferrule");
    }
}
