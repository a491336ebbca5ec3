package ferrule.recording;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.CompileException;
import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Grid;
import ferrule.Program;
import ferrule.Source;
import ferrule.internal.compile.Inputs;
import ferrule.internal.compile.Recording;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NVRTC is within reach here, but the cache is off, so only a recording makes a program {@code isFromCache}. */
class RecordedSourceTest {
    private static final String ANSWER = "extern \"C\" __global__ void answer(int *out) { *out = VALUE; }\n";

    @TempDir
    Path folder;
    private Path recorded;
    private Device gpu;
    private final Properties formerProperties = (Properties) System.getProperties().clone();
    private final ClassLoader formerLoader = Thread.currentThread().getContextClassLoader();

    @BeforeEach
    void open() throws IOException {
        System.setProperty("ferrule.cache.mib", "0");
        recorded = Files.createDirectory(folder.resolve("my classes"));
        Thread.currentThread().setContextClassLoader(new URLClassLoader(new URL[] {recorded.toUri().toURL()}, null));
        gpu = Device.open();
    }

    @AfterEach
    void close() {
        gpu.close();
        System.setProperties(formerProperties);
        Thread.currentThread().setContextClassLoader(formerLoader);
    }

    private static Source answering(Object value) {
        return Source.of(ANSWER).options("-DVALUE=" + value);
    }

    private Program record(Source source) {
        System.setProperty("ferrule.record", recorded.toString());
        try {
            return gpu.compile(source);
        } finally {
            System.clearProperty("ferrule.record");
        }
    }

    private int answer(Program program, String kernel) {
        try (DeviceArray<int[]> out = gpu.allocate(int[].class, 1)) {
            program.kernel(kernel).launch(Grid.blocks(1).threads(1), out);
            return out.toArray()[0];
        }
    }

    private void assertRecorded(int expected, Source source) {
        Program program = gpu.compile(source);
        assertTrue(program.isFromCache(), "the recording was not used");
        assertEquals(expected, answer(program, "answer"));
    }

