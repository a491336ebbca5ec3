package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.safety.Refusals.assertRefused;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.CudaLibrary;
import ferrule.math.MathFixtures;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.jcudnn.cudnnCallback;
import jcuda.jcudnn.cudnnDebug;
import jcuda.jcudnn.cudnnSeverity;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** Versions, streams, failures and the log. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class HandleTest extends CudnnFixture {
    @Test
    void versionsAreNoStatuses() {
        int[] parts = IntStream.range(0, 3).map(part -> intOf(value -> cudnnGetProperty(part, value))).toArray();
        assertEquals(9, parts[0]);
        assertEquals(parts[0] * 10_000 + parts[1] * 100 + parts[2], cudnnGetVersion());
        assertEquals(parts[0] * 1000 + parts[1] * 10, CudaLibrary.CUDNN.version());
        assertTrue(cudnnGetCudartVersion() >= 12_000 && cudnnGetMaxDeviceVersion() >= 900);
        assertEquals("CUDNN_STATUS_BAD_PARAM", cudnnGetErrorString(CUDNN_STATUS_BAD_PARAM));
        assertArrayEquals(new int[4],
                ints(cudnnGraphVersionCheck(), cudnnOpsVersionCheck(), cudnnCnnVersionCheck(), cudnnAdvVersionCheck()));
    }

    @Test
    void workGoesToTheHandlesStream() {
        cudaStream_t stream = MathFixtures.stream();
        cudnnSetStream(handle, stream);
        assertEquals(stream, filled(new cudaStream_t(), found -> cudnnGetStream(handle, found)));
        Tensor y = blank(1, 1, 1, 8);
        cudnnSetTensor(handle, y.descriptor(), y.memory, scalar(3));
        assertEquals(0, cudaStreamSynchronize(stream));
        assertEquals(3, DeviceData.floats(y.memory, 8)[7]);
        cudnnSetStream(handle, null);
        assertEquals(new cudaStream_t(), filled(MathFixtures.stream(), found -> cudnnGetStream(handle, found)));
    }

    private static int setNegativeSize() {
        return cudnnSetTensor4dDescriptor(tensorDescriptor(), CUDNN_TENSOR_NCHW, FLOAT, -1, 1, 1, 1);
    }

    @Test
    void aFailureHasCudnnsOwnReason() {
        assertRefused(CudaException.class, HandleTest::setNegativeSize,
                "CUDNN_STATUS_BAD_PARAM in cudnnSetTensor4dDescriptor: ", "n <= 0");
    }

    @Test
    void theCallbackGetsWholeMessagesAndTheUsersObject() {
        List<String> messages = new CopyOnWriteArrayList<>();
        List<cudnnDebug> details = new CopyOnWriteArrayList<>();
        Object token = new Object();
        cudnnCallback callback = new cudnnCallback() {
            @Override
            public void call(int severity, Object user, cudnnDebug debug, String message) {
                messages.add(cudnnSeverity.stringFor(severity) + " " + (user == token) + " " + message);
                details.add(debug);
            }
        };
        Tensor y = blank(1, 1, 1, 8);
        cudnnTensorDescriptor descriptor = y.descriptor();
        cudnnSetCallback(CUDNN_SEV_ERROR_EN | CUDNN_SEV_INFO_EN, token, callback);
        Cleanup.afterTest(() -> cudnnSetCallback(0, null, null));
        System.gc();
        cudnnScaleTensor(handle, descriptor, y.memory, one());
        assertTrue(messages.get(0).matches("(?s)CUDNN_SEV_INFO true [^\n]*cudnnScaleTensor.*\n.*alpha.*Process=.*"),
                messages::toString);
        assertEquals(handle, details.get(0).handle);
        assertEquals(cudnnGetVersion(), details.get(0).cudnn_version);
        assertThrows(CudaException.class, HandleTest::setNegativeSize);
        assertTrue(messages.stream().anyMatch(it -> it.startsWith("CUDNN_SEV_ERROR true") && it.contains("n <= 0")),
                messages::toString);

        Object[] user = new Object[1];
        cudnnCallback[] found = new cudnnCallback[1];
        assertEquals(CUDNN_SEV_INFO_EN, intOf(mask -> cudnnGetCallback(mask, user, found)) & CUDNN_SEV_INFO_EN);
        assertSame(callback, found[0]);
        assertSame(token, user[0]);
        cudnnSetCallback(0, null, null);
        cudnnGetCallback(null, null, found);
        assertNull(found[0]);
    }
}
