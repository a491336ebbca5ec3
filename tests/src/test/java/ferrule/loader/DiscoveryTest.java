package ferrule.loader;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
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

    private ChildJvm withDriver(int version) throws Exception {
        return ChildJvm.bare().property("ferrule.driver", Libraries.driver(dir.resolve("driver.so"), version, 0));
    }

    private ChildJvm withLocalAsUsrLocal(int driverVersion) throws Exception {
        assumeTrue(!ChildJvm.join(ChildJvm.JAR, System.getProperty("java.home")).contains("/usr/local/"),
                "the test hides /usr/local, which holds the JDK or the checkout");
        return withDriver(driverVersion).mounts("--bind|" + dir.resolve("local") + "|/usr/local");
    }

    /** A machine's own CUDA would be found before the places that some tests prepare, or where they expect none. */
    private static void assumeNotInstalled(String library) throws Exception {
        String found = ChildJvm.bare().run(Probe.class, library).line(0);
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
        ChildJvm jvm = withDriver(13000).environment("CUDA_HOME", dir.resolve("home"))
                .environment("CUDA_PATH", dir.resolve("path"))
                .environment("CONDA_PREFIX", dir.resolve("conda")).environment("VIRTUAL_ENV", dir.resolve("venv"))
                .environment("LD_LIBRARY_PATH", dir.resolve("ld"));
        for (String[] step : steps) {
            Path expected = dir.resolve(step[0]).resolve("libcufft.so.12");
            jvm.run(Probe.class, "CUFFT").cause("loaded " + expected + " by " + step[1] + " with");
            Files.delete(expected);
        }
    }

    @Test
    void wheelsOfThePythonOnThePath() throws Exception {
        Libraries.write(dir.resolve("bin/python3"), "");
        Path library = cufft(SITE + "cufft/lib/libcufft.so.11");
        withDriver(12040).environment("PATH", dir.resolve("bin")).run(Probe.class, "CUFFT").cause("loaded " + library);
    }

    @Test
    void wheelsOutsideAnEnvironment() throws Exception {
        assumeNotInstalled("CUFFT");
        String file = "/nvidia/cu13/lib/libcufft.so.12";
        Libraries.write(dir.resolve("pyenv/shims/python3"), "");
        Libraries.write(dir.resolve("pyenv/version"), "3.11\r\n");
        cufft("pyenv/versions/3.13.1/lib/python3.13/site-packages" + file);
        cufft("pyenv/versions/3.11.9/lib/python3.11/site-packages" + file);
        Path[] inOrder = {cufft("ld/libcufft.so.12"), cufft("target" + file),
            cufft("home/.local/lib/python3.11/site-packages" + file),
            cufft("pyenv/versions/3.11.10/lib/python3.11/site-packages" + file)};
        ChildJvm jvm = withDriver(13000).environment("HOME", dir.resolve("home"))
                .environment("PYTHONPATH", dir.resolve("target"))
                .environment("PATH", dir.resolve("pyenv/shims")).environment("LD_LIBRARY_PATH", dir.resolve("ld"));
        for (Path expected : inOrder) {
            jvm.run(Probe.class, "CUFFT").cause("loaded " + expected);
            Files.delete(expected);
        }
        jvm.environment("PYENV_VERSION", "3.13.1").run(Probe.class, "CUFFT")
                .cause("loaded " + dir.resolve("pyenv/versions/3.13.1"));
    }

    @Test
    void wheelsOfDebiansPython() throws Exception {
        assumeNotInstalled("CUFFT");
        Libraries.write(dir.resolve("bin/python3"), "");
        Path library = cufft("lib/python3/dist-packages/nvidia/cu13/lib/libcufft.so.12");
        withDriver(13000).environment("PATH", dir.resolve("bin")).run(Probe.class, "CUFFT").cause("loaded " + library);
        cufft("local/lib/python3.11/dist-packages/nvidia/cu13/lib/libcufft.so.12");
        withLocalAsUsrLocal(13000).run(Probe.class, "CUFFT")
                .cause("loaded /usr/local/lib/python3.11/dist-packages/nvidia");
    }

    @Test
    void anNvrtcWhosePtxTheDriverTakesGoesFirst() throws Exception {
        assumeNotInstalled("NVRTC");
        Path newer = nvrtc("a", 13, 5);
        Path older = nvrtc("b", 12, 0);
        String path = ChildJvm.join(newer.getParent(), older.getParent());
        withDriver(13000).environment("LD_LIBRARY_PATH", path).run(Probe.class, "NVRTC").cause("loaded " + older);
        withDriver(13050).environment("LD_LIBRARY_PATH", path).run(Probe.class, "NVRTC").cause("loaded " + newer);
        withDriver(13000).environment("CUDA_HOME", newer.getParent()).run(Probe.class, "NVRTC").cause("loaded " + newer)
                .lacks("newer CUDA");
        Path sameName = nvrtc("c", 13, 0);
        withDriver(13000).environment("LD_LIBRARY_PATH", ChildJvm.join(path, sameName.getParent()))
                .run(Probe.class, "NVRTC")
                .cause("loaded " + sameName);
    }

    private Path nvrtc(String folder, int major, int minor) throws Exception {
        return RedistJars.nvrtc(dir.resolve(folder), major, minor)[0];
    }

    @Test
    void theCurandOfTheDriversCudaGoesFirst() throws Exception {
        assumeNotInstalled("CURAND");
        Path[] files = new Path[2];
        for (int i = 0; i < 2; i++) {
            files[i] = Libraries.elf(dir.resolve(i + "/libcurand.so.10"), "int curandCreateGenerator() { return 0; }"
                    + "int curandGetProperty(int which, int *v) { *v = which ? " + (4 - i) + " : 10; return 0; }");
        }
        String path = ChildJvm.join(files[0].getParent(), files[1].getParent());
        withDriver(12080).environment("LD_LIBRARY_PATH", path).run(Probe.class, "CURAND").cause("loaded " + files[1]);
        withDriver(13000).environment("LD_LIBRARY_PATH", path).run(Probe.class, "CURAND").cause("loaded " + files[0]);
        withDriver(12080).environment("LD_LIBRARY_PATH", files[0].getParent()).run(Probe.class, "CURAND")
                .has("loaded " + files[0], "is of a newer CUDA than the driver", "cuda-toolkit[curand]>=12,<12.9");
    }

    @Test
    void theNewestOfTheStandardFolders() throws Exception {
        assumeNotInstalled("CUFFT");
        cufft("local/cuda-12.9/lib64/libcufft.so.11");
        cufft("local/cuda-12.10/lib64/libcufft.so.11");
        withLocalAsUsrLocal(12040).run(Probe.class, "CUFFT")
                .cause("loaded /usr/local/cuda-12.10/lib64/libcufft.so.11 by standard folder");
    }

    @Test
    void theDriverFolderOfWsl() throws Exception {
        assumeNotInstalled("DRIVER");
        Libraries.driver(dir.resolve("wsl/lib/libcuda.so.1"), 13000, 0);
        ChildJvm.bare().mounts("-t|overlay|-o|lowerdir=" + dir + ":/usr/lib|none|/usr/lib").run(Probe.class, "DRIVER")
                .cause("loaded /usr/lib/wsl/lib/libcuda.so.1 by WSL");
    }

    @Test
    void theSystemsCacheOfLibraries() throws Exception {
        Path driver = Libraries.driver(dir.resolve("lib/libcuda.so.1"), 13000, 0);
        Child.tool(dir, "/sbin/ldconfig", "-X", "-i", "-C", dir.resolve("cache"), driver.getParent());
        ChildJvm.bare().mounts("--bind|" + dir.resolve("cache") + "|/etc/ld.so.cache").run(Probe.class, "DRIVER")
                .cause("loaded " + driver + " by /etc/ld.so.cache");
    }

    @Test
    void aVersionThatTheDriverCanRunGoesFirst() throws Exception {
        Path newer = cufft("home/lib64/libcufft.so.12");
        Path older = cufft("ld/libcufft.so.11");
        withDriver(12080).environment("CUDA_HOME", dir.resolve("home"))
                .environment("LD_LIBRARY_PATH", older.getParent())
                .run(Probe.class, "CUFFT").cause("loaded " + older);
        withDriver(13000).environment("CUDA_HOME", dir.resolve("home"))
                .environment("LD_LIBRARY_PATH", older.getParent())
                .run(Probe.class, "CUFFT").cause("loaded " + newer);
        withDriver(12080).property("ferrule.cuda.home", dir.resolve("home")).run(Probe.class, "CUFFT")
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
        ChildJvm.bare().environment("LD_LIBRARY_PATH", path).run(Probe.class, "DRIVER").cause("loaded " + good,
                "a/libcuda.so.1 is the toolkit's stub", "b/libcuda.so.1 is 32-bit", "c/libcuda.so.1 is truncated",
                "d/libcuda.so.1 is a broken symbolic link",
                "e/libcuda.so.1 is a library, but lacks the function cuInit");
    }

    @Test
    void onlyTheStubOfTheDriver() throws Exception {
        assumeNotInstalled("DRIVER");
        Path stub = Libraries.driver(dir.resolve("stubs/libcuda.so.1"), 13000, 34);
        ChildJvm.bare().environment("LD_LIBRARY_PATH", stub.getParent()).run(Probe.class, "DRIVER")
                .cause("No NVIDIA driver was found that this JVM can use", stub + " is the toolkit's stub")
                .remedy("stubs folder");
    }

    @Test
    void aSettingThatFailsIsFinal() throws Exception {
        Path good = cufft("ld/libcufft.so.12");
        ChildJvm jvm = withDriver(13000).environment("LD_LIBRARY_PATH", good.getParent());
        jvm.property("ferrule.cuda.home", dir).run(Probe.class, "CUFFT")
                .cause("No cuFFT was found in " + dir + ", the folder named by -Dferrule.cuda.home");
        jvm.environment("FERRULE_CUFFT", dir.resolve("gone.so")).run(Probe.class, "CUFFT")
                .cause("The cuFFT named by FERRULE_CUFFT cannot be loaded", "gone.so does not exist");
        jvm.property("ferrule.cufft", good).run(Probe.class, "CUFFT").cause("loaded " + good + " by -Dferrule.cufft");
    }

    @Test
    void aMissingLibraryAffectsNoOther() throws Exception {
        Path library = cufft("lib64/libcufft.so.11");
        withDriver(12040).property("ferrule.cuda.home", dir).run(Probe.class, "CUBLAS", "CUFFT", "DRIVER")
                .cause("No cuBLAS was found", "libcublas.so.12")
                .remedy("nvidia-cublas-cu12", "pip install \"cuda-toolkit[cublas]>=12,<12.5\"")
                .has("loaded " + library, "loaded " + dir.resolve("driver.so"));
    }

    @Test
    void aCompanionIsFoundBesideItsLibrary() throws Exception {
        Path lt = Libraries.exporting(dir.resolve("lib64/libcublasLt.so.13"), "cublasLtCreate");
        Path cublas = Libraries.exporting(dir.resolve("lib64/libcublas.so.13"), "cublasCreate_v2", lt);
        ChildJvm jvm = withDriver(13000).property("ferrule.cuda.home", dir);
        jvm.run(Probe.class, "CUBLAS").cause("loaded " + cublas, "with [" + lt + "]");
        Files.delete(lt);
        jvm.run(Probe.class, "CUBLAS").cause(cublas + " needs libcublasLt.so.13");
    }

    @Test
    void aDependencyOfTheWrongWidth() throws Exception {
        Path helper = Libraries.exporting(dir.resolve("build/libhelper.so"), "g");
        Path driver = Libraries.driver(dir.resolve("libcuda.so.1"), 13000, 0, helper);
        Path narrow = Libraries.exporting(dir.resolve("lib32/libhelper.so"), "g", "-m32");
        ChildJvm.bare().property("ferrule.driver", driver).environment("LD_LIBRARY_PATH", narrow.getParent())
                .run(Probe.class, "DRIVER")
                .cause(driver + " needs libhelper.so: " + narrow + " is 32-bit");
    }

    @Test
    void anUndefinedFunctionIsFoundBeforeItIsCalled() throws Exception {
        Path driver = Libraries.elf(dir.resolve("libcuda.so.1"), "int gone(void); int cuInit() { return gone(); }");
        ChildJvm.bare().property("ferrule.driver", driver).run(Probe.class, "DRIVER").cause("undefined symbol", "gone");
    }
}
