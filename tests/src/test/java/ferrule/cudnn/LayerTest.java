package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.activation;
import static ferrule.cudnn.Descriptors.dropout;
import static ferrule.cudnn.Descriptors.pooling;
import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoD;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnActivationMode.*;
import static jcuda.jcudnn.cudnnDivNormMode.CUDNN_DIVNORM_PRECOMPUTED_MEANS;
import static jcuda.jcudnn.cudnnLRNMode.CUDNN_LRN_CROSS_CHANNEL_DIM1;
import static jcuda.jcudnn.cudnnPoolingMode.*;
import static jcuda.jcudnn.cudnnSamplerType.CUDNN_SAMPLER_BILINEAR;
import static jcuda.jcudnn.cudnnSoftmaxAlgorithm.CUDNN_SOFTMAX_ACCURATE;
import static jcuda.jcudnn.cudnnSoftmaxMode.CUDNN_SOFTMAX_MODE_CHANNEL;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.lifetime.Handles;
import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnActivationDescriptor;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnLRNDescriptor;
import jcuda.jcudnn.cudnnPoolingDescriptor;
import jcuda.jcudnn.cudnnSpatialTransformerDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The layers without weights, forward and backward, against plain Java. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class LayerTest extends CudnnFixture {
    private static final int[] SHAPE = {2, 5, 4, 6};

    private Tensor x;
    private Tensor y;
    private Tensor dx;
    private Tensor dy;

    private void prepare(int dataType, int... output) {
        type = dataType;
        x = random(SHAPE);
        dx = blank(SHAPE);
        y = blank(output);
        dy = random(output);
    }

    private void assertLayerIs(UnaryOperator<double[]> layer) {
        y.assertHolds(layer.apply(x.values), "y");
        dx.assertHolds(Reference.gradient(layer, x.values, dy.values), "dx");
    }

    @ParameterizedTest
    @CsvSource({FLOAT + ", true", DOUBLE + ", true", FLOAT + ", false"})
    void largestAndMeanOfWindows(int dataType, boolean takesLargest) {
        prepare(dataType, 2, 5, 2, 3);
        cudnnPoolingDescriptor pooling =
                pooling(takesLargest ? CUDNN_POOLING_MAX : CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING);
        cudnnPoolingForward(handle, pooling, one(), x.descriptor(), x.memory, zero(), y.descriptor(), y.memory);
        if (takesLargest) {
            cudnnPoolingBackward(handle, pooling, one(), y.descriptor(), y.memory, dy.descriptor(), dy.memory,
                    x.descriptor(), x.memory, zero(), dx.descriptor(), dx.memory);
        } else {
            cudnnPoolingBackward(handle, pooling, one(), null, null, dy.descriptor(), dy.memory, null, null, zero(),
                    dx.descriptor(), dx.memory);
        }
        assertLayerIs(it -> Reference.pool(it, SHAPE, takesLargest));
    }

    @ParameterizedTest
    @CsvSource({FLOAT + ", " + CUDNN_ACTIVATION_RELU, DOUBLE + ", " + CUDNN_ACTIVATION_TANH})
    void activations(int dataType, int mode) {
        prepare(dataType, SHAPE);
        cudnnActivationDescriptor activation = activation(mode);
        cudnnActivationForward(handle, activation, one(), x.descriptor(), x.memory, zero(), y.descriptor(), y.memory);
        cudnnActivationBackward(handle, activation, one(), y.descriptor(), y.memory, dy.descriptor(), dy.memory,
                x.descriptor(), x.memory, zero(), dx.descriptor(), dx.memory);
        DoubleUnaryOperator function = mode == CUDNN_ACTIVATION_RELU ? it -> Math.max(0, it) : Math::tanh;
        assertLayerIs(it -> Arrays.stream(it).map(function).toArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void softmax(int dataType) {
        prepare(dataType, SHAPE);
        cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, one(), x.descriptor(), x.memory,
                zero(), y.descriptor(), y.memory);
        cudnnSoftmaxBackward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, one(), y.descriptor(),
                y.memory, dy.descriptor(), dy.memory, zero(), dx.descriptor(), dx.memory);
        assertLayerIs(it -> Reference.softmax(it, SHAPE));
    }

    private static cudnnLRNDescriptor localResponse() {
        cudnnLRNDescriptor norm =
                owned(new cudnnLRNDescriptor(), JCudnn::cudnnCreateLRNDescriptor, JCudnn::cudnnDestroyLRNDescriptor);
        cudnnSetLRNDescriptor(norm, 3, 0.5, 0.75, 2);
        double[][] read = new double[3][1];
        assertEquals(3, intOf(width -> cudnnGetLRNDescriptor(norm, width, read[0], read[1], read[2])));
        assertArrayEquals(new double[][] {{0.5}, {0.75}, {2}}, read);
        return norm;
    }

    private static double damped(double value, double[] window) {
        return value / Math.pow(2 + 0.5 * Arrays.stream(window).map(it -> it * it).average().getAsDouble(), 0.75);
    }

    @Test
    void normalizationAcrossChannels() {
        prepare(FLOAT, SHAPE);
        cudnnLRNDescriptor norm = localResponse();
        cudnnLRNCrossChannelForward(handle, norm, CUDNN_LRN_CROSS_CHANNEL_DIM1, one(), x.descriptor(), x.memory, zero(),
                y.descriptor(), y.memory);
        cudnnLRNCrossChannelBackward(handle, norm, CUDNN_LRN_CROSS_CHANNEL_DIM1, one(), y.descriptor(), y.memory,
                dy.descriptor(), dy.memory, x.descriptor(), x.memory, zero(), dx.descriptor(), dx.memory);
        assertLayerIs(it -> Shapes.tabulate(SHAPE, (n, c, h, w) -> damped(Shapes.at(it, SHAPE, n, c, h, w),
                Shapes.vector(3, i -> Shapes.at(it, SHAPE, n, c + i - 1, h, w)))));
    }

    @Test
    void normalizationWithinAChannel() {
        prepare(FLOAT, SHAPE);
        cudnnLRNDescriptor norm = localResponse();
        Pointer[] temporary = {blank(SHAPE).memory, blank(SHAPE).memory};
        cudnnDivisiveNormalizationForward(handle, norm, CUDNN_DIVNORM_PRECOMPUTED_MEANS, one(), x.descriptor(),
                x.memory, null, temporary[0], temporary[1], zero(), y.descriptor(), y.memory);
        cudnnDivisiveNormalizationBackward(handle, norm, CUDNN_DIVNORM_PRECOMPUTED_MEANS, one(), x.descriptor(),
                x.memory, null, dy.memory, temporary[0], temporary[1], zero(), dx.descriptor(), dx.memory, null);
        assertLayerIs(it -> Shapes.tabulate(SHAPE, (n, c, h, w) -> damped(Shapes.at(it, SHAPE, n, c, h, w),
                Shapes.vector(9, i -> Shapes.at(it, SHAPE, n, c, h + i / 3 - 1, w + i % 3 - 1)))));
    }

    private cudnnSpatialTransformerDescriptor transformer() {
        cudnnSpatialTransformerDescriptor transformer = owned(new cudnnSpatialTransformerDescriptor(),
                JCudnn::cudnnCreateSpatialTransformerDescriptor, JCudnn::cudnnDestroySpatialTransformerDescriptor);
        cudnnSetSpatialTransformerNdDescriptor(transformer, CUDNN_SAMPLER_BILINEAR, type, 4, y.shape);
        return transformer;
    }

    @Test
    void anAffineGrid() {
        prepare(FLOAT, 2, 5, 3, 4);
        Tensor theta = random(2, 2, 3);
        Tensor grid = blank(2, 3, 4, 2);
        Tensor dgrid = random(grid.shape);
        Tensor dtheta = blank(theta.shape);
        cudnnSpatialTfGridGeneratorForward(handle, transformer(), theta.memory, grid.memory);
        cudnnSpatialTfGridGeneratorBackward(handle, transformer(), dgrid.memory, dtheta.memory);
        UnaryOperator<double[]> generate = it -> Shapes.tabulate(grid.shape, (n, h, w, axis) -> {
            double[] point = {2 * w / 3.0 - 1, h - 1, 1};
            return Shapes.sum(3, i -> Shapes.at(it, theta.shape, n, axis, i) * point[i]);
        });
        grid.assertHolds(generate.apply(theta.values), "grid");
        dtheta.assertHolds(Reference.gradient(generate, theta.values, dgrid.values), "dtheta");
    }

    @Test
    void samplingAtAGrid() {
        prepare(FLOAT, 2, 5, 3, 4);
        Tensor grid = random(2, 3, 4, 2);
        Tensor dgrid = blank(grid.shape);
        cudnnSpatialTfSamplerForward(handle, transformer(), one(), x.descriptor(), x.memory, grid.memory, zero(),
                y.descriptor(), y.memory);
        cudnnSpatialTfSamplerBackward(handle, transformer(), one(), x.descriptor(), x.memory, zero(), dx.descriptor(),
                dx.memory, one(), dy.descriptor(), dy.memory, grid.memory, zero(), dgrid.memory);
        assertLayerIs(it -> sample(it, grid.values));
        dgrid.assertHolds(Reference.gradient(it -> sample(x.values, it), grid.values, dy.values), "dgrid");
    }

    private double[] sample(double[] image, double[] grid) {
        return Shapes.tabulate(y.shape, (n, c, h, w) -> {
            int point = 2 * ((n * y.shape[2] + h) * y.shape[3] + w);
            double column = (grid[point] + 1) / 2 * (SHAPE[3] - 1);
            double row = (grid[point + 1] + 1) / 2 * (SHAPE[2] - 1);
            return Shapes.sum(SHAPE[2], i -> Shapes.sum(SHAPE[3], j -> Shapes.at(image, SHAPE, n, c, i, j)
                    * Math.max(0, 1 - Math.abs(row - i)) * Math.max(0, 1 - Math.abs(column - j))));
        });
    }

    @Test
    void dropoutKeepsItsMaskAndCanBeReplayed() {
        prepare(FLOAT, SHAPE);
        long stateBytes = longOf(size -> cudnnDropoutGetStatesSize(handle, size));
        long bytes = longOf(size -> cudnnDropoutGetReserveSpaceSize(x.descriptor(), size));
        CUdeviceptr states = DeviceData.zeros(stateBytes);
        CUdeviceptr saved = DeviceData.zeros(stateBytes);
        Pointer reserve = space(bytes);
        cudnnDropoutDescriptor dropout = dropout();
        cudnnSetDropoutDescriptor(dropout, handle, 0.75f, states, stateBytes, 42);
        cuMemcpyDtoD(saved, states, stateBytes);
        cudnnDropoutForward(handle, dropout, x.descriptor(), x.memory, y.descriptor(), y.memory, reserve, bytes);
        cudnnDropoutBackward(handle, dropout, dy.descriptor(), dy.memory, dx.descriptor(), dx.memory, reserve, bytes);
        double[] kept = Arrays.stream(y.read()).map(it -> it == 0 ? 0 : 1).toArray();
        assertEquals(0.25, Arrays.stream(kept).average().getAsDouble(), 0.12);
        assertLayerIs(it -> Shapes.vector(it.length, i -> 4 * kept[i] * it[i]));

        cudnnDropoutDescriptor restored = dropout();
        cudnnRestoreDropoutDescriptor(restored, handle, 0.75f, saved, stateBytes, 42);
        Tensor again = blank(SHAPE);
        cudnnDropoutForward(handle, restored, x.descriptor(), x.memory, y.descriptor(), again.memory, reserve, bytes);
        again.assertHolds(y.read(), "the replay");

        float[] rate = new float[1];
        Pointer found = new Pointer();
        assertEquals(42, longOf(seed -> cudnnGetDropoutDescriptor(restored, handle, rate, found, seed)));
        assertEquals(0.75f, rate[0]);
        assertEquals(Handles.value(saved), Handles.value(found));
    }
}
