package jcuda.jcufft;

import ferrule.internal.lifetime.Handles;
import jcuda.NativePointerObject;

/** A cuFFT plan. A function that makes one writes it into the object passed in. */
public class cufftHandle {
    /** Read by {@code ferrule.internal.cufft.Plans}. */
    private final NativePointerObject handle = new NativePointerObject() {
    };

    /** Creates a handle with no plan. */
    public cufftHandle() {
    }

    @Override
    public String toString() {
        return "cufftHandle[id=" + Handles.value(handle) + "]";
    }
}
