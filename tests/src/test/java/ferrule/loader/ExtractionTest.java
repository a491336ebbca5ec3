package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unpacking the natives is safe in a shared folder, and moves on from one that cannot be used. */
@OnLinuxHost
class ExtractionTest {
    private static final String LOADED = "loaded " + Libraries.BRIDGE;

    @TempDir
    Path dir;
    private Path tmp;
    private Path next;

    @BeforeEach
    void makeFolders() throws Exception {
        tmp = Files.createDirectory(dir.resolve("tmp"));
        next = Files.createDirectory(dir.resolve("next"));
    }

    private ChildJvm jvm() {
        return ChildJvm.bare().property("java.io.tmpdir", tmp).property("ferrule.driver", "sim")
                .environment("XDG_RUNTIME_DIR", next);
    }

    private static void assertHolds(Path folder, String... names) {
        assertEquals(new TreeSet<>(Arrays.asList(names)), new TreeSet<>(Arrays.asList(folder.toFile().list())));
    }

    private Path leftover(String name, long ageSeconds) throws Exception {
        Path folder = Libraries.write(tmp.resolve(name).resolve("libferrule-linux-x86_64.so"), "half").getParent();
        return Files.setLastModifiedTime(folder, FileTime.fromMillis(System.currentTimeMillis() - 1000 * ageSeconds));
    }

    /** Returns a jar whose library runs this C statement as it is loaded, with {@code path} naming its own file. */
    private Path jarWithSpy(String statement) throws Exception {
        Path spy = Libraries.elf(dir.resolve("libspy.so"), "#define _GNU_SOURCE\n#include <dlfcn.h>\n"
                + "#include <libgen.h>\n#include <stdio.h>\n#include <string.h>\n#include <sys/stat.h>\n"
                + "int JNI_OnLoad(void *vm, void *r) { Dl_info i; dladdr(JNI_OnLoad, &i);"
                + "char *path = strdup(i.dli_fname);" + statement + "; fflush(stdout); return 0x10008; }", "-lc");
        Map<String, byte[]> files = new LinkedHashMap<>();
        files.put("lib/libspy.so", Files.readAllBytes(spy));
        return Jars.write(dir.resolve("spy.jar"), files);
    }

    private Child.Result whereItExtracts(ChildJvm jvm) throws Exception {
        Path jar = jarWithSpy("struct stat s; stat(dirname(path), &s); printf(\"mode %o of %s\\n\", s.st_mode, path)");
        return jvm.classPath(ChildJvm.JAR, jar, ChildJvm.TESTS).run(Probe.class, "client:spy", "bridge")
                .has("loaded spy", LOADED);
    }

    @Test
    void theFolderIsPrivateAndGoneAfterwards() throws Exception {
        whereItExtracts(jvm()).cause("mode 40700 of " + tmp + "/ferrule-");
        assertHolds(tmp);
    }

