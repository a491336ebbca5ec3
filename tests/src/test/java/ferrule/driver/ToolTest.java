package ferrule.driver;

import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUcoredumpSettings.*;
import static jcuda.driver.CUdriverProcAddressQueryResult.*;
import static jcuda.driver.CUprocessState.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.Garbage;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import jcuda.Pointer;
import jcuda.driver.CUasyncCallbackHandle;
import jcuda.driver.CUcheckpointLockArgs;
import jcuda.driver.CUcheckpointRestoreArgs;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUlogsCallbackHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the driver offers to tools: its log, core dump settings, entry points, notifications and checkpoints. */
@WithContext
class ToolTest {
    @Test
    void theDriversLogTellsOfAFailedCall(@TempDir Path folder) throws IOException {
        int position = intOf(iterator -> cuLogsCurrent(iterator, 0));
        copyPastTheEnd();
        byte[] buffer = new byte[4096];
        long[] size = {buffer.length};
        Path file = folder.resolve("the driver.log");

        cuLogsDumpToMemory(new int[] {position}, buffer, size, 0);
        cuLogsDumpToFile(new int[] {position}, file.toString(), 0);

        String log = new String(buffer, 0, (int) size[0], StandardCharsets.UTF_8).trim();
        assertTrue(log.contains("[CUDA][E]"), log);
        assertEquals(log, new String(Files.readAllBytes(file), StandardCharsets.UTF_8).trim());
    }

    @Test
    @NeedsGpu("log callbacks")
    void aLogCallbackHearsOfFailuresWhileItIsRegistered() {
        List<String> heard = new CopyOnWriteArrayList<>();
        CUlogsCallbackHandle handle = new CUlogsCallbackHandle();

        cuLogsRegisterCallback((label, level, message) -> heard.add(label + message), "mine: ", handle);
        copyPastTheEnd();
        cuLogsUnregisterCallback(handle);
        int count = heard.size();
        copyPastTheEnd();

        assertTrue(heard.stream().anyMatch(line -> line.matches("(?s)mine: .*cuMemcpyDtoD.*")), heard.toString());
        assertEquals(count, heard.size());
    }

    @Test
    @NeedsGpu("core dumps")
    void aContextsCoreDumpFileReadsBack() {
        byte[] name = Samples.cString("context.core");
        byte[] read = new byte[1024];

        cuCoredumpSetAttribute(CU_COREDUMP_FILE, Pointer.to(name), new long[] {name.length});
        cuCoredumpGetAttribute(CU_COREDUMP_FILE, Pointer.to(read), new long[] {read.length});

        assertArrayEquals(name, Arrays.copyOf(read, name.length));
    }

    @Test
    @NeedsGpu("core dumps")
    void theProcessesCoreDumpFileReadsBack() {
        byte[] name = Samples.cString("process.core");
        byte[] read = new byte[1024];

        cuCoredumpSetAttributeGlobal(CU_COREDUMP_FILE, Pointer.to(name), new long[] {name.length});
        cuCoredumpGetAttributeGlobal(CU_COREDUMP_FILE, Pointer.to(read), new long[] {read.length});

        assertArrayEquals(name, Arrays.copyOf(read, name.length));
    }

    @Test
    @NeedsGpu("entry points by name")
    void anEntryPointDependsOnTheVersionAskedFor() {
        Pointer old = new Pointer();
        Pointer recent = new Pointer();

        assertEquals(CU_GET_PROC_ADDRESS_SUCCESS, intOf(found -> cuGetProcAddress("cuCtxCreate", old, 3020, 0, found)));
        cuGetProcAddress("cuCtxCreate", recent, 12000, 0, new int[1]);

        assertNotEquals(0, Addresses.of(old));
        assertNotEquals(Addresses.of(old), Addresses.of(recent));
    }

    @Test
    @NeedsGpu("device notifications")
    void aNotificationCallbackIsHeldWhileItIsRegistered() throws InterruptedException {
        CUasyncCallbackHandle handle = new CUasyncCallbackHandle();
        Object token = new Object();
        WeakReference<Object> weak = new WeakReference<>(token);
        cuDeviceRegisterAsyncNotification(TestDevice.device(), (info, data, from) -> data.hashCode(), token, handle);
        token = null;

        System.gc();
        assertNotNull(weak.get());
        cuDeviceUnregisterAsyncNotification(TestDevice.device(), handle);
        Garbage.assertCollected(weak);
    }

    @Test
    @NeedsGpu("checkpoints")
    void deviceMemorySurvivesACheckpoint() {
        assertTrue(ChildJvm.of(Checkpointed.class).output().contains("restored [1, 2, 3]"));
    }

    private static void copyPastTheEnd() {
        CUdeviceptr small = DeviceData.zeros(16);
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuMemcpyDtoD(small, small, 17));
    }

    /** Checkpoints and restores itself. A failure halfway would leave CUDA locked for the other tests of a JVM. */
    static final class Checkpointed {
        private Checkpointed() {
        }

        public static void main(String[] args) throws IOException {
            setExceptionsEnabled(true);
            cuInit(0);
            cuCtxSetCurrent(TestDevice.context());
            CUdeviceptr memory = DeviceData.upload(new int[] {1, 2, 3});
            int self = Integer.parseInt(Files.readSymbolicLink(Paths.get("/proc/self")).toString());
            int thread = intOf(id -> cuCheckpointProcessGetRestoreThreadId(self, id));
            assertTrue(Files.exists(Paths.get("/proc/self/task/" + thread)));
            CUcheckpointLockArgs lock = new CUcheckpointLockArgs();
            lock.timeoutMs = 10_000;

            cuCheckpointProcessLock(self, lock);
            assertEquals(CU_PROCESS_STATE_LOCKED, intOf(state -> cuCheckpointProcessGetState(self, state)));
            cuCheckpointProcessCheckpoint(self);
            assertEquals(CU_PROCESS_STATE_CHECKPOINTED, intOf(state -> cuCheckpointProcessGetState(self, state)));
            cuCheckpointProcessRestore(self, new CUcheckpointRestoreArgs());
            cuCheckpointProcessUnlock(self);

            System.out.println("restored " + Arrays.toString(DeviceData.ints(memory, 3)));
        }
    }
}
