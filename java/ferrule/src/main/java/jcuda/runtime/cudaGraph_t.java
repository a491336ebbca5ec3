package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUgraph;

/** A graph of work, as stream capture yields it. A function that yields one writes it into the object passed in. */
public class cudaGraph_t extends NativePointerObject {
    /** Creates the null handle. */
    public cudaGraph_t() {
    }

    /**
     * Refers to the same object as a handle of the driver API.
     *
     * @param graph the other handle
     */
    public cudaGraph_t(CUgraph graph) {
        super(graph);
    }

    @Override
    public String toString() {
        return "cudaGraph_t[nativePointer=0x" + Long.toHexString(getNativePointer()) + "]";
    }
}