    @Test
    void sixteenJvmsAtOnce() throws Exception {
        leftover("ferrule-1.extracted", 3600);
        List<Child> children = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            children.add(jvm().start(Probe.class, "DRIVER"));
        }
        for (Child child : children) {
            child.await().exitsWith(0).cause("loaded ferrule/native/libferrule-sim", "past []");
        }
        assertHolds(tmp);
    }

    @Test
    void twoUsersShareAFolderAndLeaveEachOthersFilesAlone() throws Exception {
        Files.setAttribute(tmp, "unix:mode", 01777);
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path jar = Jars.write(dir.resolve("app.jar"), Jars.withProbe(Jars.read(ChildJvm.JAR, ChildJvm.SIM_JAR), ""));
        ChildJvm second = jvm().classPath(jar).through("a second user", "/usr/bin/setpriv", "--reuid=65534",
                "--regid=65534", "--clear-groups");
        Files.setAttribute(leftover("ferrule-1.extracted", 3600), "unix:uid", 65534);
        jvm().run(Probe.class, "DRIVER").cause("loaded", "past []");
        assertHolds(tmp, "ferrule-1.extracted");

        leftover("ferrule-2.extracted", 3600);
        Child first = jvm().start(Probe.class, "DRIVER");
        second.run(Probe.class, "DRIVER").cause("loaded", "past []");
        first.await().cause("loaded", "past []");
        assertHolds(tmp);
    }

    @Test
    void aJvmKilledWhileRunningLeavesNothing() throws Exception {
        jvm().start(Probe.class, "DRIVER", "wait").killOncePrinted("waiting");
        assertHolds(tmp);
    }

    @Test
    void whatAJvmKilledWhileLoadingLeftIsRemovedLater() throws Exception {
        Path jar = jarWithSpy("puts(\"loading\"); fflush(stdout); extern int pause(void); for (;;) pause()");
        jvm().classPath(ChildJvm.JAR, jar, ChildJvm.TESTS).start(Probe.class, "client:spy").killOncePrinted("loading");
        String[] left = tmp.toFile().list();
        assertEquals(1, left.length);
        Files.setLastModifiedTime(tmp.resolve(left[0]), FileTime.fromMillis(System.currentTimeMillis() - 61_000));
        jvm().run(Probe.class, "bridge").cause(LOADED);
        assertHolds(tmp);
    }

    @Test
    void onlyAbandonedFoldersAreRemoved() throws Exception {
        leftover("ferrule-young.extracted", 0);
        leftover("ferrule-0.1.0", 3600);
        // What Windows leaves, where a loaded library cannot be deleted.
        Files.createDirectory(leftover("ferrule-marked.extracted", 0).resolve("loaded"));
        Path precious = Libraries.write(dir.resolve("precious/file"), "keep");
        Files.setLastModifiedTime(precious.getParent(), FileTime.fromMillis(0));
        Files.createSymbolicLink(tmp.resolve("ferrule-link.extracted"), precious.getParent());
        jvm().run(Probe.class, "bridge").cause(LOADED);
        assertHolds(tmp, "ferrule-young.extracted", "ferrule-0.1.0", "ferrule-link.extracted");
        assertTrue(Files.exists(precious));
    }

    @Test
    void aFolderWhereOthersCanSwapFilesIsPassedOver() throws Exception {
        Files.setAttribute(tmp, "unix:mode", 0777);
        whereItExtracts(jvm()).cause("of " + next);
    }

    @Test
    void aNoexecFolderIsPassedOver() throws Exception {
        whereItExtracts(jvm().mounts("-t|tmpfs|-o|noexec|none|" + tmp)).cause("of " + next).has("mounted noexec");
    }

    @Test
    void aReadOnlyFolderIsPassedOver() throws Exception {
        whereItExtracts(jvm().mounts("-t|tmpfs|-o|ro|none|" + tmp)).cause("of " + next).has("Read-only file system");
    }

    @Test
    void aFullFolderIsPassedOver() throws Exception {
        whereItExtracts(jvm().mounts("-t|tmpfs|-o|size=4k|none|" + tmp)).cause("of " + next).has("No space left");
    }

    @Test
    void whenEveryFolderIsNoexecEachIsListed() throws Exception {
        List<Object> folders = Arrays.asList(tmp, next, "/var/tmp", "/dev/shm");
        jvm().property("user.home", tmp)
                .mounts(folders.stream().map(folder -> "-t|tmpfs|-o|noexec|none|" + folder).toArray(String[]::new))
                .run(Probe.class, "bridge").cause("no folder can hold it", tmp + ", which is mounted noexec")
                .remedy("-Dferrule.tmpdir").has(folders.stream().map(folder -> "\n  " + folder + " (").toArray());
    }

    @Test
    void theSettingComesFirstAndItsFolderIsCreated() throws Exception {
        Path chosen = dir.resolve("not/yet");
        whereItExtracts(jvm().environment("FERRULE_TMPDIR", "\"" + chosen + "\"\r")).cause("of " + chosen);
    }

    @Test
    void aSettingThatCannotBeUsedDrawsAWarning() throws Exception {
        Path file = Libraries.write(dir.resolve("file"), "");
        jvm().property("ferrule.tmpdir", file).run(Probe.class, "bridge")
                .has("WARNING: Using " + tmp + " in place of", file + " is not a folder", LOADED);
    }

    /** The shell makes the names, so that the test does not depend on this JVM's own locale. */
    private ChildJvm withAccentedFolder() throws Exception {
        String script = "d=\"$0/$(printf 'Zo\\303\\253 \\346\\227\\245 +50%% #1')\"; mkdir -p \"$d\";"
                + "cp \"$0\"/*.jar \"$d\"; export FERRULE_TMPDIR=\"$d\" CLASSPATH=\"$d/app.jar\"; exec \"$@\"";
        return jvm().through("a shell", "/bin/sh", "-c", script, dir.toString());
    }

    @Test
    void pathsWithSpacesAndAccents() throws Exception {
        Map<String, byte[]> files = Jars.read(ChildJvm.JAR, ChildJvm.SIM_JAR, jarWithSpy("puts(path)"));
        Jars.write(dir.resolve("app.jar"), Jars.withProbe(files, ""));
        withAccentedFolder().start(Arrays.asList(Probe.class.getName()), "client:spy", "DRIVER")
                .await().exitsWith(0).cause("/Zo\u00eb \u65e5 +50% #1/ferrule-").has("libferrule-sim", "past []");
    }

    @Test
    void aFolderThatTheLocaleCannotNameIsPassedOver() throws Exception {
        // Not from the checkout, whose path that locale may be unable to name too.
        Path app = Jars.write(dir.resolve("app.jar"), Jars.withProbe(Jars.read(ChildJvm.JAR), ""));
        withAccentedFolder().classPath(app).environment("LC_ALL", "C").run(Probe.class, "bridge").has(LOADED);
    }
}
