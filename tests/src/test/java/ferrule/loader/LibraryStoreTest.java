package ferrule.loader;

import static ferrule.loader.RedistJars.entries;
import static ferrule.loader.RedistJars.filesIn;
import static ferrule.loader.RedistJars.namesIn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.CudaLibrary;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a library from a jar is kept, and what happens when disks, files and other JVMs get in the way. */
@OnLinuxHost
class LibraryStoreTest {
    private static final List<String> NVRTC = Arrays.asList("libnvrtc-builtins.so.13.1", "libnvrtc.so.13");
    private static Path driver;
    private static Path jar;

    @TempDir
    Path dir;
    private Path home;
    private Path tmp;
    private Path store;

    @BeforeAll
    static void makeJar(@TempDir Path shared) throws Exception {
        RedistJars.assumeNoToolkit();
        driver = Libraries.driver(shared.resolve("driver.so"), 13030, 0);
        jar = Jars.write(shared.resolve("redist.jar"), entries(RedistJars.nvrtc(shared, 13, 1)));
    }

    @BeforeEach
    void nameFolders() throws Exception {
        home = dir.resolve("home");
        tmp = dir.resolve("tmp");
        store = home.resolve(".cache/ferrule-libraries-" + Files.getAttribute(dir, "unix:uid"));
    }

    private ChildJvm jvm() throws Exception {
        return RedistJars.jvm(dir, driver, jar);
    }

    private static Path load(ChildJvm jvm) {
        return Paths.get(jvm.run(Probe.class, "NVRTC").cause("loaded /").line(0).split(" ")[1]);
    }

    private static Object inode(Path file) throws Exception {
        return Files.getAttribute(file, "unix:ino");
    }

    @Test
    void itIsPrivateAndUnpackedOnce() throws Exception {
        Path file = load(jvm());
        Object first = inode(file);
        assertEquals(040700, Files.getAttribute(store, "unix:mode"));
        assertTrue(file.resolveSibling("../../include").normalize().startsWith(store), "where headers are looked for");
        assertEquals(first, inode(load(jvm())));
        assertEquals(file, load(jvm().mounts("--bind|-o|ro|" + home + "|" + home)));
    }

    @Test
    void theSettingAndThenTheCacheVariableChooseTheFolder() throws Exception {
        ChildJvm jvm = jvm().environment("XDG_CACHE_HOME", dir.resolve("cache"));
        assertTrue(load(jvm).startsWith(dir.resolve("cache")));
        assertTrue(load(jvm.property("ferrule.tmpdir", dir.resolve("not/yet"))).startsWith(dir.resolve("not/yet")));
        assertTrue(load(jvm().property("user.home", "?")).startsWith(tmp));
    }

