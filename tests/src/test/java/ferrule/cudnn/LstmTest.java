package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.dropout;
import static ferrule.cudnn.Descriptors.lstm;
import static ferrule.cudnn.Descriptors.rnnData;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnForwardMode.*;
import static jcuda.jcudnn.cudnnRNNAlgo.*;
import static jcuda.jcudnn.cudnnRNNDataLayout.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
import static jcuda.jcudnn.cudnnWgradMode.CUDNN_WGRAD_MODE_ADD;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.lifetime.Handles;
import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnDropoutDescriptor;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnRNNDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One layer of an LSTM, forward and backward, against plain Java. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class LstmTest extends CudnnFixture {
    private static final int STEPS = 3;
    private static final int BATCH = 2;
    private static final int INPUTS = 3;
    private static final int HIDDEN = 4;
    /** The input, forget, candidate and output gates, first for the input and then for the hidden state. */
    private static final int MATRICES = 8;

    /** Where each matrix and each bias starts among the weights. */
    private final int[] matrices = new int[MATRICES];
    private final int[] biases = new int[MATRICES];
    private cudnnRNNDescriptor rnn;
    private cudnnRNNDataDescriptor inputs;
    private cudnnRNNDataDescriptor outputs;
    private cudnnTensorDescriptor state;
    private Pointer lengths;
    private long weightBytes;
    private final long[] workBytes = new long[1];
    private final long[] reserveBytes = new long[1];
    private Pointer work;
    private Pointer reserve;
    private Tensor weights;
    private Tensor x;
    private Tensor hx;
    private Tensor cx;
    private Tensor y;

    private void prepare(int dataType, int algorithm, int mode) {
        type = dataType;
        cudnnDropoutDescriptor none = dropout();
        cudnnSetDropoutDescriptor(none, handle, 0, null, 0, 0);
        rnn = lstm(type, algorithm, INPUTS, HIDDEN, 1, none);
        cudnnBuildRNNDynamic(handle, rnn, BATCH);
        int[] steps = Shapes.repeated(STEPS, BATCH);
        inputs = rnnData(type, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, INPUTS, steps);
        outputs = rnnData(type, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, HIDDEN, steps);
        lengths = DeviceData.upload(steps);
        x = random(STEPS, BATCH, INPUTS);
        y = blank(STEPS, BATCH, HIDDEN);
        hx = random(1, BATCH, HIDDEN);
        cx = random(1, BATCH, HIDDEN);
        state = hx.descriptor();
        cudnnGetRNNTempSpaceSizes(handle, rnn, mode, inputs, workBytes, reserveBytes);
        work = space(workBytes[0]);
        reserve = space(reserveBytes[0]);
        locateWeights();
    }

    private void locateWeights() {
        int element = type == DOUBLE ? Double.BYTES : Float.BYTES;
        weightBytes = longOf(size -> cudnnGetRNNWeightSpaceSize(handle, rnn, size));
        weights = random((int) weightBytes / element);
        for (int i = 0; i < MATRICES; i++) {
            cudnnTensorDescriptor matrix = tensorDescriptor();
            Pointer matrixAt = new Pointer();
            Pointer biasAt = new Pointer();
            cudnnGetRNNWeightParams(handle, rnn, 0, weightBytes, weights.memory, i, matrix, matrixAt,
                    tensorDescriptor(), biasAt);
            assertEquals((long) HIDDEN * (i < 4 ? INPUTS : HIDDEN) * element,
                    longOf(size -> cudnnGetTensorSizeInBytes(matrix, size)));
            matrices[i] = (int) (Handles.value(matrixAt) - Handles.value(weights.memory)) / element;
            biases[i] = (int) (Handles.value(biasAt) - Handles.value(weights.memory)) / element;
        }
    }

    private double affine(double[] all, int matrix, int row, double[] vectors, int first, int length) {
        return all[biases[matrix] + row]
                + Shapes.sum(length, i -> all[matrices[matrix] + row * length + i] * vectors[first + i]);
    }

    /** The output of each step, then the last hidden state, then the last cell state. */
    private double[] reference(double[] input, double[] firstHidden, double[] firstCell, double[] all) {
        double[] result = {};
        double[] hidden = firstHidden;
        double[] cell = firstCell.clone();
        for (int step = 0; step < STEPS; step++) {
            double[] before = hidden;
            hidden = new double[BATCH * HIDDEN];
            for (int i = 0; i < hidden.length; i++) {
                int row = i % HIDDEN;
                int sequence = i / HIDDEN;
                int first = (step * BATCH + sequence) * INPUTS;
                double[] gates = Shapes.vector(4, gate -> affine(all, gate, row, input, first, INPUTS)
                        + affine(all, 4 + gate, row, before, sequence * HIDDEN, HIDDEN));
                cell[i] = Reference.sigmoid(gates[1]) * cell[i] + Reference.sigmoid(gates[0]) * Math.tanh(gates[2]);
                hidden[i] = Reference.sigmoid(gates[3]) * Math.tanh(cell[i]);
            }
            result = Shapes.joined(result, hidden);
        }
        return Shapes.joined(result, hidden, cell);
    }

    private void checkForward(int mode) {
        Tensor hy = blank(hx.shape);
        Tensor cy = blank(cx.shape);
        cudnnRNNForward(handle, rnn, mode, lengths, inputs, x.memory, outputs, y.memory, state, hx.memory, hy.memory,
                state, cx.memory, cy.memory, weightBytes, weights.memory, workBytes[0], work, reserveBytes[0], reserve);
        double[] expected = reference(x.values, hx.values, cx.values, weights.values);
        int end = y.values.length;
        y.assertHolds(Arrays.copyOf(expected, end), "y");
        hy.assertHolds(Arrays.copyOfRange(expected, end, end + BATCH * HIDDEN), "hy");
        cy.assertHolds(Arrays.copyOfRange(expected, end + BATCH * HIDDEN, expected.length), "cy");
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void forwardAndBackward(int dataType) {
        prepare(dataType, CUDNN_RNN_ALGO_STANDARD, CUDNN_FWD_MODE_TRAINING);
        checkForward(CUDNN_FWD_MODE_TRAINING);
        Tensor dy = random(y.shape);
        Tensor dhy = random(hx.shape);
        Tensor dcy = random(cx.shape);
        Tensor dx = blank(x.shape);
        Tensor dhx = blank(hx.shape);
        Tensor dcx = blank(cx.shape);
        Tensor dw = constant(0, weights.shape);
        cudnnRNNBackwardData_v8(handle, rnn, lengths, outputs, y.memory, dy.memory, inputs, dx.memory, state, hx.memory,
                dhy.memory, dhx.memory, state, cx.memory, dcy.memory, dcx.memory, weightBytes, weights.memory,
                workBytes[0], work, reserveBytes[0], reserve);
        cudnnRNNBackwardWeights_v8(handle, rnn, CUDNN_WGRAD_MODE_ADD, lengths, inputs, x.memory, state, hx.memory,
                outputs, y.memory, weightBytes, dw.memory, workBytes[0], work, reserveBytes[0], reserve);
        double[] up = Shapes.joined(dy.values, dhy.values, dcy.values);
        double[] w = weights.values;
        dx.assertHolds(Reference.gradient(it -> reference(it, hx.values, cx.values, w), x.values, up), "dx");
        dhx.assertHolds(Reference.gradient(it -> reference(x.values, it, cx.values, w), hx.values, up), "dhx");
        dcx.assertHolds(Reference.gradient(it -> reference(x.values, hx.values, it, w), cx.values, up), "dcx");
        dw.assertHolds(Reference.gradient(it -> reference(x.values, hx.values, cx.values, it), w, up), "dw");
    }

    @Test
    void withKernelsThatAreCompiledForIt() {
        prepare(FLOAT, CUDNN_RNN_ALGO_PERSIST_DYNAMIC, CUDNN_FWD_MODE_INFERENCE);
        checkForward(CUDNN_FWD_MODE_INFERENCE);
    }

    /** As Apache SystemDS calls it. */
    @Test
    void withNullLengthsAndFreshPointersForTheLastStates() {
        prepare(DOUBLE, CUDNN_RNN_ALGO_STANDARD, CUDNN_FWD_MODE_TRAINING);
        cudnnRNNForward(handle, rnn, CUDNN_FWD_MODE_TRAINING, null, inputs, x.memory, outputs, y.memory, state,
                hx.memory, new Pointer(), state, cx.memory, new Pointer(), weightBytes, weights.memory, workBytes[0],
                work, reserveBytes[0], reserve);
        Tensor dy = random(y.shape);
        Tensor dx = blank(x.shape);
        cudnnRNNBackwardData_v8(handle, rnn, null, outputs, y.memory, dy.memory, inputs, dx.memory, state, hx.memory,
                new Pointer(), blank(hx.shape).memory, state, cx.memory, new Pointer(), blank(cx.shape).memory,
                weightBytes, weights.memory, workBytes[0], work, reserveBytes[0], reserve);
        UnaryOperator<double[]> layer =
                it -> Arrays.copyOf(reference(it, hx.values, cx.values, weights.values), y.values.length);
        y.assertHolds(layer.apply(x.values), "y");
        dx.assertHolds(Reference.gradient(layer, x.values, dy.values), "dx");
    }
}
