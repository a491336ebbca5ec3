package ferrule.internal.cusolvermg;

import ferrule.internal.core.Check;
import ferrule.internal.math.DataTypes;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.math.Extents;
import jcuda.Pointer;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverMgHandle;

/** Checks each device's share of a call's operands. The arrays' lengths have been checked. */
final class LocalExtents {
    private final String function;
    private final int devices;

    LocalExtents(String function, cusolverMgHandle handle) {
        this.function = function;
        this.devices = SelectedDevices.of(handle).length;
    }

    /** The part of that size which starts at a row and a column, both counted from 1. */
    LocalExtents matrix(Pointer[] shares, String letter, cudaLibMgMatrixDesc descriptor, int row, int column, int rows,
            int columns) {
        ColumnBlocks blocks = ColumnBlocks.of(descriptor);
        for (int i = 0; blocks != null && i < devices; i++) {
            long elements = Extents.matrix(row - 1L + rows, blocks.reach(column, columns, i, devices), blocks.rows);
            check(shares, i, Check.times(elements, blocks.elementSize), "array_d_" + letter);
        }
        return this;
    }

    /** They are dealt like a row of the matrix. Without them there is no pivoting. */
    LocalExtents pivots(Pointer[] shares, cudaLibMgMatrixDesc descriptor, int column, int count) {
        ColumnBlocks blocks = ColumnBlocks.of(descriptor);
        for (int i = 0; shares != null && blocks != null && i < devices; i++) {
            check(shares, i, blocks.reach(column, count, i, devices) * Integer.BYTES, "array_d_IPIV");
        }
        return this;
    }

    void workspace(Pointer[] shares, long elements, int dataType) {
        for (int i = 0; i < devices; i++) {
            check(shares, i, Check.times(elements, DataTypes.size(dataType)), "array_d_work");
        }
    }

    private void check(Pointer[] shares, int index, long bytes, String name) {
        DeviceExtents.check(shares[index], bytes, function, name + "[" + index + "]");
    }
}