    @Test
    void severalJvmsAtOnceShareOneCopy() throws Exception {
        List<Child> children = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            children.add(jvm().start(Probe.class, "NVRTC"));
        }
        for (Child child : children) {
            child.await().exitsWith(0).cause("loaded " + store, "past []");
        }
        assertEquals(NVRTC, namesIn(dir));
    }

    @Test
    void anInterruptedThreadWaitsForTheJvmThatIsUnpacking() throws Exception {
        Path file = load(jvm());
        Files.delete(file);
        Child child;
        try (FileChannel lock = FileChannel.open(store.resolve("lock"), StandardOpenOption.WRITE)) {
            lock.lock();
            child = jvm().start(Interrupted.class, dir.resolve("waiting").toString());
            for (int i = 0; i < 6000 && !Files.exists(dir.resolve("waiting")); i++) {
                Thread.sleep(10);
            }
            assertFalse(Files.exists(file));
        }
        child.await().exitsWith(0).cause(file + " true");
    }

    @Test
    void aDamagedCopyAndWhatAKilledJvmLeftAreReplaced() throws Exception {
        Path file = load(jvm());
        FileTime time = Files.getLastModifiedTime(file);
        Libraries.truncate(file, 1000);
        Libraries.write(store.resolve("partial-1/lib/libnvrtc.so.13"), "half");
        assertEquals(file, load(jvm()));
        assertEquals(time, Files.getLastModifiedTime(file), "the time, by which the program cache knows NVRTC");
        Files.delete(file.resolveSibling(NVRTC.get(0)));
        assertEquals(file, load(jvm()));
        assertEquals(NVRTC, namesIn(home));
    }

    @Test
    void aNewVersionHasItsOwnFolderAndRemovesOnlyLongUnusedOnes() throws Exception {
        Path first = load(jvm());
        Map<String, byte[]> patched = Jars.read(jar);
        patched.replaceAll((name, bytes) -> Libraries.replace(bytes, "GCC: ", "gcc: "));
        Path second = load(RedistJars.jvm(dir, driver, Jars.write(dir.resolve("patched.jar"), patched)));
        assertNotEquals(first, second);
        for (Path file : Arrays.asList(first, second)) {
            Files.setLastModifiedTime(file.getParent().getParent(),
                    FileTime.from(Instant.now().minus(Duration.ofDays(31))));
        }
        load(jvm());
        load(RedistJars.jvm(dir, driver,
                Jars.write(dir.resolve("newer.jar"), entries(RedistJars.nvrtc(dir.resolve("newer"), 13, 3)))));
        assertEquals(Arrays.asList(true, false), Arrays.asList(Files.exists(first), Files.exists(second)));
    }

    @ParameterizedTest
    @CsvSource({"noexec, mounted noexec", "ro, Read-only file system", "size=4k, No space left"})
    void aDiskThatWillNotDoIsPassedOver(String option, String reason) throws Exception {
        jvm().mounts("-t|tmpfs|-o|" + option + "|none|" + home).run(Probe.class, "NVRTC")
                .cause("loaded " + tmp, reason);
    }

    @Test
    void whenNoFolderWillDoEachIsListed() throws Exception {
        jvm().mounts("-t|tmpfs|-o|size=4k|none|" + home, "-t|tmpfs|-o|ro|none|" + tmp, "-t|tmpfs|-o|ro|none|/var/tmp")
                .environment("XDG_RUNTIME_DIR", dir.resolve("for the bridge")).run(Probe.class, "NVRTC")
                .cause("No NVRTC was found that this JVM can use", "no folder can hold it", "No space left for 1 MiB")
                .remedy("-Dferrule.tmpdir").has("\n  " + tmp + " (java.io.tmpdir)", "\n  /var/tmp (");
    }

    @Test
    void aFolderThatIsNotPrivateIsNeitherReadNorWritten() throws Exception {
        load(jvm());
        Files.setAttribute(store, "unix:mode", 0770);
        jvm().run(Probe.class, "NVRTC").cause("loaded " + tmp, "is not a folder of this user's with the mode 700");

        Path elsewhere = Files.move(store, dir.resolve("elsewhere"));
        Files.setAttribute(elsewhere, "unix:mode", 0700);
        Files.createSymbolicLink(store, elsewhere);
        assertTrue(load(jvm()).startsWith(tmp));
    }

    @Test
    void aDamagedJarIsNamedAndLeavesNothing() throws Exception {
        Path damaged = Libraries.replace(Libraries.copy(jar, dir.resolve("damaged.jar")), "GCC: ", "gcc: ");
        RedistJars.jvm(dir, driver, damaged).run(Probe.class, "NVRTC")
                .cause(damaged + "!/", "cannot be unpacked", "does not match its checksum").remedy("download it again");
        assertEquals(Collections.singletonList(damaged), filesIn(dir));
    }

    /** Loads NVRTC on an interrupted thread, and makes a file once that thread waits. */
    static final class Interrupted {
        private Interrupted() {
        }

        public static void main(String[] args) throws Exception {
            CudaLibrary.DRIVER.require();
            Thread loader = new Thread(() -> {
                Thread.currentThread().interrupt();
                CudaLibrary.NVRTC.require();
                System.out.println(CudaLibrary.NVRTC.path() + " " + Thread.interrupted());
            });
            loader.start();
            while (loader.isAlive() && loader.getState() != Thread.State.TIMED_WAITING) {
                Thread.sleep(10);
            }
            Files.createFile(Paths.get(args[0]));
        }
    }
}
