package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUflushGPUDirectRDMAWritesScope.*;
import static jcuda.driver.CUflushGPUDirectRDMAWritesTarget.*;
import static jcuda.driver.CUmemAccess_flags.*;
import static jcuda.driver.CUmemAllocationGranularity_flags.*;
import static jcuda.driver.CUmemAllocationHandleType.*;
import static jcuda.driver.CUmemAllocationType.*;
import static jcuda.driver.CUmemHandleType.*;
import static jcuda.driver.CUmemLocationType.*;
import static jcuda.driver.CUmemOperationType.*;
import static jcuda.driver.CUmemRangeHandleType.*;
import static jcuda.driver.CUresourcetype.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import jcuda.Pointer;
import jcuda.driver.CUarrayMapInfo;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemAccessDesc;
import jcuda.driver.CUmemAllocationProp;
import jcuda.driver.CUmemGenericAllocationHandle;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("virtual memory management")
class VirtualMemoryTest {
    private final CUmemAllocationProp properties = new CUmemAllocationProp();
    private long granule;

    @BeforeEach
    void describeDeviceMemory() {
        properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location = Fixtures.deviceLocation();
        properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
        granule = longOf(size -> cuMemGetAllocationGranularity(size, properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    }

    @Test
    void memoryThatIsMappedTwiceShowsTheSameData() {
        CUmemGenericAllocationHandle memory = create();
        CUdeviceptr range = reserve(2 * granule);
        map(range, memory);
        map(range.withByteOffset(granule), memory);

        cuMemsetD32(range, 42, 4);

        assertArrayEquals(new int[] {42}, DeviceData.ints(range.withByteOffset(granule), 1));
        assertEquals(CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
                longOf(access -> cuMemGetAccess(access, Fixtures.deviceLocation(), range)));
    }

    @Test
    void anAddressLeadsBackToItsMemoryAndItsProperties() {
        CUmemGenericAllocationHandle memory = create();
        CUdeviceptr range = reserve(granule);
        map(range, memory);

        CUmemGenericAllocationHandle found = new CUmemGenericAllocationHandle();
        cuMemRetainAllocationHandle(found, range.withByteOffset(64));
        assertEquals(memory, found);
        CUmemAllocationProp read = new CUmemAllocationProp();
        cuMemGetAllocationPropertiesFromHandle(read, found);
        cuMemRelease(found);

        assertEquals(CU_MEM_ALLOCATION_TYPE_PINNED, read.type);
        assertEquals(CU_MEM_LOCATION_TYPE_DEVICE, read.location.type);
        assertEquals(CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, read.requestedHandleTypes);
        // The first handle has the same value, and must have survived the release of the second.
        map(reserve(granule), memory);
    }

    @Test
    void memoryIsSharedThroughAFileDescriptor() {
        CUmemGenericAllocationHandle memory = create();
        CUdeviceptr original = reserve(granule);
        map(original, memory);
        cuMemsetD32(original, 42, 4);

        int descriptor = intOf(handle ->
                cuMemExportToShareableHandle(Pointer.to(handle), memory, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
        CUmemGenericAllocationHandle imported = new CUmemGenericAllocationHandle();
        // As in C, the descriptor is the pointer's value.
        cuMemImportFromShareableHandle(
                imported, new Pointer().withByteOffset(descriptor), CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
        Cleanup.afterTest(() -> cuMemRelease(imported));
        CUdeviceptr view = reserve(granule);
        map(view, imported);

        assertArrayEquals(new int[] {42}, DeviceData.ints(view, 1));
    }

    @Test
    void twoArraysThatAreMappedToTheSameMemoryShowTheSameData() {
        properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_NONE;
        properties.allocFlags.usage = CU_MEM_CREATE_USAGE_TILE_POOL;
        CUmemGenericAllocationHandle tiles = create();
        CUarrayMapInfo[] mappings = {new CUarrayMapInfo(), new CUarrayMapInfo()};
        for (CUarrayMapInfo mapping : mappings) {
            mapping.resourceType = CU_RESOURCE_TYPE_ARRAY;
            mapping.array = Fixtures.array(
                    Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 8, 8, 0, CUDA_ARRAY3D_DEFERRED_MAPPING));
            mapping.memOperationType = CU_MEM_OPERATION_TYPE_MAP;
            mapping.memHandleType = CU_MEM_HANDLE_TYPE_GENERIC;
            mapping.memHandle = tiles;
            mapping.deviceBitMask = 1;
        }

        cuMemMapArrayAsync(mappings, 2, TestDevice.stream());
        cuCtxSynchronize();
        Fixtures.write(mappings[0].array, Pointer.to(Fixtures.counting(64)), 8, 8);

        assertArrayEquals(Fixtures.counting(64), Fixtures.read(mappings[1].array, 8, 8));
    }

    @Test
    void aRangeIsExportedForOtherDevices() throws IOException {
        CUdeviceptr range = reserve(granule);
        properties.allocFlags.gpuDirectRDMACapable = 1;
        map(range, create());

        int descriptor = intOf(handle -> cuMemGetHandleForAddressRange(
                Pointer.to(handle), range, granule, CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0));

        String target = Files.readSymbolicLink(Paths.get("/proc/self/fd/" + descriptor)).toString();
        assertTrue(target.contains("dmabuf"), target);
    }

    @Test
    void remoteWritesAreFlushedForAKnownScope() {
        int target = CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX;

        assertEquals(CUDA_SUCCESS, cuFlushGPUDirectRDMAWrites(target, CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuFlushGPUDirectRDMAWrites(target + 1, 0));
    }

    private CUmemGenericAllocationHandle create() {
        CUmemGenericAllocationHandle memory = new CUmemGenericAllocationHandle();
        cuMemCreate(memory, granule, properties, 0);
        Cleanup.afterTest(() -> cuMemRelease(memory));
        return memory;
    }

    private static CUdeviceptr reserve(long size) {
        CUdeviceptr range = filled(new CUdeviceptr(), at -> cuMemAddressReserve(at, size, 0, new CUdeviceptr(), 0));
        Cleanup.afterTest(() -> cuMemAddressFree(range, size));
        return range;
    }

    private void map(CUdeviceptr address, CUmemGenericAllocationHandle memory) {
        cuMemMap(address, granule, 0, memory, 0);
        Cleanup.afterTest(() -> cuMemUnmap(address, granule));
        CUmemAccessDesc[] access = {new CUmemAccessDesc(Fixtures.deviceLocation(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE)};
        cuMemSetAccess(address, granule, access, 1);
    }
}
