package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.seqData;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.math.MathFixtures.owned;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnMathType.CUDNN_DEFAULT_MATH;
import static jcuda.jcudnn.cudnnMultiHeadAttnWeightKind.*;
import static jcuda.jcudnn.cudnnWgradMode.CUDNN_WGRAD_MODE_ADD;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.internal.lifetime.Handles;
import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnAttnDescriptor;
import jcuda.jcudnn.cudnnSeqDataDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.Test;

/** Attention with two heads and a causal window, forward and backward, against plain Java. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class AttentionTest extends CudnnFixture {
    private static final int BATCH = 2;
    private static final int STEPS = 3;
    private static final int HEADS = 2;
    private static final int SIZE = 4;
    private static final int PROJECTED = 2;
    private static final double SHARPNESS = 0.5;
    private static final int[] KINDS = {CUDNN_MH_ATTN_Q_WEIGHTS, CUDNN_MH_ATTN_K_WEIGHTS, CUDNN_MH_ATTN_V_WEIGHTS,
        CUDNN_MH_ATTN_O_WEIGHTS};

    /** For each kind of weights: where they start, and their strides by head, row and column. */
    private final int[] starts = new int[KINDS.length];
    private final int[][] strides = new int[KINDS.length][3];

    @Test
    void forwardAndBackward() {
        type = DOUBLE;
        cudnnAttnDescriptor attention = owned(new cudnnAttnDescriptor(), JCudnn::cudnnCreateAttnDescriptor,
                JCudnn::cudnnDestroyAttnDescriptor);
        cudnnSetAttnDescriptor(attention, CUDNN_ATTN_QUERYMAP_ALL_TO_ONE, HEADS, SHARPNESS, type, type,
                CUDNN_DEFAULT_MATH, null, null, SIZE, SIZE, SIZE, PROJECTED, PROJECTED, PROJECTED, SIZE, STEPS, STEPS,
                BATCH, 1);
        long[][] sizes = new long[3][1];
        cudnnGetMultiHeadAttnBuffers(handle, attention, sizes[0], sizes[1], sizes[2]);
        long bytes = sizes[0][0];
        Tensor w = random((int) bytes / Double.BYTES);
        locate(attention, w);
        Pointer work = space(sizes[1][0]);
        Pointer reserve = space(sizes[2][0]);
        cudnnSeqDataDescriptor data = seqData(type, BATCH, STEPS, SIZE);
        Pointer lengths = DeviceData.upload(Shapes.repeated(STEPS, BATCH));
        int[] from = new int[STEPS];
        int[] to = IntStream.rangeClosed(1, STEPS).toArray();
        Tensor q = random(BATCH, STEPS, SIZE);
        Tensor k = random(q.shape);
        Tensor v = random(q.shape);
        Tensor out = blank(q.shape);
        cudnnMultiHeadAttnForward(handle, attention, -1, from, to, lengths, lengths, data, q.memory, null, data,
                k.memory, data, v.memory, data, out.memory, bytes, w.memory, sizes[1][0], work, sizes[2][0], reserve);
        out.assertHolds(attend(q.values, k.values, v.values, w.values), "out");

        Tensor dout = random(q.shape);
        Tensor dq = blank(q.shape);
        Tensor dk = blank(q.shape);
        Tensor dv = blank(q.shape);
        Tensor dw = constant(0, w.shape);
        cudnnMultiHeadAttnBackwardData(handle, attention, from, to, lengths, lengths, data, dout.memory, data,
                dq.memory, q.memory, data, dk.memory, k.memory, data, dv.memory, v.memory, bytes, w.memory, sizes[1][0],
                work, sizes[2][0], reserve);
        cudnnMultiHeadAttnBackwardWeights(handle, attention, CUDNN_WGRAD_MODE_ADD, data, q.memory, data, k.memory, data,
                v.memory, data, dout.memory, bytes, w.memory, dw.memory, sizes[1][0], work, sizes[2][0], reserve);
        dq.assertHolds(Reference.gradient(it -> attend(it, k.values, v.values, w.values), q.values, dout.values), "dq");
        dk.assertHolds(Reference.gradient(it -> attend(q.values, it, v.values, w.values), k.values, dout.values), "dk");
        dv.assertHolds(Reference.gradient(it -> attend(q.values, k.values, it, w.values), v.values, dout.values), "dv");
        dw.assertHolds(Reference.gradient(it -> attend(q.values, k.values, v.values, it), w.values, dout.values), "dw");
    }

    private void locate(cudnnAttnDescriptor attention, Tensor weights) {
        for (int kind : KINDS) {
            cudnnTensorDescriptor layout = tensorDescriptor();
            Pointer start = new Pointer();
            cudnnGetMultiHeadAttnWeights(handle, attention, kind, (long) weights.values.length * Double.BYTES,
                    weights.memory, layout, start);
            starts[kind] = (int) (Handles.value(start) - Handles.value(weights.memory)) / Double.BYTES;
            int[] dimensions = new int[3];
            cudnnGetTensorNdDescriptor(layout, 3, new int[1], new int[1], dimensions, strides[kind]);
            assertArrayEquals(kind == CUDNN_MH_ATTN_O_WEIGHTS ? ints(HEADS, SIZE, PROJECTED)
                    : ints(HEADS, PROJECTED, SIZE), dimensions);
        }
    }

    private double weight(double[] weights, int kind, int head, int row, int column) {
        return weights[starts[kind] + head * strides[kind][0] + row * strides[kind][1] + column * strides[kind][2]];
    }

    /** By head, sequence, step and element. */
    private double[] project(double[] weights, int kind, double[] vectors) {
        return Shapes.tabulate(ints(HEADS, BATCH, STEPS, PROJECTED), (head, n, step, row) ->
                Shapes.sum(SIZE, i -> weight(weights, kind, head, row, i) * vectors[(n * STEPS + step) * SIZE + i]));
    }

    private double[] attend(double[] queries, double[] keys, double[] values, double[] weights) {
        int[] shape = {HEADS, BATCH, STEPS, PROJECTED};
        double[] q = project(weights, CUDNN_MH_ATTN_Q_WEIGHTS, queries);
        double[] k = project(weights, CUDNN_MH_ATTN_K_WEIGHTS, keys);
        double[] v = project(weights, CUDNN_MH_ATTN_V_WEIGHTS, values);
        double[] mixed = Shapes.tabulate(shape, (head, n, step, element) -> {
            double[] shares = Shapes.vector(step + 1, seen -> Math.exp(SHARPNESS * Shapes.sum(PROJECTED,
                    i -> Shapes.at(q, shape, head, n, step, i) * Shapes.at(k, shape, head, n, seen, i))));
            return Shapes.sum(shares.length, seen -> shares[seen] * Shapes.at(v, shape, head, n, seen, element))
                    / Arrays.stream(shares).sum();
        });
        return Shapes.tabulate(ints(1, BATCH, STEPS, SIZE), (beam, n, step, row) -> Shapes.sum(HEADS, head ->
                Shapes.sum(PROJECTED, i -> weight(weights, CUDNN_MH_ATTN_O_WEIGHTS, head, row, i)
                        * Shapes.at(mixed, shape, head, n, step, i))));
    }
}
