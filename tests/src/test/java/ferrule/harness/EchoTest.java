package ferrule.harness;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.CudaLibrary;
import ferrule.marshalling.Echo;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import org.junit.jupiter.api.Test;

@HostOnly
class EchoTest {
    @Test
    void aLibraryThatIsOpenCannotBeReplaced() {
        String output = ChildJvm.of(EchoTest.class).property("ferrule.driver", "sim")
                .property("ferrule.test.echo", System.getProperty("ferrule.test.echo")).output();

        assertTrue(output.contains("DRIVER is already open"), output);
    }

    public static void main(String[] arguments) {
        CudaLibrary.DRIVER.require();
        System.out.println(assertThrows(IllegalStateException.class, Echo::start).getMessage());
    }
}
