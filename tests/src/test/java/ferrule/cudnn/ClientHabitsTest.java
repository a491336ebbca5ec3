package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.convolution;
import static ferrule.cudnn.Descriptors.dropout;
import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.lstm;
import static ferrule.cudnn.Descriptors.rnnData;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
import static jcuda.jcudnn.cudnnDirectionMode.CUDNN_UNIDIRECTIONAL;
import static jcuda.jcudnn.cudnnMathType.CUDNN_DEFAULT_MATH;
import static jcuda.jcudnn.cudnnRNNAlgo.CUDNN_RNN_ALGO_STANDARD;
import static jcuda.jcudnn.cudnnRNNBiasMode.CUDNN_RNN_DOUBLE_BIAS;
import static jcuda.jcudnn.cudnnRNNDataLayout.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED;
import static jcuda.jcudnn.cudnnRNNInputMode.CUDNN_LINEAR_INPUT;
import static jcuda.jcudnn.cudnnRNNMode.CUDNN_LSTM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import ferrule.internal.lifetime.Handles;
import ferrule.math.MathFixtures;
import ferrule.testing.NeedsGpu;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;

/** What Apache SystemDS and JCuda's samples do, some of which looks wrong. {@link LstmTest} has their RNN calls. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class ClientHabitsTest extends CudnnFixture {
    @Test
    void aFreshDescriptorMayBeDestroyed() {
        assertEquals(0, cudnnDestroyTensorDescriptor(new cudnnTensorDescriptor()));
        assertEquals(0, cudnnDestroyFilterDescriptor(null));
    }

    @Test
    void creatingIntoALiveDescriptorLeavesBothAlive() {
        cudnnTensorDescriptor reused = tensorDescriptor(FLOAT, 1, 1, 1, 2);
        cudnnTensorDescriptor former = Handles.copy(reused, new cudnnTensorDescriptor());
        cudnnCreateTensorDescriptor(reused);
        cudnnSetTensor4dDescriptor(reused, CUDNN_TENSOR_NCHW, FLOAT, 1, 1, 1, 3);
        assertEquals(8, longOf(size -> cudnnGetTensorSizeInBytes(former, size)));
        assertEquals(12, longOf(size -> cudnnGetTensorSizeInBytes(reused, size)));
        cudnnDestroyTensorDescriptor(former);
        assertNotEquals(0, Handles.value(former));
    }

    @Test
    void aDropoutAndItsStatesMayGoBeforeTheirRnn() {
        long bytes = longOf(size -> cudnnDropoutGetStatesSize(handle, size));
        Pointer states = new Pointer();
        cudaMalloc(states, bytes);
        cudnnDropoutDescriptor dropout = filled(new cudnnDropoutDescriptor(), JCudnn::cudnnCreateDropoutDescriptor);
        cudnnSetDropoutDescriptor(dropout, handle, 0.5f, states, bytes, 1);
        cudnnRNNDescriptor rnn = lstm(FLOAT, CUDNN_RNN_ALGO_STANDARD, 3, 4, 2, dropout);
        assertEquals(0, cudaFree(states));
        assertEquals(0, cudnnDestroyDropoutDescriptor(dropout));
        assertEquals(0, cudnnDestroyRNNDescriptor(rnn));
        cudnnCreateRNNDescriptor(rnn);
    }

    @Test
    void whatCudnnRefusesGetsItsStatus() {
        cudnnRNNDescriptor rnn = lstm(FLOAT, CUDNN_RNN_ALGO_STANDARD, 3, 4, 1, null);
        JCudnn.setExceptionsEnabled(false);
        int projection = 0;
        assertEquals(CUDNN_STATUS_BAD_PARAM, cudnnSetRNNDescriptor_v8(rnn, CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM,
                CUDNN_RNN_DOUBLE_BIAS, CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, FLOAT, FLOAT, CUDNN_DEFAULT_MATH, 3, 4,
                projection, 1, dropout(), 0));
        assertEquals(CUDNN_STATUS_BAD_PARAM, cudnnSetRNNDataDescriptor(rnnData(), FLOAT,
                CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED, 3, 2, 4, null, null));
    }

    @Test
    void doublesMayScaleFloats() {
        Tensor y = random(1, 1, 2, 2);
        double twoInItsFirstHalf = Double.longBitsToDouble(Float.floatToIntBits(2));
        cudnnScaleTensor(handle, y.descriptor(), y.memory, Pointer.to(new double[] {twoInItsFirstHalf}));
        y.assertHolds(Shapes.vector(4, i -> 2 * y.values[i]), "y");
    }

    @Test
    void eachRowOfABatchByItsOffsetWithAFreshPointerAsWorkspace() {
        Tensor x = random(3, 2, 4, 4);
        Tensor w = random(2, 2, 3, 3);
        Tensor y = blank(x.shape);
        cudnnTensorDescriptor row = tensorDescriptor(FLOAT, 1, 2, 4, 4);
        cudnnFilterDescriptor filter = filterDescriptor(FLOAT, w.shape);
        for (long offset = 0; offset < 3 * 128; offset += 128) {
            cudnnConvolutionForward(handle, one(), row, x.memory.withByteOffset(offset), filter,
                    w.memory, convolution(FLOAT, 1, 1), CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, new Pointer(), 0,
                    zero(), row, y.memory.withByteOffset(offset));
        }
        y.assertHolds(Reference.convolve(x.values, x.shape, w.values, w.shape, 1, 1), "y");
    }

    @Test
    void onePointerAndOneDescriptorServeEveryLayer() {
        Pointer memory = new Pointer();
        cudnnTensorDescriptor descriptor = tensorDescriptor();
        for (int width : ints(4, 4096, 16)) {
            assertEquals(0, cudaFree(memory));
            assertEquals(0, cudaMalloc(memory, (long) width * Float.BYTES));
            cudnnSetTensor4dDescriptor(descriptor, CUDNN_TENSOR_NCHW, FLOAT, 1, 1, 1, width);
            cudnnSetTensor(handle, descriptor, memory, scalar(width));
            float[] values = new float[width];
            cudaMemcpy(Pointer.to(values), memory, (long) width * Float.BYTES, cudaMemcpyDeviceToHost);
            assertEquals(width, values[width - 1]);
        }
        cudaFree(memory);
    }
}
