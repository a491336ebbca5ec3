package ferrule.internal.driver.graphs;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.context.Unfilled;
import ferrule.internal.memory.HandleArrays;
import jcuda.driver.CUDA_EXT_SEM_SIGNAL_NODE_PARAMS;
import jcuda.driver.CUDA_EXT_SEM_WAIT_NODE_PARAMS;
import jcuda.driver.CUexternalSemaphore;

/** JCuda's field {@code extSemArray} holds one semaphore where C has an array, so {@code extSems} stands beside it. */
public final class SemaphoreNodes {
    private SemaphoreNodes() {
    }

    public static long writeExtSemArray(Frame frame, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS node) {
        return write(frame, node.extSemArray, node.extSems, node.numExtSems);
    }

    public static long writeExtSemArray(Frame frame, CUDA_EXT_SEM_WAIT_NODE_PARAMS node) {
        return write(frame, node.extSemArray, node.extSems, node.numExtSems);
    }

    public static void readExtSemArray(Frame frame, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS node, long address) {
        CUexternalSemaphore[] all = read(frame, address, node.numExtSems);
        node.extSemArray = all.length == 0 ? new CUexternalSemaphore() : all[0];
        node.extSems = all.length > 1 ? all : null;
    }

    public static void readExtSemArray(Frame frame, CUDA_EXT_SEM_WAIT_NODE_PARAMS node, long address) {
        CUexternalSemaphore[] all = read(frame, address, node.numExtSems);
        node.extSemArray = all.length == 0 ? new CUexternalSemaphore() : all[0];
        node.extSems = all.length > 1 ? all : null;
    }

    private static long write(Frame frame, CUexternalSemaphore only, CUexternalSemaphore[] all, int count) {
        CUexternalSemaphore[] semaphores = all != null ? all : new CUexternalSemaphore[] {only};
        long address = HandleArrays.lower(frame, semaphores, all != null ? "extSems" : "extSemArray", count, Abi.WORD);
        Unfilled.refuse(frame, semaphores, count);
        return address;
    }

    private static CUexternalSemaphore[] read(Frame frame, long address, int count) {
        return HandleArrays.copyOf(frame, address, new CUexternalSemaphore[count], CUexternalSemaphore::new);
    }
}
