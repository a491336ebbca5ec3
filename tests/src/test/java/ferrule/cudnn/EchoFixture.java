package ferrule.cudnn;

import static ferrule.testing.Outputs.filled;
import static jcuda.driver.JCudaDriver.cuMemAlloc;

import ferrule.internal.lifetime.Handles;
import ferrule.math.EchoedLibraries;
import ferrule.testing.HostOnly;
import jcuda.NativePointerObject;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.BeforeAll;

/** {@link CudnnFixture} on the simulator, with a library in cuDNN's place that does only what a test has it do. */
@HostOnly
abstract class EchoFixture extends CudnnFixture {
    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    /** Gives it a value, as if other code had created it. */
    static <T extends NativePointerObject> T foreign(T object) {
        return Handles.assign(object, 0x7777_0000L, null);
    }

    /** Device memory for the test to free. */
    static CUdeviceptr allocate(long bytes) {
        return filled(new CUdeviceptr(), memory -> cuMemAlloc(memory, bytes));
    }
}
