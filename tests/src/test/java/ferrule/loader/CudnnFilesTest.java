package ferrule.loader;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;
import jcuda.CudaException;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** cuDNN is found in its wheels, and what it would end the process for is explained instead. */
@OnLinuxHost
class CudnnFilesTest {
    private static final String SITE = "lib/python3.12/site-packages/";
    /** As NVIDIA's: it asks for each sub-library by name, and has no search path that would find them. */
    private static final String DISPATCHER = "void *dlopen(const char *, int); void abort(void);\n"
            + "static int need(const char *name) { if (!dlopen(name, 2)) abort(); return 0; }\n"
            + "int cudnnGetProperty(int type, int *v) { *v = type ? 14 : 9; return need(\"libcudnn_graph.so.9\"); }\n"
            + "long cudnnGetCudartVersion(void) { return MAJOR * 1000; }\n"
            + "char *getenv(const char *); int cudnnCreate(void **h) { need(\"libcudnn_heuristic.so.9\");\n"
            + "return getenv(\"CUDNN_LIB_CONFIG\") ? 0 : need(BLAS) + STATUS; }\n"
            + "void cudnnGetLastErrorString(void) { }\n"
            + "int cudnnOpsVersionCheck(void) { return need(\"libcudnn_ops.so.9\"); }\n"
            + "int cudnnAdvVersionCheck(void) { return need(\"libcudnn_adv.so.9\"); }\n";

    @TempDir
    Path dir;

    /** Returns the folder of the libraries. */
    private Path wheel(String environment, int major, int statusOfCreate) throws Exception {
        Path site = dir.resolve(environment).resolve(SITE);
        Path folder = site.resolve("nvidia/cudnn/lib");
        Files.createDirectories(site.resolve("nvidia_cudnn_cu" + major + "-9.14.0.64.dist-info"));
        Libraries.elf(folder.resolve("libcudnn.so.9"), DISPATCHER, "-DMAJOR=" + major, "-DSTATUS=" + statusOfCreate,
                "-DBLAS=\"libcublasLt.so." + major + "\"");
        Libraries.elf(folder.resolve("libcudnn_graph.so.9"),
                "int cudnnCreate, cudnnGetProperty, cudnnGetCudartVersion, cudnnGetLastErrorString;");
        Libraries.exporting(folder.resolve("libcudnn_ops.so.9"), "cudnnOpsVersionCheck");
        Libraries.exporting(folder.resolve("libcudnn_adv.so.9"), "cudnnAdvVersionCheck");
        for (String part : Arrays.asList("cnn", "heuristic", "engines_precompiled", "engines_runtime_compiled")) {
            Libraries.exporting(folder.resolve("libcudnn_" + part + ".so.9"), part);
        }
        Path blas = site.resolve(major == 12 ? "nvidia/cublas/lib" : "nvidia/cu13/lib");
        Libraries.exporting(blas.resolve("libcublas.so." + major), "cublasCreate_v2");
        Libraries.exporting(blas.resolve("libcublasLt.so." + major), "cublasLtCreate");
        return folder;
    }

    private ChildJvm jvm(int driverVersion) throws Exception {
        Path noContext = Libraries.write(dir.resolve("context.c"), "int cuCtxGetCurrent(void) { return 3; }\n");
        Path driver = Libraries.driver(dir.resolve("driver.so"), driverVersion, 100, noContext);
        return ChildJvm.bare().property("ferrule.driver", driver).environment("VIRTUAL_ENV", dir.resolve("venv"));
    }

