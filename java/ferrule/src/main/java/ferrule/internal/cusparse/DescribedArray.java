package ferrule.internal.cusparse;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.math.Extents;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.memory.DeviceMemory;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;

/** One array whose address a descriptor keeps. Like the descriptor, it is not changed while another thread uses it. */
final class DescribedArray {
    /** Offsets number the rows or columns. Every other array grows with the non-zeros. */
    final boolean holdsOffsets;

    private final String name;
    private final int elementBytes;
    /** A copy, since programs allocate into one pointer again and again. */
    private Pointer memory;
    private boolean isBuffer;
    private long count;
    private long batchStride;
    private int batchCount = 1;
    private long bytes;

    DescribedArray(String name, boolean holdsOffsets, Pointer memory, long count, int elementBytes) {
        this.name = name;
        this.holdsOffsets = holdsOffsets;
        this.elementBytes = elementBytes;
        pointTo(memory);
        resize(count);
    }

    void pointTo(Pointer pointer) {
        memory = new Pointer();
        if (pointer != null) {
            Internals.OF.copy(pointer, memory);
        }
        isBuffer = MemoryKind.BUFFER.is(memory);
    }

    void resize(long newCount) {
        count = newCount;
        bytes = Check.times(Extents.batch(count, batchStride, batchCount), elementBytes);
    }

    void repeat(int members, long stride) {
        batchCount = members;
        batchStride = stride;
        resize(count);
    }

    boolean isEmpty() {
        return count <= 0;
    }

    boolean isNull() {
        return Pointers.isNull(memory);
    }

    void check(String function, String operand) {
        if (isBuffer && bytes > 0) {
            // It may have been unregistered, or its pinned memory freed.
            MemoryPlace.onDevice(memory, function, operand + "." + name);
        }
        if (!DeviceExtents.holds(memory, bytes)) {
            DeviceExtents.check(memory, bytes, function, operand + "." + name);
        }
    }

    /** If a getter has yielded this array's address, the pointer learns its allocation too. */
    void recognize(Pointer found) {
        long address = Handles.value(found);
        Lifetime allocation = DeviceMemory.allocationOf(memory);
        if (allocation != null && address == Handles.value(memory) + Internals.OF.offset(memory)) {
            Handles.assign(found, address, allocation);
        }
    }
}
