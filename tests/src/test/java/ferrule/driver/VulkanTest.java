package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUexternalMemoryHandleType.*;
import static jcuda.driver.CUexternalSemaphoreHandleType.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.VulkanExports;
import ferrule.testing.WithContext;
import java.io.IOException;
import jcuda.Pointer;
import jcuda.driver.CUDA_EXTERNAL_MEMORY_BUFFER_DESC;
import jcuda.driver.CUDA_EXTERNAL_MEMORY_HANDLE_DESC;
import jcuda.driver.CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC;
import jcuda.driver.CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC;
import jcuda.driver.CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS;
import jcuda.driver.CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;
import jcuda.driver.CUDA_EXT_SEM_SIGNAL_NODE_PARAMS;
import jcuda.driver.CUDA_EXT_SEM_WAIT_NODE_PARAMS;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUexternalMemory;
import jcuda.driver.CUexternalSemaphore;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("memory and semaphores that Vulkan exports")
class VulkanTest {
    private static final long BYTES = 2 << 20;

    @BeforeAll
    static void startVulkan() throws IOException, InterruptedException {
        VulkanExports.start();
    }

    @Test
    void twoImportsOfOneAllocationShowTheSameData() {
        long memory = VulkanExports.allocateMemory(BYTES);
        CUdeviceptr whole = buffer(importMemory(memory), 0);
        CUdeviceptr tail = buffer(importMemory(memory), 1 << 16);

        cuMemsetD32(whole.withByteOffset(1 << 16), 42, 1);

        assertArrayEquals(new int[] {42}, DeviceData.ints(tail, 1));
    }

    @Test
    void twoImportsOfOneAllocationShowTheSameImage() {
        long memory = VulkanExports.allocateMemory(BYTES);

        Fixtures.write(image(importMemory(memory)), Pointer.to(Fixtures.counting(64)), 8, 8);

        assertArrayEquals(Fixtures.counting(64), Fixtures.read(image(importMemory(memory)), 8, 8));
    }

    @Test
    void aStreamWaitsForVulkanAndSignalsBack() {
        long timeline = VulkanExports.createTimeline();
        CUexternalSemaphore[] semaphores = {importTimeline(timeline)};
        CUstream stream = TestDevice.stream();

        cuWaitExternalSemaphoresAsync(semaphores, waitFor(semaphores[0], 5).paramsArray, 1, stream);
        try {
            cuSignalExternalSemaphoresAsync(semaphores, signal(semaphores[0], 1L << 30).paramsArray, 1, stream);
            assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        } finally {
            VulkanExports.signalTimeline(timeline, 5);
        }
        cuStreamSynchronize(stream);

        assertEquals(1L << 30, VulkanExports.timelineValue(timeline));
    }

    @Test
    void aGraphNodeSignals() {
        long timeline = VulkanExports.createTimeline();
        CUexternalSemaphore semaphore = importTimeline(timeline);
        CUgraph graph = Graphs.create();
        CUgraphNode node = Graphs.node(
                added -> cuGraphAddExternalSemaphoresSignalNode(added, graph, null, 0, signal(semaphore, 1)));

        cuGraphExternalSemaphoresSignalNodeSetParams(node, signal(semaphore, 2));
        CUDA_EXT_SEM_SIGNAL_NODE_PARAMS read = new CUDA_EXT_SEM_SIGNAL_NODE_PARAMS();
        cuGraphExternalSemaphoresSignalNodeGetParams(node, read);
        assertEquals(semaphore, read.extSemArray);
        assertEquals(2, read.paramsArray[0].params_fence_value);
        CUgraphExec executable = Graphs.instantiate(graph);
        Graphs.run(executable);
        assertEquals(2, VulkanExports.timelineValue(timeline));

        cuGraphExecExternalSemaphoresSignalNodeSetParams(
                executable, node, new CUDA_EXT_SEM_SIGNAL_NODE_PARAMS[] {signal(semaphore, 3)});
        Graphs.run(executable);
        assertEquals(3, VulkanExports.timelineValue(timeline));
    }

