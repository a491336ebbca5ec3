package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUmemAttach_flags.*;
import static jcuda.driver.CUmemLocationType.*;
import static jcuda.driver.CUmem_advise.*;
import static jcuda.driver.CUmem_range_attribute.*;
import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.CUpointer_attribute.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

@WithContext
class MemoryTest {
    @Test
    void anInnerAddressLeadsToItsAllocation() {
        CUdeviceptr memory = DeviceData.zeros(1000);
        CUdeviceptr base = new CUdeviceptr().withByteOffset(8);

        assertEquals(1000, longOf(size -> cuMemGetAddressRange(base, size, memory.withByteOffset(999))));
        assertEquals(Addresses.of(memory), Addresses.of(base));
    }

    @Test
    void freedMemoryIsUnknownAndTooMuchIsRefused() {
        CUdeviceptr memory = filled(new CUdeviceptr(), pointer -> cuMemAlloc(pointer, 64));
        CUdeviceptr alias = filled(new CUdeviceptr(), base -> cuMemGetAddressRange(base, null, memory));
        cuMemFree(memory);

        assertFails(CUDA_ERROR_NOT_FOUND, () -> cuMemGetAddressRange(new CUdeviceptr(), new long[1], alias));
        long total = longOf(bytes -> cuDeviceTotalMem(bytes, TestDevice.device()));
        assertFails(CUDA_ERROR_OUT_OF_MEMORY, () -> cuMemAlloc(new CUdeviceptr(), total + 1));
    }

    @Test
    void pitchedRowsAreAligned() {
        CUdeviceptr memory = new CUdeviceptr();
        long pitch = longOf(bytes -> cuMemAllocPitch(memory, bytes, 100, 3, Sizeof.FLOAT));
        Cleanup.afterTest(() -> cuMemFree(memory));

        assertEquals(512, pitch);
        assertEquals(3 * pitch, longOf(size -> cuMemGetAddressRange(null, size, memory)));
    }

    @Test
    void aKernelWritesToMappedHostMemory() {
        int flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
        Pointer host = filled(new Pointer(), pointer -> cuMemHostAlloc(pointer, 16, flags));
        Cleanup.afterTest(() -> cuMemFreeHost(host));
        host.getByteBuffer(0, 16).putInt(4, 40);

        Kernels.run(Samples.kernel("add"), 1, 4, Addresses.unified(host), 2);

        assertEquals(42, host.getByteBuffer(4, 4).getInt());
        assertEquals(16, host.getByteBuffer().capacity());
        assertEquals(flags, intOf(output -> cuMemHostGetFlags(output, host)));
    }

