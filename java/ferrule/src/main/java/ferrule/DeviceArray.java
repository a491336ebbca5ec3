package ferrule;

import ferrule.internal.objects.Memory;
import jcuda.driver.CUdeviceptr;

/**
 * An array in a GPU's memory, from {@link Device#copyOf} or {@link Device#allocate}.
 *
 * @param <A> the matching Java array, such as {@code float[]}
 */
public final class DeviceArray<A> extends CudaArray<A> {
    DeviceArray(Class<A> type, Memory memory) {
        super(type, memory);
    }

    /** {@inheritDoc} */
    @Override
    public DeviceArray<A> slice(long from, long to) {
        return new DeviceArray<>(type, sliceOfMemory(from, to));
    }

    /** {@inheritDoc} */
    @Override
    public CUdeviceptr pointer() {
        return memory.pointerAt(address());
    }
}
