package ferrule.internal.cudnn.backend;

import static jcuda.jcudnn.cudnnBackendAttributeName.*;
import static jcuda.jcudnn.cudnnBackendAttributeType.*;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.cudnn.Addresses;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnBackendDescriptor;

/** The arrays in which a backend descriptor's attributes are set and read. */
final class Attributes {
    private static final String ARRAY = "arrayOfElements";
    /** cuDNN numbers the attributes of each kind of descriptor from a new hundred. */
    private static final int PER_KIND = 100;

    private Attributes() {
    }

    static long bytes(int type, long count) {
        return Check.times(count, size(type));
    }

    /** cuDNN keeps the addresses in a list, so none can be that of a Java array. */
    static void checkMembers(Pointer array, int type, long count, String function) {
        NativePointerObject[] members = members(array, type, count);
        for (int i = 0; i < members.length; i++) {
            MemoryKind kind = members[i] instanceof Pointer ? MemoryKind.of((Pointer) members[i]) : null;
            if (kind == MemoryKind.ARRAY || kind == MemoryKind.LIST) {
                throw Check.wrong(function, ARRAY + "[" + i + "]", "is " + kind + ", which has no address that cuDNN"
                        + " can keep; use device memory, or for a tensor by value pinned memory or a direct buffer");
            }
        }
    }

    /** cuDNN fills in the descriptors of a list, where it would overwrite any other member. */
    static void checkReceivers(Pointer array, int type, long count, String function) {
        if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
            NativePointerObject[] members = members(array, type, count);
            for (int i = 0; i < members.length; i++) {
                Handles.optional(members[i], function, ARRAY + "[" + i + "]");
            }
        }
    }

    /** Notes what an attribute that cuDNN has accepted says of device memory. */
    static void set(Frame frame, cudnnBackendDescriptor descriptor, int name, int type, long count, Pointer array,
            long at) {
        Lifetime lifetime = lifetimeOf(descriptor);
        if (lifetime == null || at == 0) {
            return;
        }
        if (name / PER_KIND == CUDNN_ATTR_TENSOR_DATA_TYPE / PER_KIND) {
            TensorShape.set(lifetime, name, numbers(frame, at, type, count));
        } else if (name / PER_KIND == CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS / PER_KIND) {
            long[] numbers = numbers(frame, at, type, count);
            VariantPack.set(lifetime, name, numbers, pointers(members(array, type, count), numbers));
        }
        if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
            Operands.set(lifetime, name, descriptors(frame, at, count));
        }
    }

    /** The descriptors that cuDNN has filled in no longer hold what was set in them. */
    static void got(Frame frame, cudnnBackendDescriptor descriptor, int name, int type, long count, long at) {
        if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR || at == 0) {
            return;
        }
        for (Lifetime filled : descriptors(frame, at, count)) {
            reset(filled);
            if (filled != null && (name == CUDNN_ATTR_ENGINEHEUR_RESULTS || name == CUDNN_ATTR_ENGINECFG_ENGINE)) {
                Operands.set(filled, name, lifetimeOf(descriptor));
            }
        }
    }

    static void reset(cudnnBackendDescriptor descriptor) {
        reset(lifetimeOf(descriptor));
    }

    /** Null for a descriptor from elsewhere. */
    static Lifetime lifetimeOf(cudnnBackendDescriptor descriptor) {
        return Handles.known(descriptor, cudnnBackendDescriptor.class);
    }

    private static void reset(Lifetime descriptor) {
        if (descriptor != null) {
            Arrays.asList(TensorShape.class, Operands.class, VariantPack.class).forEach(descriptor::detach);
        }
    }

    private static int size(int type) {
        switch (type) {
            case CUDNN_TYPE_BOOLEAN:
            case CUDNN_TYPE_CHAR:
                return 1;
            case CUDNN_TYPE_INT64:
            case CUDNN_TYPE_DOUBLE:
                return 8;
            case CUDNN_TYPE_FRACTION:
                return 16;
            default:
                // The others are 32-bit numbers and enums, as are all that later versions have added.
                return isAddress(type) ? Abi.WORD : 4;
        }
    }

    private static boolean isAddress(int type) {
        return type == CUDNN_TYPE_HANDLE || type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
    }

    /** Empty unless the addresses came in a list, whose length lowering has checked. */
    private static NativePointerObject[] members(Pointer array, int type, long count) {
        if (!isAddress(type) || !DeviceExtents.isList(array)) {
            return new NativePointerObject[0];
        }
        int first = (int) (Internals.OF.offset(array) / Abi.WORD);
        return Arrays.copyOfRange(Pointers.list(array), first, first + (int) count);
    }

    private static long[] numbers(Frame frame, long at, int type, long count) {
        int size = size(type);
        long copy = frame.copyOf(at, count * size);
        long[] numbers = new long[(int) count];
        for (int i = 0; i < count; i++) {
            long element = copy + (long) i * size;
            numbers[i] = isAddress(type) ? frame.getWord(element) : size == 1 ? frame.getByte(element)
                    : size == 4 ? frame.getInt(element) : frame.getLong(element);
        }
        return numbers;
    }

    private static Lifetime[] descriptors(Frame frame, long at, long count) {
        return Arrays.stream(numbers(frame, at, CUDNN_TYPE_BACKEND_DESCRIPTOR, count))
                .mapToObj(value -> Lifetimes.find(cudnnBackendDescriptor.class, value)).toArray(Lifetime[]::new);
    }

    /** Copies, since the program may allocate into its pointers again. They also keep a direct buffer alive. */
    private static Pointer[] pointers(NativePointerObject[] members, long[] addresses) {
        Pointer[] pointers = new Pointer[addresses.length];
        for (int i = 0; i < pointers.length; i++) {
            pointers[i] = i < members.length && members[i] instanceof Pointer ? ((Pointer) members[i]).withByteOffset(0)
                    : Addresses.startOfAllocation(Pointers.found(new Pointer(), addresses[i]));
        }
        return pointers;
    }
}
