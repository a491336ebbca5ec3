package ferrule.safety;

import static ferrule.safety.Refusals.assertRefused;
import static ferrule.safety.Refusals.assertWrong;
import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMCPY3D_BATCH_OP;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmemcpy3DOperandType;
import jcuda.driver.CUpointer_attribute;
import org.junit.jupiter.api.Test;

/** Host memory that is too small, or of the wrong kind, is refused before CUDA sees it. */
@WithContext
class ExtentTest {
    @Test
    void everyKindOfHostMemoryHasAnEnd() {
        CUdeviceptr device = DeviceData.zeros(4096);
        Pointer[] kinds = {Pointer.to(new float[16]), Pointer.to(ByteBuffer.allocateDirect(64)), DeviceData.pinned(64),
            Pointer.to(ByteBuffer.allocateDirect(64).asIntBuffer()), Pointer.to(new byte[70]).withByteOffset(6)};
        for (Pointer host : kinds) {
            assertWrong(() -> cuMemcpyDtoH(host, device, 65), "cuMemcpyDtoH: dstHost", "needs 65 bytes", "has 64");
            assertWrong(() -> cuMemcpyHtoD(device, host, 65), "cuMemcpyHtoD: srcHost", "needs 65 bytes", "has 64");
            assertWrong(() -> cuMemcpyDtoHAsync(host, device, 65, null), "cuMemcpyDtoHAsync: dstHost", "65", "64");
            assertWrong(() -> cuMemcpyHtoDAsync(device, host, 65, null), "cuMemcpyHtoDAsync: srcHost", "65", "64");
            assertWrong(() -> cuMemcpyHtoD(device, host.withByteOffset(-8), 4), "cuMemcpyHtoD: srcHost", "negative");
            assertWrong(() -> cuMemcpyHtoD(device, host, -4), "cuMemcpyHtoD: ", "-4");
            assertWrong(() -> cuMemcpyDtoH(host.withByteOffset(8), device, Long.MAX_VALUE - 4), "cuMemcpyDtoH: ");
            assertEquals(0, cuMemcpyHtoD(device, host, 64));
            assertEquals(0, cuMemcpyDtoH(host.withByteOffset(64), device, 0));
        }
    }

