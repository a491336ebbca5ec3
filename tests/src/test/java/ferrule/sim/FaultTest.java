package ferrule.sim;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.Gate;
import ferrule.testing.HostOnly;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

/** A failing kernel gives a GPU's status and spoils the process as on a GPU. The simulator also says where and why. */
class FaultTest {
    /** Thread 3 of block 1 runs the given instruction, which is on line 14. */
    private static final String KERNEL = Scene.HEADER
            + ".visible .entry faulty(.param .u64 p) {\n"
            + "  .reg .b64 address;\n"
            + "  .reg .b32 thread, block;\n"
            + "  .reg .pred chosen;\n"
            + "  ld.param.u64 address, [p];\n"
            + "  mov.u32 thread, %tid.x;\n"
            + "  mov.u32 block, %ctaid.x;\n"
            + "  setp.eq.u32 chosen, thread, 3;\n"
            + "  setp.eq.and.u32 chosen, block, 1, chosen;\n"
            + "  @!chosen ret;\n"
            + "  INSTRUCTION;\n"
            + "  ret;\n"
            + "}\n";
    private static final String PLACE = "kernel faulty, block (1,0,0), thread (3,0,0), PTX line 14";

    @Test
    void aWildStoreIsAnIllegalAddress() {
        assertFault("ILLEGAL_ADDRESS", "mov.u64 address, 16; st.global.u32 [address], thread", "no allocation");
    }

    @Test
    @HostOnly
    void aMisalignedStoreIsPlacedInItsAllocation() {
        assertFault("MISALIGNED_ADDRESS", "st.global.u32 [address+2], thread", "offset 2 of the 400-byte");
    }

    /** A GPU notices only accesses that leave its pages. */
    @Test
    @HostOnly
    void theFirstByteAfterAnAllocationIsAlreadyIllegal() {
        assertFault("ILLEGAL_ADDRESS", "st.global.u8 [address+400], thread", "0 bytes past the end of the 400-byte");
    }

    /** A GPU would hang. */
    @Test
    @HostOnly
    void aBarrierThatCannotCompleteIsAnError() {
        assertFault("LAUNCH_TIMEOUT", "bar.sync 1, 64", "barrier");
    }

    private static void assertFault(String status, String instruction, String explanation) {
        String output = ChildJvm.of(Faulting.class, instruction).output();
        for (String call : new String[] {"synchronize", "callback", "allocate", "new context"}) {
            assertTrue(output.contains(call + ": " + status), output);
        }
        assertTrue(output.contains("host function ran: false"), output);
        if (!TestDevice.isGpu()) {
            String report = "\\Q" + PLACE + "\\E[^\n]*\\Q" + explanation + "\\E";
            assertTrue(output.matches("(?s).*ferrule-sim: " + report + ".*"), output);
            assertTrue(output.matches("(?s).*message: [^\n]*" + report + ".*"), output);
        }
    }

    static final class Faulting {
        private static volatile boolean hostFunctionRan;
        private static volatile int callbackStatus;

        private Faulting() {
        }

        public static void main(String[] arguments) throws InterruptedException {
            setExceptionsEnabled(true);
            cuInit(0);
            cuCtxSetCurrent(TestDevice.context());
            CUfunction kernel = Kernels.function(Kernels.load(KERNEL.replace("INSTRUCTION", arguments[0])), "faulty");
            CUdeviceptr memory = new CUdeviceptr();
            cuMemAlloc(memory, 400);
            CUstream stream = TestDevice.stream();
            // No thread is chosen in one block, but this loads the kernel, which might otherwise wait for the gate.
            Kernels.run(kernel, 1, 32, memory);

            CountDownLatch calledBack = new CountDownLatch(1);
            Gate gate = new Gate(stream);
            cuLaunchKernel(kernel, 2, 1, 1, 32, 1, 1, 0, stream, Kernels.arguments(memory), null);
            cuLaunchHostFunc(stream, unused -> hostFunctionRan = true, null);
            cuStreamAddCallback(stream, (in, status, unused) -> {
                callbackStatus = status;
                calledBack.countDown();
            }, null, 0);
            gate.open();

            System.out.println("synchronize: " + Scene.statusOf(() -> cuStreamSynchronize(stream)));
            calledBack.await(10, TimeUnit.SECONDS);
            System.out.println("callback: " + Scene.nameOf(callbackStatus));
            System.out.println("host function ran: " + hostFunctionRan);
            System.out.println("allocate: " + Scene.statusOf(() -> cuMemAlloc(new CUdeviceptr(), 4)));
            try {
                cuCtxSynchronize();
            } catch (CudaException e) {
                System.out.println("message: " + e.getMessage().replace('\n', ' '));
            }
            cuCtxDestroy(TestDevice.context());
            System.out.println("new context: "
                    + Scene.statusOf(() -> cuCtxCreate(new CUcontext(), 0, TestDevice.device())));
        }
    }
}
