package ferrule.loader;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NVIDIA's libraries are found in the documented order, past candidates that cannot be used. */
@OnLinuxHost
class DiscoveryTest {
    private static final String SITE = "lib/python3.12/site-packages/nvidia/";

    @TempDir
    Path dir;

    private Path cufft(String path) throws Exception {
        return Libraries.exporting(dir.resolve(path), "cufftPlan1d");
    }

    private Jvm withDriver(int version) throws Exception {
        return new Jvm().property("ferrule.driver", Libraries.driver(dir.resolve("driver.so"), version, 0));
    }

    /** A machine's own CUDA would be found before the places that some tests prepare, or where they expect none. */
    private static void assumeNotInstalled(String library) throws Exception {
        String found = new Jvm().probe(library).line(0);
        assumeTrue(!found.startsWith("loaded"), "this machine has the library installed: " + found);
    }

    @Test
    void eachStepComesBeforeTheNext() throws Exception {
        String[][] steps = {
            {"home/lib64", "CUDA_HOME"},
            {"path/targets/x86_64-linux/lib", "CUDA_PATH"},
            {"conda/lib", "CONDA_PREFIX"},
            {"venv/" + SITE + "cu13/lib", "pip wheels in VIRTUAL_ENV"},
            {"conda/" + SITE + "cu13/lib", "pip wheels in CONDA_PREFIX"},
            {"ld", "LD_LIBRARY_PATH"},
        };
        Path library = cufft("libcufft.so.12");
        for (String[] step : steps) {
            Libraries.copy(library, dir.resolve(step[0]).resolve("libcufft.so.12"));
        }
        Jvm jvm = withDriver(13000).variable("CUDA_HOME", dir.resolve("home"))
                .variable("CUDA_PATH", dir.resolve("path"))
                .variable("CONDA_PREFIX", dir.resolve("conda")).variable("VIRTUAL_ENV", dir.resolve("venv"))
                .variable("LD_LIBRARY_PATH", dir.resolve("ld"));
        for (String[] step : steps) {
            Path expected = dir.resolve(step[0]).resolve("libcufft.so.12");
            jvm.probe("CUFFT").cause("loaded " + expected + " by " + step[1] + " with");
            Files.delete(expected);
        }
    }

    @Test
    void wheelsOfThePythonOnThePath() throws Exception {
        Libraries.write(dir.resolve("bin/python3"), "");
        Path library = cufft(SITE + "cufft/lib/libcufft.so.11");
        withDriver(12040).variable("PATH", dir.resolve("bin")).probe("CUFFT").cause("loaded " + library);
    }

    @Test
    void theNewestOfTheStandardFolders() throws Exception {
        assumeNotInstalled("CUFFT");
        assumeTrue(!Jvm.join(Jvm.JAR, System.getProperty("java.home")).contains("/usr/local/"),
                "the test hides /usr/local, which holds the JDK or the checkout");
        cufft("local/cuda-12.9/lib64/libcufft.so.11");
        cufft("local/cuda-12.10/lib64/libcufft.so.11");
        withDriver(12040).mounts("--bind|" + dir.resolve("local") + "|/usr/local").probe("CUFFT")
                .cause("loaded /usr/local/cuda-12.10/lib64/libcufft.so.11 by standard folder");
    }

    @Test
    void theDriverFolderOfWsl() throws Exception {
        assumeNotInstalled("DRIVER");
        Libraries.driver(dir.resolve("wsl/lib/libcuda.so.1"), 13000, 0);
        new Jvm().mounts("-t|overlay|-o|lowerdir=" + dir + ":/usr/lib|none|/usr/lib").probe("DRIVER")
                .cause("loaded /usr/lib/wsl/lib/libcuda.so.1 by WSL");
    }

    @Test
    void theSystemsCacheOfLibraries() throws Exception {
        Path driver = Libraries.driver(dir.resolve("lib/libcuda.so.1"), 13000, 0);
        Jvm.tool(dir, "/sbin/ldconfig", "-X", "-i", "-C", dir.resolve("cache"), driver.getParent());
        new Jvm().mounts("--bind|" + dir.resolve("cache") + "|/etc/ld.so.cache").probe("DRIVER")
                .cause("loaded " + driver + " by /etc/ld.so.cache");
    }

    @Test
    void aVersionThatTheDriverCanRunGoesFirst() throws Exception {
        Path newer = cufft("home/lib64/libcufft.so.12");
        Path older = cufft("ld/libcufft.so.11");
        withDriver(12080).variable("CUDA_HOME", dir.resolve("home")).variable("LD_LIBRARY_PATH", older.getParent())
                .probe("CUFFT").cause("loaded " + older);
        withDriver(13000).variable("CUDA_HOME", dir.resolve("home")).variable("LD_LIBRARY_PATH", older.getParent())
                .probe("CUFFT").cause("loaded " + newer);
        withDriver(12080).property("ferrule.cuda.home", dir.resolve("home")).probe("CUFFT")
                .has("loaded " + newer, "is of a newer CUDA than the driver");
    }