    private void assertCompiled(int expected, Source source) {
        Program program = gpu.compile(source);
        assertFalse(program.isFromCache(), "a recording was used");
        assertEquals(expected, answer(program, "answer"));
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.walk(recorded)) {
            return files.filter(Files::isRegularFile).collect(Collectors.toList());
        }
    }

    private Path onlyFile() throws IOException {
        assertEquals(1, files().size(), files().toString());
        return files().get(0);
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), text.getBytes(UTF_8));
    }

    /** A source with a header beside it, one in a folder to search, and one that an option includes. */
    private Source project(String name, String start, String lineEnd) throws IOException {
        write(name + "/src/beside.h", start + "#include <far/deep.h>" + lineEnd + "#define VALUE (DEEP + FIRST)");
        write(name + "/include/far/deep.h", start + "#define DEEP 40" + lineEnd);
        Path first = write(name + "/first.h", "#define FIRST 2" + lineEnd);
        return Source.file(write(name + "/src/answer.cu", start + "#include \"beside.h\"" + lineEnd + ANSWER))
                .includePath(folder.resolve(name + "/include")).options("--pre-include=" + first);
    }

    @Test
    void anyChangeToTextOptionsOrHeadersIsCompiledAgain() {
        Source source = Source.of("#include \"v.h\"\n" + ANSWER).header("v.h", "#define VALUE (1 + MORE)");
        assertEquals(3, answer(record(source.options("-DMORE=2")), "answer"));
        assertRecorded(3, source.options("-DMORE=2"));
        assertCompiled(4, source.options("-DMORE=3"));
        assertCompiled(7, source.options("-DMORE=2").header("v.h", "#define VALUE (5 + MORE)"));
        assertCompiled(-3, Source.of("#include \"v.h\"\n" + ANSWER.replace("VALUE", "-VALUE"))
                .header("v.h", "#define VALUE (1 + MORE)").options("-DMORE=2"));
    }

    @Test
    void filesMayMoveAndChangeTheirLineEndsButNotTheirCode() throws IOException {
        record(project("build machine", "", "\n"));
        byte[] bytes = Files.readAllBytes(onlyFile());
        Source moved = project("production", "\uFEFF", "\r\n");
        assertRecorded(42, moved);
        record(moved);
        assertArrayEquals(bytes, Files.readAllBytes(onlyFile()));

        write("production/include/far/deep.h", "#define DEEP 50\n");
        assertCompiled(52, moved);
        moved = project("production", "", "\n");
        write("production/first.h", "#define FIRST 3\n");
        assertCompiled(43, moved);
    }

    @Test
    void aHeaderThatAppearsIsNoticed() throws IOException {
        Source source = Source.file(write("a.cu",
                "#if __has_include(\"extra.h\")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" + ANSWER));
        record(source);
        assertRecorded(1, source);
        write("extra.h", "");
        assertCompiled(2, source);
    }

    @Test
    void instantiatedNamesAreKept() {
        Source source = Source.of("template <int N> __global__ void give(int *out) { *out = N; }")
                .instantiate("give<3>", "give< 2 + 2 >");
        record(source);
        Program program = gpu.compile(source);
        assertTrue(program.isFromCache());
        assertEquals(3, answer(program, "give<3>"));
        assertEquals(4, answer(program, "give< 2 + 2 >"));
        assertFalse(gpu.compile(source.instantiate("give<5>")).isFromCache());
    }

    @Test
    void aDeviceTakesTheNewestCodeThatItCanRun() throws IOException {
        Source source = answering("__CUDA_ARCH__");
        assertEquals(750, answer(record(source), "answer"));
        assertRecorded(750, source);

        System.setProperty("ferrule.record.capabilities", "12.0, 7.5,8.0");
        record(source);
        int capability = gpu.computeCapability();
        assertRecorded(capability >= 120 ? 1200 : capability >= 80 ? 800 : 750, source);
        onlyFile();

        assertEquals(750, answer(record(source.options("-arch=compute_75")), "answer"));
        assertRecorded(750, source.options("-arch=compute_75"));
    }

    @Test
    void codeThatTheOldestGpuLacksFailsTheBuildAndNotProduction() throws IOException {
        Source source = Source.of("extern \"C\" __global__ void answer(int *out) {"
                + " asm(\"redux.sync.add.s32 %0, %1, 1;\" : \"=r\"(*out) : \"r\"(5)); }");
        String message = assertThrows(CompileException.class, () -> record(source)).getMessage();
        assertTrue(message.contains("7.5. If it needs a later one, set -Dferrule.record.capabilities"), message);
        assertEquals(0, files().size());
    }

    @Test
    void whatCannotBeRecordedIsRefused() throws IOException {
        assertRefused("because the option -DVALUE=sizeof(__DATE__) uses __DATE__", answering("sizeof(__DATE__)"));
        write("include/vector_types.h", "");
        assertRefused("the toolkit's headers may include", Source.of("#include <cuda_fp16.h>\n")
                .includePath(folder.resolve("include")));
        for (String wrong : new String[] {"75", "sm_75", "7.5,", "7.5;9.0", "1.0"}) {
            System.setProperty("ferrule.record.capabilities", wrong);
            assertRefused("compiles for", answering(1));
        }
        System.clearProperty("ferrule.record.capabilities");
        write("my classes/META-INF", "a file");
        String message = assertThrows(UncheckedIOException.class, () -> record(answering(1))).getMessage();
        assertTrue(message.contains("Set -Dferrule.record to a writable folder"), message);
    }

    private void assertRefused(String words, Source source) {
        String message = assertThrows(IllegalArgumentException.class, () -> record(source)).getMessage();
        assertTrue(message.contains(words), message);
    }

    @Test
    void aDamagedRecordingIsCompiledAgainAndMendedByTheNextBuild() throws IOException {
        record(answering(1234567));
        byte[] sound = Files.readAllBytes(onlyFile());
        Files.write(onlyFile(), new String(sound, UTF_8).replace("1234567", "7654321").getBytes(UTF_8));
        assertCompiled(1234567, answering(1234567));
        record(answering(1234567));
        assertArrayEquals(sound, Files.readAllBytes(onlyFile()));
    }

    @Test
    void writersAtOnceLeaveOneWholeFile() throws IOException {
        System.setProperty("ferrule.record", recorded.toString());
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<Program>> programs = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            programs.add(CompletableFuture.supplyAsync(() -> gpu.compile(answering(9)), threads));
        }
        programs.forEach(CompletableFuture::join);
        threads.shutdown();
        System.clearProperty("ferrule.record");
        onlyFile();
        assertRecorded(9, answering(9));
    }

    /** A GPU's own compiler would fuse a multiplication and an addition that the PTX does not keep apart. */
    @Test
    void aRecordedJavaKernelKeepsJavasRounding() throws IOException {
        Random random = new Random(19);
        double[] x = random.doubles(1000).toArray();
        double[] y = new double[x.length];
        System.setProperty("ferrule.record", recorded.toString());
        gpu.forEach(x.length, i -> y[i] = x[i] * x[i] - 0.3);
        for (int i = 0; i < x.length; i++) {
            assertEquals(x[i] * x[i] - 0.3, y[i]);
        }
        assertTrue(new String(Files.readAllBytes(onlyFile()), UTF_8).contains("mul.rn.f64"));
    }

    /** The file was written by version 0.2.0, and must never be made again: users have shipped its like. */
    @Test
    void aRecordingOfTheFirstFormatIsFoundAndRuns() throws IOException {
        Source source = project("any folder", "", "\n").header("given.h", "template <int N> __global__ void give() {}")
                .options("--pre-include=given.h", "-DUNUSED=\u00e9").instantiate("give<1>");
        byte[] fixture = Inputs.resource(getClass(), "version-1.recording");
        String key = new String(fixture, UTF_8).split("\n")[1].substring("key ".length());
        Files.createDirectories(recorded.resolve("META-INF/ferrule"));
        Files.write(recorded.resolve(Recording.resource(key)), fixture);
        assertRecorded(42, source);
        assertNotNull(gpu.compile(source).kernel("give<1>"));
    }
}
