package ferrule.bench;

import static jcuda.driver.JCudaDriver.*;
import static jcuda.runtime.cudaMemcpyKind.*;

import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaStream_t;

/** The calls as a JCuda program makes them. This one class runs on Ferrule and, loaded again, on JCuda. */
public final class JCudaApiCalls implements Calls.WithArrays {
    static final CUfunction EMPTY_4 = new CUfunction();
    static final CUfunction EMPTY_12 = new CUfunction();

    final CUstream stream = new CUstream();
    final CUevent event = new CUevent();
    final CUdeviceptr data = new CUdeviceptr();

    private final int[] version = new int[1];
    private final CUcontext context = new CUcontext();

    /** Works in the current context, with a stream and {@code bytes} of device memory of its own. */
    public JCudaApiCalls(String ptx, long bytes) {
        setExceptionsEnabled(true);
        if (EMPTY_4.equals(new CUfunction())) {
            CUmodule module = new CUmodule();
            cuModuleLoadData(module, ptx);
            cuModuleGetFunction(EMPTY_4, module, "empty4");
            cuModuleGetFunction(EMPTY_12, module, "empty12");
        }
        cuStreamCreate(stream, 0);
        cuEventCreate(event, CUevent_flags.CU_EVENT_DISABLE_TIMING);
        cuMemAlloc(data, bytes);
    }

    @Override
    public void getVersion(int count) {
        for (int i = 0; i < count; i++) {
            cuDriverGetVersion(version);
        }
    }

    @Override
    public void getContext(int count) {
        for (int i = 0; i < count; i++) {
            cuCtxGetCurrent(context);
        }
    }

    @Override
    public void recordEvent(int count) {
        for (int i = 0; i < count; i++) {
            cuEventRecord(event, stream);
        }
    }

    @Override
    public void launch4(int count) {
        for (int i = 0; i < count; i++) {
            Pointer arguments = Pointer.to(
                    Pointer.to(new int[] {i}), Pointer.to(data), Pointer.to(data), Pointer.to(data));
            cuLaunchKernel(EMPTY_4, 1, 1, 1, 1, 1, 1, 0, stream, arguments, null);
        }
    }

    @Override
    public void launch12(int count) {
        for (int i = 0; i < count; i++) {
            Pointer arguments = Pointer.to(
                    Pointer.to(new int[] {i}), Pointer.to(new int[] {i}), Pointer.to(new int[] {i}),
                    Pointer.to(new float[] {1}), Pointer.to(new float[] {2}), Pointer.to(new float[] {3}),
                    Pointer.to(data), Pointer.to(data), Pointer.to(data),
                    Pointer.to(data), Pointer.to(data), Pointer.to(data));
            cuLaunchKernel(EMPTY_12, 1, 1, 1, 1, 1, 1, 0, stream, arguments, null);
        }
    }

    @Override
    public void toDevice(int count, float[] array) {
        for (int i = 0; i < count; i++) {
            cuMemcpyHtoD(data, Pointer.to(array), (long) array.length * Sizeof.FLOAT);
        }
    }

    @Override
    public void fromDevice(int count, float[] array) {
        for (int i = 0; i < count; i++) {
            cuMemcpyDtoH(Pointer.to(array), data, (long) array.length * Sizeof.FLOAT);
        }
    }

    @Override
    public void copyInStream(int count, float[] array, boolean toDevice) {
        cudaStream_t queue = new cudaStream_t(stream);
        long bytes = (long) array.length * Sizeof.FLOAT;
        for (int i = 0; i < count; i++) {
            int status = toDevice
                    ? JCuda.cudaMemcpyAsync(data, Pointer.to(array), bytes, cudaMemcpyHostToDevice, queue)
                    : JCuda.cudaMemcpyAsync(Pointer.to(array), data, bytes, cudaMemcpyDeviceToHost, queue);
            if (status != 0) {
                throw new CudaException(cudaError.stringFor(status));
            }
        }
        synchronize();
    }

    @Override
    public void synchronize() {
        cuStreamSynchronize(stream);
    }
}
