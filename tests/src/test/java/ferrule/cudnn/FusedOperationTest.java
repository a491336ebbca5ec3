package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnBatchNormMode.CUDNN_BATCHNORM_SPATIAL;
import static jcuda.jcudnn.cudnnFusedOps.*;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.*;
import static jcuda.jcudnn.cudnnFusedOpsPointerPlaceHolder.CUDNN_PTR_16B_ALIGNED;
import static jcuda.jcudnn.cudnnFusedOpsVariantParamLabel.*;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NHWC;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnFusedOpsConstParamPack;
import jcuda.jcudnn.cudnnFusedOpsPlan;
import jcuda.jcudnn.cudnnFusedOpsVariantParamPack;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;

/** The packs of fused operations, with the one that folds a batch normalisation into a scale and a bias. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class FusedOperationTest extends CudnnFixture {
    private static final int[] CHANNELS = {1, 8, 1, 1};
    private static final double EPSILON = 0.125;

    private cudnnFusedOpsConstParamPack constants;
    private cudnnFusedOpsVariantParamPack variants;

    private void createPacks(int operation) {
        constants = owned(new cudnnFusedOpsConstParamPack(), it -> cudnnCreateFusedOpsConstParamPack(it, operation),
                JCudnn::cudnnDestroyFusedOpsConstParamPack);
        variants = owned(new cudnnFusedOpsVariantParamPack(),
                it -> cudnnCreateFusedOpsVariantParamPack(it, operation), JCudnn::cudnnDestroyFusedOpsVariantParamPack);
        cudnnTensorDescriptor perChannel = tensorDescriptor();
        cudnnSetTensor4dDescriptor(perChannel, CUDNN_TENSOR_NHWC, FLOAT, 1, CHANNELS[1], 1, 1);
        cudnnSetFusedOpsConstParamPackAttribute(constants, CUDNN_PARAM_BN_MODE,
                Pointer.to(ints(CUDNN_BATCHNORM_SPATIAL)));
        for (int label : ints(CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC, CUDNN_PARAM_BN_EQSCALEBIAS_DESC)) {
            cudnnSetFusedOpsConstParamPackAttribute(constants, label, Pointer.to(perChannel));
        }
        for (int label : ints(CUDNN_PARAM_BN_SCALE_PLACEHOLDER, CUDNN_PARAM_BN_BIAS_PLACEHOLDER,
                CUDNN_PARAM_BN_RUNNING_MEAN_PLACEHOLDER, CUDNN_PARAM_BN_RUNNING_VAR_PLACEHOLDER,
                CUDNN_PARAM_BN_EQSCALE_PLACEHOLDER, CUDNN_PARAM_BN_EQBIAS_PLACEHOLDER)) {
            cudnnSetFusedOpsConstParamPackAttribute(constants, label, Pointer.to(ints(CUDNN_PTR_16B_ALIGNED)));
        }
        cudnnSetFusedOpsVariantParamPackAttribute(variants, CUDNN_SCALAR_DOUBLE_BN_EPSILON,
                Pointer.to(new double[] {EPSILON}));
    }

    private Tensor given(int label, Tensor tensor) {
        cudnnSetFusedOpsVariantParamPackAttribute(variants, label, tensor.memory);
        return tensor;
    }

    @Test
    void attributesComeBack() {
        // cuDNN reads no variant of the operation for inference back.
        createPacks(CUDNN_FUSED_BN_FINALIZE_STATISTICS_TRAINING);
        int[] isNull = {-1};
        assertEquals(CUDNN_BATCHNORM_SPATIAL, intOf(mode ->
                cudnnGetFusedOpsConstParamPackAttribute(constants, CUDNN_PARAM_BN_MODE, Pointer.to(mode), isNull)));
        cudnnTensorDescriptor copy = tensorDescriptor();
        cudnnGetFusedOpsConstParamPackAttribute(constants, CUDNN_PARAM_BN_EQSCALEBIAS_DESC, Pointer.to(copy), isNull);
        assertEquals(0, isNull[0]);
        assertEquals(CHANNELS[1] * Float.BYTES, longOf(size -> cudnnGetTensorSizeInBytes(copy, size)));

        Tensor scale = given(CUDNN_PTR_BN_SCALE, random(CHANNELS));
        CUdeviceptr found = new CUdeviceptr();
        cudnnGetFusedOpsVariantParamPackAttribute(variants, CUDNN_PTR_BN_SCALE, Pointer.to(found));
        assertEquals(scale.memory, found);
        Pointer pinned = DeviceData.pinned(Double.BYTES);
        cudnnGetFusedOpsVariantParamPackAttribute(variants, CUDNN_SCALAR_DOUBLE_BN_EPSILON, pinned);
        assertEquals(EPSILON, pinned.getByteBuffer(0, Double.BYTES).getDouble(0));
    }

    @Test
    void thePlanRuns() {
        int operation = CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE;
        createPacks(operation);
        cudnnFusedOpsPlan plan = owned(new cudnnFusedOpsPlan(), it -> cudnnCreateFusedOpsPlan(it, operation),
                JCudnn::cudnnDestroyFusedOpsPlan);
        long bytes = longOf(size -> cudnnMakeFusedOpsPlan(handle, plan, constants, size));
        cudnnSetFusedOpsVariantParamPackAttribute(variants, CUDNN_PTR_WORKSPACE, space(bytes));
        cudnnSetFusedOpsVariantParamPackAttribute(variants, CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES,
                Pointer.to(new long[] {bytes}));
        Tensor scale = given(CUDNN_PTR_BN_SCALE, random(CHANNELS));
        Tensor bias = given(CUDNN_PTR_BN_BIAS, random(CHANNELS));
        Tensor mean = given(CUDNN_PTR_BN_RUNNING_MEAN, random(CHANNELS));
        given(CUDNN_PTR_BN_RUNNING_VAR, constant(4 - EPSILON, CHANNELS));
        Tensor foldedScale = given(CUDNN_PTR_BN_EQSCALE, blank(CHANNELS));
        Tensor foldedBias = given(CUDNN_PTR_BN_EQBIAS, blank(CHANNELS));
        cudnnFusedOpsExecute(handle, plan, variants);
        foldedScale.assertHolds(Shapes.vector(CHANNELS[1], c -> scale.values[c] / 2), "the scale");
        foldedBias.assertHolds(Shapes.vector(CHANNELS[1], c -> bias.values[c] - mean.values[c] * scale.values[c] / 2),
                "the bias");
    }
}
