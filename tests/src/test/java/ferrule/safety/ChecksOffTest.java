package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.TestDevice;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

class ChecksOffTest {
    @Test
    void thePropertyLetsACopyPassTheEndOfABufferButNeverOfAnArray() {
        assertTrue(ChildJvm.of(ChecksOffTest.class).output().contains("refused"));
        assertTrue(ChildJvm.of(ChecksOffTest.class).property("ferrule.checks", "false").output().contains("copied 9"));
    }

    public static void main(String[] arguments) {
        cuInit(0);
        cuCtxSetCurrent(TestDevice.context());
        CUdeviceptr device = DeviceData.upload(new byte[] {1, 2, 3, 4, 9});
        Refusals.assertWrong(() -> cuMemcpyDtoH(Pointer.to(new byte[4]), device, 5), "cuMemcpyDtoH: dstHost");
        ByteBuffer whole = ByteBuffer.allocateDirect(5);
        ByteBuffer start = whole.duplicate();
        ((Buffer) start).limit(4);
        try {
            cuMemcpyDtoH(Pointer.to(start.slice()), device, 5);
            System.out.println("copied " + whole.get(4));
        } catch (IllegalArgumentException e) {
            System.out.println("refused");
        }
    }
}
