package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.File;
import jcuda.driver.CUcontext;
import org.junit.jupiter.api.Test;

/** JCuda's jar beside Ferrule's, as a transitive dependency puts it there. */
@HostOnly
class ShadowingTest {
    private static final String JCUDA = System.getProperty("ferrule.test.jcuda.jar");
    private static final String OURS = System.getProperty("java.class.path");

    @Test
    void aheadOfFerruleItIsNamedInEachErrorAndByTheDoctor() {
        String classPath = JCUDA + File.pathSeparator + OURS;
        Child.Result doctor = ChildJvm.of("ferrule.internal.doctor.Main", "doctor").classPath(classPath).run();
        assertEquals(1, doctor.exitCode, doctor.output);
        String errors = ChildJvm.of(Caller.class).classPath(classPath).output();
        assertEquals(3, errors.split("UnsatisfiedLinkError: JCuda's classes").length - 1, errors);
        for (String output : new String[] {doctor.output, errors}) {
            assertTrue(output.matches("(?s).*jcuda.jar come before Ferrule's in \\S*" + ChildJvm.JAR.getFileName()
                    + ".*<exclusion><groupId>org.jcuda</groupId>.*"), output);
        }
    }

    @Test
    void behindFerruleItDoesNoHarm() {
        assertEquals("", ChildJvm.of(Caller.class).classPath(OURS + File.pathSeparator + JCUDA).output()
                .replaceAll("(?m)^(WARNING|java.lang.IllegalArgumentException).*", "").trim());
    }

    static final class Caller {
        private Caller() {
        }

        public static void main(String[] args) {
            for (Runnable call : new Runnable[] {Device::open, Device::count, () -> Device.wrap(new CUcontext())}) {
                try {
                    call.run();
                } catch (LinkageError | IllegalArgumentException e) {
                    System.out.println(e);
                }
            }
        }
    }
}
