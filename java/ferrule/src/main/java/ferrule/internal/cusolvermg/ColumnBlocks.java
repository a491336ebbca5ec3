package ferrule.internal.cusolvermg;

import ferrule.internal.math.DataTypes;
import ferrule.internal.math.HandleState;
import jcuda.jcusolver.cudaLibMgMatrixDesc;

/** What a descriptor says of a matrix, whose columns are dealt to the devices in turn, a block at a time. */
final class ColumnBlocks {
    /** Also the leading dimension on each device. */
    final long rows;
    final long width;
    final int elementSize;

    private ColumnBlocks(long rows, long width, int elementSize) {
        this.rows = rows;
        this.width = width;
        this.elementSize = elementSize;
    }

    static void describe(cudaLibMgMatrixDesc descriptor, long rows, long width, int dataType) {
        if (width > 0) {
            HandleState.ofOrNew(descriptor).detail = new ColumnBlocks(rows, width, DataTypes.size(dataType));
        }
    }

    /** Null for a descriptor from elsewhere. */
    static ColumnBlocks of(cudaLibMgMatrixDesc descriptor) {
        HandleState state = HandleState.of(descriptor);
        return state == null ? null : (ColumnBlocks) state.detail;
    }

    /** How far a device's columns reach among {@code count} from {@code first}, which is counted from 1. */
    long reach(int first, int count, int device, int devices) {
        long before = among(first - 1L, device, devices);
        long reach = among(first - 1L + count, device, devices);
        return first < 1 || reach <= before ? 0 : reach;
    }

    /** How many of the matrix's first {@code columns} a device holds. */
    private long among(long columns, int device, int devices) {
        long blocks = columns / width;
        long turn = blocks % devices;
        return blocks / devices * width + (device < turn ? width : device == turn ? columns % width : 0);
    }
}