    @Test
    void aKernelWritesToARegisteredBuffer() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4096).order(ByteOrder.nativeOrder());
        Pointer host = Pointer.to(buffer);

        cuMemHostRegister(host, buffer.capacity(), CU_MEMHOSTREGISTER_DEVICEMAP);
        Kernels.run(Samples.kernel("add"), 1, 4, Addresses.unified(host), 9);
        cuMemHostUnregister(host);

        assertEquals(9, buffer.getInt(12));
        assertFails(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, () -> cuMemHostUnregister(host));
    }

    @Test
    void aJavaArrayCannotBePinned() {
        Pointer heap = Pointer.to(new byte[4096]);

        assertThrows(IllegalArgumentException.class, () -> cuMemHostRegister(heap, 4096, 0));
        assertThrows(IllegalArgumentException.class, () -> cuMemHostGetFlags(new int[1], heap));
        assertThrows(IllegalArgumentException.class, () -> cuMemHostGetDevicePointer(new CUdeviceptr(), heap, 0));
    }

    @Test
    @NeedsGpu("over 4 GiB of memory, which the simulator would take from the host")
    void windowsReachIntoAHostAllocationAbove2GiB() {
        long edge = 1L << 31;
        Pointer host = DeviceData.pinned(edge + 4096);
        CUdeviceptr device = DeviceData.zeros(edge + 4096);
        host.getByteBuffer(edge - 4, 8).putInt(11).putInt(22);

        cuMemcpyHtoD(device, host, edge + 4096);
        Kernels.run(Samples.kernel("add"), 1, 2, device.withByteOffset(edge - 4), 100);
        cuMemcpyDtoH(host.withByteOffset(edge + 1024), device.withByteOffset(edge - 4), 8);

        ByteBuffer window = host.getByteBuffer(edge + 1024, 8);
        assertArrayEquals(new int[] {111, 122}, new int[] {window.getInt(), window.getInt()});
        assertEquals(Integer.MAX_VALUE, host.getByteBuffer(4096, Integer.MAX_VALUE).capacity());
        assertThrows(RuntimeException.class, () -> host.getByteBuffer(edge, 4097));
    }

    @Test
    void pointerAttributesComeBackAsNumbersAndAsHandles() {
        CUdeviceptr memory = DeviceData.zeros(100);
        CUdeviceptr inner = memory.withByteOffset(10);

        assertEquals(CU_MEMORYTYPE_DEVICE,
                intOf(type -> cuPointerGetAttribute(Pointer.to(type), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, inner)));
        assertEquals(TestDevice.context(), filled(new CUcontext(),
                context -> cuPointerGetAttribute(Pointer.to(context), CU_POINTER_ATTRIBUTE_CONTEXT, inner)));

        int[] attributes = {
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        };
        int[] type = new int[1];
        long[] size = new long[1];
        CUdeviceptr start = new CUdeviceptr();
        cuPointerGetAttributes(3, attributes, Pointer.to(Pointer.to(type), Pointer.to(size), Pointer.to(start)), inner);
        assertEquals(CU_MEMORYTYPE_DEVICE, type[0]);
        assertEquals(100, size[0]);
        assertEquals(memory, start);
    }

    @Test
    void aPointerAttributeReadsBackAsSet() {
        CUdeviceptr memory = DeviceData.zeros(100);

        for (int value : new int[] {0, 1}) {
            cuPointerSetAttribute(Pointer.to(new int[] {value}), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory);
            assertEquals(value,
                    intOf(read -> cuPointerGetAttribute(Pointer.to(read), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory)));
        }
    }

    @Test
    void managedMemoryIsSharedWithKernels() {
        CUdeviceptr managed = Fixtures.managed(4096);
        CUstream stream = TestDevice.stream();
        managed.getByteBuffer(0, 4096).putInt(0, 40);

        cuStreamAttachMemAsync(stream, managed, 0, CU_MEM_ATTACH_SINGLE);
        cuLaunchKernel(Samples.kernel("add"), 1, 1, 1, 1, 1, 1, 0, stream, Kernels.arguments(managed, 2), null);
        cuStreamSynchronize(stream);

        assertEquals(42, managed.getByteBuffer(0, 4).getInt());
        assertFails(CUDA_ERROR_INVALID_VALUE,
                () -> cuStreamAttachMemAsync(stream, DeviceData.zeros(4), 0, CU_MEM_ATTACH_SINGLE));
    }

    @Test
    void adviceAndPrefetchesShowInTheRangeAttributes() {
        int bytes = 1 << 16;
        CUdeviceptr managed = Fixtures.managed(bytes);

        cuMemAdvise(managed, bytes, CU_MEM_ADVISE_SET_READ_MOSTLY, TestDevice.device());
        cuMemAdvise(managed, bytes, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);
        cuMemPrefetchAsync(managed, bytes, TestDevice.device(), null);
        cuCtxSynchronize();

        assertEquals(1, intOf(value ->
                cuMemRangeGetAttribute(Pointer.to(value), 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, managed, bytes)));
        int[] preferred = {9};
        int[] prefetched = {9};
        cuMemRangeGetAttributes(new Pointer[] {Pointer.to(preferred), Pointer.to(prefetched)}, new long[] {4, 4},
                new int[] {CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION},
                2, managed, bytes);
        assertArrayEquals(new int[] {-1, 0}, new int[] {preferred[0], prefetched[0]});
    }

    @Test
    void adviceAndPrefetchesTakeLocationsToo() {
        int bytes = 1 << 16;
        CUdeviceptr managed = Fixtures.managed(bytes);

        cuMemAdvise(managed, bytes, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, Fixtures.deviceLocation());
        cuMemPrefetchAsync(managed, bytes, new CUmemLocation(CU_MEM_LOCATION_TYPE_HOST, 0), 0, null);
        cuCtxSynchronize();

        assertEquals(0, intOf(device -> cuMemRangeGetAttribute(
                Pointer.to(device), 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, managed, bytes)));
        assertEquals(-1, intOf(device -> cuMemRangeGetAttribute(
                Pointer.to(device), 4, CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, managed, bytes)));
    }
}
