package ferrule.internal.cusparse;

import static ferrule.internal.cusparse.SparseExtents.indexBytes;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.DataTypes;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** Describes each format's arrays when its descriptor is made, and asks cuSPARSE for what only it knows. */
final class Descriptors {
    private Descriptors() {
    }

    static void dense(NativePointerObject handle, long count, Pointer values, int valueType) {
        new Descriptor(valueType, false, values(values, count, valueType)).attachTo(handle);
    }

    static void sparseVector(NativePointerObject handle, long nonZeros, Pointer indices, Pointer values, int indexType,
            int valueType) {
        new Descriptor(valueType, false, indices("indices", indices, nonZeros, indexType),
                values(values, nonZeros, valueType)).attachTo(handle);
    }

    static void csr(NativePointerObject handle, long rows, long nonZeros, Pointer offsets, Pointer columns,
            Pointer values, int offsetType, int indexType, int valueType) {
        new Descriptor(valueType, true, offsets("rowOffsets", offsets, rows, offsetType),
                indices("colInd", columns, nonZeros, indexType), values(values, nonZeros, valueType)).attachTo(handle);
    }

    static void csc(NativePointerObject handle, long columns, long nonZeros, Pointer offsets, Pointer rows,
            Pointer values, int offsetType, int indexType, int valueType) {
        new Descriptor(valueType, true, offsets("colOffsets", offsets, columns, offsetType),
                indices("rowInd", rows, nonZeros, indexType), values(values, nonZeros, valueType)).attachTo(handle);
    }

    static void coo(NativePointerObject handle, long nonZeros, Pointer rows, Pointer columns, Pointer values,
            int indexType, int valueType) {
        new Descriptor(valueType, true, indices("rowInd", rows, nonZeros, indexType),
                indices("colInd", columns, nonZeros, indexType), values(values, nonZeros, valueType)).attachTo(handle);
    }

    static void blockedEll(NativePointerObject handle, long rows, long blockSize, long width, Pointer columns,
            Pointer values, int indexType, int valueType) {
        long blocks = blockSize <= 0 ? 0 : Check.times(rows / blockSize, width / blockSize);
        new Descriptor(valueType, false, indices("colInd", columns, blocks, indexType),
                values(values, Check.times(rows, width), valueType)).attachTo(handle);
    }

    /** After an operation that works out how many non-zeros its result has. */
    static void recount(NativePointerObject matrix) {
        Descriptor descriptor = Descriptor.of(matrix);
        if (descriptor.isCounted) {
            try (Frame frame = Frame.open("cusparseSpMatGetSize")) {
                long countAt = frame.slot();
                CusparseNative.cusparseSpMatGetSize(Handles.value(matrix), frame.slot(), frame.slot(), countAt);
                descriptor.setNonZeros(frame.getLong(countAt));
            }
        }
    }

    /** The size of a scalar for a dense vector. Half precision is computed in single. */
    static int scalarBytes(NativePointerObject vector) {
        Descriptor descriptor = Descriptor.of(vector);
        int type = descriptor != Descriptor.UNKNOWN ? descriptor.valueType : askForValueType(vector);
        return Math.max(DataTypes.size(type), DataTypes.isComplex(type) ? 2 * Float.BYTES : Float.BYTES);
    }

    private static int askForValueType(NativePointerObject vector) {
        try (Frame frame = Frame.open("cusparseDnVecGet")) {
            long typeAt = frame.slot();
            CusparseNative.cusparseDnVecGet(Handles.value(vector), frame.slot(), frame.slot(), typeAt);
            return frame.getInt(typeAt);
        }
    }

    private static DescribedArray offsets(String name, Pointer memory, long lines, int type) {
        return new DescribedArray(name, true, memory, SparseExtents.offsets(lines), indexBytes(type));
    }

    private static DescribedArray indices(String name, Pointer memory, long count, int type) {
        return new DescribedArray(name, false, memory, count, indexBytes(type));
    }

    private static DescribedArray values(Pointer memory, long count, int type) {
        return new DescribedArray("values", false, memory, count, DataTypes.size(type));
    }
}
