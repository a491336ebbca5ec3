package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static jcuda.driver.CUevent_flags.*;
import static jcuda.driver.CUipcMem_flags.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.testing.ChildJvm;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.Base64;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUipcEventHandle;
import jcuda.driver.CUipcMemHandle;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("memory and events shared between processes")
class IpcTest {
    @Test
    void anotherJvmWaitsForOurEventAndChangesOurMemory() {
        CUdeviceptr memory = DeviceData.upload(new int[] {40, 0});
        CUevent written = new CUevent();
        cuEventCreate(written, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
        Cleanup.afterTest(() -> cuEventDestroy(written));
        cuEventRecord(written, null);
        CUipcMemHandle memoryHandle = filled(new CUipcMemHandle(), handle -> cuIpcGetMemHandle(handle, memory));
        CUipcEventHandle eventHandle = filled(new CUipcEventHandle(), handle -> cuIpcGetEventHandle(handle, written));
        Base64.Encoder text = Base64.getEncoder();

        ChildJvm.of(Peer.class, text.encodeToString(memoryHandle.reserved), text.encodeToString(eventHandle.reserved))
                .output();

        assertArrayEquals(new int[] {40, 42}, DeviceData.ints(memory, 2));
    }

    /** Writes the first int plus two to the second. */
    static final class Peer {
        private Peer() {
        }

        public static void main(String[] handles) {
            setExceptionsEnabled(true);
            cuInit(0);
            cuCtxSetCurrent(TestDevice.context());
            CUipcMemHandle memoryHandle = new CUipcMemHandle();
            memoryHandle.reserved = Base64.getDecoder().decode(handles[0]);
            CUipcEventHandle eventHandle = new CUipcEventHandle();
            eventHandle.reserved = Base64.getDecoder().decode(handles[1]);
            CUdeviceptr memory = new CUdeviceptr();
            cuIpcOpenMemHandle(memory, memoryHandle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
            CUevent written = filled(new CUevent(), event -> cuIpcOpenEventHandle(event, eventHandle));

            cuEventSynchronize(written);
            cuMemsetD32(memory.withByteOffset(Sizeof.INT), DeviceData.ints(memory, 1)[0] + 2, 1);
            cuCtxSynchronize();

            cuEventDestroy(written);
            cuIpcCloseMemHandle(memory);
        }
    }
}
