package ferrule.cudnn;

import static ferrule.math.MathFixtures.owned;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDirectionMode.CUDNN_UNIDIRECTIONAL;
import static jcuda.jcudnn.cudnnMathType.CUDNN_FMA_MATH;
import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;
import static jcuda.jcudnn.cudnnRNNAlgo.CUDNN_RNN_ALGO_STANDARD;
import static jcuda.jcudnn.cudnnRNNBiasMode.CUDNN_RNN_DOUBLE_BIAS;
import static jcuda.jcudnn.cudnnRNNInputMode.CUDNN_LINEAR_INPUT;
import static jcuda.jcudnn.cudnnRNNMode.CUDNN_LSTM;
import static jcuda.jcudnn.cudnnSeqDataAxis.*;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;

import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnActivationDescriptor;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnPoolingDescriptor;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnSeqDataDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcudnn.cudnnTensorTransformDescriptor;

/** cuDNN's descriptors for a test under {@code @WithContext}, destroyed when it ends. */
@SuppressWarnings("deprecation")
final class Descriptors {
    private Descriptors() {
    }

    static cudnnTensorDescriptor tensorDescriptor() {
        return owned(new cudnnTensorDescriptor(), JCudnn::cudnnCreateTensorDescriptor,
                JCudnn::cudnnDestroyTensorDescriptor);
    }

    static cudnnTensorDescriptor tensorDescriptor(int type, int... dimensions) {
        cudnnTensorDescriptor descriptor = tensorDescriptor();
        cudnnSetTensorNdDescriptor(descriptor, type, dimensions.length, dimensions, Shapes.strides(dimensions));
        return descriptor;
    }

    static cudnnFilterDescriptor filterDescriptor() {
        return owned(new cudnnFilterDescriptor(), JCudnn::cudnnCreateFilterDescriptor,
                JCudnn::cudnnDestroyFilterDescriptor);
    }

    static cudnnFilterDescriptor filterDescriptor(int type, int... dimensions) {
        cudnnFilterDescriptor descriptor = filterDescriptor();
        cudnnSetFilterNdDescriptor(descriptor, type, CUDNN_TENSOR_NCHW, dimensions.length, dimensions);
        return descriptor;
    }

    static cudnnConvolutionDescriptor convolution() {
        return owned(new cudnnConvolutionDescriptor(), JCudnn::cudnnCreateConvolutionDescriptor,
                JCudnn::cudnnDestroyConvolutionDescriptor);
    }

    /** In full precision, which tensor cores would not keep. */
    static cudnnConvolutionDescriptor convolution(int type, int padding, int stride) {
        cudnnConvolutionDescriptor descriptor = convolution();
        cudnnSetConvolution2dDescriptor(descriptor, padding, padding, stride, stride, 1, 1, CUDNN_CROSS_CORRELATION,
                type);
        cudnnSetConvolutionMathType(descriptor, CUDNN_FMA_MATH);
        return descriptor;
    }

    static cudnnActivationDescriptor activation(int mode) {
        cudnnActivationDescriptor descriptor = owned(new cudnnActivationDescriptor(),
                JCudnn::cudnnCreateActivationDescriptor, JCudnn::cudnnDestroyActivationDescriptor);
        cudnnSetActivationDescriptor(descriptor, mode, CUDNN_PROPAGATE_NAN, 0);
        return descriptor;
    }

    /** Of 2 by 2 windows that do not overlap. */
    static cudnnPoolingDescriptor pooling(int mode) {
        cudnnPoolingDescriptor descriptor = owned(new cudnnPoolingDescriptor(), JCudnn::cudnnCreatePoolingDescriptor,
                JCudnn::cudnnDestroyPoolingDescriptor);
        cudnnSetPooling2dDescriptor(descriptor, mode, CUDNN_PROPAGATE_NAN, 2, 2, 0, 0, 2, 2);
        return descriptor;
    }

    static cudnnTensorTransformDescriptor transform() {
        return owned(new cudnnTensorTransformDescriptor(), JCudnn::cudnnCreateTensorTransformDescriptor,
                JCudnn::cudnnDestroyTensorTransformDescriptor);
    }

    static cudnnDropoutDescriptor dropout() {
        return owned(new cudnnDropoutDescriptor(), JCudnn::cudnnCreateDropoutDescriptor,
                JCudnn::cudnnDestroyDropoutDescriptor);
    }

    static cudnnRNNDescriptor lstm(int type, int algorithm, int inputs, int hidden, int layers,
            cudnnDropoutDescriptor dropout) {
        cudnnRNNDescriptor descriptor =
                owned(new cudnnRNNDescriptor(), JCudnn::cudnnCreateRNNDescriptor, JCudnn::cudnnDestroyRNNDescriptor);
        int paddedSequences = algorithm == CUDNN_RNN_ALGO_STANDARD ? 1 : 0;
        cudnnSetRNNDescriptor_v8(descriptor, algorithm, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS, CUDNN_UNIDIRECTIONAL,
                CUDNN_LINEAR_INPUT, type, type, CUDNN_FMA_MATH, inputs, hidden, hidden, layers, dropout,
                paddedSequences);
        return descriptor;
    }

    static cudnnRNNDataDescriptor rnnData() {
        return owned(new cudnnRNNDataDescriptor(), JCudnn::cudnnCreateRNNDataDescriptor,
                JCudnn::cudnnDestroyRNNDataDescriptor);
    }

    /** The longest sequence comes first. */
    static cudnnRNNDataDescriptor rnnData(int type, int layout, int vector, int... lengths) {
        cudnnRNNDataDescriptor descriptor = rnnData();
        cudnnSetRNNDataDescriptor(descriptor, type, layout, lengths[0], lengths.length, vector, lengths, null);
        return descriptor;
    }

    /** Sequences of one length, one after another. */
    static cudnnSeqDataDescriptor seqData(int type, int batch, int steps, int vector) {
        cudnnSeqDataDescriptor descriptor = owned(new cudnnSeqDataDescriptor(), JCudnn::cudnnCreateSeqDataDescriptor,
                JCudnn::cudnnDestroySeqDataDescriptor);
        int[] axes = {CUDNN_SEQDATA_BATCH_DIM, CUDNN_SEQDATA_BEAM_DIM, CUDNN_SEQDATA_TIME_DIM, CUDNN_SEQDATA_VECT_DIM};
        cudnnSetSeqDataDescriptor(descriptor, type, 4, new int[] {steps, batch, 1, vector}, axes, batch,
                Shapes.repeated(steps, batch), null);
        return descriptor;
    }
}
