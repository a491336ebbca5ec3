package ferrule.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.Scope;
import ferrule.testing.HostOnly;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.xml.sax.InputSource;

/** Each snippet of the manual is quoted from a file that is built, or is compiled here. One that prints is also run. */
@HostOnly
class SnippetsTest {
    private static final String IMPORTS = imports("import ", "ferrule", "java.nio.file", "java.time", "java.util",
            "java.util.concurrent", "java.util.stream", "jcuda", "jcuda.jcublas", "jcuda.jcudnn", "jcuda.jcusolver",
            "jcuda.jcusparse")
            + imports("import static jcuda.", "cudaDataType", "runtime.JCuda", "jcublas.JCublas2",
            "jcublas.cublasFillMode", "jcublas.cublasOperation", "jcudnn.JCudnn", "jcudnn.cudnnBackendAttributeName",
            "jcudnn.cudnnBackendAttributeType", "jcusolver.JCusolverDn", "jcusparse.JCusparse",
            "jcusparse.cusparseIndexBase", "jcusparse.cusparseIndexType", "jcusparse.cusparseOperation",
            "jcusparse.cusparseSpMVAlg");

    @TempDir
    static Path classes;

    private static String imports(String start, String... names) {
        return Arrays.stream(names).map(name -> start + name + ".*; ").collect(Collectors.joining());
    }

    static Stream<Snippet> java() {
        return Snippet.all().stream().filter(snippet -> snippet.language.equals("java") && snippet.origin == null);
    }

    static Stream<Snippet> printing() {
        return java().filter(snippet -> snippet.code.contains("System.out") || !snippet.output().isEmpty());
    }

    /** Nothing here compiles Kotlin, so it has to be quoted. */
    static Stream<Snippet> quoted() {
        return Snippet.all().stream().filter(snippet -> snippet.origin != null || snippet.language.equals("kotlin"));
    }

    static Stream<Snippet> xml() {
        return Snippet.all().stream().filter(snippet -> snippet.language.equals("xml"));
    }

    @BeforeAll
    static void compile() throws IOException {
        List<String> arguments = new ArrayList<>(Arrays.asList("-encoding", "UTF-8", "-proc:none", "-cp",
                System.getProperty("java.class.path"), "-d", classes.toString()));
        for (Snippet snippet : java().collect(Collectors.toList())) {
            String source = IMPORTS + "public class " + snippet.className() + " { public Device gpu;"
                    + " public Scope scope; " + snippet.given + " public Object run() throws Exception { if (true) {\n"
                    + snippet.code + "} return null; } }";
            arguments.add(Files.write(classes.resolve(snippet.className() + ".java"), source.getBytes(UTF_8))
                    .toString());
        }
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, messages, messages,
                arguments.toArray(new String[0])), messages.toString());
    }

    @ParameterizedTest
    @MethodSource("printing")
    void printsWhatItsCommentsSay(Snippet snippet) throws Exception {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        PrintStream standard = System.out;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()},
                getClass().getClassLoader()); Device gpu = Device.open(); Scope scope = gpu.scope()) {
            Class<?> type = loader.loadClass(snippet.className());
            Object instance = type.getConstructor().newInstance();
            type.getField("gpu").set(instance, gpu);
            type.getField("scope").set(instance, scope);
            System.setOut(new PrintStream(output, true, "UTF-8"));
            type.getMethod("run").invoke(instance);
        } finally {
            System.setOut(standard);
        }
        assertEquals(snippet.output(), Arrays.asList(output.toString("UTF-8").split("\\R")));
    }

    @ParameterizedTest
    @MethodSource("quoted")
    void isInTheFileThatItQuotes(Snippet snippet) {
        assertTrue(snippet.origin != null, "say where it is quoted from");
        assertTrue(Snippet.read(snippet.origin).replaceAll("\\s", "").contains(snippet.code.replaceAll("\\s", "")),
                "it differs from " + snippet.origin);
    }

    @ParameterizedTest
    @MethodSource("xml")
    void isWellFormed(Snippet snippet) throws Exception {
        assertTrue(DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(
                new StringReader("<all>" + snippet.code + "</all>"))).getDocumentElement().hasChildNodes());
    }
}