    @Test
    void unusableCandidatesAreSkippedWithTheirReasons() throws Exception {
        Libraries.driver(dir.resolve("a/libcuda.so.1"), 13000, 34);
        Libraries.driver(dir.resolve("b/libcuda.so.1"), 13000, 0, "-m32");
        Libraries.truncate(Libraries.driver(dir.resolve("c/libcuda.so.1"), 13000, 0), 1000);
        Files.createSymbolicLink(Files.createDirectory(dir.resolve("d")).resolve("libcuda.so.1"), Paths.get("gone"));
        Libraries.exporting(dir.resolve("e/libcuda.so.1"), "somethingElse");
        Path good = Libraries.driver(dir.resolve("f/libcuda.so.1"), 13000, 0);
        String path = "a:b:c:d:e:f".replaceAll("\\w", dir + "/$0");
        new Jvm().variable("LD_LIBRARY_PATH", path).probe("DRIVER").cause("loaded " + good,
                "a/libcuda.so.1 is the toolkit's stub", "b/libcuda.so.1 is 32-bit", "c/libcuda.so.1 is truncated",
                "d/libcuda.so.1 is a broken symbolic link",
                "e/libcuda.so.1 is a library, but lacks the function cuInit");
    }

    @Test
    void onlyTheStubOfTheDriver() throws Exception {
        assumeNotInstalled("DRIVER");
        Path stub = Libraries.driver(dir.resolve("stubs/libcuda.so.1"), 13000, 34);
        new Jvm().variable("LD_LIBRARY_PATH", stub.getParent()).probe("DRIVER")
                .cause("No NVIDIA driver was found that this JVM can use", stub + " is the toolkit's stub")
                .remedy("stubs folder");
    }

    @Test
    void aSettingThatFailsIsFinal() throws Exception {
        Path good = cufft("ld/libcufft.so.12");
        Jvm jvm = withDriver(13000).variable("LD_LIBRARY_PATH", good.getParent());
        jvm.property("ferrule.cuda.home", dir).probe("CUFFT")
                .cause("No cuFFT was found in " + dir + ", the folder named by -Dferrule.cuda.home");
        jvm.variable("FERRULE_CUFFT", dir.resolve("gone.so")).probe("CUFFT")
                .cause("The cuFFT named by FERRULE_CUFFT cannot be loaded", "gone.so does not exist");
        jvm.property("ferrule.cufft", good).probe("CUFFT").cause("loaded " + good + " by -Dferrule.cufft");
    }

    @Test
    void aMissingLibraryAffectsNoOther() throws Exception {
        Path library = cufft("lib64/libcufft.so.11");
        withDriver(12040).property("ferrule.cuda.home", dir).probe("CUBLAS", "CUFFT", "DRIVER")
                .cause("No cuBLAS was found", "libcublas.so.12").remedy("pip install nvidia-cublas-cu12")
                .has("loaded " + library, "loaded " + dir.resolve("driver.so"));
    }

    @Test
    void aCompanionIsFoundBesideItsLibrary() throws Exception {
        Path lt = Libraries.exporting(dir.resolve("lib64/libcublasLt.so.13"), "cublasLtCreate");
        Path cublas = Libraries.exporting(dir.resolve("lib64/libcublas.so.13"), "cublasCreate_v2", lt);
        Jvm jvm = withDriver(13000).property("ferrule.cuda.home", dir);
        jvm.probe("CUBLAS").cause("loaded " + cublas, "with [" + lt + "]");
        Files.delete(lt);
        jvm.probe("CUBLAS").cause(cublas + " needs libcublasLt.so.13");
    }

    @Test
    void aDependencyOfTheWrongWidth() throws Exception {
        Path helper = Libraries.exporting(dir.resolve("build/libhelper.so"), "g");
        Path driver = Libraries.driver(dir.resolve("libcuda.so.1"), 13000, 0, helper);
        Path narrow = Libraries.exporting(dir.resolve("lib32/libhelper.so"), "g", "-m32");
        new Jvm().property("ferrule.driver", driver).variable("LD_LIBRARY_PATH", narrow.getParent()).probe("DRIVER")
                .cause(driver + " needs libhelper.so: " + narrow + " is 32-bit");
    }

    @Test
    void anUndefinedFunctionIsFoundBeforeItIsCalled() throws Exception {
        Path driver = Libraries.elf(dir.resolve("libcuda.so.1"), "int gone(void); int cuInit() { return gone(); }");
        new Jvm().property("ferrule.driver", driver).probe("DRIVER").cause("undefined symbol", "gone");
    }
}
