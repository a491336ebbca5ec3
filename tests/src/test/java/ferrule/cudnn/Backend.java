package ferrule.cudnn;

import static ferrule.math.MathFixtures.owned;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnBackendAttributeName.*;
import static jcuda.jcudnn.cudnnBackendAttributeType.*;
import static jcuda.jcudnn.cudnnBackendDescriptorType.*;
import static jcuda.jcudnn.cudnnBackendHeurMode.CUDNN_HEUR_MODE_A;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;

import java.util.Arrays;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnBackendDescriptor;
import jcuda.jcudnn.cudnnHandle;

/** Builds descriptors of the backend API, destroyed when the test ends. */
final class Backend {
    static final long X = 10;
    static final long W = 20;
    static final long Y = 30;

    final cudnnBackendDescriptor descriptor;

    Backend(int kind) {
        descriptor = owned(new cudnnBackendDescriptor(), it -> cudnnBackendCreateDescriptor(kind, it),
                JCudnn::cudnnBackendDestroyDescriptor);
    }

    Backend with(int name, int type, long count, Pointer values) {
        cudnnBackendSetAttribute(descriptor, name, type, count, values);
        return this;
    }

    Backend with(int name, long... values) {
        return with(name, CUDNN_TYPE_INT64, values.length, Pointer.to(values));
    }

    Backend with(int name, cudnnBackendDescriptor... values) {
        return with(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, values.length, Pointer.to(values));
    }

    Backend with(int name, cudnnHandle handle) {
        return with(name, CUDNN_TYPE_HANDLE, 1, Pointer.to(handle));
    }

    Backend withEnum(int name, int type, int value) {
        return with(name, type, 1, Pointer.to(new int[] {value}));
    }

    cudnnBackendDescriptor done() {
        cudnnBackendFinalize(descriptor);
        return descriptor;
    }

    static Backend tensor(long id, int... shape) {
        return new Backend(CUDNN_BACKEND_TENSOR_DESCRIPTOR).with(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
                .withEnum(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
                .with(CUDNN_ATTR_TENSOR_DIMENSIONS, Arrays.stream(shape).asLongStream().toArray())
                .with(CUDNN_ATTR_TENSOR_STRIDES, Arrays.stream(Shapes.strides(shape)).asLongStream().toArray())
                .with(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 4);
    }

    /** With a padding and a stride of 1. */
    static cudnnBackendDescriptor convolutionGraph(cudnnHandle handle, Backend x, Backend w, Backend y) {
        Backend convolution = new Backend(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
                .withEnum(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
                .withEnum(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
                .with(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, 2).with(CUDNN_ATTR_CONVOLUTION_DILATIONS, 1, 1)
                .with(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, 1, 1).with(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, 1, 1)
                .with(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, 1, 1);
        Backend operation = new Backend(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
                .with(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, x.done())
                .with(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, w.done())
                .with(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, y.done())
                .with(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, convolution.done())
                .with(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, 1, Pointer.to(new float[] {1}))
                .with(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, 1, Pointer.to(new float[] {0}));
        return new Backend(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR).with(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle)
                .with(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation.done()).done();
    }

    /** From the first configuration that cuDNN suggests. */
    static cudnnBackendDescriptor plan(cudnnHandle handle, cudnnBackendDescriptor graph) {
        cudnnBackendDescriptor heuristics = new Backend(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                .with(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                .withEnum(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A).done();
        cudnnBackendDescriptor[] configurations = Stream.generate(() ->
                new Backend(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).descriptor).limit(2)
                .toArray(cudnnBackendDescriptor[]::new);
        cudnnBackendGetAttribute(heuristics, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                configurations.length, new long[1], Pointer.to(configurations));
        return new Backend(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR).with(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle)
                .with(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configurations[0]).done();
    }

    /** {@code tensors} holds the addresses of {@link #X}, {@link #W} and {@link #Y}. */
    static cudnnBackendDescriptor variantPack(Pointer tensors, Pointer workspace) {
        return new Backend(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR).with(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, X, W, Y)
                .with(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, 3, tensors)
                .with(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, Pointer.to(workspace)).done();
    }
}
