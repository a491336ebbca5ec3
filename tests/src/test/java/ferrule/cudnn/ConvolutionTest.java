package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.activation;
import static ferrule.cudnn.Descriptors.convolution;
import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnActivationMode.CUDNN_ACTIVATION_RELU;
import static jcuda.jcudnn.cudnnConvolutionBwdDataAlgo.CUDNN_CONVOLUTION_BWD_DATA_ALGO_0;
import static jcuda.jcudnn.cudnnConvolutionBwdFilterAlgo.CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0;
import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.*;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_INT8x32;
import static jcuda.jcudnn.cudnnMathType.CUDNN_FMA_MATH;
import static jcuda.jcudnn.cudnnReorderType.CUDNN_DEFAULT_REORDER;
import static jcuda.jcudnn.cudnnTensorFormat.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.cudnnConvolutionBwdDataAlgoPerf;
import jcuda.jcudnn.cudnnConvolutionBwdFilterAlgoPerf;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnConvolutionFwdAlgoPerf;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Convolutions forward and backward against plain Java, and the searches for their algorithms. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class ConvolutionTest extends CudnnFixture {
    private static final int[] INPUT = {2, 4, 5, 6};
    private static final int PADDING = 1;
    private static final int WORKSPACE = 1 << 24;

    private int stride;
    private Tensor x;
    private Tensor w;
    private Tensor y;
    private cudnnFilterDescriptor filter;
    private cudnnConvolutionDescriptor convolution;

    private void prepare(int dataType, int chosenStride, int groups) {
        type = dataType;
        stride = chosenStride;
        x = random(INPUT);
        w = random(6, INPUT[1] / groups, 3, 2);
        y = random(Reference.convolved(INPUT, w.shape, PADDING, stride));
        filter = filterDescriptor(type, w.shape);
        convolution = convolution(type, PADDING, stride);
        cudnnSetConvolutionGroupCount(convolution, groups);
    }

    private double[] convolve(double[] input, double[] weights) {
        return Reference.convolve(input, INPUT, weights, w.shape, PADDING, stride);
    }

    private void checkForward(int algorithm) {
        long bytes = longOf(size -> cudnnGetConvolutionForwardWorkspaceSize(handle, x.descriptor(), filter,
                convolution, y.descriptor(), algorithm, size));
        Tensor sum = random(y.shape);
        cudnnConvolutionForward(handle, scalar(2), x.descriptor(), x.memory, filter, w.memory, convolution, algorithm,
                space(bytes), bytes, scalar(3), sum.descriptor(), sum.memory);
        double[] plain = convolve(x.values, w.values);
        sum.assertHolds(Shapes.vector(plain.length, i -> 2 * plain[i] + 3 * sum.values[i]), "y by " + algorithm);
    }

    private void checkBackwardData(int algorithm) {
        long bytes = longOf(size -> cudnnGetConvolutionBackwardDataWorkspaceSize(handle, filter, y.descriptor(),
                convolution, x.descriptor(), algorithm, size));
        Tensor dy = random(y.shape);
        Tensor dx = blank(INPUT);
        cudnnConvolutionBackwardData(handle, one(), filter, w.memory, dy.descriptor(), dy.memory, convolution,
                algorithm, space(bytes), bytes, zero(), dx.descriptor(), dx.memory);
        dx.assertHolds(Reference.gradient(it -> convolve(it, w.values), x.values, dy.values), "dx by " + algorithm);
    }

    private void checkBackwardFilter(int algorithm) {
        long bytes = longOf(size -> cudnnGetConvolutionBackwardFilterWorkspaceSize(handle, x.descriptor(),
                y.descriptor(), convolution, filter, algorithm, size));
        Tensor dy = random(y.shape);
        Tensor dw = blank(w.shape);
        cudnnConvolutionBackwardFilter(handle, one(), x.descriptor(), x.memory, dy.descriptor(), dy.memory,
                convolution, algorithm, space(bytes), bytes, zero(), filter, dw.memory);
        dw.assertHolds(Reference.gradient(it -> convolve(x.values, it), w.values, dy.values), "dw by " + algorithm);
    }

    @ParameterizedTest
    @CsvSource({FLOAT + ", 1, 1", DOUBLE + ", 2, 1", FLOAT + ", 2, 2"})
    void forwardAndBackward(int dataType, int chosenStride, int groups) {
        prepare(dataType, chosenStride, groups);
        assertArrayEquals(y.shape, outputs(4, o -> cudnnGetConvolution2dForwardOutputDim(convolution, x.descriptor(),
                filter, o[0], o[1], o[2], o[3])));
        checkForward(CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM);
        checkBackwardData(CUDNN_CONVOLUTION_BWD_DATA_ALGO_0);
        checkBackwardFilter(CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0);
        Tensor db = blank(1, y.shape[1], 1, 1);
        cudnnConvolutionBackwardBias(handle, one(), y.descriptor(), y.memory, zero(), db.descriptor(), db.memory);
        double[] means = Reference.channelMeans(y.values, y.shape);
        db.assertHolds(Shapes.vector(means.length, c -> means[c] * y.values.length / means.length), "db");
    }

    @Test
    void withBiasResidualAndActivation() {
        prepare(FLOAT, 1, 1);
        int algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
        Tensor z = random(y.shape);
        Tensor bias = random(1, y.shape[1], 1, 1);
        cudnnConvolutionBiasActivationForward(handle, one(), x.descriptor(), x.memory, filter, w.memory, convolution,
                algorithm, space(WORKSPACE), WORKSPACE, scalar(2), z.descriptor(), z.memory, bias.descriptor(),
                bias.memory, activation(CUDNN_ACTIVATION_RELU), y.descriptor(), y.memory);
        double[] plain = convolve(x.values, w.values);
        y.assertHolds(Shapes.tabulate(y.shape, (n, c, p, q) -> Math.max(0, Shapes.at(plain, y.shape, n, c, p, q)
                + 2 * Shapes.at(z.values, y.shape, n, c, p, q) + bias.values[c])), "y");
    }

    /** Only as many results as were returned are written. */
    private static void assertFilled(Object[] results, int returned) {
        assertTrue(returned > 0 && returned < results.length, returned + " results");
        for (int i = 0; i < results.length; i++) {
            assertEquals(i < returned, results[i] != null, "result " + i + " of " + returned);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"guess", "measure", "measure in given memory"})
    void theBestForwardAlgorithmWorks(String how) {
        prepare(FLOAT, 1, 1);
        int room = intOf(count -> cudnnGetConvolutionForwardAlgorithmMaxCount(handle, count)) + 1;
        cudnnConvolutionFwdAlgoPerf[] results = new cudnnConvolutionFwdAlgoPerf[room];
        cudnnConvolutionFwdAlgoPerf best = new cudnnConvolutionFwdAlgoPerf();
        results[0] = best;
        int[] returned = new int[1];
        if (how.equals("guess")) {
            cudnnGetConvolutionForwardAlgorithm_v7(handle, x.descriptor(), filter, convolution, y.descriptor(), room,
                    returned, results);
        } else if (how.equals("measure")) {
            cudnnFindConvolutionForwardAlgorithm(handle, x.descriptor(), filter, convolution, y.descriptor(), room,
                    returned, results);
        } else {
            cudnnFindConvolutionForwardAlgorithmEx(handle, x.descriptor(), x.memory, filter, w.memory, convolution,
                    y.descriptor(), y.memory, room, returned, results, space(WORKSPACE), WORKSPACE);
        }
        assertFilled(results, returned[0]);
        assertSame(best, results[0]);
        assertTrue(best.status == 0 && best.mathType == CUDNN_FMA_MATH && (how.equals("guess") || best.time > 0),
                best::toString);
        checkForward(best.algo);
    }

    @ParameterizedTest
    @ValueSource(strings = {"guess", "measure", "measure in given memory"})
    void theBestAlgorithmForTheDataWorks(String how) {
        prepare(FLOAT, 1, 1);
        int room = intOf(count -> cudnnGetConvolutionBackwardDataAlgorithmMaxCount(handle, count)) + 1;
        cudnnConvolutionBwdDataAlgoPerf[] results = new cudnnConvolutionBwdDataAlgoPerf[room];
        int[] returned = new int[1];
        if (how.equals("guess")) {
            cudnnGetConvolutionBackwardDataAlgorithm_v7(handle, filter, y.descriptor(), convolution, x.descriptor(),
                    room, returned, results);
        } else if (how.equals("measure")) {
            cudnnFindConvolutionBackwardDataAlgorithm(handle, filter, y.descriptor(), convolution, x.descriptor(), room,
                    returned, results);
        } else {
            cudnnFindConvolutionBackwardDataAlgorithmEx(handle, filter, w.memory, y.descriptor(), y.memory, convolution,
                    x.descriptor(), blank(INPUT).memory, room, returned, results, space(WORKSPACE), WORKSPACE);
        }
        assertFilled(results, returned[0]);
        assertTrue(results[0].status == 0 && (how.equals("guess") || results[0].time > 0), results[0]::toString);
        checkBackwardData(results[0].algo);
    }

    @ParameterizedTest
    @ValueSource(strings = {"guess", "measure", "measure in given memory"})
    void theBestAlgorithmForTheFilterWorks(String how) {
        prepare(FLOAT, 1, 1);
        int room = intOf(count -> cudnnGetConvolutionBackwardFilterAlgorithmMaxCount(handle, count)) + 1;
        cudnnConvolutionBwdFilterAlgoPerf[] results = new cudnnConvolutionBwdFilterAlgoPerf[room];
        int[] returned = new int[1];
        if (how.equals("guess")) {
            cudnnGetConvolutionBackwardFilterAlgorithm_v7(handle, x.descriptor(), y.descriptor(), convolution, filter,
                    room, returned, results);
        } else if (how.equals("measure")) {
            cudnnFindConvolutionBackwardFilterAlgorithm(handle, x.descriptor(), y.descriptor(), convolution, filter,
                    room, returned, results);
        } else {
            cudnnFindConvolutionBackwardFilterAlgorithmEx(handle, x.descriptor(), x.memory, y.descriptor(), y.memory,
                    convolution, filter, blank(w.shape).memory, room, returned, results, space(WORKSPACE), WORKSPACE);
        }
        assertFilled(results, returned[0]);
        assertTrue(results[0].status == 0 && (how.equals("guess") || results[0].time > 0), results[0]::toString);
        checkBackwardFilter(results[0].algo);
    }

    @Test
    void theColumnsHoldAWindowForEachOutput() {
        prepare(FLOAT, 2, 1);
        int taps = w.shape[2] * w.shape[3];
        int width = y.shape[3];
        Tensor columns = blank(INPUT[1], taps, INPUT[0], y.shape[2] * width);
        cudnnIm2Col(handle, x.descriptor(), x.memory, filter, convolution, columns.memory);
        columns.assertHolds(Shapes.tabulate(columns.shape, (c, tap, n, pixel) -> Shapes.at(x.values, INPUT, n, c,
                pixel / width * stride + tap / w.shape[3] - PADDING,
                pixel % width * stride + tap % w.shape[3] - PADDING)), "the columns");
        assertWrong(() -> cudnnIm2Col(handle, x.descriptor(), x.memory, filter, convolution,
                columns.memory.withByteOffset(4)), "cudnnIm2Col: colBuffer needs " + 4 * columns.values.length);
    }

    @Test
    void reorderingPermutesAnIntegerFilterAndItsBias() {
        cudnnFilterDescriptor vectors = filterDescriptor();
        cudnnSetFilter4dDescriptor(vectors, CUDNN_DATA_INT8x32, CUDNN_TENSOR_NCHW_VECT_C, 32, 32, 3, 3);
        byte[] weights = DeviceData.randomBytes(32 * 32 * 9);
        CUdeviceptr reordered = DeviceData.zeros(weights.length);
        Tensor bias = random(32);
        Tensor reorderedBias = blank(32);
        cudnnReorderFilterAndBias(handle, vectors, CUDNN_DEFAULT_REORDER, DeviceData.upload(weights), reordered, 1,
                bias.memory, reorderedBias.memory);
        assertArrayEquals(Arrays.stream(bias.values).sorted().toArray(),
                Arrays.stream(reorderedBias.read()).sorted().toArray());
        byte[] found = DeviceData.bytes(reordered, weights.length);
        assertFalse(Arrays.equals(weights, found));
        Arrays.sort(weights);
        Arrays.sort(found);
        assertArrayEquals(weights, found);
    }

    @Test
    void foldingTurnsAStrideIntoChannels() {
        cudnnFilterDescriptor foldedFilter = filterDescriptor();
        cudnnConvolutionDescriptor folded = convolution();
        cudnnTensorDescriptor foldedGradient = tensorDescriptor();
        cudnnGetFoldedConvBackwardDataDescriptors(handle, filterDescriptor(FLOAT, 8, 8, 4, 4),
                tensorDescriptor(FLOAT, 2, 8, 7, 7), convolution(FLOAT, 0, 2), tensorDescriptor(FLOAT, 2, 8, 16, 16),
                CUDNN_TENSOR_NCHW, foldedFilter, tensorDescriptor(), folded, foldedGradient, Descriptors.transform(),
                Descriptors.transform(), Descriptors.transform(), Descriptors.transform());
        assertArrayEquals(ints(FLOAT, CUDNN_TENSOR_NCHW, 8, 32, 2, 2),
                outputs(6, o -> cudnnGetFilter4dDescriptor(foldedFilter, o[0], o[1], o[2], o[3], o[4], o[5])));
        assertArrayEquals(ints(0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, FLOAT), outputs(8,
                o -> cudnnGetConvolution2dDescriptor(folded, o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7])));
        assertWrong(() -> cudnnScaleTensor(handle, foldedGradient, space(4), one()),
                "cudnnScaleTensor: y needs " + 2 * 8 * 16 * 16 * Float.BYTES);
    }
}
