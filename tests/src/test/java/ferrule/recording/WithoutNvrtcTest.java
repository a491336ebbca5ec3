package ferrule.recording;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.internal.compile.Recording;
import ferrule.lambdas.Javac;
import ferrule.loader.Jars;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's program is recorded once, and then started in many ways where there is no NVRTC. */
@HostOnly
class WithoutNvrtcTest {
    private static final String MAIN = "shop.Prices";
    private static final String RESULTS = "[3, 6, 9] [2.5]";
    private static final String PROGRAM = String.join("\n",
            "package shop;",
            "import ferrule.*;",
            "public class Prices {",
            "    public static void main(String[] arguments) {",
            "        int[] out = new int[3];",
            "        try (Device gpu = Device.open()) {",
            "            gpu.forEach(3, i -> { int count = Math.floorMod(i, 5) + 1; out[i] = 3 * count; });",
            "            DeviceArray<float[]> x = gpu.copyOf(new float[] {1.25f});",
            "            gpu.compile(Source.resource(Prices.class, \"twice.cu\")).kernel(\"twice\")",
            "                    .launch(Grid.blocks(1).threads(1), x);",
            "            System.out.println(java.util.Arrays.toString(out) + \" [\" + x.toArray()[0] + \"]\");",
            "        }",
            "    }",
            "}");
    private static final String TWICE = "#include <cuda_fp16.h>\n#include <stdint.h>\n"
            + "__global__ void twice(float *x) { *x = __half2float(__float2half(*x)) * int32_t(2); }";

    private static Path shop;
    private static Path recordings;

    @TempDir
    Path folder;

    /** Stands for a server, whose own loader has Ferrule but not the application. */
    static final class Server {
        public static void main(String[] jars) throws Exception {
            ClassLoader application = new URLClassLoader(new URL[] {Paths.get(jars[0]).toUri().toURL()});
            if (jars.length > 1) {
                Thread.currentThread().setContextClassLoader(
                        new URLClassLoader(new URL[] {Paths.get(jars[1]).toUri().toURL()}));
            }
            application.loadClass(MAIN).getMethod("main", String[].class).invoke(null, (Object) jars);
        }
    }

    @BeforeAll
    static void build(@TempDir Path shared) throws IOException {
        shop = pack(shared, "shop", PROGRAM);
        recordings = record(shared, shop, jvm());
        assertEquals(2, Jars.read(recordings).size());
    }

    private static Path pack(Path folder, String name, String program) throws IOException {
        Path classes = Files.createDirectory(folder.resolve(name));
        Javac.compile(classes, "-source", "8", "-target", "8", Javac.write(folder.resolve("Prices.java"), program));
        Javac.write(classes.resolve("shop/twice.cu"), TWICE);
        return jarOf(classes);
    }

    private static Path jarOf(Path classes) throws IOException {
        Map<String, byte[]> files = Jars.read();
        for (Object file : Files.walk(classes).filter(Files::isRegularFile).toArray()) {
            files.put(classes.relativize((Path) file).toString().replace('\\', '/'), Files.readAllBytes((Path) file));
        }
        return Jars.write(Paths.get(classes + " 1.jar"), files);
    }

    private static Path record(Path folder, Path program, ChildJvm jvm) throws IOException {
        Path recorded = folder.resolve("recorded");
        run(recording(jvm, recorded), program).exitsWith(0);
        return jarOf(recorded);
    }

    private static ChildJvm recording(ChildJvm jvm, Path recorded) {
        return jvm.option("-XX:+AllowUserSignalHandlers").property("ferrule.record", recorded)
                .property("ferrule.cuda.home", System.getProperty("ferrule.cuda.home"));
    }

    /** A toolkit that is named ends the search, and the tests' classes hold none. */
    private static ChildJvm jvm() {
        return ChildJvm.bare().property("ferrule.driver", "sim").property("ferrule.cuda.home", ChildJvm.TESTS)
                .property("ferrule.cache.mib", 0);
    }

