package ferrule.sim;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;

/** Valid things of each kind for a test to use or misuse. They are released after the test. */
final class Scene {
    static final int BYTES = 1024;
    static final String HEADER = ".version 8.0\n.target sm_75\n.address_size 64\n";
    /** {@code append(p, digit)} makes {@code *p = *p * 10 + digit}, which shows the order of launches. */
    static final String PTX = HEADER
            + ".global .align 4 .u32 table[4];\n"
            + ".visible .entry append(.param .u64 p, .param .u32 digit) {\n"
            + "  .reg .b64 address;\n"
            + "  .reg .b32 before, after;\n"
            + "  ld.param.u64 address, [p];\n"
            + "  ld.param.u32 after, [digit];\n"
            + "  ld.global.u32 before, [address];\n"
            + "  mad.lo.u32 after, before, 10, after;\n"
            + "  st.global.u32 [address], after;\n"
            + "  ret;\n"
            + "}\n"
            + ".visible .entry nothing() { ret; }\n"
            + ".visible .entry atMost64() .maxntid 64, 1, 1 { ret; }\n"
            + ".visible .entry exactly64() .reqntid 64, 1, 1 { ret; }\n";

    final CUmodule module = Kernels.load(PTX);
    final CUfunction append = Kernels.function(module, "append");
    final CUfunction nothing = Kernels.function(module, "nothing");
    final CUdeviceptr memory = DeviceData.zeros(BYTES);
    final CUdeviceptr otherMemory = DeviceData.zeros(BYTES);
    final Pointer pinned = DeviceData.pinned(BYTES);
    final CUstream stream = TestDevice.stream();
    final CUstream otherStream = TestDevice.stream();
    final CUstream nonBlocking = TestDevice.nonBlockingStream();
    final CUevent event = TestDevice.event();
    final CUevent otherEvent = TestDevice.event();

    Scene() {
        // A GPU loads a kernel at its first launch, and may wait for the whole device to do so.
        append(0, stream);
        cuCtxSynchronize();
    }

    int append(int digit, CUstream in) {
        return cuLaunchKernel(append, 1, 1, 1, 1, 1, 1, 0, in, Kernels.arguments(memory, digit), null);
    }

    /** What has been appended, read in the default stream. */
    int digits() {
        return DeviceData.ints(memory, 1)[0];
    }

    /** The name of the status that a call throws, without its common prefix, or {@code SUCCESS}. */
    static String statusOf(Runnable call) {
        try {
            call.run();
            return "SUCCESS";
        } catch (CudaException e) {
            return nameOf(e.getCode());
        }
    }

    static String nameOf(int status) {
        return CUresult.stringFor(status).replace("CUDA_ERROR_", "");
    }
}
