package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.activation;
import static ferrule.cudnn.Descriptors.convolution;
import static ferrule.cudnn.Descriptors.dropout;
import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.lstm;
import static ferrule.cudnn.Descriptors.rnnData;
import static ferrule.cudnn.Descriptors.seqData;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.safety.Refusals.assertRefused;
import static ferrule.safety.Refusals.assertStale;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnActivationMode.CUDNN_ACTIVATION_RELU;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_HALF;
import static jcuda.jcudnn.cudnnForwardMode.*;
import static jcuda.jcudnn.cudnnFusedOps.CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_WDESC;
import static jcuda.jcudnn.cudnnFusedOpsVariantParamLabel.CUDNN_PTR_WDATA;
import static jcuda.jcudnn.cudnnRNNAlgo.CUDNN_RNN_ALGO_STANDARD;
import static jcuda.jcudnn.cudnnRNNDataLayout.*;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.runtime.JCuda.cudaStreamDestroy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import ferrule.internal.core.Abi;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import ferrule.testing.Cleanup;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnAttnDescriptor;
import jcuda.jcudnn.cudnnCTCLossDescriptor;
import jcuda.jcudnn.cudnnCallback;
import jcuda.jcudnn.cudnnConvolutionFwdAlgoPerf;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnFusedOpsConstParamPack;
import jcuda.jcudnn.cudnnFusedOpsPlan;
import jcuda.jcudnn.cudnnFusedOpsVariantParamPack;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnSeqDataDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What is refused before cuDNN is called, and what only looks as if it should be. */
@SuppressWarnings("deprecation")
class CudnnMistakeTest extends EchoFixture {
    @Test
    void aDestroyedDescriptorOrHandleIsRefused() {
        Tensor y = blank(1, 1, 1, 4);
        cudnnTensorDescriptor descriptor = filled(new cudnnTensorDescriptor(), JCudnn::cudnnCreateTensorDescriptor);
        cudnnDestroyTensorDescriptor(descriptor);
        assertStale(() -> cudnnScaleTensor(handle, descriptor, y.memory, one()),
                "cudnnScaleTensor: yDesc was destroyed by cudnnDestroyTensorDescriptor");
        assertStale(() -> cudnnDestroyTensorDescriptor(descriptor), "cudnnDestroyTensorDescriptor: tensorDesc was");
        cudnnHandle gone = filled(new cudnnHandle(), JCudnn::cudnnCreate);
        cudnnDestroy(gone);
        assertStale(() -> cudnnScaleTensor(gone, y.descriptor(), y.memory, one()), "cudnnScaleTensor: handle was");
    }

    @Test
    void whatWasNeverCreatedGetsAStatusInPlaceOfACrash() {
        Executable derive = () -> cudnnDeriveBNTensorDescriptor(tensorDescriptor(), new cudnnTensorDescriptor(), 0);
        assertRefused(CudaException.class, derive, "CUDNN_STATUS_BAD_PARAM in cudnnDeriveBNTensorDescriptor",
                "xDesc is the null cudnnTensorDescriptor: it was never created");
        Tensor x = blank(1, 1, 1, 1);
        assertRefused(NullPointerException.class, () -> cudnnBatchNormalizationBackward(handle, 0, one(), one(), one(),
                one(), x.descriptor(), x.memory, x.descriptor(), x.memory, null, x.memory, x.descriptor(), x.memory,
                x.memory, x.memory, 0, null, null), "cudnnBatchNormalizationBackward: dxDesc is null");
        JCudnn.setExceptionsEnabled(false);
        assertEquals(CUDNN_STATUS_BAD_PARAM, cudnnDropoutGetStatesSize(new cudnnHandle(), new long[1]));
        assertEquals(CUDNN_STATUS_BAD_PARAM, cudnnSetRNNDataDescriptor(rnnData(), FLOAT, 0, 3, 2, 4, null, null));
    }

