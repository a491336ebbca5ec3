package ferrule.internal.driver.graphs;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Texts;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.streams.codecs.CUgraphEdgeDataCodec;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.memory.HandleArrays;
import jcuda.driver.CUDA_GRAPH_INSTANTIATE_PARAMS;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphEdgeData;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphInstantiateResult;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureStatus;

/** The graph functions whose Java parameters do not match those of a C function. */
public final class GraphVariants {
    private GraphVariants() {
    }

    public static int cuGraphInstantiate(CUgraphExec executable, CUgraph graph, CUgraphNode errorNode, byte[] log,
            long logSize) {
        if (log != null) {
            Check.extent(0, logSize, log.length, "cuGraphInstantiate", "logBuffer");
        }
        Check.required(executable, "cuGraphInstantiate", "phGraphExec");
        Handles.required(graph, "cuGraphInstantiate", "hGraph");
        CUDA_GRAPH_INSTANTIATE_PARAMS parameters = new CUDA_GRAPH_INSTANTIATE_PARAMS();
        int status = GraphExecCalls.cuGraphInstantiateWithParams(executable, graph, parameters);
        if (errorNode != null) {
            Handles.copy(parameters.hErrNode_out, errorNode);
        }
        if (log != null) {
            String text = status == 0 ? "" : CUgraphInstantiateResult.stringFor(parameters.result_out);
            Texts.toCString(text, log, (int) logSize);
        }
        return status;
    }

    public static int cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode errorNode, int[] result) {
        if (result != null) {
            Check.length(result.length, 1, "cuGraphExecUpdate", "updateResult_out");
        }
        CUgraphExecUpdateResultInfo info = new CUgraphExecUpdateResultInfo();
        int status = GraphExecCalls.cuGraphExecUpdate(executable, graph, info);
        if (errorNode != null) {
            Handles.copy(info.errorNode, errorNode);
        }
        if (result != null) {
            result[0] = info.result;
        }
        return status;
    }

    public static int cuStreamGetCaptureInfo(CUstream hStream, int[] captureStatus, long[] id, CUgraph graph,
            CUgraphNode[][] dependencies, CUgraphEdgeData[][] edgeData) {
        String function = "cuStreamGetCaptureInfo";
        long stream = Handles.optional(hStream, function, "hStream");
        try (Frame frame = Frame.open(function)) {
            long stateAt = frame.slotFor(Check.required(captureStatus, function, "captureStatus").length,
                    "captureStatus");
            long idAt = frame.slotFor(id == null ? 1 : id.length, "id");
            long nodesAt = frame.slotFor(dependencies == null ? 1 : dependencies.length, "dependencies");
            long edgesAt = frame.slotFor(edgeData == null ? 1 : edgeData.length, "edgeData");
            long graphAt = frame.slot();
            long countAt = frame.slot();
            int status = edgeData != null
                    ? DriverNative.cuStreamGetCaptureInfo_v3(stream, stateAt, idAt, graphAt, nodesAt, edgesAt, countAt)
                    : DriverNative.cuStreamGetCaptureInfo_v2(stream, stateAt, idAt, graphAt,
                            dependencies == null ? 0 : nodesAt, dependencies == null ? 0 : countAt);
            if (status != 0) {
                return status;
            }
            captureStatus[0] = frame.getInt(stateAt);
            boolean active = captureStatus[0] == CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE;
            int count = active ? (int) frame.getWord(countAt) : 0;
            Lifetime owner = active ? Lifetimes.findOrStart(CUgraph.class, frame.getWord(graphAt), null) : null;
            if (id != null) {
                id[0] = frame.getLong(idAt);
            }
            if (graph != null) {
                Handles.assign(graph, active ? owner.value : 0, owner);
            }
            if (dependencies != null) {
                dependencies[0] = HandleArrays.copyOf(frame, frame.getWord(nodesAt), new CUgraphNode[count],
                        CUgraphNode::new);
                for (CUgraphNode node : dependencies[0]) {
                    Handles.partOf(node, CUgraphNode.class, Handles.value(node), owner);
                }
            }
            if (edgeData != null) {
                long copy = frame.copyOf(frame.getWord(edgesAt), (long) count * CUgraphEdgeDataCodec.SIZE);
                edgeData[0] = CUgraphEdgeDataCodec.readAll(frame, copy, new CUgraphEdgeData[count], count);
            }
            return 0;
        }
    }
}
