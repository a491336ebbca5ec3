package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnBatchNormMode.*;
import static jcuda.jcudnn.cudnnBatchNormOps.CUDNN_BATCHNORM_OPS_BN;
import static jcuda.jcudnn.cudnnErrQueryMode.CUDNN_ERRQUERY_BLOCKING;
import static jcuda.jcudnn.cudnnNormAlgo.CUDNN_NORM_ALGO_STANDARD;
import static jcuda.jcudnn.cudnnNormMode.CUDNN_NORM_PER_CHANNEL;
import static jcuda.jcudnn.cudnnNormOps.CUDNN_NORM_OPS_NORM;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_SUCCESS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.testing.NeedsGpu;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batch normalisation in each of its three interfaces, against plain Java. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class NormalizationTest extends CudnnFixture {
    private static final int[] SHAPE = {3, 4, 2, 5};
    private static final int[] CHANNELS = {1, 4, 1, 1};
    private static final double EPSILON = 1e-3;
    private static final double MOMENTUM = 0.25;

    private cudnnTensorDescriptor data;
    private cudnnTensorDescriptor perChannel;
    private Tensor x;
    private Tensor y;
    private Tensor dx;
    private Tensor dy;
    private Tensor scale;
    private Tensor bias;
    private Tensor dscale;
    private Tensor dbias;
    private Tensor runningMean;
    private Tensor runningVariance;
    private Tensor savedMean;
    private Tensor savedInverse;

    private void prepare(int dataType) {
        type = dataType;
        x = random(SHAPE);
        y = blank(SHAPE);
        dx = blank(SHAPE);
        dy = random(SHAPE);
        scale = random(CHANNELS);
        bias = random(CHANNELS);
        dscale = blank(CHANNELS);
        dbias = blank(CHANNELS);
        runningMean = random(CHANNELS);
        runningVariance = constant(2, CHANNELS);
        savedMean = blank(CHANNELS);
        savedInverse = blank(CHANNELS);
        data = x.descriptor();
        perChannel = tensorDescriptor();
        cudnnDeriveBNTensorDescriptor(perChannel, data, CUDNN_BATCHNORM_SPATIAL);
    }

    private static double[] train(double[] input, double[] scales, double[] biases) {
        return Reference.normalize(input, SHAPE, scales, biases, Reference.channelMeans(input, SHAPE),
                Reference.channelVariances(input, SHAPE), EPSILON);
    }

    private void assertTrained() {
        double[] means = Reference.channelMeans(x.values, SHAPE);
        double[] variances = Reference.channelVariances(x.values, SHAPE);
        double samples = (double) x.values.length / means.length;
        y.assertHolds(train(x.values, scale.values, bias.values), "y");
        savedMean.assertHolds(means, "the saved mean");
        savedInverse.assertHolds(Shapes.vector(4, c -> 1 / Math.sqrt(variances[c] + EPSILON)), "the saved inverse");
        runningMean.assertHolds(Shapes.vector(4, c -> (1 - MOMENTUM) * runningMean.values[c] + MOMENTUM * means[c]),
                "the running mean");
        runningVariance.assertHolds(Shapes.vector(4,
                c -> (1 - MOMENTUM) * 2 + MOMENTUM * variances[c] * samples / (samples - 1)), "the running variance");
        dx.assertHolds(Reference.gradient(it -> train(it, scale.values, bias.values), x.values, dy.values), "dx");
        dscale.assertHolds(Reference.gradient(it -> train(x.values, it, bias.values), scale.values, dy.values),
                "dscale");
        dbias.assertHolds(Reference.gradient(it -> train(x.values, scale.values, it), bias.values, dy.values), "dbias");
    }

    private void assertInferred() {
        y.assertHolds(Reference.normalize(x.values, SHAPE, scale.values, bias.values, runningMean.values,
                runningVariance.values, EPSILON), "y");
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void training(int dataType) {
        prepare(dataType);
        cudnnBatchNormalizationForwardTraining(handle, CUDNN_BATCHNORM_SPATIAL, one(), zero(), data, x.memory, data,
                y.memory, perChannel, scale.memory, bias.memory, MOMENTUM, runningMean.memory, runningVariance.memory,
                EPSILON, savedMean.memory, savedInverse.memory);
        cudnnBatchNormalizationBackward(handle, CUDNN_BATCHNORM_SPATIAL, one(), zero(), one(), zero(), data, x.memory,
                data, dy.memory, data, dx.memory, perChannel, scale.memory, dscale.memory, dbias.memory, EPSILON,
                savedMean.memory, savedInverse.memory);
        assertTrained();
    }

    @Test
    void trainingWithoutStatisticsOverflowsNothing() {
        prepare(FLOAT);
        cudnnBatchNormalizationForwardTraining(handle, CUDNN_BATCHNORM_SPATIAL_PERSISTENT, one(), zero(), data,
                x.memory, data, y.memory, perChannel, scale.memory, bias.memory, MOMENTUM, null, null, EPSILON,
                new Pointer(), new Pointer());
        assertEquals(CUDNN_STATUS_SUCCESS,
                intOf(status -> cudnnQueryRuntimeError(handle, status, CUDNN_ERRQUERY_BLOCKING, null)));
        y.assertHolds(train(x.values, scale.values, bias.values), "y");
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void inference(int dataType) {
        prepare(dataType);
        cudnnBatchNormalizationForwardInference(handle, CUDNN_BATCHNORM_SPATIAL, one(), zero(), data, x.memory, data,
                y.memory, perChannel, scale.memory, bias.memory, runningMean.memory, runningVariance.memory, EPSILON);
        assertInferred();
    }

    @Test
    void trainingWithAWorkspace() {
        prepare(FLOAT);
        int mode = CUDNN_BATCHNORM_SPATIAL;
        int plain = CUDNN_BATCHNORM_OPS_BN;
        long forward = longOf(size -> cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(handle, mode, plain,
                data, null, data, perChannel, null, size));
        long backward = longOf(size -> cudnnGetBatchNormalizationBackwardExWorkspaceSize(handle, mode, plain, data,
                null, data, null, data, perChannel, null, size));
        long reserved = longOf(size ->
                cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, mode, plain, null, data, size));
        Pointer reserve = space(reserved);
        cudnnBatchNormalizationForwardTrainingEx(handle, mode, plain, one(), zero(), data, x.memory, null, null, data,
                y.memory, perChannel, scale.memory, bias.memory, MOMENTUM, runningMean.memory, runningVariance.memory,
                EPSILON, savedMean.memory, savedInverse.memory, null, space(forward), forward, reserve, reserved);
        cudnnBatchNormalizationBackwardEx(handle, mode, plain, one(), zero(), one(), zero(), data, x.memory, null, null,
                data, dy.memory, null, null, data, dx.memory, perChannel, scale.memory, null, dscale.memory,
                dbias.memory, EPSILON, savedMean.memory, savedInverse.memory, null, space(backward), backward, reserve,
                reserved);
        assertTrained();
    }

    @Test
    void trainingInTheGeneralInterface() {
        prepare(FLOAT);
        int mode = CUDNN_NORM_PER_CHANNEL;
        int plain = CUDNN_NORM_OPS_NORM;
        int algorithm = CUDNN_NORM_ALGO_STANDARD;
        cudnnTensorDescriptor affine = tensorDescriptor();
        cudnnTensorDescriptor moments = tensorDescriptor();
        cudnnDeriveNormTensorDescriptor(affine, moments, data, mode, 1);
        long forward = longOf(size -> cudnnGetNormalizationForwardTrainingWorkspaceSize(handle, mode, plain, algorithm,
                data, null, data, affine, null, moments, size, 1));
        long backward = longOf(size -> cudnnGetNormalizationBackwardWorkspaceSize(handle, mode, plain, algorithm, data,
                null, data, null, data, affine, null, moments, size, 1));
        long reserved = longOf(size -> cudnnGetNormalizationTrainingReserveSpaceSize(handle, mode, plain, algorithm,
                null, data, size, 1));
        Pointer reserve = space(reserved);
        cudnnNormalizationForwardTraining(handle, mode, plain, algorithm, one(), zero(), data, x.memory, affine,
                scale.memory, bias.memory, MOMENTUM, moments, runningMean.memory, runningVariance.memory, EPSILON,
                savedMean.memory, savedInverse.memory, null, null, null, data, y.memory, space(forward), forward,
                reserve, reserved, 1);
        cudnnNormalizationBackward(handle, mode, plain, algorithm, one(), zero(), one(), zero(), data, x.memory, null,
                null, data, dy.memory, null, null, data, dx.memory, affine, scale.memory, null, dscale.memory,
                dbias.memory, EPSILON, moments, savedMean.memory, savedInverse.memory, null, space(backward), backward,
                reserve, reserved, 1);
        assertTrained();
    }

    @Test
    void inferenceInTheGeneralInterface() {
        prepare(FLOAT);
        cudnnNormalizationForwardInference(handle, CUDNN_NORM_PER_CHANNEL, CUDNN_NORM_OPS_NORM,
                CUDNN_NORM_ALGO_STANDARD, one(), zero(), data, x.memory, perChannel, scale.memory, bias.memory,
                perChannel, runningMean.memory, runningVariance.memory, null, null, null, data, y.memory, EPSILON, 1);
        assertInferred();
    }
}
