package ferrule.bench;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;

import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.openjdk.jmh.runner.RunnerException;

/** The host's time for a small convolution, with {@code alpha} and {@code beta} in new heap arrays each time. */
@SuppressWarnings("deprecation")
final class SmallConvolution {
    private static final int CHANNELS = 4;
    private static final int SIDE = 16;

    private SmallConvolution() {
    }

    static void measure(Results results) throws RunnerException {
        cudnnHandle handle = new cudnnHandle();
        try {
            JCudnn.setExceptionsEnabled(true);
            cudnnCreate(handle);
        } catch (UnsatisfiedLinkError e) {
            results.notRun("Convolution", e.getMessage().split("\n")[0]);
            return;
        }
        cudnnTensorDescriptor images = new cudnnTensorDescriptor();
        cudnnCreateTensorDescriptor(images);
        cudnnSetTensor4dDescriptor(images, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, CHANNELS, SIDE, SIDE);
        cudnnFilterDescriptor filter = new cudnnFilterDescriptor();
        cudnnCreateFilterDescriptor(filter);
        cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, CHANNELS, CHANNELS, 3, 3);
        cudnnConvolutionDescriptor convolution = new cudnnConvolutionDescriptor();
        cudnnCreateConvolutionDescriptor(convolution);
        cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
        CUdeviceptr x = floats(CHANNELS * SIDE * SIDE);
        CUdeviceptr w = floats(CHANNELS * CHANNELS * 3 * 3);
        CUdeviceptr y = floats(CHANNELS * SIDE * SIDE);
        long[] raw = Stream.of(handle, images, x, filter, w, convolution, y).mapToLong(Handles::address).toArray();
        Contest contest = new Contest(SmallCalls.LAUNCH_BURST, 100, 200)
                .add(Row.NATIVE, count ->
                        Floor.check(Floor.convolve(count, raw[0], raw[1], raw[2], raw[3], raw[4], raw[5], raw[6])))
                .add(Row.FERRULE, count -> {
                    for (int i = 0; i < count; i++) {
                        cudnnConvolutionForward(handle, Pointer.to(new float[] {1}), images, x, filter, w, convolution,
                                CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, null, 0, Pointer.to(new float[] {0}), images,
                                y);
                    }
                });
        results.add(new Row("cudnnConvolutionForward, 4x16x16", Row.NATIVE, Target.times(1.10),
                contest.compiled().medians()));
    }

    private static CUdeviceptr floats(int count) {
        long bytes = (long) count * Sizeof.FLOAT;
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, bytes);
        cuMemcpyHtoD(memory, Pointer.to(Copies.randomArray(bytes)), bytes);
        return memory;
    }
}
