package ferrule.loader;

import static ferrule.loader.RedistJars.entries;
import static ferrule.loader.RedistJars.namesIn;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Device;
import ferrule.internal.doctor.Main;
import ferrule.testing.ChildJvm;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of NVIDIA's libraries are taken from the jars of {@code org.bytedeco:cuda-redist}, and when. */
@OnLinuxHost
class RedistSearchTest {
    private static final String FROM_JAR = "by cuda-redist jar with [/";
    private static Path[] nvrtc;
    private static Path jitLink;
    private static Path jar;

    @TempDir
    Path dir;

    @BeforeAll
    static void makeJar(@TempDir Path shared) throws Exception {
        RedistJars.assumeNoToolkit();
        nvrtc = RedistJars.nvrtc(shared, 13, 1);
        jitLink = Libraries.exporting(shared.resolve("libnvJitLink.so.13"), "nvJitLinkCreate");
        jar = Jars.write(shared.resolve("a +50% #1/redist.jar"), entries(nvrtc[0], nvrtc[1], jitLink,
                Libraries.exporting(shared.resolve("libcufft.so.12"), "cufftPlan1d")));
    }

    private ChildJvm jvm(int driver, Path... jars) throws Exception {
        return RedistJars.jvm(dir, Libraries.driver(dir.resolve("driver.so"), driver, 0), jars);
    }

    private void assertUnpacked(String... names) throws Exception {
        assertEquals(Arrays.asList(names), namesIn(dir.resolve("home")));
    }

    /** For CUDA 13.0 it is found in a second round, when the system already knows it by name but not its builtins. */
    @ParameterizedTest
    @CsvSource({"13010", "13000"})
    void onlyTheLibraryAndItsCompanionAreUnpacked(int driver) throws Exception {
        jvm(driver, jar).run(Probe.class, "NVRTC")
                .cause("loaded " + dir.resolve("home/.cache/ferrule-libraries-"), FROM_JAR, "builtins.so.13.1]");
        assertUnpacked("libnvrtc-builtins.so.13.1", "libnvrtc.so.13");
    }

    @Test
    void anInstallationAndASettingGoFirstAndLoadNoneOfThis() throws Exception {
        jvm(13010, jar).environment("CUDA_HOME", nvrtc[0].getParent()).option("-verbose:class")
                .run(Probe.class, "NVRTC").has("loaded " + nvrtc[0]).lacks("loader.Redist ", "LibraryStore");
        jvm(13010, jar).property("ferrule.cuda.home", dir).run(Probe.class, "NVRTC")
                .cause("No NVRTC was found in " + dir).remedy("linux-x86_64 and unset ferrule.cuda.home");
        assertUnpacked();
    }

    @Test
    void theJarThatTheDriverCanRunIsChosen() throws Exception {
        Path older = Jars.write(dir.resolve("older.jar"), entries(RedistJars.nvrtc(dir.resolve("12"), 12, 9)));
        jvm(12040, jar, older).run(Probe.class, "NVRTC").cause("libnvrtc.so.12 " + FROM_JAR);
        assertUnpacked("libnvrtc-builtins.so.12.9", "libnvrtc.so.12");
        jvm(12040, jar).run(Probe.class, "NVRTC").has("libnvrtc.so.13 " + FROM_JAR,
                "is of a newer CUDA than the driver", "cuda-redist:12.9-9.10-1.5.12");
    }

    @Test
    void whatALibraryNeedsComesFromTheOtherJarsBeforeAnInstallation() throws Exception {
        Path lt = Libraries.exporting(dir.resolve("libcublasLt.so.13"), "cublasLtCreate");
        Path blas = Libraries.exporting(dir.resolve("libcublas.so.13"), "cublasCreate_v2", lt);
        Path sparse = Libraries.exporting(dir.resolve("libcusparse.so.12"), "cusparseCreate", jitLink);
        Path solver =
                Libraries.exporting(dir.resolve("libcusolver.so.12"), "cusolverDnCreate", jitLink, sparse, blas, lt);
        Path unused = Libraries.exporting(dir.resolve("libcusolverMg.so.12"), "cusolverMgCreate");
        Path installed = Libraries.copy(jitLink, dir.resolve("toolkit/lib64/libnvJitLink.so.13"));
        jvm(13010, jar, Jars.write(dir.resolve("blas.jar"), entries(lt, blas)),
                Jars.write(dir.resolve("sparse.jar"), entries(sparse)),
                Jars.write(dir.resolve("solver.jar"), entries(solver, unused)))
                .environment("CUDA_HOME", dir.resolve("toolkit")).run(Probe.class, "CUSOLVER")
                .cause("libcusolver.so.12 " + FROM_JAR).lacks(installed);
        assertUnpacked("libcublas.so.13", "libcublasLt.so.13", "libcusolver.so.12", "libcusparse.so.12",
                "libnvJitLink.so.13");
    }

