package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.ChildJvm;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ferrule loads however a program is packed and started. */
@OnLinuxHost
class PackagingTest {
    private static final String SIMULATOR = "loaded ferrule/native/libferrule-sim-linux-x86_64.so";
    private static final int LOADERS = 4;

    @TempDir
    Path dir;

    private final ChildJvm jvm = ChildJvm.bare().property("ferrule.driver", "sim");

    /** Runs the doctor from several class loaders at once, as an application server would. */
    public static final class ManyLoaders {
        public static void main(String[] jars) throws Exception {
            URL[] urls = {Paths.get(jars[0]).toUri().toURL(), Paths.get(jars[1]).toUri().toURL()};
            List<Callable<Object>> applications = new ArrayList<>();
            for (int i = 0; i < LOADERS; i++) {
                ClassLoader loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
                applications.add(() -> loader.loadClass("ferrule.Diagnosis").getMethod("ofCuda").invoke(null));
            }
            ExecutorService threads = Executors.newCachedThreadPool();
            for (Future<Object> report : threads.invokeAll(applications)) {
                System.out.println(report.get());
            }
            threads.shutdown();
        }
    }

    @Test
    void aFatJar() throws Exception {
        Map<String, byte[]> files = Jars.withProbe(Jars.read(ChildJvm.JAR, ChildJvm.SIM_JAR), "");
        Jars.withManifest(files, "Main-Class: " + Probe.class.getName());
        jvm.jar(Jars.write(dir.resolve("fat.jar"), files), "DRIVER").exitsWith(0).cause(SIMULATOR);
    }

    @Test
    void aSpringBootJar() throws Exception {
        Map<String, byte[]> files = Jars.springBoot(ChildJvm.JAR, ChildJvm.SIM_JAR);
        jvm.jar(Jars.write(dir.resolve("boot.jar"), files), "DRIVER").exitsWith(0).cause(SIMULATOR);
    }

    @Test
    void theModulePath() throws Exception {
        assumeTrue(ChildJvm.javaVersion() >= 9, "Java 8 has no module path");
        List<String> launch = Arrays.asList("-p", ChildJvm.join(ChildJvm.JAR, ChildJvm.SIM_JAR), "-m", "ferrule");
        jvm.start(launch, "doctor").await().exitsWith(0).cause("CUDA works");
    }

    @Test
    void aRuntimeWithOnlyTheBaseModule() throws Exception {
        assumeTrue(ChildJvm.javaVersion() >= 9, "Java 8 has no modules");
        jvm.option("--limit-modules=java.base").property("ferrule.log", "debug").run(Probe.class, "DRIVER")
                .cause("ferrule: ").has(SIMULATOR);
    }

    @Test
    void severalClassLoaders() throws Exception {
        assertEveryLoaderWorks();
    }

    @Test
    void severalClassLoadersWithOneNamedBridge() throws Exception {
        byte[] bridge = Jars.read(ChildJvm.JAR).get(Libraries.BRIDGE);
        jvm.property("ferrule.library", Libraries.write(dir.resolve("libferrule.so"), bridge));
        assertEveryLoaderWorks();
    }

    private void assertEveryLoaderWorks() throws Exception {
        String output = jvm.property("ferrule.cuda.home", System.getProperty("ferrule.cuda.home"))
                .classPath(ChildJvm.TESTS)
                .start(ManyLoaders.class, ChildJvm.JAR.toString(), ChildJvm.SIM_JAR.toString()).await().exitsWith(0)
                .output;
        assertEquals(LOADERS, output.split("CUDA works", -1).length - 1, output);
        assertEquals(LOADERS, output.split("with .+libnvrtc-builtins", -1).length - 1, output);
    }

    @Test
    void theSimulatorsJarIsMissing() throws Exception {
        jvm.classPath(ChildJvm.JAR, ChildJvm.TESTS).run(Probe.class, "DRIVER")
                .cause("-Dferrule.driver=sim", "ferrule-sim jar is not on the class path")
                .remedy("io.ferrule:ferrule-sim");
    }

    @Test
    void aProgramsOwnLibraryComesFromTheLibraryPathBeforeTheJar() throws Exception {
        Libraries.exporting(dir.resolve("path/libown.so"), "f");
        Map<String, byte[]> files = new LinkedHashMap<>();
        files.put("lib/libown.so", new byte[0]);
        jvm.classPath(ChildJvm.JAR, ChildJvm.TESTS, Jars.write(dir.resolve("own.jar"), files))
                .property("java.library.path", dir.resolve("path")).run(Probe.class, "client:own").cause("loaded own");
    }

    @Test
    void aProgramsOwnLibraryComesFromTheJarWithItsDependency() throws Exception {
        Path helper = Libraries.exporting(dir.resolve("libhelper.so"), "g");
        Map<String, byte[]> files = new LinkedHashMap<>();
        files.put("lib/libown.so", Files.readAllBytes(Libraries.exporting(dir.resolve("libown.so"), "f", helper)));
        files.put("lib/linux/x86_64/libhelper.so", Files.readAllBytes(helper));
        jvm.classPath(ChildJvm.JAR, ChildJvm.TESTS, Jars.write(dir.resolve("own.jar"), files));
        jvm.run(Probe.class, "client:own:helper").cause("loaded own");
        jvm.run(Probe.class, "client:own").cause("The library own cannot be loaded", "needs libhelper.so");
    }

    @Test
    void aProgramsOwnLibraryThatIsNowhere() throws Exception {
        jvm.property("java.library.path", dir).run(Probe.class, "client:own")
                .cause("libown.so is neither on java.library.path")
                .has(dir + " (java.library.path): no libown.so", "lib/libown.so (class path): no such resource");
    }
}
