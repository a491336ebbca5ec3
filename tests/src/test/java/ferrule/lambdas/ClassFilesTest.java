package ferrule.lambdas;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.loader.Jars;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Class files from other compilers, changed by tools, and packed in other ways. No child JVM gets a flag for it. */
@HostOnly
class ClassFilesTest {
    private static final Path ROOT = Paths.get(System.getProperty("ferrule.test.root", ""));
    private static final Path TOOLS = ROOT.resolve("tests/target/tools");
    private static final Path JACOCO = TOOLS.resolve("org.jacoco.agent-runtime.jar");
    private static final Path SOURCES = ROOT.resolve("tests/src/test/resources/ferrule/lambdas");
    private static final String MAIN = "shop.Prices";
    private static final String PRICES = "[4, 8, 10]";

    private static Path source;
    private static Path classes;

    @TempDir
    Path folder;

    @BeforeAll
    static void compile(@TempDir Path shared) throws IOException {
        // So many rounds that the fields are read in both of Ferrule's ways.
        source = Javac.write(shared.resolve("shop/Prices.java"),
                "package shop;",
                "public class Prices {",
                "    private static final int[] FEES = {1, 2};",
                "    private int factor = 3;",
                "    public static void main(String[] arguments) {",
                "        Prices prices = new Prices();",
                "        java.util.function.IntUnaryOperator price = i -> prices.factor * (i + 1) + FEES[i % 2];",
                "        int[] out = new int[3];",
                "        try (ferrule.Device gpu = ferrule.Device.open()) {",
                "            for (int round = 0; round < 120; round++) {",
                "                gpu.forEach(3, i -> out[i] = i < 0 ? 0 : price.applyAsInt(Math.floorMod(i, 3)));",
                "            }",
                "        }",
                "        System.out.println(java.util.Arrays.toString(out));",
                "    }",
                "}");
        classes = Files.createDirectory(shared.resolve("classes"));
        Javac.compile(classes, source);
    }

    private static ChildJvm jvm() {
        return ChildJvm.bare().option("-XX:+AllowUserSignalHandlers").property("ferrule.driver", "sim")
                .property("ferrule.cuda.home", System.getProperty("ferrule.cuda.home"))
                .property("ferrule.cache.dir", System.getProperty("ferrule.cache.dir"));
    }

    private static Child.Result run(ChildJvm jvm, Object main, Object... classPath) {
        return jvm.start(Arrays.asList("-cp", ChildJvm.join(ChildJvm.JAR, ChildJvm.SIM_JAR, ChildJvm.join(classPath)),
                main.toString())).await().exitsWith(0);
    }

    @Test
    void underACoverageAgent() {
        run(jvm().option("-javaagent:" + JACOCO + "=output=none,includes=shop.*"), MAIN, classes).has(PRICES);
    }

    @Test
    void instrumentedOnDisk() {
        jvm().jar(TOOLS.resolve("org.jacoco.cli-nodeps.jar"), "instrument", classes, "--dest", folder).exitsWith(0);
        run(jvm().property("jacoco-agent.output", "none"), MAIN, folder, JACOCO).has(PRICES);
    }

    @Test
    void inAModuleThatOpensNothing() throws IOException {
        assumeTrue(ChildJvm.javaVersion() >= 9, "Java 8 has no module path");
        Path module = Files.createDirectory(folder.resolve("shop"));
        Javac.compile(module, "-p", ChildJvm.JAR, source,
                Javac.write(folder.resolve("module-info.java"), "module shop { requires ferrule; }"));
        jvm().start(Arrays.asList("-p", ChildJvm.join(ChildJvm.JAR, ChildJvm.SIM_JAR, module), "-m", "shop/" + MAIN))
                .await().exitsWith(0).has(PRICES);
    }

    @Test
    void inANestedJar() throws IOException {
        assumeTrue(ChildJvm.javaVersion() >= 17, "Spring Boot 3 needs Java 17");
        Map<String, byte[]> shop = Jars.read();
        shop.put("shop/Prices.class", Files.readAllBytes(classes.resolve("shop/Prices.class")));
        Map<String, byte[]> files = Jars.read(Paths.get(System.getProperty("ferrule.test.springLoader.jar")));
        for (Path jar : Arrays.asList(Jars.write(folder.resolve("shop.jar"), shop), ChildJvm.JAR, ChildJvm.SIM_JAR)) {
            files.put("BOOT-INF/lib/" + jar.getFileName(), Files.readAllBytes(jar));
        }
        Jars.withManifest(files, "Main-Class: org.springframework.boot.loader.launch.JarLauncher",
                "Start-Class: " + MAIN);
        jvm().jar(Jars.write(folder.resolve("boot.jar"), files)).exitsWith(0).has(PRICES);
    }

    @Test
    void recordsAndSwitchExpressionsStraightFromSource() {
        assumeTrue(ChildJvm.javaVersion() >= 17, "the source is Java 17");
        run(jvm(), SOURCES.resolve("Java17.java"), folder).has("agrees: true", "IllegalArgumentException: re is NaN");
    }

    @Test
    void patternsAndHalfPrecisionOfJava25() throws IOException {
        run(jvm().javaHome(Jdks.from24()), SOURCES.resolve("Java25.java"), folder).has("agrees: true");
    }

    @Test
    void fromKotlin() {
        Path library = TOOLS.resolve("kotlin-stdlib.jar");
        jvm().start(Arrays.asList("-cp", TOOLS + "/*", "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"), "-no-stdlib",
                "-no-reflect", "-cp", ChildJvm.join(ChildJvm.JAR, library), "-d", folder, SOURCES.resolve("Kernels.kt"))
                .await().exitsWith(0);
        run(jvm(), "KernelsKt", folder, library).has("[13.0, 15.0, 17.0]",
                "java.lang.IllegalArgumentException: x is too large at 2 in Kernels.kt");
    }
}