    /** Nothing else on this machine can be found then. */
    private ChildJvm confined(int driverVersion) throws Exception {
        return jvm(driverVersion).property("ferrule.cuda.home", dir.resolve("venv/" + SITE + "nvidia"));
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13})
    void aWheelWorksWithTheCublasOfItsOwnCuda(int major) throws Exception {
        Path folder = wheel("venv", major, 0);
        jvm(13000).run(Probe.class, "CUDNN").cause("loaded " + folder.resolve("libcudnn.so.9"));
        jvm(13000).run(CudnnFilesTest.class).has("ops: 0", "adv: 0", "create: 0");
    }

    @Test
    void anOlderDriverGetsTheWheelThatItCanRun() throws Exception {
        Path newer = wheel("venv", 13, 1001);
        Path older = wheel("conda", 12, 0);
        jvm(12040).environment("CONDA_PREFIX", dir.resolve("conda")).run(Probe.class, "CUDNN").cause("loaded " + older);
        jvm(13000).environment("CONDA_PREFIX", dir.resolve("conda")).run(Probe.class, "CUDNN").cause("loaded " + newer);
        confined(12040).run(CudnnFilesTest.class).has("create: CUDNN_STATUS_NOT_INITIALIZED",
                "is built for CUDA 13, but the driver runs CUDA 12.4", "pip install \"nvidia-cudnn-cu12==9.*\"");
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13})
    void withoutCudnnTheRemedyIsTheDriversWheel(int major) throws Exception {
        confined(major * 1000).run(Probe.class, "CUDNN").cause("No cuDNN was found", "(libcudnn.so.9)")
                .remedy("pip install \"nvidia-cudnn-cu" + major + "==9.*\"").lacks("CUDA Toolkit");
    }

    @Test
    void aMissingSubLibraryFailsOnlyItsOwnFunctions() throws Exception {
        Path folder = wheel("venv", 13, 0);
        Files.delete(folder.resolve("libcudnn_adv.so.9"));
        jvm(13000).run(CudnnFilesTest.class).has("ops: 0", "create: 0",
                "adv: cudnnAdvVersionCheck needs a sub-library of cuDNN: libcudnn_adv.so.9 is not in " + folder,
                "nvidia-cudnn-cu13");
        jvm(13000).jar(ChildJvm.JAR, "doctor").has("9.14, " + folder, "lacks libcudnn_adv.so.9");
        Files.delete(folder.resolve("libcudnn_cnn.so.9"));
        jvm(13000).run(CudnnFilesTest.class).has("libcudnn_cnn.so.9 is not in", "libcudnn_adv.so.9 is not in");
    }

    @Test
    void aDamagedOrForeignSubLibraryIsExplained() throws Exception {
        Path folder = wheel("venv", 13, 0);
        Libraries.exporting(folder.resolve("libcudnn_adv.so.9"), "somethingElse");
        jvm(13000).run(CudnnFilesTest.class).has("adv: cudnnAdvVersionCheck needs", "another version");
        Libraries.truncate(folder.resolve("libcudnn_ops.so.9"), 1000);
        jvm(13000).run(CudnnFilesTest.class).has("ops: cudnnOpsVersionCheck needs", "truncated");
    }

    @Test
    void withoutItsGraphLibraryItIsNotLoadedEvenByName() throws Exception {
        Path folder = wheel("venv", 13, 0);
        Files.delete(folder.resolve("libcudnn_graph.so.9"));
        jvm(13000).property("ferrule.cudnn", folder.resolve("libcudnn.so.9")).jar(ChildJvm.JAR, "doctor")
                .has("needs libcudnn_graph.so.9");
    }

    @Test
    void withoutCublasNoHandleIsMadeUnlessCudnnCompilesAllItsKernels() throws Exception {
        Path folder = wheel("venv", 13, 0);
        Files.delete(folder.resolve("../../cu13/lib/libcublas.so.13"));
        Files.delete(folder.resolve("../../cu13/lib/libcublasLt.so.13"));
        confined(13000).environment("CUDNN_LIB_CONFIG", "GRAPH_JIT_ONLY").run(CudnnFilesTest.class).has("create: 0");
        Child.Result result = confined(13000).run(CudnnFilesTest.class);
        assumeFalse(result.output.contains("create: 0"), "the system's search finds a cuBLAS");
        result.has("ops: 0", "needs libcublas.so.13", "cuda-toolkit[cublas]");
    }

    public static void main(String[] arguments) {
        JCudnn.setExceptionsEnabled(true);
        attempt("ops", JCudnn::cudnnOpsVersionCheck);
        attempt("adv", JCudnn::cudnnAdvVersionCheck);
        attempt("create", () -> JCudnn.cudnnCreate(new cudnnHandle()));
    }

    private static void attempt(String what, Supplier<Integer> call) {
        try {
            System.out.println(what + ": " + call.get());
        } catch (UnsatisfiedLinkError | CudaException e) {
            System.out.println(what + ": " + e.getMessage());
        }
    }
}
