package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUgraphExec;

/** A graph that is ready to launch. A function that yields one writes it into the object passed in. */
public class cudaGraphExec_t extends NativePointerObject {
    /** Creates the null handle. */
    public cudaGraphExec_t() {
    }

    /**
     * Refers to the same object as a handle of the driver API.
     *
     * @param graph the other handle
     */
    public cudaGraphExec_t(CUgraphExec graph) {
        super(graph);
    }

    @Override
    public String toString() {
        return "cudaGraphExec_t[nativePointer=0x" + Long.toHexString(getNativePointer()) + "]";
    }
}
