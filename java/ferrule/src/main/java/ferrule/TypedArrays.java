package ferrule;

import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.templates.NumberType;
import ferrule.internal.transfer.Half;
import java.util.Objects;

/** For the operations that take an array of any element type. */
final class TypedArrays {
    private TypedArrays() {
    }

    /** {@code name} is the parameter's. */
    static NumberType typeOf(DeviceArray<?> array, String name) {
        Class<?> type = Objects.requireNonNull(array, name).type;
        if (array.half() != null) {
            return array.half() == Half.FLOAT16 ? NumberType.FLOAT16 : NumberType.BFLOAT16;
        }
        NumberType found = type == float[].class ? NumberType.FLOAT : type == int[].class ? NumberType.INT
                : type == double[].class ? NumberType.DOUBLE : type == long[].class ? NumberType.LONG
                : type == short[].class ? NumberType.SHORT : type == byte[].class ? NumberType.BYTE : null;
        if (found == null) {
            throw new IllegalArgumentException("The " + name + " cannot be a " + array + "; use an array of numbers");
        }
        return found;
    }

    /** The memory of an array that takes one number. */
    static Memory single(DeviceArray<?> array, String name) {
        if (Objects.requireNonNull(array, name).length() != 1) {
            throw new IllegalArgumentException("The " + name + " needs an array of one element, not a " + array
                    + "; take a slice of it");
        }
        return array.memory;
    }

    /** Returns a new array of the scope's, with any content, of the model's element type. */
    @SuppressWarnings("unchecked") // A typed array is final, or else T is one of its supertypes.
    static <T extends DeviceArray<?>> T like(T model, Queue scope, long length) {
        NumberType type = typeOf(model, "array");
        return (T) of(type, Allocations.onDevice(scope, Math.multiplyExact(length, (long) type.bytes), false));
    }

    private static DeviceArray<?> of(NumberType type, Memory memory) {
        switch (type) {
            case BYTE:
                return new ByteArray(memory);
            case SHORT:
                return new ShortArray(memory);
            case INT:
                return new IntArray(memory);
            case LONG:
                return new LongArray(memory);
            case FLOAT:
                return new FloatArray(memory);
            case DOUBLE:
                return new DoubleArray(memory);
            case FLOAT16:
                return new Float16Array(memory);
            default:
                return new BFloat16Array(memory);
        }
    }
}
