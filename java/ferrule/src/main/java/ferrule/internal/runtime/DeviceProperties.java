package ferrule.internal.runtime;

import static jcuda.driver.CUdevice_attribute.*;

import ferrule.internal.core.Check;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.loader.CudaLibrary;
import java.util.Arrays;
import jcuda.driver.CUdevice;
import jcuda.driver.CUuuid;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaUUID;

/** Fills a {@code cudaDeviceProp} from the driver's attributes. */
@SuppressWarnings("deprecation")
public final class DeviceProperties {
    private final CUdevice device;
    /** The first failure. */
    private int status;

    private DeviceProperties(int device) {
        this.device = PrimaryContexts.device(device);
    }

    public static int cudaGetDeviceProperties(cudaDeviceProp prop, int device) {
        Check.required(prop, "cudaGetDeviceProperties", "prop");
        int status = Devices.check(device);
        if (status != 0) {
            return status;
        }
        DeviceProperties reader = new DeviceProperties(device);
        reader.readIdentity(prop);
        reader.readAbilities(prop);
        reader.readImageLimits(prop);
        return reader.status;
    }

    public static int cudaChooseDevice(int[] device, cudaDeviceProp wanted) {
        Arguments.output(device, "cudaChooseDevice", "device");
        Check.required(Check.required(wanted, "cudaChooseDevice", "prop").name, "cudaChooseDevice", "prop.name");
        int status = CurrentDevice.initialize();
        int best = -1;
        for (int i = 0; status == 0 && i < CurrentDevice.count(); i++) {
            cudaDeviceProp present = new cudaDeviceProp();
            status = cudaGetDeviceProperties(present, i);
            int wishesMet = (present.getName().equals(wanted.getName()) ? 1 : 0)
                    + (present.major >= wanted.major ? 1 : 0)
                    + (present.major == wanted.major && present.minor >= wanted.minor ? 1 : 0)
                    + (present.totalGlobalMem >= wanted.totalGlobalMem ? 1 : 0);
            if (status == 0 && wishesMet > best) {
                best = wishesMet;
                device[0] = i;
            }
        }
        return status;
    }

    private void note(int outcome) {
        status = status != 0 ? status : outcome;
    }

    private int one(int attribute) {
        int[] value = new int[1];
        int outcome = DeviceCalls.cuDeviceGetAttribute(value, attribute, device);
        // A driver that does not know an attribute does not have the feature.
        note(outcome == cudaError.cudaErrorInvalidValue ? 0 : outcome);
        return value[0];
    }

    private int[] all(int... attributes) {
        return Arrays.stream(attributes).map(this::one).toArray();
    }

    private void readIdentity(cudaDeviceProp p) {
        p.name = new byte[256];
        note(DeviceCalls.cuDeviceGetName(p.name, p.name.length, device));
        CUuuid uuid = new CUuuid();
        note(DeviceCalls.cuDeviceGetUuid(uuid, device));
        p.uuid = new cudaUUID();
        p.uuid.bytes = uuid.bytes;
        long[] total = new long[1];
        note(DeviceCalls.cuDeviceTotalMem(total, device));
        p.totalGlobalMem = total[0];
        // Only Windows has a LUID; elsewhere the call fails and the fields are zero.
        p.luid = new byte[8];
        int[] nodeMask = new int[1];
        if (CudaLibrary.DRIVER.hasSymbol("cuDeviceGetLuid")) {
            DeviceCalls.cuDeviceGetLuid(p.luid, nodeMask, device);
        }
        p.luidDeviceNodeMask = nodeMask[0];
    }

