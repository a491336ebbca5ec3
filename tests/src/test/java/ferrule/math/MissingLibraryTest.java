package ferrule.math;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ferrule.examples.VectorAdd;
import ferrule.internal.loader.CudaLibrary;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcufft.JCufft;
import jcuda.jcurand.JCurand;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each library is loaded by its own classes alone. */
@HostOnly
class MissingLibraryTest {
    @ParameterizedTest
    @ValueSource(strings = {"cublas", "curand", "cufft"})
    void aMissingLibraryAffectsOnlyItsOwnClasses(String missing, @TempDir Path folder) {
        ChildJvm child = ChildJvm.of(MissingLibraryTest.class);
        for (String library : new String[] {"cublas", "curand", "cufft"}) {
            child.property("ferrule." + library, library.equals(missing) ? folder.resolve("absent").toString()
                    : System.getProperty("ferrule.test.echo"));
        }
        String output = child.output();
        for (String facade : new String[] {"JCudaDriver", "JCublas2", "JCublas", "JCurand", "JCufft"}) {
            String outcome = facade.toLowerCase(Locale.ROOT).contains(missing) ? " is missing" : " works";
            assertTrue(output.contains(facade + outcome + ", and again" + outcome), output);
        }
    }

    @Test
    void theErrorSaysHowToInstallTheLibrary() {
        assumeFalse(CudaLibrary.CUFFT.isAvailable(), "this machine has cuFFT");
        String message = assertThrows(UnsatisfiedLinkError.class, JCufft::initialize).getMessage();
        assertTrue(message.contains("cuFFT") && message.contains("cuda-toolkit[cufft]"), message);
    }

    @Test
    void aProgramForTheDriverLoadsNoneOfTheirClasses() {
        String loaded = ChildJvm.of(VectorAdd.class).option("-verbose:class").output();
        assertTrue(loaded.contains("jcuda.driver.JCudaDriver"));
        Matcher theirs = Pattern.compile("(jcuda\\.j|ferrule\\.internal\\.)(cublas|curand|cufft|math|legacyblas)\\S*")
                .matcher(loaded);
        assertFalse(theirs.find(), theirs::group);
    }

    public static void main(String[] arguments) {
        report("JCublas2", () -> JCublas2.cublasGetProperty(0, new int[1]));
        report("JCublas", JCublas::cublasGetError);
        report("JCurand", () -> JCurand.curandGetVersion(new int[1]));
        report("JCufft", () -> JCufft.cufftGetVersion(new int[1]));
        report("JCudaDriver", () -> JCudaDriver.cuInit(0));
    }

    private static void report(String facade, IntSupplier call) {
        System.out.println(facade + outcome(call) + ", and again" + outcome(call));
    }

    private static String outcome(IntSupplier call) {
        try {
            return call.getAsInt() == 0 ? " works" : " fails";
        } catch (UnsatisfiedLinkError e) {
            return " is missing";
        }
    }
}
