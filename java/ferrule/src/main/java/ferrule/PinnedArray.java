package ferrule;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.objects.Memory;
import java.nio.ByteBuffer;
import jcuda.Pointer;

/**
 * An array in page-locked host memory, from {@link Device#allocatePinned} or {@link Scope#allocatePinned}. A stream can
 * copy it while the CPU goes on, and a kernel can use it directly.
 *
 * <p>A copy to or from a Java array waits only for the streams that have been given this array or a slice of it. So
 * one pinned array can be refilled while another stream is busy with a second.
 *
 * @param <A> the matching Java array, such as {@code float[]}
 */
public final class PinnedArray<A> extends CudaArray<A> {
    PinnedArray(Class<A> type, Memory memory) {
        super(type, memory);
    }

    /** {@inheritDoc} */
    @Override
    public PinnedArray<A> slice(long from, long to) {
        return new PinnedArray<>(type, sliceOfMemory(from, to));
    }

    /** {@inheritDoc} */
    @Override
    public Pointer pointer() {
        return memory.pointer(new Pointer());
    }

    /**
     * Returns the memory itself, in native byte order; take slices of an array of 2 GiB or more. The buffer waits for
     * no stream and is not checked: using it once the array is closed can crash the JVM.
     */
    public ByteBuffer asByteBuffer() {
        if (memory.bytes > Integer.MAX_VALUE) {
            throw new IllegalStateException(memory.bytes + " bytes do not fit in a ByteBuffer; view them in slices");
        }
        return NativeMemory.view(memory.exposeOnHost(), (int) memory.bytes);
    }
}