    private void readAbilities(cudaDeviceProp p) {
        p.sharedMemPerBlock = one(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
        p.regsPerBlock = one(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
        p.warpSize = one(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
        p.memPitch = one(CU_DEVICE_ATTRIBUTE_MAX_PITCH);
        p.maxThreadsPerBlock = one(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        p.maxThreadsDim = all(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
        p.maxGridSize = all(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
        p.clockRate = one(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
        p.totalConstMem = one(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
        p.major = one(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        p.minor = one(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        p.textureAlignment = one(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
        p.texturePitchAlignment = one(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
        p.deviceOverlap = one(CU_DEVICE_ATTRIBUTE_GPU_OVERLAP);
        p.multiProcessorCount = one(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        p.kernelExecTimeoutEnabled = one(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
        p.integrated = one(CU_DEVICE_ATTRIBUTE_INTEGRATED);
        p.canMapHostMemory = one(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
        p.computeMode = one(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
        p.surfaceAlignment = one(CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT);
        p.concurrentKernels = one(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS);
        p.ECCEnabled = one(CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
        p.pciBusID = one(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
        p.pciDeviceID = one(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
        p.pciDomainID = one(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
        p.tccDriver = one(CU_DEVICE_ATTRIBUTE_TCC_DRIVER);
        p.asyncEngineCount = one(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
        p.unifiedAddressing = one(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
        p.memoryClockRate = one(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
        p.memoryBusWidth = one(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
        p.l2CacheSize = one(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
        p.persistingL2CacheMaxSize = one(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE);
        p.maxThreadsPerMultiProcessor = one(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
        p.streamPrioritiesSupported = one(CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED);
        p.globalL1CacheSupported = one(CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED);
        p.localL1CacheSupported = one(CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED);
        p.sharedMemPerMultiprocessor = one(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
        p.regsPerMultiprocessor = one(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
        p.managedMemory = one(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
        p.isMultiGpuBoard = one(CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD);
        p.multiGpuBoardGroupID = one(CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID);
        p.hostNativeAtomicSupported = one(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED);
        p.singleToDoublePrecisionPerfRatio = one(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
        p.pageableMemoryAccess = one(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
        p.concurrentManagedAccess = one(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
        p.computePreemptionSupported = one(CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED);
        p.canUseHostPointerForRegisteredMem = one(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
        p.cooperativeLaunch = one(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
        p.cooperativeMultiDeviceLaunch = one(CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH);
        p.sharedMemPerBlockOptin = one(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        p.pageableMemoryAccessUsesHostPageTables =
                one(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES);
        p.directManagedMemAccessFromHost = one(CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST);
        p.maxBlocksPerMultiProcessor = one(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
        p.accessPolicyMaxWindowSize = one(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE);
        p.reservedSharedMemPerBlock = one(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
        p.hostRegisterSupported = one(CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
        p.sparseCudaArraySupported = one(CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED);
        p.hostRegisterReadOnlySupported = one(CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED);
        p.timelineSemaphoreInteropSupported = one(CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED);
        p.memoryPoolsSupported = one(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
        p.gpuDirectRDMASupported = one(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED);
        p.gpuDirectRDMAFlushWritesOptions = one(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS);
        p.gpuDirectRDMAWritesOrdering = one(CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING);
        p.memoryPoolSupportedHandleTypes = one(CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES);
        p.deferredMappingCudaArraySupported = one(CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED);
        p.ipcEventSupported = one(CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED);
        p.clusterLaunch = one(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
        p.unifiedFunctionPointers = one(CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS);
    }

    private void readImageLimits(cudaDeviceProp p) {
        p.maxTexture1D = one(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH);
        p.maxTexture1DMipmap = one(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH);
        p.maxTexture1DLinear = one(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH);
        p.maxTexture2D = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT);
        p.maxTexture2DMipmap = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT);
        p.maxTexture2DLinear = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH);
        p.maxTexture2DGather = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT);
        p.maxTexture3D = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH);
        p.maxTexture3DAlt = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE);
        p.maxTextureCubemap = one(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH);
        p.maxTexture1DLayered = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS);
        p.maxTexture2DLayered = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS);
        p.maxTextureCubemapLayered = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS);
        p.maxSurface1D = one(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH);
        p.maxSurface2D = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT);
        p.maxSurface3D = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH);
        p.maxSurface1DLayered = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS);
        p.maxSurface2DLayered = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS);
        p.maxSurfaceCubemap = one(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH);
        p.maxSurfaceCubemapLayered = all(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH,
                CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS);
    }
}