    @Test
    void freedMemoryAndADestroyedStreamAreRefused() {
        Tensor y = blank(1, 1, 1, 4);
        CUdeviceptr freed = allocate(16);
        cuMemFree(freed);
        assertStale(() -> cudnnScaleTensor(handle, y.descriptor(), freed, one()), "cudnnScaleTensor: y was freed");
        cudaStream_t stream = filled(new cudaStream_t(), JCuda::cudaStreamCreate);
        cudnnSetStream(handle, stream);
        cudaStreamDestroy(stream);
        assertStale(() -> cudnnScaleTensor(handle, y.descriptor(), y.memory, one()), "cudnnScaleTensor: the stream");
    }

    @Test
    void aScalarIsHostMemoryOfTheTensorsPrecision() throws Exception {
        Tensor floats = blank(1, 1, 1, 4);
        assertWrong(() -> cudnnScaleTensor(handle, floats.descriptor(), floats.memory, floats.memory),
                "cudnnScaleTensor: alpha is device memory");
        Pointer single = one();
        type = DOUBLE;
        Tensor doubles = blank(1, 1, 1, 4);
        assertWrong(() -> cudnnScaleTensor(handle, doubles.descriptor(), doubles.memory, single),
                "cudnnScaleTensor: alpha needs 8 bytes but has 4");
        Echo.expect("cudnnTransformTensor", c -> {
            assertEquals(Float.floatToIntBits(1), Memory.get(c[1], Float.BYTES));
            assertEquals(Double.doubleToLongBits(0.1), Memory.get(c[4], Double.BYTES));
            return 0;
        }, () -> cudnnTransformTensor(handle, single, doubles.descriptor(), doubles.memory, scalar(0.1),
                floats.descriptor(), floats.memory));
    }

    @Test
    void stridesSayHowFarATensorReaches() {
        cudnnTensorDescriptor tensor = tensorDescriptor();
        cudnnSetTensor4dDescriptorEx(tensor, CUDNN_DATA_HALF, 2, 3, 4, 5, 1000, 100, 10, 1);
        cudnnScaleTensor(handle, tensor, space(2470), one());
        assertWrong(() -> cudnnScaleTensor(handle, tensor, space(2469), one()), "cudnnScaleTensor: y needs 2470");
        cudnnSetTensor4dDescriptorEx(tensor, FLOAT, 2, 3, 4, 5, -60, 20, 5, 1);
        assertEquals(0, cudnnScaleTensor(handle, tensor, space(480).withByteOffset(240), one()));
    }

    @Test
    void aDescriptorKeepsItsShapeWhenCudnnRefusesAnother() throws Exception {
        cudnnTensorDescriptor tensor = tensorDescriptor(FLOAT, 1, 1, 1, 4);
        JCudnn.setExceptionsEnabled(false);
        Echo.expect("cudnnSetTensor4dDescriptor", c -> CUDNN_STATUS_BAD_PARAM,
                () -> cudnnSetTensor4dDescriptor(tensor, 99, FLOAT, 9, 9, 9, 9));
        assertEquals(0, cudnnScaleTensor(handle, tensor, space(16), one()));
    }

    @Test
    void cudnnIsAskedAboutADescriptorFromElsewhere() {
        Echo.always("cudnnGetTensorNdDescriptor", c -> {
            int[] answers = {DOUBLE, 1, 5, 2};
            for (int i = 0; i < answers.length; i++) {
                Memory.put(c[2 + i], Integer.BYTES, answers[i]);
            }
            return 0;
        });
        Cleanup.afterTest(() -> Echo.always("cudnnGetTensorNdDescriptor", c -> 0));
        type = DOUBLE;
        cudnnTensorDescriptor foreign = foreign(new cudnnTensorDescriptor());
        assertWrong(() -> cudnnScaleTensor(handle, foreign, space(71), one()), "cudnnScaleTensor: y needs 72 bytes");
    }

