package ferrule.marshalling;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.internal.driver.context.InFlight;
import ferrule.internal.lifetime.Handles;
import ferrule.testing.Deadlines;
import java.nio.ByteBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphChildGraphNodeOwnership;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUgraphNodeParams;
import jcuda.driver.CUgraphNodeType;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the simulator does not model, with the echo playing the driver. */
class OwnershipTest {
    @BeforeAll
    static void start() {
        Echo.start();
    }

    private static Echo.Body yields(int argument, long value) {
        return arguments -> Memory.yielding(arguments[argument], value);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChildGraphEndsWithItsParentOnlyIfItWasMoved(boolean moved) throws Exception {
        CUgraph parent = new CUgraph();
        CUgraph child = new CUgraph();
        Echo.expect("cuGraphCreate", yields(0, 0x100), () -> cuGraphCreate(parent, 0));
        Echo.expect("cuGraphCreate", yields(0, 0x200), () -> cuGraphCreate(child, 0));
        CUgraphNodeParams node = new CUgraphNodeParams();
        node.type = CUgraphNodeType.CU_GRAPH_NODE_TYPE_GRAPH;
        node.graph.graph = child;
        node.graph.ownership = moved ? CUgraphChildGraphNodeOwnership.CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE : 0;
        Echo.expect("cuGraphAddNode_v2", yields(0, 0x300),
                () -> cuGraphAddNode(new CUgraphNode(), parent, null, null, 0, node));
        assertEquals(0, cuGraphGetNodes(child, null, new long[1]));
        cuGraphDestroy(parent);
        if (moved) {
            assertThrows(IllegalStateException.class, () -> cuGraphDestroy(child));
        } else {
            assertEquals(0, cuGraphDestroy(child));
        }
    }

    /** Drivers of CUDA 12.6 to 12.9 refuse {@code cuStreamGetCtx} for such a stream. */
    @Test
    void aCopyInAGreenContextsStreamIsReleased() throws Exception {
        long[] current = new long[1];
        Echo.always("cuStreamGetCtx", arguments -> CUresult.CUDA_ERROR_NOT_SUPPORTED);
        Echo.always("cuStreamGetCtx_v2", arguments -> yields(1, 0x10).run(arguments) + yields(2, 0x20).run(arguments));
        Echo.always("cuCtxFromGreenCtx", arguments -> yields(0, arguments[1] + 1).run(arguments));
        Echo.always("cuCtxPushCurrent_v2", arguments -> {
            current[0] = arguments[0];
            return current[0] == 0 ? CUresult.CUDA_ERROR_INVALID_VALUE : 0;
        });
        Echo.always("cuEventCreate", yields(0, 0x30));
        CUstream stream = Handles.assign(new CUstream(), 0x40, null);
        Echo.expect("cuEventRecord", arguments -> 0,
                () -> cuMemcpyHtoDAsync(new CUdeviceptr(), Pointer.to(ByteBuffer.allocateDirect(8)), 8, stream));
        assertEquals(0x21, current[0], "the context that has the event");
        Deadlines.eventually(() -> InFlight.count() == 0);
    }
}
