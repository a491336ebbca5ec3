package ferrule.internal.cudnn;

import ferrule.internal.core.Check;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;

/** The sizes of a convolution's operands that have no descriptor of their own. */
final class Convolutions {
    private Convolutions() {
    }

    /** A filter's worth of inputs for each position in the output. */
    static long columnBytes(cudnnConvolutionDescriptor convolution, cudnnTensorDescriptor x, cudnnFilterDescriptor w) {
        int[] filter = Tensors.of(w).dimensions;
        int rank = filter.length;
        int[] output = new int[rank];
        if (rank == 0
                || ConvolutionCalls.cudnnGetConvolutionNdForwardOutputDim(convolution, x, w, rank, output) != 0) {
            return 0;
        }
        long positions = Check.times(output[0], Tensors.product(output, 2, rank));
        return Check.times(Check.times(positions, Tensors.product(filter, 1, rank)), Tensors.element(x));
    }

    /** A float for each output channel. */
    static long biasBytes(cudnnFilterDescriptor w, int isReordered) {
        return isReordered == 0 ? 0 : (long) Tensors.of(w).dimension(0) * Float.BYTES;
    }
}