    @Test
    void aResidualWithAFactorOfZeroIsNotRead() {
        Tensor x = blank(1, 1, 2, 2);
        Consumer<Pointer> convolve = factor -> cudnnConvolutionBiasActivationForward(handle, one(), x.descriptor(),
                x.memory, filterDescriptor(FLOAT, 1, 1, 1, 1), x.memory, convolution(), 0, null, 0, factor,
                x.descriptor(), null, x.descriptor(), x.memory, activation(CUDNN_ACTIVATION_RELU), x.descriptor(),
                x.memory);
        convolve.accept(zero());
        assertWrong(() -> convolve.accept(one()), "cudnnConvolutionBiasActivationForward: z needs 16 bytes");
    }

    @Test
    void onlyTheReturnedResultsAreWritten() throws Exception {
        cudnnTensorDescriptor tensor = tensorDescriptor();
        cudnnConvolutionFwdAlgoPerf[] results = new cudnnConvolutionFwdAlgoPerf[3];
        Function<Integer, Integer> find = requested -> cudnnFindConvolutionForwardAlgorithm(handle, tensor,
                filterDescriptor(), convolution(), tensor, requested, new int[1], results);
        assertWrong(() -> find.apply(4), "cudnnFindConvolutionForwardAlgorithm: perfResults needs 4 elements");
        Echo.expect("cudnnFindConvolutionForwardAlgorithm", c -> {
            Memory.put(c[6], Integer.BYTES, 1);
            Memory.put(c[7], Integer.BYTES, 5);
            return 0;
        }, () -> find.apply(2));
        assertEquals(5, results[0].algo);
        assertNull(results[1]);
    }

    @Test
    void hostArraysAreAsLongAsTheirDescriptorsSay() {
        assertWrong(() -> cudnnSetTensorNdDescriptor(tensorDescriptor(), FLOAT, 4, new int[4], new int[3]),
                "cudnnSetTensorNdDescriptor: strideA needs 4 elements but has 3");
        cudnnTensorDescriptor probabilities = tensorDescriptor(FLOAT, 9, 2, 5);
        BiConsumer<int[], int[]> ask = (labels, lengths) -> cudnnGetCTCLossWorkspaceSize(handle, probabilities, null,
                labels, lengths, ints(9, 9), 0, foreign(new cudnnCTCLossDescriptor()), new long[1]);
        ask.accept(new int[5], ints(2, 3, 100));
        assertWrong(() -> ask.accept(new int[4], ints(2, 3)), "cudnnGetCTCLossWorkspaceSize: labels needs 5 elements");
        assertWrong(() -> ask.accept(new int[5], ints(2)), "cudnnGetCTCLossWorkspaceSize: labelLengths needs 2");
        cudnnRNNDataDescriptor doubles = rnnData(DOUBLE, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED, 1, 1);
        int[] any = new int[1];
        assertWrong(() -> cudnnGetRNNDataDescriptor(doubles, any, any, any, any, any, 0, null, one()),
                "cudnnGetRNNDataDescriptor: paddingFill needs 8 bytes but has 4");
    }

    private void attend(cudnnAttnDescriptor attention, int step, int[] window, Pointer reserve) {
        cudnnSeqDataDescriptor data = seqData(FLOAT, 1, 3, 1);
        Pointer memory = space(12);
        cudnnMultiHeadAttnForward(handle, attention, step, window, window, memory, memory, data, memory, null, data,
                memory, data, memory, data, memory, 0, null, 0, null, 0, reserve);
    }

    @Test
    void theWindowsCoverTheStepsThatAreComputed() {
        cudnnAttnDescriptor attention = foreign(new cudnnAttnDescriptor());
        attend(attention, 1, new int[2], null);
        assertWrong(() -> attend(attention, -1, new int[2], null), "cudnnMultiHeadAttnForward: loWinIdx needs 3");
    }

    private void runRnn(cudnnRNNDescriptor rnn, int mode) {
        cudnnRNNDataDescriptor data = rnnData(FLOAT, CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED, 1, 3, 1);
        cudnnRNNForward(handle, rnn, mode, null, data, space(24), data, space(24), null, null, null, null, null, null,
                4, space(4), 0, null, 0, null);
    }