    @Test
    void aGraphNodeWaits() {
        long timeline = VulkanExports.createTimeline();
        CUexternalSemaphore semaphore = importTimeline(timeline);
        CUstream stream = TestDevice.stream();
        CUgraph graph = Graphs.create();
        CUgraphNode node = Graphs.node(
                added -> cuGraphAddExternalSemaphoresWaitNode(added, graph, null, 0, waitFor(semaphore, 1)));
        cuGraphExternalSemaphoresWaitNodeSetParams(node, waitFor(semaphore, 2));
        CUDA_EXT_SEM_WAIT_NODE_PARAMS read = new CUDA_EXT_SEM_WAIT_NODE_PARAMS();
        cuGraphExternalSemaphoresWaitNodeGetParams(node, read);
        assertEquals(2, read.paramsArray[0].params_fence_value);
        CUgraphExec executable = Graphs.instantiate(graph);
        VulkanExports.signalTimeline(timeline, 2);
        Graphs.run(executable);

        cuGraphExecExternalSemaphoresWaitNodeSetParams(
                executable, node, new CUDA_EXT_SEM_WAIT_NODE_PARAMS[] {waitFor(semaphore, 3)});
        cuGraphLaunch(executable, stream);
        try {
            assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        } finally {
            VulkanExports.signalTimeline(timeline, 3);
        }
        assertEquals(CUDA_SUCCESS, cuStreamSynchronize(stream));
    }

    private static CUexternalMemory importMemory(long memory) {
        CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = new CUDA_EXTERNAL_MEMORY_HANDLE_DESC();
        handle.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD;
        handle.fd = VulkanExports.exportMemory(memory);
        handle.size = BYTES;
        CUexternalMemory imported = filled(new CUexternalMemory(), made -> cuImportExternalMemory(made, handle));
        Cleanup.afterTest(() -> cuDestroyExternalMemory(imported));
        return imported;
    }

    private static CUdeviceptr buffer(CUexternalMemory memory, long offset) {
        CUDA_EXTERNAL_MEMORY_BUFFER_DESC range = new CUDA_EXTERNAL_MEMORY_BUFFER_DESC();
        range.offset = offset;
        range.size = BYTES - offset;
        CUdeviceptr buffer = filled(new CUdeviceptr(), at -> cuExternalMemoryGetMappedBuffer(at, memory, range));
        Cleanup.afterTest(() -> cuMemFree(buffer));
        return buffer;
    }

    private static CUarray image(CUexternalMemory memory) {
        CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC shape = new CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC();
        shape.arrayDesc = Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 8, 8, 0, 0);
        shape.numLevels = 1;
        CUmipmappedArray mipmap = new CUmipmappedArray();
        cuExternalMemoryGetMappedMipmappedArray(mipmap, memory, shape);
        Cleanup.afterTest(() -> cuMipmappedArrayDestroy(mipmap));
        return Fixtures.level(mipmap, 0);
    }

    private static CUexternalSemaphore importTimeline(long timeline) {
        CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle = new CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC();
        handle.type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
        handle.fd = VulkanExports.exportTimeline(timeline);
        CUexternalSemaphore imported = new CUexternalSemaphore();
        cuImportExternalSemaphore(imported, handle);
        Cleanup.afterTest(() -> cuDestroyExternalSemaphore(imported));
        return imported;
    }

    private static CUDA_EXT_SEM_SIGNAL_NODE_PARAMS signal(CUexternalSemaphore semaphore, long value) {
        CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS[] values = {new CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS()};
        values[0].params_fence_value = value;
        return new CUDA_EXT_SEM_SIGNAL_NODE_PARAMS(semaphore, values, 1);
    }

    private static CUDA_EXT_SEM_WAIT_NODE_PARAMS waitFor(CUexternalSemaphore semaphore, long value) {
        CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS[] values = {new CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS()};
        values[0].params_fence_value = value;
        return new CUDA_EXT_SEM_WAIT_NODE_PARAMS(semaphore, values, 1);
    }
}
