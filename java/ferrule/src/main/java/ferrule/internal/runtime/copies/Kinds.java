package ferrule.internal.runtime.copies;

import static jcuda.runtime.cudaMemcpyKind.*;

import ferrule.internal.runtime.Arguments;
import jcuda.runtime.cudaError;

/** What a {@code cudaMemcpyKind} says of the two ends of a copy. */
final class Kinds {
    private Kinds() {
    }

    static boolean exists(int kind) {
        return kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault;
    }

    static boolean readsDevice(int kind) {
        return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    }

    static boolean writesDevice(int kind) {
        return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    }

    static int refuse(int kind) {
        return Arguments.refuse(cudaError.cudaErrorInvalidMemcpyDirection, objection(kind));
    }

    /** Why a kind does not suit a copy. */
    static String objection(int kind) {
        return exists(kind) ? "A CUDA array is device memory, but the kind is " + stringFor(kind) + "."
                : "The kind is " + kind + ", which is no cudaMemcpyKind.";
    }
}
