package ferrule.internal.driver.copies;

import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUmemcpy3DOperandType.*;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.allocation.ArrayCalls;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.Rows;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_MEMCPY3D_BATCH_OP;
import jcuda.driver.CUextent3D;
import jcuda.driver.CUmemcpy3DOperand;

/** The extents of host memory in a batch of 3D copies, which count elements if a CUDA array takes part. */
final class BatchedBoxes {
    private BatchedBoxes() {
    }

    /** The copies must have been lowered, which checks their number and refuses Java arrays. */
    static void check(Frame frame, CUDA_MEMCPY3D_BATCH_OP[] copies, long count) {
        for (int i = 0; Check.ENABLED && i < count; i++) {
            CUDA_MEMCPY3D_BATCH_OP copy = copies[i];
            if (copy.extent != null && is(copy.src, CU_MEMCPY_OPERAND_TYPE_POINTER)) {
                HostPointers.copySource(frame, copy.src.ptr_ptr, "opList[" + i + "].src",
                        rows(copy.src, copy.extent, elementBytes(copy.dst)));
            }
            if (copy.extent != null && is(copy.dst, CU_MEMCPY_OPERAND_TYPE_POINTER)) {
                HostPointers.copyDestination(frame, copy.dst.ptr_ptr, "opList[" + i + "].dst",
                        rows(copy.dst, copy.extent, elementBytes(copy.src)));
            }
        }
    }

    private static boolean is(CUmemcpy3DOperand end, int type) {
        return end != null && end.type == type;
    }

    private static Rows rows(CUmemcpy3DOperand end, CUextent3D extent, long elementBytes) {
        return PitchedCopies.rows(0, 0, 0, Check.times(end.ptr_rowLength, elementBytes), end.ptr_layerHeight,
                Check.times(extent.width, elementBytes), extent.height, extent.depth);
    }

    /** Packed, compressed and video formats count as 0, which leaves their copies unchecked. */
    private static long elementBytes(CUmemcpy3DOperand end) {
        CUDA_ARRAY3D_DESCRIPTOR array = new CUDA_ARRAY3D_DESCRIPTOR();
        if (!is(end, CU_MEMCPY_OPERAND_TYPE_ARRAY) || end.array_array == null
                || ArrayCalls.cuArray3DGetDescriptor(array, end.array_array) != 0) {
            return 1;
        }
        switch (array.Format) {
            case CU_AD_FORMAT_UNSIGNED_INT8:
            case CU_AD_FORMAT_SIGNED_INT8:
                return array.NumChannels;
            case CU_AD_FORMAT_UNSIGNED_INT16:
            case CU_AD_FORMAT_SIGNED_INT16:
            case CU_AD_FORMAT_HALF:
                return 2L * array.NumChannels;
            case CU_AD_FORMAT_UNSIGNED_INT32:
            case CU_AD_FORMAT_SIGNED_INT32:
            case CU_AD_FORMAT_FLOAT:
                return 4L * array.NumChannels;
            default:
                return 0;
        }
    }
}
