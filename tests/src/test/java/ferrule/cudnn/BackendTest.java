package ferrule.cudnn;

import static ferrule.safety.Refusals.assertRefused;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnBackendAttributeName.*;
import static jcuda.jcudnn.cudnnBackendAttributeType.*;
import static jcuda.jcudnn.cudnnBackendDescriptorType.*;
import static jcuda.jcudnn.cudnnBackendHeurMode.CUDNN_HEUR_MODE_A;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.lifetime.Handles;
import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnBackendDescriptor;
import org.junit.jupiter.api.Test;

/** A convolution through the backend API, and its attributes in each kind of host memory. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class BackendTest extends CudnnFixture {
    private static final int[] INPUT = {2, 4, 5, 6};
    private static final int[] FILTER = {8, 4, 3, 3};
    private static final int[] OUTPUT = {2, 8, 5, 6};

    private cudnnBackendDescriptor graph() {
        return Backend.convolutionGraph(handle, Backend.tensor(Backend.X, INPUT), Backend.tensor(Backend.W, FILTER),
                Backend.tensor(Backend.Y, OUTPUT));
    }

    private static long number(cudnnBackendDescriptor descriptor, int name) {
        return longOf(value ->
                cudnnBackendGetAttribute(descriptor, name, CUDNN_TYPE_INT64, 1, null, Pointer.to(value)));
    }

    @Test
    void aConvolution() {
        cudnnBackendDescriptor plan = Backend.plan(handle, graph());
        Pointer workspace = space(number(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE));
        Tensor x = random(INPUT);
        Tensor w = random(FILTER);
        Tensor y = blank(OUTPUT);
        cudnnBackendExecute(handle, plan, Backend.variantPack(Pointer.to(x.memory, w.memory, y.memory), workspace));
        y.assertHolds(Reference.convolve(x.values, INPUT, w.values, FILTER, 1, 1), "y");

        cudnnBackendDescriptor tooSmall = Backend.variantPack(Pointer.to(x.memory, w.memory, x.memory), workspace);
        assertWrong(() -> cudnnBackendExecute(handle, plan, tooSmall),
                "cudnnBackendExecute: tensor 30 in variantPack needs 1920 bytes but has 960");
    }

    @Test
    void theCountOfAnArrayCanBeAskedForAlone() {
        cudnnBackendDescriptor heuristics = new Backend(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                .with(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph())
                .withEnum(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A).done();
        for (Pointer none : Arrays.asList(null, new Pointer())) {
            assertTrue(longOf(count -> cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                    CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, count, none)) > 1);
        }
    }

    @Test
    void valuesComeBackInAnArrayABufferOrPinnedMemory() {
        cudnnBackendDescriptor tensor = Backend.tensor(Backend.X, INPUT)
                .with(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, Pointer.to(new byte[] {1})).done();
        for (Pointer room : Arrays.asList(Pointer.to(new byte[64]), Pointer.to(ByteBuffer.allocateDirect(64)),
                DeviceData.pinned(64))) {
            assertEquals(4, longOf(count ->
                    cudnnBackendGetAttribute(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 8, count, room)));
            long[] dimensions = new long[4];
            room.getByteBuffer(0, 64).order(ByteOrder.nativeOrder()).asLongBuffer().get(dimensions);
            assertArrayEquals(new long[] {2, 4, 5, 6}, dimensions);
        }
        byte[] isVirtual = {0, 9};
        cudnnBackendGetAttribute(tensor, CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, null,
                Pointer.to(isVirtual));
        assertArrayEquals(new byte[] {1, 9}, isVirtual);
    }

    /** JCuda's programs had no other way to pass a descriptor. */
    @Test
    void aDescriptorMayBeItsRawValueInPinnedMemory() {
        Pointer pinned = DeviceData.pinned(Long.BYTES);
        cudnnBackendDescriptor graph = graph();
        pinned.getByteBuffer(0, Long.BYTES).putLong(0, Handles.value(graph));
        cudnnBackendDescriptor engine = new Backend(CUDNN_BACKEND_ENGINE_DESCRIPTOR)
                .with(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, pinned)
                .with(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, 1).done();
        assertEquals(1, number(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX));
    }

    @Test
    void initializingForgetsTheAttributes() {
        assertEquals(Backend.X, number(Backend.tensor(Backend.X, INPUT).done(), CUDNN_ATTR_TENSOR_UNIQUE_ID));
        Backend tensor = Backend.tensor(Backend.X, INPUT);
        cudnnBackendInitialize(tensor.descriptor);
        assertRefused(CudaException.class, tensor::done, "CUDNN_STATUS_BAD_PARAM");
    }
}