    @Test
    void whatDropsOutIsNotRunWithFreedStates() {
        CUdeviceptr states = allocate(64);
        cudnnDropoutDescriptor dropout = dropout();
        cudnnDropoutDescriptor none = dropout();
        cudnnSetDropoutDescriptor(dropout, handle, 0.5f, states, 64, 1);
        cudnnSetDropoutDescriptor(none, handle, 0, states, 64, 1);
        cudnnRNNDescriptor rnn = lstm(FLOAT, CUDNN_RNN_ALGO_STANDARD, 1, 1, 2, dropout);
        cuMemFree(states);
        Tensor x = blank(1, 1, 1, 4);
        assertStale(() -> cudnnDropoutForward(handle, dropout, x.descriptor(), x.memory, x.descriptor(), x.memory, null,
                0), "cudnnDropoutForward: the states that dropoutDesc keeps was freed by cuMemFree");
        assertStale(() -> runRnn(rnn, CUDNN_FWD_MODE_TRAINING),
                "cudnnRNNForward: the states that the dropoutDesc of rnnDesc keeps was freed");
        runRnn(rnn, CUDNN_FWD_MODE_INFERENCE);
        runRnn(lstm(FLOAT, CUDNN_RNN_ALGO_STANDARD, 1, 1, 1, dropout), CUDNN_FWD_MODE_TRAINING);
        runRnn(lstm(FLOAT, CUDNN_RNN_ALGO_STANDARD, 1, 1, 2, none), CUDNN_FWD_MODE_TRAINING);
    }

    @Test
    void whatDropsOutIsNotTrainedWithADestroyedDescriptor() {
        cudnnDropoutDescriptor dropout = dropout();
        cudnnRNNDescriptor rnn = lstm(FLOAT, CUDNN_RNN_ALGO_STANDARD, 1, 1, 2, dropout);
        cudnnAttnDescriptor attention = filled(new cudnnAttnDescriptor(), JCudnn::cudnnCreateAttnDescriptor);
        cudnnSetAttnDescriptor(attention, 0, 1, 1, FLOAT, FLOAT, 0, null, dropout, 1, 1, 1, 0, 0, 0, 0, 3, 3, 1, 1);
        cudnnDestroyDropoutDescriptor(dropout);
        cudnnCreateDropoutDescriptor(dropout);
        assertStale(() -> runRnn(rnn, CUDNN_FWD_MODE_TRAINING),
                "cudnnRNNForward: the dropoutDesc of rnnDesc was destroyed by cudnnDestroyDropoutDescriptor");
        attend(attention, -1, new int[3], new Pointer());
        assertStale(() -> attend(attention, -1, new int[3], space(4)),
                "cudnnMultiHeadAttnForward: the postDropoutDesc of attnDesc was destroyed");
    }

    @Test
    void theAddressOfAMatrixIsCheckedAgainstItsWeightSpace() throws Exception {
        CUdeviceptr weights = allocate(64);
        Pointer matrix = new Pointer();
        Echo.expect("cudnnGetRNNWeightParams", c -> {
            Memory.put(c[7], Abi.WORD, c[4] + 52);
            return 0;
        }, () -> cudnnGetRNNWeightParams(handle, foreign(new cudnnRNNDescriptor()), 0, 64, weights, 0,
                tensorDescriptor(), matrix, tensorDescriptor(), new Pointer()));
        assertWrong(() -> cudnnSetTensor(handle, tensorDescriptor(FLOAT, 1, 2, 2), matrix, one()),
                "cudnnSetTensor: y needs 16 bytes but has 12");
        cuMemFree(weights);
    }

