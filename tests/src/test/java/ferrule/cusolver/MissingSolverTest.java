package ferrule.cusolver;

import static jcuda.jcusolver.JCusolverDn.*;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.nio.file.Path;
import jcuda.LogLevel;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusolver.cusolverDnHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs set the switch at their start, whether or not they will use the library. */
@HostOnly
class MissingSolverTest {
    @Test
    void onlyTheFunctionsNeedTheLibrary(@TempDir Path folder) {
        String output = ChildJvm.of(MissingSolverTest.class).property("ferrule.cuda.home", folder).run().output;
        assertTrue(output.matches("(?s).*the switch is set.*UnsatisfiedLinkError: No cuSOLVER was found.*"
                + "cuda-toolkit\\[cusolver].*"), output);
    }

    public static void main(String[] arguments) {
        JCusolver.setExceptionsEnabled(true);
        JCusolver.setLogLevel(LogLevel.LOG_WARNING);
        System.out.println("the switch is set");
        cusolverDnCreate(new cusolverDnHandle());
    }
}
