package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.math.MathFixtures.owned;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnFoldingDirection.CUDNN_TRANSFORM_FOLD;
import static jcuda.jcudnn.cudnnIndicesType.CUDNN_32BIT_INDICES;
import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;
import static jcuda.jcudnn.cudnnOpTensorOp.CUDNN_OP_TENSOR_MUL;
import static jcuda.jcudnn.cudnnReduceTensorIndices.CUDNN_REDUCE_TENSOR_FLATTENED_INDICES;
import static jcuda.jcudnn.cudnnReduceTensorOp.CUDNN_REDUCE_TENSOR_MAX;
import static jcuda.jcudnn.cudnnTensorFormat.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnOpTensorDescriptor;
import jcuda.jcudnn.cudnnReduceTensorDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.jcudnn.cudnnTensorTransformDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The operations on whole tensors, against plain Java. */
@NeedsGpu(MathFixtures.WHY)
@SuppressWarnings("deprecation")
class TensorOperationTest extends CudnnFixture {
    private static final int[] SHAPE = {2, 3, 4, 5};

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void setScaleAndAdd(int dataType) {
        type = dataType;
        Tensor y = blank(SHAPE);
        Tensor bias = random(1, 3, 1, 1);
        cudnnSetTensor(handle, y.descriptor(), y.memory, scalar(1.5));
        cudnnScaleTensor(handle, y.descriptor(), y.memory, scalar(3));
        cudnnAddTensor(handle, scalar(2), bias.descriptor(), bias.memory, scalar(-1), y.descriptor(), y.memory);
        y.assertHolds(Shapes.tabulate(SHAPE, (n, c, h, w) -> 2 * bias.values[c] - 4.5), "y");
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void elementByElement(int dataType) {
        type = dataType;
        cudnnOpTensorDescriptor product = owned(new cudnnOpTensorDescriptor(), JCudnn::cudnnCreateOpTensorDescriptor,
                JCudnn::cudnnDestroyOpTensorDescriptor);
        cudnnSetOpTensorDescriptor(product, CUDNN_OP_TENSOR_MUL, type, CUDNN_PROPAGATE_NAN);
        assertArrayEquals(ints(CUDNN_OP_TENSOR_MUL, type, CUDNN_PROPAGATE_NAN),
                outputs(3, o -> cudnnGetOpTensorDescriptor(product, o[0], o[1], o[2])));
        Tensor a = random(SHAPE);
        Tensor b = random(SHAPE);
        Tensor c = random(SHAPE);
        cudnnOpTensor(handle, product, scalar(2), a.descriptor(), a.memory, scalar(3), b.descriptor(), b.memory,
                scalar(5), c.descriptor(), c.memory);
        c.assertHolds(Shapes.vector(c.values.length, i -> 6 * a.values[i] * b.values[i] + 5 * c.values[i]), "C");
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void theLargestOfEachRowAndWhereItIs(int dataType) {
        type = dataType;
        cudnnReduceTensorDescriptor largest = owned(new cudnnReduceTensorDescriptor(),
                JCudnn::cudnnCreateReduceTensorDescriptor, JCudnn::cudnnDestroyReduceTensorDescriptor);
        int[] settings = {CUDNN_REDUCE_TENSOR_MAX, type, CUDNN_PROPAGATE_NAN, CUDNN_REDUCE_TENSOR_FLATTENED_INDICES,
            CUDNN_32BIT_INDICES};
        cudnnSetReduceTensorDescriptor(largest, settings[0], settings[1], settings[2], settings[3], settings[4]);
        assertArrayEquals(settings,
                outputs(5, o -> cudnnGetReduceTensorDescriptor(largest, o[0], o[1], o[2], o[3], o[4])));
        Tensor a = random(SHAPE);
        Tensor c = blank(2, 3, 4, 1);
        long indexBytes =
                longOf(size -> cudnnGetReductionIndicesSize(handle, largest, a.descriptor(), c.descriptor(), size));
        long bytes =
                longOf(size -> cudnnGetReductionWorkspaceSize(handle, largest, a.descriptor(), c.descriptor(), size));
        CUdeviceptr indices = DeviceData.zeros(indexBytes);
        cudnnReduceTensor(handle, largest, indices, indexBytes, space(bytes), bytes, one(), a.descriptor(), a.memory,
                zero(), c.descriptor(), c.memory);
        double[] expected = Shapes.vector(24, row -> Arrays.stream(a.values, 5 * row, 5 * row + 5).max().getAsDouble());
        c.assertHolds(expected, "C");
        int[] columns = DeviceData.ints(indices, 24);
        assertArrayEquals(expected, Shapes.vector(24, row -> a.values[5 * row + columns[row]]));
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE})
    void channelsGoLast(int dataType) {
        type = dataType;
        Tensor x = random(SHAPE);
        Tensor y = blank(2, 4, 5, 3);
        cudnnTensorDescriptor channelsLast = tensorDescriptor();
        cudnnSetTensor4dDescriptor(channelsLast, CUDNN_TENSOR_NHWC, type, 2, 3, 4, 5);
        cudnnTransformTensor(handle, scalar(2), x.descriptor(), x.memory, zero(), channelsLast, y.memory);
        y.assertHolds(Shapes.tabulate(y.shape, (n, h, w, c) -> 2 * Shapes.at(x.values, SHAPE, n, c, h, w)), "y");
    }

    @Test
    void paddingIntoADescriptorThatCudnnFillsIn() {
        cudnnTensorTransformDescriptor padding = Descriptors.transform();
        cudnnSetTensorTransformDescriptor(padding, 4, CUDNN_TENSOR_NCHW, ints(0, 0, 1, 0), ints(0, 0, 0, 2), null,
                CUDNN_TRANSFORM_FOLD);
        Tensor x = random(SHAPE);
        Tensor y = constant(0, 2, 3, 5, 7);
        cudnnTensorDescriptor padded = tensorDescriptor(FLOAT, 9, 9, 9, 9);
        assertEquals((long) y.values.length * Float.BYTES,
                longOf(size -> cudnnInitTransformDest(padding, x.descriptor(), padded, size)));
        cudnnTransformTensorEx(handle, padding, one(), x.descriptor(), x.memory, zero(), padded, y.memory);
        y.assertHolds(Shapes.tabulate(y.shape, (n, c, h, w) -> Shapes.at(x.values, SHAPE, n, c, h - 1, w)), "y");
        assertWrong(() -> cudnnScaleTensor(handle, padded, x.memory, one()), "cudnnScaleTensor: y needs 840 bytes");
    }

    @Test
    void aFiltersChannelsGoLast() {
        cudnnTensorTransformDescriptor transform = Descriptors.transform();
        cudnnSetTensorTransformDescriptor(transform, 4, CUDNN_TENSOR_NHWC, new int[4], new int[4], null,
                CUDNN_TRANSFORM_FOLD);
        Tensor from = random(SHAPE);
        Tensor to = blank(2, 4, 5, 3);
        cudnnFilterDescriptor channelsLast = filterDescriptor();
        cudnnSetFilter4dDescriptor(channelsLast, FLOAT, CUDNN_TENSOR_NHWC, 2, 3, 4, 5);
        cudnnTransformFilter(handle, transform, one(), filterDescriptor(FLOAT, SHAPE), from.memory, zero(),
                channelsLast, to.memory);
        to.assertHolds(Shapes.tabulate(to.shape, (k, h, w, c) -> Shapes.at(from.values, SHAPE, k, c, h, w)), "filter");
    }
}
