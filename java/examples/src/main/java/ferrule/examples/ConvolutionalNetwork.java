package ferrule.examples;

import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnActivationMode.CUDNN_ACTIVATION_RELU;
import static jcuda.jcudnn.cudnnConvolutionBwdDataAlgo.CUDNN_CONVOLUTION_BWD_DATA_ALGO_0;
import static jcuda.jcudnn.cudnnConvolutionBwdFilterAlgo.CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0;
import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnNanPropagation.CUDNN_PROPAGATE_NAN;
import static jcuda.jcudnn.cudnnPoolingMode.CUDNN_POOLING_MAX;
import static jcuda.jcudnn.cudnnSoftmaxAlgorithm.CUDNN_SOFTMAX_ACCURATE;
import static jcuda.jcudnn.cudnnSoftmaxMode.CUDNN_SOFTMAX_MODE_CHANNEL;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnActivationDescriptor;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnPoolingDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.JCuda;

/**
 * Trains a network with cuDNN to tell the direction of a line in a noisy image. Its layers are a convolution, a ReLU, a
 * pooling, a convolution that covers the whole image, and a softmax.
 */
// NVIDIA has deprecated these functions in favour of the backend API, which takes many more calls.
@SuppressWarnings("deprecation")
public final class ConvolutionalNetwork implements AutoCloseable {
    private static final int BATCH = 64;
    private static final int SIDE = 8;
    private static final int FEATURES = 8;
    /** The step from one pixel of a line to the next, for each class. */
    private static final int[][] DIRECTIONS = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
    private static final int CLASSES = DIRECTIONS.length;
    private static final Pointer ONE = Pointer.to(new float[] {1});
    private static final Pointer ZERO = Pointer.to(new float[] {0});
    private static final Pointer MINUS_LEARNING_RATE = Pointer.to(new float[] {-0.2f});

    private final Deque<Runnable> cleanups = new ArrayDeque<>();
    private final Random random = new Random(1);
    private final cudnnHandle handle = create(new cudnnHandle(), JCudnn::cudnnCreate, JCudnn::cudnnDestroy);
    private final cudnnActivationDescriptor relu = create(new cudnnActivationDescriptor(),
            JCudnn::cudnnCreateActivationDescriptor, JCudnn::cudnnDestroyActivationDescriptor);
    private final cudnnPoolingDescriptor pooling = create(new cudnnPoolingDescriptor(),
            JCudnn::cudnnCreatePoolingDescriptor, JCudnn::cudnnDestroyPoolingDescriptor);

    private final Tensor images = new Tensor(BATCH, 1, SIDE);
    private final Tensor features = new Tensor(BATCH, FEATURES, SIDE);
    private final Tensor active = new Tensor(BATCH, FEATURES, SIDE);
    private final Tensor pooled = new Tensor(BATCH, FEATURES, SIDE / 2);
    private final Tensor scores = new Tensor(BATCH, CLASSES, 1);
    private final Tensor chances = new Tensor(BATCH, CLASSES, 1);
    private final Convolution first = new Convolution(images, features, 3, 1);
    private final Convolution second = new Convolution(pooled, scores, SIDE / 2, 0);

    static {
        JCuda.setExceptionsEnabled(true);
        JCudnn.setExceptionsEnabled(true);
    }

