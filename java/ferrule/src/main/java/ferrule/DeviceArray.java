package ferrule;

import ferrule.internal.objects.Memory;
import jcuda.driver.CUdeviceptr;

/**
 * An array in a GPU's memory, from {@link Device#copyOf} or {@link Device#allocate}. A {@link Scope} gives its
 * subclasses, such as {@link FloatArray}.
 *
 * @param <A> the matching Java array, such as {@code float[]}
 */
public class DeviceArray<A> extends CudaArray<A> {
    DeviceArray(Class<A> type, Memory memory) {
        super(type, memory);
    }

    /** {@inheritDoc} */
    @Override
    public DeviceArray<A> slice(long from, long to) {
        return new DeviceArray<>(type, sliceOfMemory(from, to));
    }

    /**
     * Returns a view that promises not to change the array, and closes with it. Scopes that are given such a view, or
     * its pointer, do not wait for each other. Ferrule sees by itself what a kernel that it has compiled only reads.
     */
    public DeviceArray<A> readOnly() {
        return new DeviceArray<>(type, memory.readOnly());
    }

    /** {@inheritDoc} */
    @Override
    public final CUdeviceptr pointer() {
        return memory.pointer(new CUdeviceptr());
    }
}
