package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.driver.CUmemAccess_flags.*;
import static jcuda.driver.CUmemAllocationHandleType.*;
import static jcuda.driver.CUmemAllocationType.*;
import static jcuda.driver.CUmemLocationType.*;
import static jcuda.driver.CUmemPool_attribute.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemAccessDesc;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemPoolPtrExportData;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WithContext
class PoolTest {
    private static final long MIB = 1 << 20;

    private CUstream stream;

    @BeforeEach
    void createStream() {
        stream = TestDevice.stream();
    }

    @Test
    void memoryIsAllocatedUsedAndFreedInStreamOrder() {
        int[] result = new int[1];

        CUdeviceptr memory = filled(new CUdeviceptr(), pointer -> cuMemAllocAsync(pointer, Sizeof.INT, stream));
        cuMemsetD32Async(memory, 42, 1, stream);
        cuMemcpyDtoHAsync(Pointer.to(result), memory, Sizeof.INT, stream);
        cuMemFreeAsync(memory, stream);
        cuStreamSynchronize(stream);

        assertEquals(42, result[0]);
    }

    @Test
    void aPoolCountsTheMemoryInUse() {
        CUmemoryPool pool = create(CU_MEM_HANDLE_TYPE_NONE);

        CUdeviceptr memory = allocate(pool);
        assertEquals(MIB, attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT));
        cuMemFreeAsync(memory, stream);
        cuStreamSynchronize(stream);
        assertEquals(0, attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT));
    }

    @Test
    @NeedsGpu("a pool's reserve of freed memory")
    void aPoolKeepsFreedMemoryUntilItIsTrimmed() {
        CUmemoryPool pool = create(CU_MEM_HANDLE_TYPE_NONE);
        cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, Pointer.to(new long[] {1L << 33}));
        assertEquals(1L << 33, attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD));

        cuMemFreeAsync(allocate(pool), stream);
        cuStreamSynchronize(stream);
        assertTrue(attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) >= MIB);

        cuMemPoolTrimTo(pool, 0);
        assertEquals(0, attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT));
    }

    @Test
    void anAttributeNeedsRoomForItsType() {
        CUmemoryPool pool = create(CU_MEM_HANDLE_TYPE_NONE);
        int reuse = CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC;

        cuMemPoolSetAttribute(pool, reuse, Pointer.to(new int[] {0}));

        assertEquals(0, intOf(value -> cuMemPoolGetAttribute(pool, reuse, Pointer.to(value))));
        assertThrows(IllegalArgumentException.class,
                () -> cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, Pointer.to(new int[1])));
    }

    @Test
    void theDevicesCurrentPoolServesPlainAllocations() {
        CUdevice device = TestDevice.device();
        CUmemoryPool pool = create(CU_MEM_HANDLE_TYPE_NONE);
        CUmemoryPool original = filled(new CUmemoryPool(), found -> cuDeviceGetDefaultMemPool(found, device));
        Cleanup.afterTest(() -> cuDeviceSetMemPool(device, original));

        cuDeviceSetMemPool(device, pool);
        cuMemFreeAsync(filled(new CUdeviceptr(), memory -> cuMemAllocAsync(memory, MIB, stream)), stream);
        cuStreamSynchronize(stream);

        assertEquals(pool, filled(new CUmemoryPool(), found -> cuDeviceGetMemPool(found, device)));
        assertEquals(MIB, attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH));
    }

    @Test
    @NeedsGpu("pools by location")
    void aLocationHasACurrentPoolToo() {
        CUmemLocation location = Fixtures.deviceLocation();
        int pinned = CU_MEM_ALLOCATION_TYPE_PINNED;
        CUmemoryPool pool = create(CU_MEM_HANDLE_TYPE_NONE);
        CUmemoryPool original = filled(new CUmemoryPool(), found -> cuMemGetDefaultMemPool(found, location, pinned));
        Cleanup.afterTest(() -> cuMemSetMemPool(location, pinned, original));

        cuMemSetMemPool(location, pinned, pool);

        assertEquals(pool, filled(new CUmemoryPool(), found -> cuMemGetMemPool(found, location, pinned)));
        assertEquals(original,
                filled(new CUmemoryPool(), found -> cuDeviceGetDefaultMemPool(found, TestDevice.device())));
    }

    @Test
    @NeedsGpu("pools of host memory")
    void theDeviceIsGivenAccessToAHostPool() {
        CUmemoryPool pool = create(new CUmemLocation(CU_MEM_LOCATION_TYPE_HOST_NUMA, 0), CU_MEM_HANDLE_TYPE_NONE);
        CUmemLocation device = Fixtures.deviceLocation();
        assertEquals(CU_MEM_ACCESS_FLAGS_PROT_NONE, intOf(access -> cuMemPoolGetAccess(access, pool, device)));

        cuMemPoolSetAccess(
                pool, new CUmemAccessDesc[] {new CUmemAccessDesc(device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE)}, 1);

        assertEquals(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, intOf(access -> cuMemPoolGetAccess(access, pool, device)));
    }

    @Test
    @NeedsGpu("shareable handles")
    void anAllocationIsSharedThroughItsPoolsFileDescriptor() {
        int type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
        CUmemoryPool pool = create(type);
        CUdeviceptr original = allocate(pool);
        Cleanup.afterTest(() -> cuMemFree(original));
        cuMemsetD32Async(original, 42, 1, stream);
        cuStreamSynchronize(stream);
        Pointer descriptor = Pointer.to(new int[1]);

        cuMemPoolExportToShareableHandle(descriptor, pool, type, 0);
        CUmemPoolPtrExportData ticket = new CUmemPoolPtrExportData();
        cuMemPoolExportPointer(ticket, original);
        CUmemoryPool imported = new CUmemoryPool();
        cuMemPoolImportFromShareableHandle(imported, descriptor, type, 0);
        Cleanup.afterTest(() -> cuMemPoolDestroy(imported));
        CUdeviceptr view = filled(new CUdeviceptr(), pointer -> cuMemPoolImportPointer(pointer, imported, ticket));
        Cleanup.afterTest(() -> cuMemFree(view));

        assertArrayEquals(new int[] {42}, DeviceData.ints(view, 1));
    }

    private static CUmemoryPool create(int handleTypes) {
        return create(Fixtures.deviceLocation(), handleTypes);
    }

    private static CUmemoryPool create(CUmemLocation location, int handleTypes) {
        CUmemoryPool pool = new CUmemoryPool();
        cuMemPoolCreate(pool, new CUmemPoolProps(CU_MEM_ALLOCATION_TYPE_PINNED, handleTypes, location, null));
        Cleanup.afterTest(() -> cuMemPoolDestroy(pool));
        return pool;
    }

    private CUdeviceptr allocate(CUmemoryPool pool) {
        return filled(new CUdeviceptr(), memory -> cuMemAllocFromPoolAsync(memory, MIB, pool, stream));
    }

    private static long attribute(CUmemoryPool pool, int attribute) {
        return longOf(value -> cuMemPoolGetAttribute(pool, attribute, Pointer.to(value)));
    }
}
