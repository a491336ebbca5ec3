package ferrule;

import ferrule.internal.objects.Memory;
import ferrule.internal.transfer.SegmentData;

/**
 * What {@link Device#copyOf(Object)} gives for a {@code MemorySegment}: an array of bytes whose methods take and return
 * segments. Java 8 has no name for their class.
 */
final class SegmentCopy<A> extends DeviceArray<A> {
    @SuppressWarnings("unchecked")
    SegmentCopy(Memory memory) {
        super((Class<A>) byte[].class, memory);
    }

    @Override
    public DeviceArray<A> slice(long from, long to) {
        return new SegmentCopy<>(sliceOfMemory(from, to));
    }

    @Override
    public DeviceArray<A> readOnly() {
        return new SegmentCopy<>(memory.readOnly());
    }

    @Override
    @SuppressWarnings("unchecked")
    A presented(Object values) {
        return (A) SegmentData.ofBytes((byte[]) values);
    }
}
