import static jcuda.driver.JCudaDriver.*;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Arrays;
import jcuda.CudaException;
import jcuda.JCudaVersion;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUjit_option;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JITOptions;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** Compiled against JCuda's own jar, and run on Ferrule. It uses JCuda as published programs do, internals included. */
public final class OldProgram {
    private static final String SOURCE =
            "extern \"C\" __global__ void scale(int *data, int factor) { data[threadIdx.x] *= factor; }";

    private OldProgram() {
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        report("version " + JCudaVersion.get());
        report("status " + CUresult.stringFor(cuInit(0)));
        setExceptionsEnabled(true);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);

        CUmodule module = new CUmodule();
        JITOptions options = new JITOptions();
        options.putInt(CUjit_option.CU_JIT_OPTIMIZATION_LEVEL, 2);
        cuModuleLoadDataJIT(module, Pointer.to((compile() + "\0").getBytes()), options);
        CUfunction scale = new CUfunction();
        cuModuleGetFunction(scale, module, "scale");

        CUdeviceptr data = new CUdeviceptr();
        cuMemAlloc(data, 4 * Sizeof.INT);
        cuMemcpyHtoD(data, Pointer.to(new int[] {1, 2, 3, 4}), 4 * Sizeof.INT);
        Pointer arguments = Pointer.to(Pointer.to(new Exposed(data)), Pointer.to(new int[] {10}));
        cuLaunchKernel(scale, 1, 1, 1, 4, 1, 1, 0, null, arguments, null);

        int[] column = new int[2];
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = data.withByteOffset(Sizeof.INT);
        copy.srcPitch = 2 * Sizeof.INT;
        copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
        copy.dstHost = Pointer.to(column);
        copy.dstPitch = Sizeof.INT;
        copy.WidthInBytes = Sizeof.INT;
        copy.Height = 2;
        cuMemcpy2DUnaligned(copy);
        report("column " + Arrays.toString(column));

        Pointer pinned = new Pointer();
        cuMemAllocHost(pinned, 4 * Sizeof.INT);
        ByteBuffer view = pinned.getByteBuffer(0, 4 * Sizeof.INT);
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        cuMemcpyDtoHAsync(pinned, data, 4 * Sizeof.INT, stream);
        cuLaunchHostFunc(stream, label -> report(label + " " + view.getInt(2 * Sizeof.INT)), "callback");
        cuStreamSynchronize(stream);

        Field address = NativePointerObject.class.getDeclaredField("nativePointer");
        address.setAccessible(true);
        report("offset " + (new Exposed(data.withByteOffset(12)).address() - address.getLong(data)));
        try {
            cuModuleGetFunction(scale, module, "absent");
        } catch (CudaException e) {
            report("exception " + e.getMessage());
        }
        cuCtxDestroy(context);
    }

    /** The mark tells these lines from whatever the JVM prints. */
    private static void report(String line) {
        System.out.println("=> " + line);
    }

    private static String compile() {
        JNvrtc.setExceptionsEnabled(true);
        nvrtcProgram program = new nvrtcProgram();
        JNvrtc.nvrtcCreateProgram(program, SOURCE, null, 0, null, null);
        JNvrtc.nvrtcCompileProgram(program, 0, null);
        String[] ptx = new String[1];
        JNvrtc.nvrtcGetPTX(program, ptx);
        JNvrtc.nvrtcDestroyProgram(program);
        return ptx[0];
    }

    private static final class Exposed extends Pointer {
        Exposed(Pointer other) {
            super(other);
        }

        long address() {
            return getNativePointer() + getByteOffset();
        }
    }
}
