package ferrule.internal.cudnn;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.ScalarArrays;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnTensorDescriptor;

/** The arrays of the CTC loss, whose sizes follow from the probabilities: time steps by sequences by symbols. */
final class Labels {
    private Labels() {
    }

    static int sequences(cudnnTensorDescriptor probabilities) {
        return Tensors.of(probabilities).dimension(1);
    }

    static long costBytes(cudnnTensorDescriptor probabilities) {
        return (long) sequences(probabilities) * Tensors.element(probabilities);
    }

    /** cuDNN would follow the null descriptor. */
    static void checkDescribed(Pointer gradients, cudnnTensorDescriptor descriptor, String function) {
        if (!Pointers.isNull(gradients) && Handles.value(descriptor) == 0) {
            throw Check.wrong(function, "gradientsDesc", "is null or was never created, but gradients are asked for");
        }
    }

    static long lengths(Frame frame, int[] lengths, String name, cudnnTensorDescriptor probabilities) {
        return lower(frame, lengths, name, sequences(probabilities));
    }

    /** The labels of all sequences, one after another. What is wrong with the lengths is left to their own check. */
    static long all(Frame frame, int[] labels, String name, int[] lengths, cudnnTensorDescriptor probabilities) {
        int sequences = lengths == null ? 0 : Math.min(lengths.length, sequences(probabilities));
        long total = 0;
        for (int i = 0; i < sequences; i++) {
            total += Math.max(0, lengths[i]);
        }
        return lower(frame, labels, name, total);
    }

    /** All of the array goes to cuDNN, since the descriptor may not have told how much is needed. */
    private static long lower(Frame frame, int[] array, String name, long needed) {
        Check.length(array.length, needed, frame.function(), name);
        return ScalarArrays.lower(frame, array, name, array.length, Integer.BYTES);
    }
}
