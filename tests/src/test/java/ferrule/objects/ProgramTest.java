package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.CompileException;
import ferrule.DeviceArray;
import ferrule.Kernel;
import ferrule.Program;
import ferrule.Source;
import ferrule.internal.compile.Compiler;
import ferrule.internal.compile.Ptx;
import ferrule.internal.compile.Unit;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import jcuda.nvrtc.nvrtcResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest extends OnDevice {
    static final Source LAUNCHES = Source.of("__global__ void child(int *out) { *out = 42; }"
            + "__global__ void answer(int *out) { child<<<1, 1>>>(out); }").options("-rdc=true");

    @TempDir
    Path folder;

    private int answer(Source source) {
        return answer(gpu, gpu.compile(source));
    }

    @Test
    void headersAndOptionsReachTheCompiler() {
        Source plain = Source.of("#include \"a/value.h\"\n" + ANSWER);
        assertEquals(42, answer(plain.header("a/value.h", "#define VALUE (40 + MORE)").options("-DMORE=2")));
        assertRefused(CompileException.class, "a/value.h", () -> gpu.compile(plain));
    }

    @Test
    void aResourceIncludesTheResourcesAroundIt() {
        assertEquals(42, answer(Source.resource(ProgramTest.class, "answer.cu")));
        assertEquals(42, answer(Source.resource(ProgramTest.class, "/ferrule/objects/answer.cu")));
        assertRefused(UncheckedIOException.class, "no resource /ferrule/objects/absent.cu",
                () -> Source.resource(ProgramTest.class, "absent.cu"));
    }

    @Test
    void filesWorkAsEditorsSaveThem() throws IOException {
        // Java cannot name a file with an accent in an ASCII locale.
        String accent = System.getProperty("sun.jnu.encoding").equals("UTF-8") ? "\u00e9" : "e";
        Path sources = Files.createDirectory(folder.resolve("my kernels, caf" + accent));
        Path shared = Files.createDirectory(folder.resolve("shared h" + accent + "aders"));
        Files.write(sources.resolve("near by.h"), ("\uFEFF#pragma once // \u00fc\r\n#include \"sub/one.h\"\r\n"
                + "#include \"./sub/one.h\"\r\n#define NEAR \\\r\n 39 + one()\r\n").getBytes(UTF_8));
        Path sub = Files.createDirectory(sources.resolve("sub"));
        Files.write(sub.resolve("one.h"), ("\uFEFF#pragma once\r\n#include \"unit.h\"\r\n"
                + "__device__ int one() { return UNIT; }").getBytes(UTF_8));
        Files.write(sub.resolve("unit.h"), "#define UNIT 1".getBytes(UTF_8));
        Files.write(shared.resolve("far.h"), "// Latin-1: \u00e9\r\n#define FAR 2\r\n".getBytes(ISO_8859_1));
        Path file = Files.write(sources.resolve("r" + accent + "ponse 1.cu"), ("\uFEFF#include \"near by.h\"\n"
                + "#include <far.h>\n#define VALUE NEAR + FAR // \u00e0\n" + ANSWER).replace("\n", "\r\n")
                .getBytes(UTF_8));
        Source source = Source.file(file).includePath(shared).options("-lineinfo");
        assertEquals(42, answer(source));
        Files.write(sources.resolve("near by.h"), "\uFEFF#define NEAR 50\r\n".getBytes(UTF_8));
        assertEquals(52, answer(source), "the cache saw the include behind the byte order mark");
    }

    @Test
    void unusableFilesAreNamed() throws IOException {
        assertRefused(UncheckedIOException.class, "absent.cu", () -> Source.file(folder.resolve("absent.cu")));
        assertRefused(UncheckedIOException.class, "absent.ptx", () -> gpu.load(folder.resolve("absent.ptx")));
        Path wide = Files.write(folder.resolve("wide.cu"), ANSWER.getBytes(UTF_16));
        assertWrong("not UTF-16", () -> Source.file(wide));
        assertRefused(CudaException.class, "neither PTX", () -> gpu.load(ANSWER.getBytes(UTF_8)));
    }

    @Test
    void theToolkitsHeadersNeedNoPath() {
        Source source = Source.of("#include <cuda_fp16.h>\n#define VALUE (int) __int2half_rn(2049)\n" + ANSWER);
        assertEquals(2048, answer(source));
        assertTrue(gpu.compile(source).isFromCache());
    }

    @Test
    void anErrorHasItsFileAndLine() {
        CompileException error = assertRefused(CompileException.class, "broken.cu(3): error",
                () -> gpu.compile(Source.of("broken.cu", "\r\n\r\n" + ANSWER)));
        assertTrue(error.log().contains("\"VALUE\" is undefined"), error.log());
        assertEquals(nvrtcResult.NVRTC_ERROR_COMPILATION, error.getCode());
        assertRefused(CompileException.class, "bad.h(2): error",
                () -> gpu.compile(Source.of("#include \"bad.h\"").header("bad.h", "\nnonsense x;")));
        assertRefused(CompileException.class, "--fastest", () -> gpu.compile(Source.of("").options("--fastest")));
    }

    @Test
    void warningsAreInTheLogEvenFromTheCache() {
        String source = "__global__ void k() { int unused; }";
        String log = gpu.compile(source).log();
        assertTrue(log.contains("program.cu(1): warning"), log);
        assertEquals(log, gpu.compile(source).log());
    }

    @Test
    void kernelsAreFoundByTheirNamesInTheSource() {
        Source source = Source.of(String.join("\n",
                "template <typename T, int N> __global__ void size(int *out) { *out = N * sizeof(T); }",
                "namespace outer { namespace inner { __global__ void set(int *out) { *out = 1; } } }",
                "__global__ void set(int *out) { *out = 2; }",
                "__global__ void setAll(int *out) { *out = 3; }",
                "__global__ void twice(int *out) { *out = 4; }",
                "__global__ void twice(float *out) {}"))
                .instantiate("size<double, 5>", "size<char, 7>", "(void (*)(int *)) twice");
        String[] names = {"outer::inner::set", "set", "setAll", "(void (*)(int *)) twice", "size<double, 5>",
            "size<char, 7>"};
        for (int pass = 0; pass < 2; pass++) {
            Program program = gpu.compile(source);
            DeviceArray<int[]> out = gpu.allocate(int[].class, names.length);
            for (int i = 0; i < names.length; i++) {
                program.kernel(names[i]).launch(ONE, out.slice(i, i + 1));
            }
            assertArrayEquals(new int[] {1, 2, 3, 4, 40, 7}, out.toArray());
            assertRefused(CudaException.class, "several kernels", () -> program.kernel("twice"));
            assertRefused(CudaException.class, "Source.instantiate", () -> program.kernel("size"));
            assertEquals(CUresult.CUDA_ERROR_NOT_FOUND, assertRefused(CudaException.class, "size<char, 7>",
                    () -> program.kernel("size<int, 1>")).getCode());
        }
    }

    @Test
    void variablesAreArraysThatCloseWithTheProgram() {
        Program program = gpu.compile(Source.of("__constant__ int table[3];\n"
                + "namespace more { __device__ int extra = 2; }\n#define VALUE table[2] + more::extra\n" + ANSWER)
                .instantiate("&more::extra"));
        DeviceArray<int[]> table = program.variable("table", int[].class);
        table.copyFrom(new int[] {0, 0, 40});
        assertEquals(42, answer(gpu, program));
        assertArrayEquals(new int[] {2}, program.variable("more::extra", int[].class).toArray());
        assertWrong("12 bytes", () -> program.variable("table", long[].class));
        assertRefused(CudaException.class, "no variable \"other\"", () -> program.variable("other", int[].class));
        Kernel kernel = program.kernel("answer");
        program.close();
        program.close();
        assertClosed(table::toArray);
        assertClosed(() -> kernel.launch(ONE, 0L));
        assertClosed(() -> program.kernel("answer"));
    }

    @Test
    void ptxLoadsFromAFileWithItsParameterTypes() throws IOException {
        String ptx = "\uFEFF// .entry answer() \u00e9\n" + Kernels.ptx(ANSWER.replace("VALUE", "42"));
        Program program = gpu.load(Files.write(folder.resolve("a b.ptx"), ptx.replace("\n", "\r\n").getBytes(UTF_8)));
        assertEquals(42, answer(gpu, program));
        assertWrong("is a long or a pointer", () -> program.kernel("answer").launch(ONE, 1.0));
        assertRefused(CudaException.class, "it has [",
                () -> gpu.load(ProgramTest.class, "/ferrule/examples/vector_add.ptx").kernel("absent"));
    }

    @Test
    @NeedsGpu("the simulator runs no cubin")
    void aCubinLoads() {
        Unit unit = new Unit("answer.cu", ANSWER.replace("VALUE", "42"));
        Program program = gpu.load(Compiler.compile(unit, gpu.computeCapability(), CudaException::new).cubin);
        assertEquals(42, answer(gpu, program));
        assertWrong("the parameter has 8 bytes", () -> program.kernel("answer").launch(ONE, 1));
    }

    @Test
    void theArchitectureIsTheDevicesUnlessOneIsGiven() {
        Source source = Source.of("#define VALUE __CUDA_ARCH__\n" + ANSWER);
        assertEquals(10 * gpu.computeCapability(), answer(source));
        assertEquals(750, answer(source.options("-arch=compute_75")));
    }

    @Test
    void ptxStillRunsUnderTheVersionOfCuda12() {
        Unit unit = new Unit("answer.cu", "#include <cuda_fp16.h>\n#define VALUE (int) __float2half(expf(*out) * 42)"
                + " + __syncthreads_count(0) + atomicAdd(out, 0)\n" + ANSWER);
        Ptx ptx = new Ptx(Compiler.compile(unit, 80, CudaException::new).ptx);
        while (ptx.older() != null) {
            ptx = ptx.older();
        }
        assertTrue(ptx.text.contains(".version 8.0"));
        assertEquals(42, answer(gpu, gpu.load(ptx.text.getBytes(UTF_8))));
    }

    @Test
    void theTargetSuitsNvrtcAndTheDriver() {
        int[] known = {75, 80, 86, 90};
        assertEquals("sm_86", Compiler.target(86, known, 12090, 12020));
        assertEquals("sm_86", Compiler.target(86, known, 12020, 13000));
        assertEquals("compute_86", Compiler.target(86, known, 13000, 12090));
        assertEquals("compute_90", Compiler.target(120, known, 12020, 13000));
        assertRefused(UnsupportedOperationException.class, "compute capability 7.0",
                () -> Compiler.target(70, known, 13000, 13000));
    }

    @Test
    @NeedsGpu("launches from a kernel")
    void aKernelCanLaunchAKernel() {
        assertEquals(42, answer(gpu, gpu.compile(LAUNCHES)));
        assertEquals(42, answer(gpu, gpu.compile(LAUNCHES)), "from the cache");
        assertEquals(42, answer(gpu, gpu.compile(LAUNCHES.options("-arch=compute_75"))), "from PTX");
    }

    @Test
    @NeedsGpu("cubins")
    void aKernelThatLacksAFunctionSaysSo() {
        Source source = Source.of("extern __device__ int elsewhere();"
                + "__global__ void answer(int *out) { *out = elsewhere(); }").options("-rdc=true");
        assertRefused(CudaException.class, "not in its module", () -> gpu.compile(source).kernel("answer"));
    }

    @Test
    void aVariableIsFoundByItsNameInTheSource() {
        Program program = gpu.compile("namespace a { namespace b { __constant__ float w[2]; } __device__ int n = 3; }"
                + "namespace { __device__ int hidden = 4; } namespace a { static __device__ int local = 5; }"
                + "__device__ int n = 6; namespace { __global__ void answer(int *out) {"
                + " *out = a::b::w[1] + a::n++ + hidden++ + a::local++ + n++; } }");
        program.variable("a::b::w", float[].class).copyFrom(new float[] {0, 100});
        assertEquals(118, answer(gpu, program));
        String[] names = {"a::n", "hidden", "a::local", "::n"};
        for (int i = 0; i < names.length; i++) {
            assertArrayEquals(new int[] {4 + i}, program.variable(names[i], int[].class).toArray(), names[i]);
        }
        assertRefused(CudaException.class, "no variable \"b::w\"", () -> program.variable("b::w", float[].class));
    }

    @Test
    void linesMayEndInCarriageReturnsAlone(@TempDir Path folder) throws IOException {
        Files.write(folder.resolve("disk.h"), "// two\r#define TWO 2\r".getBytes(StandardCharsets.UTF_8));
        Path file = Files.write(folder.resolve("old.cu"), ("// old\r#include \"disk.h\"\r#include <given.h>\r"
                + "__global__ void answer(int *out) { *out = TWO * \\\rTHREE; }\r").getBytes(StandardCharsets.UTF_8));
        assertEquals(6, answer(gpu, gpu.compile(Source.file(file).header("given.h", "// 3\r#define THREE 3\r"))));

        String ptx = Kernels.ptx("// old\r__global__ void answer(int *out) { *out = 8; }\r").replace('\n', '\r');
        assertEquals(8, answer(gpu, gpu.load(ptx.getBytes(StandardCharsets.UTF_8))));
    }
}
