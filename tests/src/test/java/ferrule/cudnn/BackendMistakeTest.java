package ferrule.cudnn;

import static ferrule.safety.Refusals.assertStale;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.filled;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnBackendAttributeName.*;
import static jcuda.jcudnn.cudnnBackendAttributeType.*;
import static jcuda.jcudnn.cudnnBackendDescriptorType.*;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_BOOLEAN;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.core.Abi;
import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.cudnnBackendDescriptor;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The backend API's arrays, and the memory that a variant pack keeps. */
class BackendMistakeTest extends EchoFixture {
    private static final int[] SHAPE = {1, 1, 2, 2};
    private static final int BYTES = 16;
    private static final int WORKSPACE = 100;

    @BeforeAll
    static void answerWithAWorkspace() {
        Echo.always("cudnnBackendGetAttribute", c -> {
            if (c[1] == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
                Memory.put(c[5], Long.BYTES, WORKSPACE);
            }
            return 0;
        });
    }

    private cudnnBackendDescriptor plan(Backend y) {
        return Backend.plan(handle, Backend.convolutionGraph(handle, Backend.tensor(Backend.X, SHAPE),
                Backend.tensor(Backend.W, SHAPE), y));
    }

    private static cudnnBackendDescriptor pack(Pointer y, Pointer workspace) {
        return Backend.variantPack(Pointer.to(space(BYTES), space(BYTES), y), workspace);
    }

    @ParameterizedTest
    @CsvSource({CUDNN_TYPE_BOOLEAN + ", 1", CUDNN_TYPE_CHAR + ", 1", CUDNN_TYPE_FLOAT + ", 4",
        CUDNN_TYPE_DATA_TYPE + ", 4", CUDNN_TYPE_INT64 + ", 8", CUDNN_TYPE_DOUBLE + ", 8",
        CUDNN_TYPE_FRACTION + ", 16"})
    void anArrayHoldsItsCountOfItsType(int attributeType, int size) {
        Backend any = new Backend(CUDNN_BACKEND_POINTWISE_DESCRIPTOR).with(0, attributeType, 3,
                Pointer.to(new byte[3 * size]));
        Pointer tooShort = Pointer.to(new byte[3 * size - 1]);
        assertWrong(() -> any.with(0, attributeType, 3, tooShort),
                "cudnnBackendSetAttribute: arrayOfElements needs " + 3 * size + " bytes");
        assertWrong(() -> cudnnBackendGetAttribute(any.descriptor, 0, attributeType, 3, null, tooShort),
                "cudnnBackendGetAttribute: arrayOfElements needs " + 3 * size + " bytes");
    }

    @Test
    void aListHoldsLiveDescriptors() {
        cudnnBackendDescriptor gone = filled(new cudnnBackendDescriptor(), it -> cudnnBackendCreateDescriptor(0, it));
        cudnnBackendDestroyDescriptor(gone);
        Backend graph = new Backend(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
        assertStale(() -> graph.with(CUDNN_ATTR_OPERATIONGRAPH_OPS, gone), "cudnnBackendSetAttribute: arrayOfElements");
        assertStale(() -> cudnnBackendGetAttribute(graph.descriptor, CUDNN_ATTR_OPERATIONGRAPH_OPS,
                CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, null, Pointer.to(gone)),
                "cudnnBackendGetAttribute: arrayOfElements[0] was destroyed");
    }

    @Test
    void aPackKeepsNoJavaArray() {
        assertWrong(() -> pack(one(), new Pointer()), "cudnnBackendSetAttribute: arrayOfElements[2] is a Java array");
        assertWrong(() -> Backend.variantPack(space(24), new Pointer()),
                "cudnnBackendSetAttribute: arrayOfElements is device memory");
    }

    @Test
    void aPackIsCheckedAgainstThePlansTensorsAndWorkspace() {
        cudnnBackendDescriptor plan = plan(Backend.tensor(Backend.Y, SHAPE));
        cudnnBackendExecute(handle, plan, pack(space(BYTES), space(WORKSPACE)));
        assertWrong(() -> cudnnBackendExecute(handle, plan, pack(space(BYTES).withByteOffset(4), space(WORKSPACE))),
                "cudnnBackendExecute: tensor 30 in variantPack needs 16 bytes but has 12");
        assertWrong(() -> cudnnBackendExecute(handle, plan, pack(space(BYTES), space(WORKSPACE - 1))),
                "cudnnBackendExecute: the workspace in variantPack needs 100 bytes but has 99");
    }

    @Test
    void aPackWithFreedMemoryIsNotRun() {
        cudnnBackendDescriptor plan = plan(Backend.tensor(Backend.Y, SHAPE));
        CUdeviceptr y = allocate(BYTES);
        long address = Handles.value(y);
        cudnnBackendDescriptor[] packs = {pack(y, space(WORKSPACE)),
            Backend.variantPack(Pointer.to(new long[] {0, 0, address}), space(WORKSPACE))};
        cudnnBackendDescriptor deserialized = new Backend(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR).done();
        cuMemFree(y);
        cuMemAlloc(y, BYTES);
        for (cudnnBackendDescriptor pack : Abi.WORD == 8 ? packs : Arrays.copyOf(packs, 1)) {
            for (cudnnBackendDescriptor each : Arrays.asList(plan, deserialized)) {
                assertStale(() -> cudnnBackendExecute(handle, each, pack),
                        "cudnnBackendExecute: tensor 30 in variantPack was freed by cuMemFree");
            }
        }
        cuMemFree(y);
    }

    @Test
    void aTensorWhoseStridesDoNotTellItsSizePasses() {
        Backend ragged = Backend.tensor(Backend.Y, SHAPE).with(CUDNN_ATTR_TENSOR_RAGGED_OFFSET_DESC,
                Backend.tensor(40, SHAPE).done());
        Backend bits = Backend.tensor(Backend.Y, SHAPE).withEnum(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE,
                CUDNN_DATA_BOOLEAN);
        for (Backend y : Arrays.asList(ragged, bits)) {
            assertEquals(0, cudnnBackendExecute(handle, plan(y), pack(space(1), space(WORKSPACE))));
        }
    }
}
