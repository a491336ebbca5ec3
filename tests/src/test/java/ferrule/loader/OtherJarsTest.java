package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcusolver.JCusolverSp;
import jcuda.jcusolver.cusolverSpHandle;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * JCuda's jars for cuSPARSE, cuSOLVER and cuDNN beside Ferrule's. The three native libraries and the classes for
 * cuSPARSE are JCuda's own; a small class stands for each of the other two jars.
 */
@OnLinuxHost
class OtherJarsTest {
    private static final Path JARS = Paths.get(System.getProperty("ferrule.test.jcuda.jar")).getParent();
    private static final Path SPARSE = JARS.resolve("jcusparse.jar");
    private static final String NATIVES = ChildJvm.join(JARS.resolve("jcusparse-natives.jar"),
            JARS.resolve("jcusolver-natives.jar"), JARS.resolve("jcudnn-natives.jar"));
    private static final String OURS = ChildJvm.join(ChildJvm.JAR, ChildJvm.SIM_JAR, ChildJvm.TESTS);

    @TempDir
    static Path folder;
    private static Path others;

    @BeforeAll
    static void build() throws Exception {
        Path sources = Paths.get(OtherJarsTest.class.getResource("beside").toURI());
        for (String name : "cusparse.so.12 cusolver.so.11 cusolverMg.so.11 cudnn.so.9 cudnn_graph.so.9".split(" ")) {
            Libraries.elf(folder.resolve("lib" + name), "#include \"" + sources.resolve("nvidia.c") + "\"",
                    "-Wl,--default-symver");
        }
        others = Files.createDirectory(folder.resolve("others"));
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, messages, messages, "-cp", OURS, "-d",
                others.toString(), sources.resolve("JCusolverSp.java").toString(),
                sources.resolve("JCudnn.java").toString()), messages::toString);
    }

    @ParameterizedTest
    @CsvSource({"true, true", "false, false", "true, false", "false, true"})
    void aProgramRunsWhicheverJarsComeFirst(boolean sparseFirst, boolean othersFirst) {
        Object sparse = sparseFirst ? SPARSE : ChildJvm.JAR.normalize();
        Object rest = othersFirst ? others : ChildJvm.JAR.normalize();
        child(sparseFirst, othersFirst).run(Program.class).has("JCusparse from " + sparse,
                "JCusolverSp from " + rest, "JCudnn from " + rest,
                "permutation ends with 2", "solver found 32", "nativePointer=0x77");
    }

    @Test
    void theDoctorStillReportsTheLibraries() {
        child(true, true).run(ferrule.internal.doctor.Main.class, "doctor").has("cuSPARSE", "cuSOLVER", "cuDNN");
    }

    private static ChildJvm child(boolean sparseFirst, boolean othersFirst) {
        List<Object> path = new ArrayList<>(Arrays.asList(OURS, NATIVES));
        path.add(sparseFirst ? 0 : path.size(), SPARSE);
        path.add(othersFirst ? 0 : path.size(), others);
        // JCuda's native code draws warnings from the checks of JNI calls.
        return ChildJvm.bare().option("-XX:-CheckJNICalls").classPath(path.toArray())
                .environment("LD_LIBRARY_PATH", folder).property("ferrule.driver", "sim")
                .property("ferrule.cusparse", folder.resolve("libcusparse.so.12"))
                .property("ferrule.cusolver", folder.resolve("libcusolver.so.11"))
                .property("ferrule.cudnn", folder.resolve("libcudnn.so.9"));
    }

    /** Passes memory and a descriptor from each library to the next. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) {
            JCusparse.setExceptionsEnabled(true);
            for (Class<?> type : new Class<?>[] {JCusparse.class, JCusolverSp.class, JCudnn.class}) {
                System.out.println(type.getSimpleName() + " from " + ChildJvm.locationOf(type));
            }
            Pointer pinned = new Pointer();
            JCuda.cudaMallocHost(pinned, 16);
            cusparseHandle sparse = new cusparseHandle();
            JCusparse.cusparseCreate(sparse);
            JCusparse.cusparseCreateIdentityPermutation(sparse, 3, pinned.withByteOffset(4));
            int last = pinned.getByteBuffer().order(ByteOrder.nativeOrder()).getInt(12);
            System.out.println("permutation ends with " + last);

            cusparseMatDescr descr = new cusparseMatDescr();
            JCusparse.cusparseCreateMatDescr(descr);
            JCusparse.cusparseSetMatType(descr, 3);
            int[] result = new int[1];
            Pointer indices = Pointer.to(new int[] {0, 1, 2, 3});
            cusolverSpHandle solver = new cusolverSpHandle();
            JCusolverSp.cusolverSpCreate(solver);
            JCusolverSp.cusolverSpXcsrissymHost(solver, 3, 3, descr, indices, indices.withByteOffset(4), indices,
                    Pointer.to(result));
            System.out.println("solver found " + result[0]);

            cudnnTensorDescriptor tensor = new cudnnTensorDescriptor();
            JCudnn.cudnnCreateTensorDescriptor(tensor);
            System.out.println(tensor);
        }
    }
}
