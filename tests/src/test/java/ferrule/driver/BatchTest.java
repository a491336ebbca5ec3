package ferrule.driver;

import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUmemLocationType.*;
import static jcuda.driver.CUmem_range_attribute.*;
import static jcuda.driver.CUmemcpy3DOperandType.*;
import static jcuda.driver.CUmemcpySrcAccessOrder.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstreamBatchMemOpType.*;
import static jcuda.driver.CUstreamWaitValue_flags.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.DeviceData;
import ferrule.testing.Gate;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_BATCH_MEM_OP_NODE_PARAMS;
import jcuda.driver.CUDA_MEMCPY3D_BATCH_OP;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmemcpyAttributes;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamBatchMemOpParams;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The functions that take many operations at once. */
@WithContext
@NeedsGpu("batched operations")
class BatchTest {
    private static final long WIDE = 5L << 32 | 6;
    private static final int PAGES = 1 << 21;

    private CUstream stream;

    @BeforeEach
    void createStream() {
        stream = TestDevice.stream();
    }

    @Test
    void memoryOperationsWaitAndWriteInOrder() {
        CUdeviceptr words = DeviceData.zeros(2 * Sizeof.LONG);
        CUstream writer = TestDevice.stream();
        CUstreamBatchMemOpParams wait = new CUstreamBatchMemOpParams();
        wait.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32;
        wait.waitValue_address = words;
        wait.waitValue_value = 7;
        wait.waitValue_flags = CU_STREAM_WAIT_VALUE_EQ;
        Gate gate = new Gate(writer);
        cuStreamWriteValue32(writer, words, 7, 0);

        cuStreamBatchMemOp(stream, 2, new CUstreamBatchMemOpParams[] {wait, write(words.withByteOffset(8), WIDE)}, 0);

        assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        gate.open();
        assertArrayEquals(new long[] {7, WIDE}, DeviceData.longs(words, 2));
    }

    @Test
    void memoryOperationsFormAGraphNode() {
        CUdeviceptr word = DeviceData.zeros(Sizeof.LONG);
        CUgraph graph = Graphs.create();
        CUgraphNode node = Graphs.node(added -> cuGraphAddBatchMemOpNode(added, graph, null, 0, writeNode(word, 1)));
        Graphs.run(graph);
        assertEquals(1, DeviceData.longs(word, 1)[0]);

        cuGraphBatchMemOpNodeSetParams(node, writeNode(word, WIDE));
        CUDA_BATCH_MEM_OP_NODE_PARAMS read = new CUDA_BATCH_MEM_OP_NODE_PARAMS();
        cuGraphBatchMemOpNodeGetParams(node, read);
        assertEquals(WIDE, read.paramArray[0].writeValue_value64);

        CUgraphExec executable = Graphs.instantiate(graph);
        cuGraphExecBatchMemOpNodeSetParams(executable, node, writeNode(word, 3));
        Graphs.run(executable);
        assertEquals(3, DeviceData.longs(word, 1)[0]);
    }

    @Test
    void copiesGoInBothDirectionsAtOnce() {
        CUdeviceptr device = DeviceData.upload(new int[] {0, 0, 3});
        int[] host = new int[2];
        CUmemcpyAttributes inOrder = new CUmemcpyAttributes();
        inOrder.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
        Pointer[] destinations = {device, Pointer.to(host).withByteOffset(4)};
        Pointer[] sources = {Pointer.to(new int[] {1, 2}), device.withByteOffset(8)};

        cuMemcpyBatchAsync(destinations, sources, new long[] {8, 4}, 2,
                new CUmemcpyAttributes[] {inOrder}, new long[1], 1, stream);
        cuStreamSynchronize(stream);

        assertArrayEquals(new int[] {1, 2, 3}, DeviceData.ints(device, 3));
        assertArrayEquals(new int[] {0, 3}, host);
    }

    @Test
    void aBoxIsCopiedIntoAnArray() {
        CUarray array = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 3, 2, 0, 0));
        Fixtures.write(array, Pointer.to(new int[6]), 3, 2);
        cuCtxSynchronize();
        CUDA_MEMCPY3D_BATCH_OP copy = new CUDA_MEMCPY3D_BATCH_OP();
        copy.src.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
        copy.src.ptr_ptr = DeviceData.upload(Fixtures.counting(10)).withByteOffset(Sizeof.INT);
        copy.src.ptr_rowLength = 5;
        copy.dst.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
        copy.dst.array_array = array;
        copy.dst.array_offset.x = 1;
        copy.extent.width = 2;
        copy.extent.height = 2;
        copy.extent.depth = 1;
        copy.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;

        cuMemcpy3DBatchAsync(1, new CUDA_MEMCPY3D_BATCH_OP[] {copy}, 0, stream);

        assertArrayEquals(new int[] {0, 1, 2, 0, 6, 7}, Fixtures.read(array, 3, 2));
    }

    @Test
    void managedRangesArePrefetchedAndDiscarded() {
        CUdeviceptr[] ranges = {Fixtures.managed(PAGES), Fixtures.managed(PAGES)};
        long[] sizes = {PAGES, PAGES};
        CUmemLocation[] places = {Fixtures.deviceLocation(), new CUmemLocation(CU_MEM_LOCATION_TYPE_HOST, 0)};

        cuMemPrefetchBatchAsync(ranges, sizes, 2, places, new long[] {0, 1}, 2, 0, stream);
        assertArrayEquals(new int[] {0, -1}, lastPrefetched(ranges));
        cuMemDiscardAndPrefetchBatchAsync(ranges, sizes, 2, places, new long[] {0}, 1, 0, stream);
        assertArrayEquals(new int[] {0, 0}, lastPrefetched(ranges));

        // Discarded contents are undefined. What can be seen is that the memory still works.
        cuMemDiscardBatchAsync(ranges, sizes, 2, 0, stream);
        cuMemsetD32Async(ranges[1], 42, 1, stream);
        assertArrayEquals(new int[] {42}, DeviceData.ints(ranges[1], 1));
    }

    private int[] lastPrefetched(CUdeviceptr[] ranges) {
        cuStreamSynchronize(stream);
        return Stream.of(ranges).mapToInt(range -> intOf(device -> cuMemRangeGetAttribute(
                Pointer.to(device), 4, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, range, PAGES))).toArray();
    }

    private static CUstreamBatchMemOpParams write(CUdeviceptr address, long value) {
        CUstreamBatchMemOpParams write = new CUstreamBatchMemOpParams();
        write.operation = CU_STREAM_MEM_OP_WRITE_VALUE_64;
        write.writeValue_address = address;
        write.writeValue_value64 = value;
        return write;
    }

    private static CUDA_BATCH_MEM_OP_NODE_PARAMS writeNode(CUdeviceptr address, long value) {
        CUDA_BATCH_MEM_OP_NODE_PARAMS node = new CUDA_BATCH_MEM_OP_NODE_PARAMS();
        node.ctx = TestDevice.context();
        node.count = 1;
        node.paramArray = new CUstreamBatchMemOpParams[] {write(address, value)};
        return node;
    }
}
