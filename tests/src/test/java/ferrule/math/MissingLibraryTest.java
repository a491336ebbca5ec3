package ferrule.math;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ferrule.examples.VectorAdd;
import ferrule.internal.loader.CudaLibrary;
import ferrule.testing.BoundLibrary;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.driver.JCudaDriver;
import jcuda.jcufft.JCufft;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each library is loaded by its own classes alone. */
@HostOnly
class MissingLibraryTest {
    static Stream<CudaLibrary> binaries() {
        return BoundLibrary.needingGpu().map(BoundLibrary::binary).distinct();
    }

    @ParameterizedTest
    @MethodSource("binaries")
    void aMissingLibraryAffectsOnlyItsOwnClasses(CudaLibrary missing, @TempDir Path folder) {
        ChildJvm child = ChildJvm.of(MissingLibraryTest.class);
        binaries().forEach(library -> child.property(library.setting(),
                library == missing ? folder.resolve("absent").toString() : System.getProperty("ferrule.test.echo")));
        String output = child.output();
        assertTrue(output.contains("the driver works"), output);
        BoundLibrary.needingGpu().filter(library -> library.facade != null).forEach(library -> {
            String outcome = library.binary() == missing ? " is missing" : " works";
            assertTrue(output.contains(library.facade + outcome + ", and again" + outcome), output);
        });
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
        String names = BoundLibrary.needingGpu().map(library -> library.name).collect(Collectors.joining("|"));
        Matcher theirs = Pattern.compile("(jcuda\\.j|ferrule\\.internal\\.)(math|" + names + ")\\S*").matcher(loaded);
        assertFalse(theirs.find(), theirs::group);
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (String facade : BoundLibrary.facades(BoundLibrary.needingGpu()).toArray(String[]::new)) {
            System.out.println(facade + outcome(facade) + ", and again" + outcome(facade));
        }
        System.out.println("the driver" + (JCudaDriver.cuInit(0) == 0 ? " works" : " fails"));
    }

    /** Calls a function that takes nothing but numbers, or else one that creates a handle. */
    private static String outcome(String facade) throws ReflectiveOperationException {
        Method function = Arrays.stream(Class.forName(facade).getMethods())
                .filter(method -> method.getName().startsWith("cu") && method.getReturnType() == int.class
                        && (takesNumbers(method) || method.getName().matches("cu[a-z]+[A-Z][a-z]Create")))
                .min(Comparator.comparing(Method::getName)).orElseThrow(NoSuchMethodException::new);
        Object[] zeros = !takesNumbers(function)
                ? new Object[] {function.getParameterTypes()[0].getConstructor().newInstance()}
                : Arrays.stream(function.getParameterTypes()).map(type -> type == int.class ? (Object) 0 : new int[1])
                        .toArray();
        try {
            return function.invoke(null, zeros).equals(0) ? " works" : " fails";
        } catch (InvocationTargetException e) {
            return e.getCause() instanceof UnsatisfiedLinkError ? " is missing" : " throws " + e.getCause();
        }
    }

    private static boolean takesNumbers(Method method) {
        return Arrays.asList(int.class, int[].class).containsAll(Arrays.asList(method.getParameterTypes()));
    }
}