    @Test
    void cudnnComesWithAllItsParts() throws Exception {
        Path cudnn = Jars.write(dir.resolve("cudnn.jar"), entries(
                Libraries.exporting(dir.resolve("libcudnn.so.9"), "cudnnCreate"),
                Libraries.exporting(dir.resolve("libcudnn_graph.so.9"), "graph"),
                Libraries.exporting(dir.resolve("libcudnn_ops.so.9"), "ops")));
        jvm(13010, jar, cudnn).run(Probe.class, "CUDNN").cause("libcudnn.so.9 " + FROM_JAR);
        assertUnpacked("libcudnn.so.9", "libcudnn_graph.so.9", "libcudnn_ops.so.9");
    }

    @Test
    void aFatJar() throws Exception {
        Map<String, byte[]> files = Jars.withProbe(Jars.read(ChildJvm.JAR, jar), "");
        Jars.withManifest(files, "Main-Class: " + Probe.class.getName());
        jvm(13010).jar(Jars.write(dir.resolve("fat.jar"), files), "NVRTC").exitsWith(0).cause(FROM_JAR);
    }

    @Test
    void aSpringBootJar() throws Exception {
        Map<String, byte[]> files = Jars.springBoot(ChildJvm.JAR, jar);
        jvm(13010).jar(Jars.write(dir.resolve("boot.jar"), files), "NVRTC", "CUFFT").exitsWith(0).cause(FROM_JAR);
        assertUnpacked("libcufft.so.12", "libnvrtc-builtins.so.13.1", "libnvrtc.so.13");
    }

    @Test
    void aFolderOnTheClassPathIsUsedWhereItIs() throws Exception {
        Path classes = dir.resolve("my +50% classes");
        for (Map.Entry<String, byte[]> file : entries(nvrtc).entrySet()) {
            Libraries.write(classes.resolve(file.getKey()), file.getValue());
        }
        jvm(13010, classes).run(Probe.class, "NVRTC").cause("loaded " + classes, FROM_JAR);
        assertUnpacked();
    }

    @Test
    void theDoctorUnpacksOnlyNvrtc() throws Exception {
        jvm(13010, jar).property("ferrule.driver", "sim").run(Main.class, "doctor").cause("CUDA works")
                .has("NVRTC       13.1, " + dir, "libcufft.so.12 (cuda-redist jar), unpacked when it is first needed");
        assertUnpacked("libnvrtc-builtins.so.13.1", "libnvrtc.so.13");
    }

    @Test
    void theDoctorSaysHowToShowItADependency() throws Exception {
        jvm(13010).jar(ChildJvm.JAR, "doctor")
                .has("org.bytedeco:cuda-redist", "java -cp CLASSPATH " + Main.class.getName() + " doctor");
    }

    @ParameterizedTest
    @CsvSource({"12040, 12.9-9.10-1.5.12", "13000, 12.9-9.10-1.5.12", "13020, 13.1-9.19-1.5.13",
        "14000, 13.3-9.25-1.5.14"})
    void theRemedyOffersTheJarFirst(int driver, String release) throws Exception {
        jvm(driver).run(Probe.class, "NVRTC").cause("No NVRTC was found").remedy("Remedy: Add the dependency"
                + " org.bytedeco:cuda-redist:" + release + " with the classifier linux-x86_64. Or install",
                "pip install").has("class path (cuda-redist jar): no libnvrtc.so.");
    }

    @Test
    void theRemedyOffersOnlyAJarThatHasTheFile() throws Exception {
        Path sparse = Libraries.exporting(dir.resolve("libcusparse.so.12"), "cusparseCreate", jitLink);
        jvm(13000).property("ferrule.cusparse", sparse).run(Probe.class, "CUSPARSE").remedy("cuda-redist:13.1-");
        jvm(13000).run(Probe.class, "CUBLAS").remedy("Remedy: Install the CUDA Toolkit");
    }

    @Test
    void theRealNvrtcCompilesAJavaKernelAndSaysWhereHeadersAre() throws Exception {
        Path lib = Paths.get(System.getProperty("ferrule.cuda.home"), "lib");
        Path real = Jars.write(dir.resolve("real.jar"),
                entries(lib.resolve("libnvrtc.so.13"), lib.resolve("libnvrtc-builtins.so.13.0")));
        jvm(13000, real).property("ferrule.driver", "sim").option("-XX:+AllowUserSignalHandlers").run(Compile.class)
                .cause("[0, 1, 4]").has("not with the cuda-redist jar", "pip install \"cuda-toolkit[nvrtc,cudart]>=13");
        assertEquals(Collections.emptyList(), namesIn(dir.resolve("tmp")));
    }

    static final class Compile {
        private Compile() {
        }

        public static void main(String[] args) {
            try (Device gpu = Device.open()) {
                int[] squares = new int[3];
                gpu.forEach(3, i -> squares[i] = i * i);
                System.out.println(Arrays.toString(squares));
                gpu.compile("#include <cuda_fp16.h>");
            } catch (RuntimeException e) {
                System.out.println(e);
            }
        }
    }
}
