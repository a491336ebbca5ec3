package ferrule.internal.doctor;

import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.JCudaDriver.*;

import ferrule.internal.loader.DriverProblems;
import ferrule.internal.system.Problem;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.IntSupplier;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;

/** Asks the driver about one device and tries it, whether or not the program has turned exceptions on. */
final class DeviceProbe {
    private static final int THREADS = 64;
    /** Each thread stores the square of its index. Old enough for every driver and GPU that CUDA 12 supports. */
    private static final String PTX = String.join("\n",
            ".version 6.0",
            ".target sm_50",
            ".address_size 64",
            ".visible .entry squares(.param .u64 output)",
            "{",
            "    .reg .b32 %r<2>;",
            "    .reg .b64 %rd<4>;",
            "    ld.param.u64 %rd0, [output];",
            "    cvta.to.global.u64 %rd1, %rd0;",
            "    mov.u32 %r0, %tid.x;",
            "    mul.lo.u32 %r1, %r0, %r0;",
            "    mul.wide.u32 %rd2, %r0, 4;",
            "    add.s64 %rd3, %rd1, %rd2;",
            "    st.global.u32 [%rd3], %r1;",
            "    ret;",
            "}",
            "");

    private final int ordinal;
    private final CUdevice device = new CUdevice();
    private final String name;
    private final String capability;
    private final int multiprocessors;
    private final long memory;

    private static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient Problem problem;

        Failure(Problem problem) {
            this.problem = problem;
        }
    }

    DeviceProbe(int ordinal) {
        this.ordinal = ordinal;
        byte[] text = new byte[256];
        long[] bytes = new long[1];
        check("cuDeviceGet", () -> cuDeviceGet(device, ordinal));
        check("cuDeviceGetName", () -> cuDeviceGetName(text, text.length, device));
        check("cuDeviceTotalMem", () -> cuDeviceTotalMem(bytes, device));
        name = new String(text, StandardCharsets.UTF_8).split("\0", 2)[0];
        memory = bytes[0];
        capability = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + "."
                + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    }

    /** Starts the driver and returns the number of devices, which is at least one. */
    static int count() {
        int[] count = new int[1];
        check("cuInit", () -> cuInit(0));
        check("cuDeviceGetCount", () -> cuDeviceGetCount(count));
        if (count[0] <= 0) {
            throw new Failure(DriverProblems.ofInit(CUresult.CUDA_ERROR_NO_DEVICE));
        }
        return count[0];
    }

    /** Returns the problem behind whatever this class threw. */
    static Problem problemOf(Throwable thrown) {
        return thrown instanceof Failure ? ((Failure) thrown).problem : Problem.unexpected(thrown);
    }

    /** Returns null if the kernel ran and its result is right. */
    Problem runKernel() {
        CUcontext context = new CUcontext();
        try {
            check("cuCtxCreate", () -> cuCtxCreate(context, 0, device));
            try {
                return verify(computeSquares());
            } finally {
                // Frees module and memory too, and makes the caller's context current again.
                status(() -> cuCtxDestroy(context));
            }
        } catch (Failure failure) {
            return failure.problem;
        }
    }

    Map<String, Object> toJson() {
        return Json.object("ordinal", ordinal, "name", name, "computeCapability", capability,
                "multiprocessors", multiprocessors, "memoryBytes", memory);
    }

    @Override
    public String toString() {
        return name + ", compute capability " + capability + ", " + multiprocessors + " multiprocessors, "
                + (memory >> 20) + " MiB";
    }

    private static int[] computeSquares() {
        CUmodule module = new CUmodule();
        CUfunction function = new CUfunction();
        CUdeviceptr output = new CUdeviceptr();
        int[] squares = new int[THREADS];
        check("cuModuleLoadData", () -> cuModuleLoadData(module, PTX));
        check("cuModuleGetFunction", () -> cuModuleGetFunction(function, module, "squares"));
        check("cuMemAlloc", () -> cuMemAlloc(output, THREADS * Sizeof.INT));
        check("cuLaunchKernel",
                () -> cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, null, Pointer.to(Pointer.to(output)), null));
        check("cuMemcpyDtoH", () -> cuMemcpyDtoH(Pointer.to(squares), output, THREADS * Sizeof.INT));
        return squares;
    }

    private Problem verify(int[] squares) {
        for (int i = 0; i < THREADS; i++) {
            if (squares[i] != i * i) {
                return new Problem("wrong-result", "Device " + ordinal + " gave " + squares[i] + " as the square of "
                        + i + ".", "Check the GPU's health with \"nvidia-smi -q\", and the kernel log for Xid errors.");
            }
        }
        return null;
    }

    private int attribute(int attribute) {
        int[] value = new int[1];
        check("cuDeviceGetAttribute", () -> cuDeviceGetAttribute(value, attribute, device));
        return value[0];
    }

    private static void check(String function, IntSupplier call) {
        int status = status(call);
        if (status == CUresult.CUDA_SUCCESS) {
            return;
        }
        Problem known = function.equals("cuInit") ? DriverProblems.ofInit(status) : null;
        throw new Failure(known != null ? known
                : new Problem("call-failed", function + " failed with " + CUresult.stringFor(status) + ".",
                        remedyFor(status)));
    }

    private static String remedyFor(int status) {
        if (status == CUresult.CUDA_ERROR_JIT_COMPILER_NOT_FOUND) {
            return "Install the driver's libnvidia-ptxjitcompiler, in the driver's version.";
        }
        return "See in nvidia-smi whether the GPU is full, in exclusive use or in an error state.";
    }

    private static int status(IntSupplier call) {
        try {
            return call.getAsInt();
        } catch (CudaException e) {
            return e.getCode();
        }
    }
}