    ConvolutionalNetwork() {
        cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0);
        cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 2, 2, 0, 0, 2, 2);
    }

    public static void main(String[] args) {
        if (!MathLibraries.canRun(JCudnn::initialize)) {
            return;
        }
        try (ConvolutionalNetwork network = new ConvolutionalNetwork()) {
            double loss = network.loss();
            System.out.printf("Loss before training: %.3f%n", loss);
            for (int steps = 50; loss > 0.05; steps += 50) {
                if (steps > 2000) {
                    throw new IllegalStateException("The network does not learn");
                }
                network.train(50);
                loss = network.loss();
                System.out.printf("Loss after %d steps: %.3f%n", steps, loss);
            }
        }
    }

    /** The cross-entropy on a new batch. */
    double loss() {
        float[] truth = drawBatch();
        forward();
        float[] predicted = new float[truth.length];
        cudaMemcpy(Pointer.to(predicted), chances.values, (long) truth.length * Sizeof.FLOAT, cudaMemcpyDeviceToHost);
        return IntStream.range(0, truth.length).filter(i -> truth[i] == 1).mapToDouble(i -> -Math.log(predicted[i]))
                .sum() / BATCH;
    }

    void train(int steps) {
        for (int step = 0; step < steps; step++) {
            upload(scores.gradient, drawBatch());
            forward();
            // Through the softmax, the gradient of the loss is the chances less the truth.
            cudnnAddTensor(handle, Pointer.to(new float[] {1f / BATCH}), chances.shape, chances.values,
                    Pointer.to(new float[] {-1f / BATCH}), scores.shape, scores.gradient);
            second.backward();
            second.learn();
            cudnnPoolingBackward(handle, pooling, ONE, pooled.shape, pooled.values, pooled.shape, pooled.gradient,
                    active.shape, active.values, ZERO, active.shape, active.gradient);
            cudnnActivationBackward(handle, relu, ONE, active.shape, active.values, active.shape, active.gradient,
                    features.shape, features.values, ZERO, features.shape, features.gradient);
            first.learn();
        }
    }

    private void forward() {
        first.forward();
        cudnnActivationForward(handle, relu, ONE, features.shape, features.values, ZERO, active.shape, active.values);
        cudnnPoolingForward(handle, pooling, ONE, active.shape, active.values, ZERO, pooled.shape, pooled.values);
        second.forward();
        cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, ONE, scores.shape,
                scores.values, ZERO, chances.shape, chances.values);
    }

    /** Puts new images on the device, and returns for each a 1 at its class. */
    private float[] drawBatch() {
        float[] pixels = noise(BATCH * SIDE * SIDE, 0.1);
        float[] truth = new float[BATCH * CLASSES];
        for (int image = 0; image < BATCH; image++) {
            int label = random.nextInt(CLASSES);
            int row = 2 + random.nextInt(SIDE - 4);
            int column = 2 + random.nextInt(SIDE - 4);
            for (int i = -2; i <= 2; i++) {
                pixels[(image * SIDE + row + i * DIRECTIONS[label][0]) * SIDE + column + i * DIRECTIONS[label][1]]++;
            }
            truth[image * CLASSES + label] = 1;
        }
        upload(images.values, pixels);
        return truth;
    }

    private float[] noise(int count, double deviation) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) (deviation * random.nextGaussian());
        }
        return values;
    }

    private static Pointer upload(Pointer memory, float[] values) {
        cudaMemcpy(memory, Pointer.to(values), (long) values.length * Sizeof.FLOAT, cudaMemcpyHostToDevice);
        return memory;
    }

    private Pointer allocate(int floats) {
        return create(new Pointer(), memory -> cudaMalloc(memory, (long) floats * Sizeof.FLOAT), JCuda::cudaFree);
    }

    private <T> T create(T object, Consumer<T> creator, Consumer<T> destroyer) {
        creator.accept(object);
        cleanups.push(() -> destroyer.accept(object));
        return object;
    }

    @Override
    public void close() {
        while (!cleanups.isEmpty()) {
            cleanups.pop().run();
        }
    }

    /** Square images, and the gradient of the loss with respect to them. */
    private final class Tensor {
        final cudnnTensorDescriptor shape = create(new cudnnTensorDescriptor(), JCudnn::cudnnCreateTensorDescriptor,
                JCudnn::cudnnDestroyTensorDescriptor);
        final int channels;
        final Pointer values;
        final Pointer gradient;

        Tensor(int count, int channels, int side) {
            cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, count, channels, side, side);
            this.channels = channels;
            values = allocate(count * channels * side * side);
            gradient = allocate(count * channels * side * side);
            cudnnSetTensor(handle, shape, values, ZERO);
        }
    }

    /** A layer with weights and a bias. Its algorithms are those that need no workspace. */
    private final class Convolution {
        final cudnnConvolutionDescriptor settings = create(new cudnnConvolutionDescriptor(),
                JCudnn::cudnnCreateConvolutionDescriptor, JCudnn::cudnnDestroyConvolutionDescriptor);
        final cudnnFilterDescriptor filter = create(new cudnnFilterDescriptor(), JCudnn::cudnnCreateFilterDescriptor,
                JCudnn::cudnnDestroyFilterDescriptor);
        final Tensor in;
        final Tensor out;
        final Tensor bias;
        final Pointer weights;

        Convolution(Tensor in, Tensor out, int side, int padding) {
            this.in = in;
            this.out = out;
            cudnnSetConvolution2dDescriptor(settings, padding, padding, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                    CUDNN_DATA_FLOAT);
            cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, out.channels, in.channels, side,
                    side);
            int inputs = in.channels * side * side;
            weights = upload(allocate(out.channels * inputs), noise(out.channels * inputs, Math.sqrt(2.0 / inputs)));
            bias = new Tensor(1, out.channels, 1);
        }

        void forward() {
            cudnnConvolutionForward(handle, ONE, in.shape, in.values, filter, weights, settings,
                    CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, null, 0, ZERO, out.shape, out.values);
            cudnnAddTensor(handle, ONE, bias.shape, bias.values, ONE, out.shape, out.values);
        }

        void backward() {
            cudnnConvolutionBackwardData(handle, ONE, filter, weights, out.shape, out.gradient, settings,
                    CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, null, 0, ZERO, in.shape, in.gradient);
        }

        /** cuDNN scales a gradient and adds it to what is there, which is a step of gradient descent. */
        void learn() {
            cudnnConvolutionBackwardFilter(handle, MINUS_LEARNING_RATE, in.shape, in.values, out.shape, out.gradient,
                    settings, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, null, 0, ONE, filter, weights);
            cudnnConvolutionBackwardBias(handle, MINUS_LEARNING_RATE, out.shape, out.gradient, ONE, bias.shape,
                    bias.values);
        }
    }
}