    private static Child.Result run(ChildJvm jvm, Object... jars) {
        return jvm.start(Arrays.asList("-cp", ChildJvm.join(ChildJvm.JAR, ChildJvm.SIM_JAR, ChildJvm.join(jars)), MAIN))
                .await();
    }

    private Path changedRecordings(Consumer<Recording> change) throws IOException {
        Map<String, byte[]> files = Jars.read(recordings);
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            String key = file.getKey().replaceAll(".*/|\\..*", "");
            Recording recording = Recording.decode(key, file.getValue());
            change.accept(recording);
            file.setValue(recording.encode(key));
        }
        return Jars.write(folder.resolve("changed.jar"), files);
    }

    @Test
    void fromAFatJar() throws IOException {
        Path fat = Jars.write(folder.resolve("fat.jar"),
                Jars.withManifest(Jars.read(ChildJvm.JAR, ChildJvm.SIM_JAR, shop, recordings), "Main-Class: " + MAIN));
        jvm().jar(fat).exitsWith(0).has(RESULTS);
    }

    @Test
    void fromANestedJar() throws IOException {
        assumeTrue(ChildJvm.javaVersion() >= 17, "Spring Boot 3 needs Java 17");
        Map<String, byte[]> files = Jars.read(Paths.get(System.getProperty("ferrule.test.springLoader.jar")));
        for (Path jar : Arrays.asList(shop, recordings, ChildJvm.JAR, ChildJvm.SIM_JAR)) {
            files.put("BOOT-INF/lib/" + jar.getFileName().toString().replace(" ", ""), Files.readAllBytes(jar));
        }
        Jars.withManifest(files, "Main-Class: org.springframework.boot.loader.launch.JarLauncher",
                "Start-Class: " + MAIN);
        jvm().jar(Jars.write(folder.resolve("boot.jar"), files)).exitsWith(0).has(RESULTS);
    }

    @Test
    void fromTheModulePath() throws IOException {
        assumeTrue(ChildJvm.javaVersion() >= 9, "Java 8 has no module path");
        Path module = Jars.write(folder.resolve("shop.jar"), Jars.read(shop, recordings));
        jvm().start(Arrays.asList("-p", ChildJvm.join(ChildJvm.JAR, ChildJvm.SIM_JAR, module), "-m", "shop/" + MAIN))
                .await().exitsWith(0).has(RESULTS);
    }

    @Test
    void throughTheLoaderOfTheCodeOrOfTheThread() throws IOException {
        Path application = Jars.write(folder.resolve("application.jar"), Jars.read(shop, recordings));
        jvm().run(Server.class, application.toString()).has(RESULTS);
        jvm().run(Server.class, shop.toString(), recordings.toString()).has(RESULTS);
    }

    @Test
    void underAnotherJdk() throws IOException {
        run(jvm().javaHome(Jdks.from24()), shop, recordings).exitsWith(0).has(RESULTS);
    }

    @Test
    void underADriverThatIsOlderThanNvrtc() {
        run(jvm().environment("FERRULE_SIM_DRIVER_VERSION", "12.0"), shop, recordings).exitsWith(0).has(RESULTS);
    }

    @Test
    void arrayOperationsFitDataOfAnotherSize() throws IOException {
        Path program = pack(folder, "operations", String.join("\n",
                "package shop;",
                "public class Prices {",
                "    public static void main(String[] arguments) {",
                "        int count = Integer.getInteger(\"count\", 3);",
                "        try (ferrule.Device gpu = ferrule.Device.open(); ferrule.Scope scope = gpu.scope()) {",
                "            ferrule.IntArray keys = scope.ints(count);",
                "            scope.forEach(count, i -> keys.set(i, count - i));",
                "            scope.sort(keys);",
                "            long sum = scope.values(keys).filter(k -> k % 2 == 0).map(k -> k / 2).sum();",
                "            System.out.println(\"first \" + keys.toArray()[0] + \", sum \" + sum);",
                "        }",
                "    }",
                "}"));
        run(jvm().property("count", 20_000), program, record(folder, program, jvm())).exitsWith(0)
                .has("first 1, sum 50005000");
    }

    @Test
    void codeThatOnlyMovedGivesTheSameBytes() throws IOException {
        Path moved = pack(folder, "moved", "\n\n" + PROGRAM);
        Map<String, byte[]> again = Jars.read(record(folder, moved, jvm().directory(folder)));
        assertEquals(Jars.read(recordings).keySet(), again.keySet());
        Jars.read(recordings).forEach((name, bytes) ->
                assertEquals(new String(bytes, UTF_8), new String(again.get(name), UTF_8)));
    }

    @Test
    void anAssertIsPartOfTheCodeAndFailsAtItsPresentLine() throws IOException {
        String asserting = PROGRAM.replace("out[i] =", "assert i != 2; out[i] =");
        Path recorded = folder.resolve("recorded");
        run(recording(jvm(), recorded).option("-ea"), pack(folder, "asserting", asserting)).exitsWith(1);
        Path moved = pack(folder, "moved", "\n\n" + asserting);
        run(jvm().option("-ea"), moved, recorded).exitsWith(1).cause("AssertionError").has("Prices.java:9");
        run(jvm(), moved, recorded).exitsWith(1).has("has no recording", "the same choice of -ea");
    }

    @Test
    void changedCodeSaysHowToRecordIt() throws IOException {
        run(jvm(), pack(folder, "changed", PROGRAM.replace("3 * count", "4 * count")), recordings).exitsWith(1)
                .cause("UnsatisfiedLinkError", "NVRTC").lacks("the JDK's")
                .has("has no recording of kernel.cu", "-Dferrule.record=target/classes", "Prices.java:7");
    }

    @Test
    void aKernelWithCodeOfTheJdkSaysSo() throws IOException {
        run(jvm(), pack(folder, "jdk", PROGRAM.replace("3 * count", "Integer.rotateLeft(count, i)"))).exitsWith(1)
                .has("code from the JDK's java/lang/Integer.java, so record it under this JDK");
    }

    @Test
    void aDamagedCopyIsNamedAndHidesNoSoundOne() throws IOException {
        Map<String, byte[]> files = Jars.read(recordings);
        files.replaceAll((name, bytes) -> Arrays.copyOf(bytes, bytes.length / 2));
        Path damaged = Jars.write(folder.resolve("damaged.jar"), files);
        run(jvm(), shop, damaged).exitsWith(1).has("damaged.jar!/META-INF/ferrule/", "cut off", "-Dferrule.record=");
        run(jvm(), shop, damaged, recordings).exitsWith(0).has(RESULTS);
    }

    @Test
    void anOversizedFileIsNotReadToItsEnd() throws IOException {
        for (String name : Jars.read(recordings).keySet()) {
            try (RandomAccessFile sparse = new RandomAccessFile(Javac.write(folder.resolve(name)).toFile(), "rw")) {
                sparse.setLength(65 << 20);
            }
        }
        run(jvm(), shop, folder).exitsWith(1).has("it is larger than 64 MiB");
    }

    @Test
    void aGpuThatIsTooOldIsNamed() throws IOException {
        run(jvm(), shop, changedRecordings(recording -> recording.targets.put(100, recording.targets.remove(75))))
                .exitsWith(1).has("no code for this device's compute capability 9.0", "-Dferrule.record.capabilities");
    }

    @Test
    void codeThatTheDriverRefusesIsTracedToItsRecording() throws IOException {
        run(jvm(), shop, changedRecordings(recording -> recording.targets.replaceAll((capability, target) ->
                new Recording.Target(target.symbols, target.ptx.replace("ret;", "of.the.future;")))))
                .exitsWith(1).has("of.the.future", "changed.jar!/", "compiled by NVRTC 13.0", "record with the NVRTC");
    }
}
