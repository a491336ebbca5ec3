package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.activation;
import static ferrule.cudnn.Descriptors.convolution;
import static ferrule.cudnn.Descriptors.dropout;
import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.lstm;
import static ferrule.cudnn.Descriptors.pooling;
import static ferrule.cudnn.Descriptors.rnnData;
import static ferrule.cudnn.Descriptors.seqData;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.math.MathFixtures.owned;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnActivationMode.*;
import static jcuda.jcudnn.cudnnCTCGradMode.CUDNN_CTC_SKIP_OOB_GRADIENTS;
import static jcuda.jcudnn.cudnnConvolutionMode.*;
import static jcuda.jcudnn.cudnnDataType.*;
import static jcuda.jcudnn.cudnnDirectionMode.CUDNN_UNIDIRECTIONAL;
import static jcuda.jcudnn.cudnnFoldingDirection.CUDNN_TRANSFORM_UNFOLD;
import static jcuda.jcudnn.cudnnLossNormalizationMode.CUDNN_LOSS_NORMALIZATION_SOFTMAX;
import static jcuda.jcudnn.cudnnMathType.*;
import static jcuda.jcudnn.cudnnNanPropagation.*;
import static jcuda.jcudnn.cudnnPoolingMode.*;
import static jcuda.jcudnn.cudnnRNNAlgo.CUDNN_RNN_ALGO_STANDARD;
import static jcuda.jcudnn.cudnnRNNBiasMode.CUDNN_RNN_DOUBLE_BIAS;
import static jcuda.jcudnn.cudnnRNNClipMode.CUDNN_RNN_CLIP_MINMAX;
import static jcuda.jcudnn.cudnnRNNDataLayout.CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED;
import static jcuda.jcudnn.cudnnRNNInputMode.CUDNN_LINEAR_INPUT;
import static jcuda.jcudnn.cudnnRNNMode.CUDNN_LSTM;
import static jcuda.jcudnn.cudnnReorderType.CUDNN_NO_REORDER;
import static jcuda.jcudnn.cudnnTensorFormat.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnActivationDescriptor;
import jcuda.jcudnn.cudnnAttnDescriptor;
import jcuda.jcudnn.cudnnCTCLossDescriptor;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnPoolingDescriptor;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnSeqDataDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcudnn.cudnnTensorTransformDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is set in a descriptor comes back from its getters. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class DescriptorTest extends CudnnFixture {
    @Test
    void tensorsOfFourDimensions() {
        cudnnTensorDescriptor tensor = tensorDescriptor();
        cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NHWC, DOUBLE, 2, 3, 4, 5);
        assertArrayEquals(ints(DOUBLE, 2, 3, 4, 5, 60, 1, 15, 3), describe(tensor));
        cudnnSetTensor4dDescriptorEx(tensor, FLOAT, 2, 3, 4, 5, 1000, 100, 10, 1);
        assertArrayEquals(ints(FLOAT, 2, 3, 4, 5, 1000, 100, 10, 1), describe(tensor));
    }

    private static int[] describe(cudnnTensorDescriptor tensor) {
        return outputs(9, o -> cudnnGetTensor4dDescriptor(tensor, o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7],
                o[8]));
    }

    @Test
    void arraysMayBeLongerThanTheirCount() {
        cudnnTensorDescriptor tensor = tensorDescriptor();
        cudnnSetTensorNdDescriptorEx(tensor, CUDNN_TENSOR_NCHW, DOUBLE, 5, ints(2, 3, 4, 5, 6, -1, -1));
        int[] dimensions = Shapes.repeated(-1, 6);
        int[] strides = Shapes.repeated(-1, 6);
        assertArrayEquals(ints(DOUBLE, 5),
                outputs(2, o -> cudnnGetTensorNdDescriptor(tensor, 5, o[0], o[1], dimensions, strides)));
        assertArrayEquals(ints(2, 3, 4, 5, 6, -1), dimensions);
        assertArrayEquals(ints(360, 120, 30, 6, 1, -1), strides);
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE, CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16, CUDNN_DATA_INT8, CUDNN_DATA_INT32,
        CUDNN_DATA_INT8x4, CUDNN_DATA_INT8x32})
    void theCheckedExtentIsCudnnsOwnSize(int dataType) {
        boolean isVector = dataType == CUDNN_DATA_INT8x4 || dataType == CUDNN_DATA_INT8x32;
        cudnnTensorDescriptor tensor = tensorDescriptor();
        cudnnSetTensor4dDescriptor(tensor, isVector ? CUDNN_TENSOR_NCHW_VECT_C : CUDNN_TENSOR_NHWC, dataType, 2, 64, 4,
                5);
        assertNeedsItsSize(tensor);
        if (!isVector) {
            cudnnSetTensor4dDescriptorEx(tensor, dataType, 2, 3, 4, 5, 1000, 100, 10, 2);
            assertNeedsItsSize(tensor);
        }
    }

    private void assertNeedsItsSize(cudnnTensorDescriptor tensor) {
        long bytes = longOf(size -> cudnnGetTensorSizeInBytes(tensor, size));
        assertWrong(() -> cudnnScaleTensor(handle, tensor, space(bytes - 1), Pointer.to(new long[1])),
                "cudnnScaleTensor: y needs " + bytes + " bytes");
    }

    @Test
    void filters() {
        cudnnFilterDescriptor filter = filterDescriptor(DOUBLE, 2, 3, 4, 5, 6);
        int[] dimensions = new int[5];
        assertArrayEquals(ints(DOUBLE, CUDNN_TENSOR_NCHW, 5),
                outputs(3, o -> cudnnGetFilterNdDescriptor(filter, 5, o[0], o[1], o[2], dimensions)));
        assertArrayEquals(ints(2, 3, 4, 5, 6), dimensions);
        cudnnSetFilter4dDescriptor(filter, FLOAT, CUDNN_TENSOR_NHWC, 7, 6, 5, 4);
        assertArrayEquals(ints(FLOAT, CUDNN_TENSOR_NHWC, 7, 6, 5, 4),
                outputs(6, o -> cudnnGetFilter4dDescriptor(filter, o[0], o[1], o[2], o[3], o[4], o[5])));
        assertEquals(7 * 6 * 5 * 4 * Float.BYTES, longOf(size -> cudnnGetFilterSizeInBytes(filter, size)));
    }

    @Test
    void transformsFoldOnlyTheSpatialDimensions() {
        cudnnTensorTransformDescriptor transform = Descriptors.transform();
        cudnnSetTensorTransformDescriptor(transform, 4, CUDNN_TENSOR_NHWC, ints(0, 0, 1, 2), ints(0, 0, 3, 4),
                ints(2, 3), CUDNN_TRANSFORM_UNFOLD);
        int[][] arrays = {new int[4], new int[4], new int[2]};
        assertArrayEquals(ints(CUDNN_TENSOR_NHWC, CUDNN_TRANSFORM_UNFOLD), outputs(2,
                o -> cudnnGetTensorTransformDescriptor(transform, 4, o[0], arrays[0], arrays[1], arrays[2], o[1])));
        assertArrayEquals(new int[][] {{0, 0, 1, 2}, {0, 0, 3, 4}, {2, 3}}, arrays);
    }

    @Test
    void poolingWindows() {
        cudnnPoolingDescriptor pooling = pooling(CUDNN_POOLING_MAX);
        cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX_DETERMINISTIC, CUDNN_PROPAGATE_NAN, 5, 4, 2, 1, 3, 6);
        assertArrayEquals(ints(CUDNN_POOLING_MAX_DETERMINISTIC, CUDNN_PROPAGATE_NAN, 5, 4, 2, 1, 3, 6),
                outputs(8, o -> cudnnGetPooling2dDescriptor(pooling, o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7])));
        assertArrayEquals(ints(2, 3, 7, 4), outputs(4, o -> cudnnGetPooling2dForwardOutputDim(pooling,
                tensorDescriptor(FLOAT, 2, 3, 20, 20), o[0], o[1], o[2], o[3])));

        int[][] given = {{2, 3, 4}, {0, 1, 1}, {2, 1, 3}};
        int[][] read = new int[3][3];
        cudnnSetPoolingNdDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 3, given[0], given[1], given[2]);
        assertArrayEquals(ints(CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 3),
                outputs(3, o -> cudnnGetPoolingNdDescriptor(pooling, 3, o[0], o[1], o[2], read[0], read[1], read[2])));
        assertArrayEquals(given, read);
        assertArrayEquals(ints(1, 2, 4, 8, 3), filled(new int[5], output -> cudnnGetPoolingNdForwardOutputDim(pooling,
                tensorDescriptor(FLOAT, 1, 2, 8, 8, 8), 5, output)));
    }

    @Test
    void activations() {
        cudnnActivationDescriptor activation = activation(CUDNN_ACTIVATION_RELU);
        cudnnSetActivationDescriptor(activation, CUDNN_ACTIVATION_SWISH, CUDNN_PROPAGATE_NAN, 6.5);
        cudnnSetActivationDescriptorSwishBeta(activation, 1.25);
        double[] number = new double[1];
        assertArrayEquals(ints(CUDNN_ACTIVATION_SWISH, CUDNN_PROPAGATE_NAN),
                outputs(2, o -> cudnnGetActivationDescriptor(activation, o[0], o[1], number)));
        assertEquals(6.5, number[0]);
        cudnnGetActivationDescriptorSwishBeta(activation, number);
        assertEquals(1.25, number[0]);
    }

    @Test
    void convolutions() {
        cudnnConvolutionDescriptor convolution = convolution();
        cudnnSetConvolution2dDescriptor(convolution, 1, 2, 3, 4, 5, 6, CUDNN_CROSS_CORRELATION, DOUBLE);
        assertArrayEquals(ints(1, 2, 3, 4, 5, 6, CUDNN_CROSS_CORRELATION, DOUBLE), outputs(8,
                o -> cudnnGetConvolution2dDescriptor(convolution, o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7])));

        int[][] given = {{0, 1, 2}, {1, 2, 3}, {2, 1, 1}};
        int[][] read = new int[3][3];
        cudnnSetConvolutionNdDescriptor(convolution, 3, given[0], given[1], given[2], CUDNN_CONVOLUTION, FLOAT);
        assertArrayEquals(ints(3, CUDNN_CONVOLUTION, FLOAT), outputs(3,
                o -> cudnnGetConvolutionNdDescriptor(convolution, 3, o[0], read[0], read[1], read[2], o[1], o[2])));
        assertArrayEquals(given, read);
        assertArrayEquals(ints(2, 4, 5, 5, 4), filled(new int[5], out -> cudnnGetConvolutionNdForwardOutputDim(
                convolution, tensorDescriptor(FLOAT, 2, 3, 9, 9, 9), filterDescriptor(FLOAT, 4, 3, 3, 3, 3), 5, out)));

        cudnnSetConvolutionMathType(convolution, CUDNN_TENSOR_OP_MATH);
        cudnnSetConvolutionGroupCount(convolution, 3);
        cudnnSetConvolutionReorderType(convolution, CUDNN_NO_REORDER);
        assertEquals(CUDNN_TENSOR_OP_MATH, intOf(value -> cudnnGetConvolutionMathType(convolution, value)));
        assertEquals(3, intOf(value -> cudnnGetConvolutionGroupCount(convolution, value)));
        assertEquals(CUDNN_NO_REORDER, intOf(value -> cudnnGetConvolutionReorderType(convolution, value)));
    }

    @Test
    void rnnsGiveBackTheirDropout() {
        cudnnDropoutDescriptor dropout = dropout();
        cudnnRNNDescriptor rnn = lstm(DOUBLE, CUDNN_RNN_ALGO_STANDARD, 4, 5, 3, dropout);
        cudnnDropoutDescriptor found = new cudnnDropoutDescriptor();
        assertArrayEquals(ints(CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS, CUDNN_UNIDIRECTIONAL,
                CUDNN_LINEAR_INPUT, DOUBLE, DOUBLE, CUDNN_FMA_MATH, 4, 5, 5, 3, 1), outputs(13,
                        o -> cudnnGetRNNDescriptor_v8(rnn, o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7], o[8], o[9],
                                o[10], o[11], found, o[12])));
        assertEquals(dropout, found);

        double[][] bounds = new double[2][1];
        cudnnRNNSetClip_v8(rnn, CUDNN_RNN_CLIP_MINMAX, CUDNN_PROPAGATE_NAN, -1, 2);
        assertArrayEquals(ints(CUDNN_RNN_CLIP_MINMAX, CUDNN_PROPAGATE_NAN),
                outputs(2, o -> cudnnRNNGetClip_v8(rnn, o[0], o[1], bounds[0], bounds[1])));
        assertArrayEquals(new double[][] {{-1}, {2}}, bounds);
        cudnnRNNSetClip_v9(rnn, CUDNN_RNN_CLIP_MINMAX, -3, 4);
        assertEquals(CUDNN_RNN_CLIP_MINMAX, intOf(mode -> cudnnRNNGetClip_v9(rnn, mode, bounds[0], bounds[1])));
        assertArrayEquals(new double[][] {{-3}, {4}}, bounds);
    }

    @Test
    void thePaddingOfSequencesMayBeInAnArrayOrInPinnedMemory() {
        Pointer pinned = DeviceData.pinned(Double.BYTES);
        pinned.getByteBuffer(0, Double.BYTES).putDouble(0, 2.5);
        int layout = CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED;
        for (Pointer fill : Arrays.asList(Pointer.to(new double[] {2.5}), pinned)) {
            cudnnRNNDataDescriptor data = rnnData();
            cudnnSetRNNDataDescriptor(data, DOUBLE, layout, 6, 2, 4, ints(5, 3, -1), fill);
            int[] lengths = new int[2];
            double[] found = new double[1];
            assertArrayEquals(ints(DOUBLE, layout, 6, 2, 4), outputs(5,
                    o -> cudnnGetRNNDataDescriptor(data, o[0], o[1], o[2], o[3], o[4], 2, lengths, Pointer.to(found))));
            assertArrayEquals(ints(5, 3), lengths);
            assertEquals(2.5, found[0]);
        }
    }

    @Test
    void sequencesForAttention() {
        cudnnSeqDataDescriptor data = seqData(DOUBLE, 2, 3, 5);
        int[][] read = {new int[4], new int[4], new int[2]};
        long[] count = new long[1];
        assertArrayEquals(ints(DOUBLE, 4), outputs(2,
                o -> cudnnGetSeqDataDescriptor(data, o[0], o[1], 4, read[0], read[1], count, 2, read[2], null)));
        assertArrayEquals(new int[][] {{3, 2, 1, 5}, {1, 2, 0, 3}, {3, 3}}, read);
        assertEquals(2, count[0]);
    }

    @Test
    void attentionGivesBackItsDropouts() {
        cudnnAttnDescriptor attention = owned(new cudnnAttnDescriptor(), JCudnn::cudnnCreateAttnDescriptor,
                JCudnn::cudnnDestroyAttnDescriptor);
        cudnnDropoutDescriptor[] given = {dropout(), dropout()};
        cudnnSetAttnDescriptor(attention, CUDNN_ATTN_ENABLE_PROJ_BIASES, 3, 0.5, FLOAT, FLOAT, CUDNN_DEFAULT_MATH,
                given[0], given[1], 4, 5, 6, 7, 7, 8, 9, 10, 11, 12, 13);
        cudnnDropoutDescriptor[] found = {new cudnnDropoutDescriptor(), new cudnnDropoutDescriptor()};
        double[] scale = new double[1];
        assertArrayEquals(ints(CUDNN_ATTN_ENABLE_PROJ_BIASES, 3, FLOAT, FLOAT, CUDNN_DEFAULT_MATH, 4, 5, 6, 7, 7, 8, 9,
                10, 11, 12, 13), outputs(16, o -> cudnnGetAttnDescriptor(attention, o[0], o[1], scale, o[2], o[3], o[4],
                        found[0], found[1], o[5], o[6], o[7], o[8], o[9], o[10], o[11], o[12], o[13], o[14], o[15])));
        assertArrayEquals(given, found);
        assertEquals(0.5, scale[0]);
    }

    @Test
    void everyGenerationOfTheCtcDescriptor() {
        cudnnCTCLossDescriptor loss = owned(new cudnnCTCLossDescriptor(), JCudnn::cudnnCreateCTCLossDescriptor,
                JCudnn::cudnnDestroyCTCLossDescriptor);
        int softmax = CUDNN_LOSS_NORMALIZATION_SOFTMAX;
        cudnnSetCTCLossDescriptor(loss, FLOAT);
        assertEquals(FLOAT, intOf(value -> cudnnGetCTCLossDescriptor(loss, value)));
        cudnnSetCTCLossDescriptorEx(loss, FLOAT, softmax, CUDNN_PROPAGATE_NAN);
        assertArrayEquals(ints(FLOAT, softmax, CUDNN_PROPAGATE_NAN),
                outputs(3, o -> cudnnGetCTCLossDescriptorEx(loss, o[0], o[1], o[2])));
        cudnnSetCTCLossDescriptor_v8(loss, FLOAT, softmax, CUDNN_NOT_PROPAGATE_NAN, 17);
        assertArrayEquals(ints(FLOAT, softmax, CUDNN_NOT_PROPAGATE_NAN, 17),
                outputs(4, o -> cudnnGetCTCLossDescriptor_v8(loss, o[0], o[1], o[2], o[3])));
        cudnnSetCTCLossDescriptor_v9(loss, FLOAT, softmax, CUDNN_CTC_SKIP_OOB_GRADIENTS, 19);
        assertArrayEquals(ints(FLOAT, softmax, CUDNN_CTC_SKIP_OOB_GRADIENTS, 19),
                outputs(4, o -> cudnnGetCTCLossDescriptor_v9(loss, o[0], o[1], o[2], o[3])));
    }
}
