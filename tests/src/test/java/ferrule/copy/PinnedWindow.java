package ferrule.copy;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.DeviceData;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;

/** Reads and writes device memory through pinned memory, so that a test checks each staged direction on its own. */
final class PinnedWindow {
    private final Pointer pinned;

    PinnedWindow(int size) {
        pinned = DeviceData.pinned(size);
    }

    void write(CUdeviceptr device, byte[] bytes) {
        pinned.getByteBuffer(0, bytes.length).put(bytes);
        cuMemcpyHtoD(device, pinned, bytes.length);
    }

    byte[] read(CUdeviceptr device, int size) {
        return read(device, size, null);
    }

    byte[] read(CUdeviceptr device, int size, CUstream stream) {
        cuMemcpyDtoHAsync(pinned, device, size, stream);
        cuStreamSynchronize(stream);
        byte[] bytes = new byte[size];
        pinned.getByteBuffer(0, size).get(bytes);
        return bytes;
    }
}
