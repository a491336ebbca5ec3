package ferrule.cusolver;

import static ferrule.cusolver.Solvers.ok;
import static ferrule.safety.Refusals.assertWrong;
import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusolver.JCusolverDn.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.internal.core.Abi;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import ferrule.math.EchoedLibraries;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverStatus;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the library is given when a workspace is shorter than its size query asks. */
@HostOnly
@WithContext
class LentWorkspaceTest {
    private static final int ASKED = 100;

    private cusolverDnHandle handle;
    private CUdeviceptr memory;

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @BeforeEach
    void prepare() {
        handle = Solvers.dense();
        memory = DeviceData.zeros(ASKED * Double.BYTES);
        answerWith(0);
        Echo.always("cusolverDnGetStream", c -> 0);
    }

    private static void answerWith(int status) {
        Echo.always("cusolverDnDgeqrf_bufferSize", c -> {
            assertArrayEquals(new long[] {3, 2, 4}, new long[] {c[1], c[2], c[4]});
            Memory.put(c[5], Integer.BYTES, ASKED);
            return status;
        });
    }

    private int factor(int lwork) {
        return cusolverDnDgeqrf(handle, 3, 2, memory, 4, memory, memory, lwork, memory);
    }

    @Test
    void deviceMemoryIsLentForTheCall() throws Exception {
        long[] lent = new long[1];
        ok(Echo.expect("cusolverDnDgeqrf", c -> {
            lent[0] = c[6];
            assertEquals(ASKED, c[7]);
            return DriverNative.cuMemsetD8_v2(lent[0], (byte) 1, ASKED * Double.BYTES);
        }, () -> factor(ASKED - 1)));
        assertArrayEquals(new long[ASKED], DeviceData.longs(memory, ASKED));
        assertNotEquals(0, DriverNative.cuMemFree_v2(lent[0]), "it has been freed");
    }

    @Test
    void allElseReachesTheLibraryAsItIs() throws Exception {
        assertUnchanged(ASKED);
        assertUnchanged(-1);
        answerWith(cusolverStatus.CUSOLVER_STATUS_INVALID_VALUE);
        assertUnchanged(1);
    }

    private void assertUnchanged(int lwork) throws Exception {
        ok(Echo.expect("cusolverDnDgeqrf", c -> {
            assertArrayEquals(new long[] {Handles.value(memory), lwork}, new long[] {c[6], (int) c[7]});
            return 0;
        }, () -> factor(lwork)));
    }

    @Test
    void hostMemoryIsLentToo() throws Exception {
        Echo.always("cusolverDnXpotrf_bufferSize", c -> {
            Memory.put(c[8], Abi.WORD, 8);
            return Memory.yielding(c[9], ASKED);
        });
        byte[] own = new byte[8];
        ok(Echo.expect("cusolverDnXpotrf", c -> {
            assertArrayEquals(new long[] {Handles.value(memory), 8, ASKED}, new long[] {c[8], c[9], c[11]});
            return Memory.yielding(c[10], Long.BYTES, -1);
        }, () -> cusolverDnXpotrf(handle, null, 0, 2, CUDA_R_64F, memory, 2, CUDA_R_64F, memory, 8, Pointer.to(own),
                own.length, memory)));
        assertArrayEquals(new byte[8], own);
    }

    @Test
    void aCaptureCanBeLentNothing() {
        CUstream stream = TestDevice.nonBlockingStream();
        Echo.always("cusolverDnGetStream", c -> Memory.yielding(c[1], Handles.value(stream)));
        CUgraph graph = new CUgraph();
        cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED);
        ok(factor(ASKED));
        assertWrong(() -> factor(1), "cusolverDnDgeqrf: Workspace is said to be smaller than the 800 bytes");
        cuStreamEndCapture(stream, graph);
        cuGraphDestroy(graph);
    }
}
