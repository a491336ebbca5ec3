package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import java.util.Base64;
import jcuda.Pointer;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaIpcEventHandle;
import jcuda.runtime.cudaIpcMemHandle;
import org.junit.jupiter.api.Test;

@NeedsGpu("memory and events shared between processes")
class IpcTest extends RuntimeFixture {
    @Test
    void anotherJvmWaitsForOurEventAndChangesOurMemory() {
        Pointer memory = upload(40, 0);
        cudaEvent_t written = new cudaEvent_t();
        cudaEventCreateWithFlags(written, cudaEventInterprocess | cudaEventDisableTiming);
        cudaEventRecord(written, null);
        byte[] memoryHandle = filled(new cudaIpcMemHandle(), it -> cudaIpcGetMemHandle(it, memory)).reserved;
        byte[] eventHandle = filled(new cudaIpcEventHandle(), it -> cudaIpcGetEventHandle(it, written)).reserved;
        Base64.Encoder text = Base64.getEncoder();
        ChildJvm.of(Peer.class, text.encodeToString(memoryHandle), text.encodeToString(eventHandle)).output();
        assertArrayEquals(new int[] {40, 42}, download(memory, 2));
    }

    /** Writes the first int plus two to the second. */
    static final class Peer {
        private Peer() {
        }

        public static void main(String[] handles) {
            setExceptionsEnabled(true);
            cudaIpcMemHandle memoryHandle = new cudaIpcMemHandle();
            memoryHandle.reserved = Base64.getDecoder().decode(handles[0]);
            cudaIpcEventHandle eventHandle = new cudaIpcEventHandle();
            eventHandle.reserved = Base64.getDecoder().decode(handles[1]);
            Pointer memory = new Pointer();
            cudaIpcOpenMemHandle(memory, memoryHandle, cudaIpcMemLazyEnablePeerAccess);
            cudaEventSynchronize(filled(new cudaEvent_t(), it -> cudaIpcOpenEventHandle(it, eventHandle)));
            cudaMemset(memory.withByteOffset(4), download(memory, 1)[0] + 2, 1);
            cudaDeviceSynchronize();
            cudaIpcCloseMemHandle(memory);
        }
    }
}