    @Test
    void aFusedOperationIsCheckedAgainstItsPlan() {
        cudnnFusedOpsConstParamPack constants =
                filled(new cudnnFusedOpsConstParamPack(), it -> cudnnCreateFusedOpsConstParamPack(it, 0));
        cudnnFusedOpsVariantParamPack variants =
                filled(new cudnnFusedOpsVariantParamPack(), it -> cudnnCreateFusedOpsVariantParamPack(it, 0));
        cudnnFusedOpsPlan plan = filled(new cudnnFusedOpsPlan(), it -> cudnnCreateFusedOpsPlan(it, 0));
        assertWrong(() -> cudnnSetFusedOpsConstParamPackAttribute(constants, CUDNN_PARAM_WDESC, one()),
                "cudnnSetFusedOpsConstParamPackAttribute: param is a Java array", "Pointer.to(descriptor)");
        assertWrong(() -> cudnnSetFusedOpsVariantParamPackAttribute(variants, CUDNN_PTR_WDATA, one()),
                "cudnnSetFusedOpsVariantParamPackAttribute: ptr is a Java array");
        cudnnSetFusedOpsConstParamPackAttribute(constants, CUDNN_PARAM_WDESC,
                Pointer.to(filterDescriptor(FLOAT, 2, 2, 1, 1)));
        cudnnMakeFusedOpsPlan(handle, plan, constants, new long[1]);
        CUdeviceptr weights = allocate(16);
        cudnnSetFusedOpsVariantParamPackAttribute(variants, CUDNN_PTR_WDATA, weights.withByteOffset(1));
        assertWrong(() -> cudnnFusedOpsExecute(handle, plan, variants),
                "cudnnFusedOpsExecute: CUDNN_PTR_WDATA in varPack needs 16 bytes but has 15");
        cudnnSetFusedOpsVariantParamPackAttribute(variants, CUDNN_PTR_WDATA, weights);
        cudnnFusedOpsExecute(handle, plan, variants);
        cuMemFree(weights);
        assertStale(() -> cudnnFusedOpsExecute(handle, plan, variants),
                "cudnnFusedOpsExecute: CUDNN_PTR_WDATA in varPack was freed");
    }

    @Test
    void aDescriptorThatOtherArgumentsCallForIsRequired() {
        cudnnFusedOpsConstParamPack empty = filled(new cudnnFusedOpsConstParamPack(),
                it -> cudnnCreateFusedOpsConstParamPack(it, CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE));
        assertWrong(() -> cudnnMakeFusedOpsPlan(handle, foreign(new cudnnFusedOpsPlan()), empty, new long[1]),
                "cudnnMakeFusedOpsPlan: constPack lacks CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC");
        Tensor x = blank(1, 1, 2);
        assertWrong(() -> cudnnCTCLoss_v8(handle, 0, foreign(new cudnnCTCLossDescriptor()), x.descriptor(), x.memory,
                x.memory, x.memory, x.memory, x.memory, null, x.memory, 0, null), "cudnnCTCLoss_v8: gradientsDesc is");
    }

    @Test
    void theCallbackGoesToCudnnAsANumberAndComesBackAsItself() throws Exception {
        cudnnCallback callback = new cudnnCallback() { };
        long[] given = new long[3];
        Echo.expect("cudnnSetCallback", c -> {
            System.arraycopy(c, 0, given, 0, 3);
            return 0;
        }, () -> cudnnSetCallback(CUDNN_SEV_WARNING_EN, "mine", callback));
        Echo.always("cudnnGetCallback", c -> {
            IntStream.range(0, 3).forEach(i -> Memory.put(c[i], Abi.WORD, given[i]));
            return 0;
        });
        String[] user = new String[1];
        cudnnCallback[] found = new cudnnCallback[1];
        assertEquals(CUDNN_SEV_WARNING_EN, intOf(mask -> cudnnGetCallback(mask, user, found)));
        assertSame(callback, found[0]);
        assertEquals("mine", user[0]);
        assertWrong(() -> cudnnGetCallback(null, new Integer[1], null), "cudnnGetCallback: udata cannot hold");
        assertWrong(() -> cudnnGetCallback(null, null, new cudnnCallback[0]), "cudnnGetCallback: fptr needs 1 element");
    }
}
