package ferrule.loader;

import ferrule.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A library gets the other libraries of NVIDIA's that it is linked to, though no run path leads to them. */
@OnLinuxHost
class DependencyTest {
    @TempDir
    Path dir;

    /** cuSOLVER and what it needs, laid out as the wheels of that CUDA are. */
    private final class Wheels {
        final Path root;
        final Path jitLink;
        final Path blas;
        final Path sparse;
        final Path solver;
        private final int major;

        Wheels(String folder, int major) throws Exception {
            this.root = dir.resolve(folder + "/nvidia");
            this.major = major;
            jitLink = Libraries.exporting(file("nvjitlink", "libnvJitLink.so." + major), "nvJitLinkCreate");
            Path lt = Libraries.exporting(file("cublas", "libcublasLt.so." + major), "cublasLtCreate");
            blas = Libraries.exporting(file("cublas", "libcublas.so." + major), "cublasCreate_v2", lt);
            sparse = Libraries.elf(file("cusparse", "libcusparse.so.12"),
                    "int nvJitLinkCreate(void); int cusparseCreate() { return nvJitLinkCreate(); }", jitLink);
            solver = Libraries.exporting(file("cusolver", "libcusolver.so." + (major - 1)), "cusolverDnCreate",
                    jitLink, sparse, blas, lt);
        }

        private Path file(String wheel, String name) {
            return root.resolve(major == 12 ? wheel : "cu13").resolve("lib").resolve(name);
        }
    }

    private ChildJvm withDriver(int version) throws Exception {
        return ChildJvm.bare().property("ferrule.driver", Libraries.driver(dir.resolve("driver.so"), version, 0));
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 13})
    void theyAreFoundAmongTheWheels(int major) throws Exception {
        Wheels wheels = new Wheels("site", major);
        Object[] expected = {"loaded " + wheels.solver, wheels.jitLink, wheels.blas, wheels.sparse};
        withDriver(13000).property("ferrule.cuda.home", wheels.root).run(Probe.class, "CUSOLVER").cause(expected);
        withDriver(13000).property("ferrule.cusolver", wheels.solver).run(Probe.class, "CUSOLVER").cause(expected);
    }

    @ParameterizedTest
    @CsvSource({"12, 12040, nvidia-cublas-cu12, '[cublas]>=12,<12.5'", "13, 13000, nvidia-cublas, '[cublas]>=13,<13.1'",
        "12, 13000, nvidia-cublas-cu12, '[cublas]>=12,<12.10'"})
    void aMissingOneIsNamedWithItsPackage(int major, int driver, String wheel, String command) throws Exception {
        Wheels wheels = new Wheels("site", major);
        Files.delete(wheels.blas);
        withDriver(driver).property("ferrule.cuda.home", wheels.root).run(Probe.class, "CUSOLVER", "CUSPARSE")
                .cause(wheels.solver + " needs libcublas.so." + major + ", the cuBLAS of CUDA " + major)
                .remedy(wheel + " with", command, "-Dferrule.cublas=PATH").has("loaded " + wheels.sparse);
    }

    @Test
    void aDamagedOneIsExplained() throws Exception {
        Wheels wheels = new Wheels("site", 12);
        Libraries.truncate(wheels.jitLink, 1000);
        withDriver(12040).property("ferrule.cuda.home", wheels.root).run(Probe.class, "CUSPARSE")
                .cause(wheels.sparse + " needs libnvJitLink.so.12", wheels.jitLink + " is truncated");
    }

    @Test
    void theOneBesideItGoesBeforeAnOlderOneOnThePath() throws Exception {
        Wheels wheels = new Wheels("site", 12);
        Path older = Libraries.exporting(dir.resolve("old/libnvJitLink.so.12"), "__nvJitLinkCreate_12_0");
        ChildJvm jvm = withDriver(12040).property("ferrule.cusparse", wheels.sparse)
                .environment("LD_LIBRARY_PATH", older.getParent());
        jvm.run(Probe.class, "CUSPARSE", "NVJITLINK").cause("with [" + wheels.jitLink + "]")
                .has("loaded " + wheels.jitLink + " by dependency of another library");
        jvm.run(Probe.class, "NVJITLINK", "CUSPARSE").has("loaded " + older, "undefined symbol", "nvJitLinkCreate");
    }

    @Test
    void oneFromAnotherInstallationServes() throws Exception {
        Wheels wheels = new Wheels("site", 13);
        Path elsewhere = Libraries.copy(wheels.jitLink, dir.resolve("home/lib64/libnvJitLink.so.13"));
        Files.delete(wheels.jitLink);
        withDriver(13000).property("ferrule.cusparse", wheels.sparse).environment("CUDA_HOME", dir.resolve("home"))
                .run(Probe.class, "CUSPARSE").cause("loaded " + wheels.sparse, "with [" + elsewhere + "]");
    }

    @Test
    void itsOwnSettingChoosesIt() throws Exception {
        Wheels wheels = new Wheels("site", 13);
        Wheels other = new Wheels("other", 13);
        Path named = Files.move(other.blas, other.blas.resolveSibling("libcublas.so.13.1.0.3"));
        withDriver(13000).property("ferrule.cuda.home", wheels.root).property("ferrule.cublas", named)
                .run(Probe.class, "CUSOLVER").cause("loaded " + wheels.solver, named).lacks(wheels.blas.toString());
    }

    @Test
    void theCusparseOfTheDriversCudaGoesFirst() throws Exception {
        Wheels older = new Wheels("site", 12);
        Wheels newer = new Wheels("site", 13);
        withDriver(12080).environment("CUDA_HOME", newer.sparse.getParent()).environment("CUDA_PATH", older.root)
                .run(Probe.class, "CUSPARSE").cause("loaded " + older.sparse);
        withDriver(13000).property("ferrule.cuda.home", older.root).run(Probe.class, "CUSPARSE")
                .cause("loaded " + newer.sparse);
        withDriver(12080).property("ferrule.cuda.home", newer.sparse.getParent()).run(Probe.class, "CUSPARSE")
                .has("loaded " + newer.sparse, "is of a newer CUDA than the driver");
    }

    @Test
    void cusolverTakesNoCusparseOfAnotherCuda() throws Exception {
        Wheels older = new Wheels("site", 12);
        Wheels newer = new Wheels("other", 13);
        Files.delete(older.sparse);
        withDriver(13000).property("ferrule.cusolver", older.solver)
                .property("ferrule.cuda.home", newer.sparse.getParent()).run(Probe.class, "CUSOLVER")
                .cause("the cuSPARSE of CUDA 12: " + newer.sparse + " is of CUDA 13")
                .remedy("nvidia-cusparse-cu12");
    }
}