    @Test
    void aReadOnlyBufferIsOnlyASource() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4).put(new byte[] {1, 2, 3, 4});
        Pointer readOnly = Pointer.to(buffer.asReadOnlyBuffer());
        CUdeviceptr device = DeviceData.zeros(4);
        assertWrong(() -> cuMemcpyDtoH(readOnly, device, 4), "cuMemcpyDtoH: dstHost", "read-only");
        assertWrong(() -> cuMemcpyDtoHAsync(readOnly, device, 4, null), "cuMemcpyDtoHAsync: dstHost", "read-only");
        cuMemcpyHtoD(device, readOnly, 4);
        assertArrayEquals(new byte[] {1, 2, 3, 4}, DeviceData.bytes(device, 4));
    }

    @Test
    void deviceMemoryAtTheHostEndMustBeLive() {
        CUdeviceptr source = DeviceData.upload(new byte[] {5, 6});
        CUdeviceptr device = DeviceData.zeros(2);
        cuMemcpyHtoD(device, source, 2);
        assertArrayEquals(new byte[] {5, 6}, DeviceData.bytes(device, 2));
        assertWrong(() -> cuMemcpyHtoD(device, source.withByteOffset(1L << 30), 2), "cuMemcpyHtoD: srcHost");
        assertWrong(() -> cuPointerGetAttribute(source, CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device),
                "cuPointerGetAttribute: data", "device memory");
    }

    @Test
    void pitchedCopiesAreCheckedWithoutOverflow() {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = DeviceData.zeros(4096);
        copy.srcPitch = 16;
        copy.dstMemoryType = CU_MEMORYTYPE_HOST;
        copy.dstHost = Pointer.to(new byte[55]);
        copy.dstPitch = 16;
        copy.WidthInBytes = 8;
        copy.Height = 4;
        assertWrong(() -> cuMemcpy2D(copy), "cuMemcpy2D: dstHost", "needs 56 bytes", "has 55");
        copy.dstHost = Pointer.to(new byte[56]);
        assertEquals(0, cuMemcpy2D(copy));
        copy.dstY = 1;
        assertWrong(() -> cuMemcpy2DAsync(copy, null), "cuMemcpy2DAsync: dstHost", "needs 72 bytes");
        copy.dstY = 1L << 60;
        assertWrong(() -> cuMemcpy2DUnaligned(copy), "cuMemcpy2DUnaligned: ");
    }

    /** Random boxes, against a loop in Java: the last byte may be the array's last, and the gaps keep their content. */
    @Test
    void boxesTouchOnlyTheirRows() {
        Random random = new Random(6);
        for (int round = 0; round < 150; round++) {
            CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
            copy.WidthInBytes = 1 + random.nextInt(9);
            copy.Height = 1 + random.nextInt(4);
            copy.Depth = 1 + random.nextInt(3);
            copy.dstXInBytes = random.nextInt(3);
            copy.dstY = random.nextInt(2);
            copy.dstZ = random.nextInt(2);
            copy.dstPitch = copy.dstXInBytes + copy.WidthInBytes + random.nextInt(3);
            copy.dstHeight = copy.dstY + copy.Height + random.nextInt(2);
            byte[] source = DeviceData.randomBytes((int) (copy.WidthInBytes * copy.Height * copy.Depth));
            copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
            copy.srcDevice = DeviceData.upload(source);
            copy.srcPitch = copy.WidthInBytes;
            copy.srcHeight = copy.Height;
            copy.dstMemoryType = CU_MEMORYTYPE_HOST;

            byte[] expected = new byte[2000];
            Arrays.fill(expected, (byte) 77);
            int end = 0;
            for (int row = 0; row < copy.Height * copy.Depth; row++) {
                long line = (copy.dstZ + row / copy.Height) * copy.dstHeight + copy.dstY + row % copy.Height;
                int start = (int) (line * copy.dstPitch + copy.dstXInBytes);
                System.arraycopy(source, row * (int) copy.WidthInBytes, expected, start, (int) copy.WidthInBytes);
                end = start + (int) copy.WidthInBytes;
            }
            copy.dstHost = Pointer.to(new byte[end - 1]);
            assertWrong(() -> cuMemcpy3D(copy), "cuMemcpy3D: dstHost", "needs " + end + " bytes");
            byte[] actual = new byte[end];
            Arrays.fill(actual, (byte) 77);
            copy.dstHost = Pointer.to(actual);
            assertEquals(0, round % 2 == 0 ? cuMemcpy3D(copy) : cuMemcpy3DAsync(copy, null));
            assertArrayEquals(Arrays.copyOf(expected, end), actual, copy.toString());
        }
    }

    @Test
    void theBoxesOfABatchHaveAnEnd() {
        CUDA_MEMCPY3D_BATCH_OP[] copies = {new CUDA_MEMCPY3D_BATCH_OP()};
        CUDA_MEMCPY3D_BATCH_OP copy = copies[0];
        copy.src.type = CUmemcpy3DOperandType.CU_MEMCPY_OPERAND_TYPE_POINTER;
        copy.src.ptr_ptr = DeviceData.zeros(24);
        copy.dst.type = copy.src.type;
        copy.dst.ptr_ptr = Pointer.to(ByteBuffer.allocateDirect(57));
        copy.dst.ptr_rowLength = 6;
        copy.dst.ptr_layerHeight = 7;
        copy.extent.width = 4;
        copy.extent.height = 3;
        copy.extent.depth = 2;
        assertWrong(() -> cuMemcpy3DBatchAsync(1, copies, 0, TestDevice.stream()),
                "cuMemcpy3DBatchAsync: opList[0].dst needs 58 bytes but has 57");
        copy.dst.ptr_ptr = Pointer.to(ByteBuffer.allocateDirect(58).asReadOnlyBuffer());
        assertWrong(() -> cuMemcpy3DBatchAsync(1, copies, 0, TestDevice.stream()), "cuMemcpy3DBatchAsync: ",
                "read-only");
    }

    @Test
    void countsAndOutputsMustFitTheirArrays() {
        CUgraph graph = new CUgraph();
        cuGraphCreate(graph, 0);
        Cleanup.afterTest(() -> cuGraphDestroy(graph));
        assertWrong(() -> cuGraphAddEmptyNode(new CUgraphNode(), graph, new CUgraphNode[1], 2),
                "cuGraphAddEmptyNode: dependencies", "needs 2 elements but has 1");
        assertWrong(() -> cuGraphGetNodes(graph, new CUgraphNode[1], new long[] {3}), "cuGraphGetNodes: nodes", "3");
        assertWrong(() -> cuDeviceGetCount(new int[0]), "cuDeviceGetCount: count", "needs 1 element but has 0");
        assertWrong(() -> cuDeviceGetName(new byte[10], 100, TestDevice.device()), "cuDeviceGetName: name", "100",
                "10");
        assertWrong(() -> cuDeviceGetName(new byte[10], 0, TestDevice.device()), "cuDeviceGetName: len");
        assertWrong(() -> cuGetErrorName(1, new String[0]), "cuGetErrorName: pStr");
        assertWrong(() -> cuGraphAddChildGraphNode(new CUgraphNode(), graph, null, 0, graph),
                "cuGraphAddChildGraphNode: ");
        assertRefused(NullPointerException.class, () -> cuMemAlloc(null, 4), "cuMemAlloc: dptr is null");
        assertRefused(NullPointerException.class,
                () -> cuGraphAddEmptyNode(new CUgraphNode(), graph, new CUgraphNode[1], 1),
                "cuGraphAddEmptyNode: dependencies[0] is null");
    }

    @Test
    void aLaunchRefusesArgumentsOfTheWrongForm() {
        CUfunction kernel = Kernels.function("extern \"C\" __global__ void one(int* p) {}", "one");
        CUdeviceptr device = DeviceData.zeros(4);
        assertWrong(() -> launch(kernel, Pointer.to(device)), "cuLaunchKernel: argument 0", "wrap it in Pointer.to");
        assertWrong(() -> launch(kernel, Pointer.to(new long[1])), "cuLaunchKernel: kernelParams", "list");
        assertWrong(() -> launch(kernel, device), "cuLaunchKernel: kernelParams", "device memory");
        assertWrong(() -> launch(kernel, Pointer.to(Pointer.to(Pointer.to(new int[1])))), "cuLaunchKernel: ",
                "Java array");
        assertWrong(() -> launch(kernel, null), "cuLaunchKernel: kernel one takes 1");
        assertWrong(() -> cuModuleGetFunction(new CUfunction(), Kernels.module("__global__ void k() {}"), "a\0b"),
                "cuModuleGetFunction: name", "NUL");
    }

    private static void launch(CUfunction kernel, Pointer arguments) {
        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, arguments, null);
    }
}
