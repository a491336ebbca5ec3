package ferrule.internal.cusparse;

import ferrule.internal.math.HandleState;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** The arrays behind the descriptor of a vector or a matrix: those of its pattern, if any, and then its values. */
final class Descriptor {
    /** For a descriptor that was made outside Ferrule. It has no arrays, so it passes every check. */
    static final Descriptor UNKNOWN = new Descriptor(-1, false);

    final int valueType;
    /** Whether an operation may give it another number of non-zeros. */
    final boolean isCounted;

    private final DescribedArray[] arrays;

    Descriptor(int valueType, boolean isCounted, DescribedArray... arrays) {
        this.valueType = valueType;
        this.isCounted = isCounted;
        this.arrays = arrays;
    }

    static Descriptor of(NativePointerObject handle) {
        HandleState state = HandleState.of(handle);
        Object detail = state == null ? null : state.detail;
        return detail instanceof Descriptor ? (Descriptor) detail : UNKNOWN;
    }

    void attachTo(NativePointerObject handle) {
        HandleState.ofOrNew(handle).detail = this;
    }

    void setValues(Pointer values) {
        if (arrays.length > 0) {
            arrays[arrays.length - 1].pointTo(values);
        }
    }

    void setArrays(Pointer... pointers) {
        for (int i = 0; i < arrays.length && arrays.length == pointers.length; i++) {
            arrays[i].pointTo(pointers[i]);
        }
    }

    void setBatch(int count, long offsetsStride, long stride) {
        for (DescribedArray array : arrays) {
            array.repeat(count, array.holdsOffsets ? offsetsStride : stride);
        }
    }

    void setNonZeros(long count) {
        for (DescribedArray array : arrays) {
            if (!array.holdsOffsets) {
                array.resize(count);
            }
        }
    }

    /** Takes what a getter yielded for the last arrays. */
    void recognize(Pointer... found) {
        for (int i = 1; i <= Math.min(found.length, arrays.length); i++) {
            arrays[arrays.length - i].recognize(found[found.length - i]);
        }
    }

    void check(String function, String operand) {
        checkFirst(arrays.length, function, operand);
    }

    void checkPattern(String function, String operand) {
        checkFirst(arrays.length - 1, function, operand);
    }

    /** For a matrix whose non-zeros are about to be counted. */
    void checkOffsets(String function, String operand) {
        if (arrays.length > 0 && arrays[0].holdsOffsets && !arrays[0].isNull()) {
            arrays[0].check(function, operand);
        }
    }

    private void checkFirst(int count, String function, String operand) {
        for (int i = 0; i < count; i++) {
            // Programs give an empty matrix no offsets either.
            if (!arrays[i].holdsOffsets || !arrays[i].isNull() || !arrays[arrays.length - 1].isEmpty()) {
                arrays[i].check(function, operand);
            }
        }
    }
}
