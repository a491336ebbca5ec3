package ferrule.internal.driver.allocation;

import static jcuda.driver.CUpointer_attribute.*;

import ferrule.internal.core.Abi;
import jcuda.driver.CUmemAllocationHandleType;
import jcuda.driver.CUmemPool_attribute;

/** The bytes behind a {@code void} pointer whose type another argument chooses. Unknown choices take the largest. */
final class ValueSizes {
    private static final int FABRIC_HANDLE = 64;

    private ValueSizes() {
    }

    static int ofPointerAttribute(int attribute) {
        switch (attribute) {
            case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
            case CU_POINTER_ATTRIBUTE_IS_MANAGED:
            case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
            case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
            case CU_POINTER_ATTRIBUTE_MAPPED:
            case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
            case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
            case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
                return 4;
            case CU_POINTER_ATTRIBUTE_CONTEXT:
            case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
            case CU_POINTER_ATTRIBUTE_HOST_POINTER:
            case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
            case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
            case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
            case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
                return Abi.WORD;
            case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
                return 16;
            default:
                return attribute <= 0 ? 0 : 8;
        }
    }

    static int ofPoolAttribute(int attribute) {
        return attribute < CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? 4 : 8;
    }

    static int ofShareableHandle(int type) {
        switch (type) {
            case CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_NONE:
            case CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR:
                return 4;
            case CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_WIN32:
            case CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_WIN32_KMT:
                return Abi.WORD;
            default:
                return FABRIC_HANDLE;
        }
    }
}
