package ferrule.testing;

import static jcuda.driver.JCudaDriver.*;

import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;

/** Device and pinned memory for tests under {@link WithContext}. Allocations are freed after the test. */
public final class DeviceData {
    private DeviceData() {
    }

    public static CUdeviceptr zeros(long bytes) {
        CUdeviceptr memory = allocate(bytes);
        cuMemsetD8(memory, (byte) 0, bytes);
        cuCtxSynchronize();
        return memory;
    }

    /** Page-locked host memory, whose content is undefined. */
    public static Pointer pinned(long bytes) {
        Pointer memory = new Pointer();
        cuMemAllocHost(memory, bytes);
        Cleanup.afterTest(() -> cuMemFreeHost(memory));
        return memory;
    }

    public static CUdeviceptr upload(byte[] values) {
        return upload(Pointer.to(values), values.length);
    }

    public static CUdeviceptr upload(int[] values) {
        return upload(Pointer.to(values), (long) values.length * Sizeof.INT);
    }

    public static CUdeviceptr upload(long[] values) {
        return upload(Pointer.to(values), (long) values.length * Sizeof.LONG);
    }

    public static CUdeviceptr upload(float[] values) {
        return upload(Pointer.to(values), (long) values.length * Sizeof.FLOAT);
    }

    public static CUdeviceptr upload(double[] values) {
        return upload(Pointer.to(values), (long) values.length * Sizeof.DOUBLE);
    }

    public static byte[] bytes(CUdeviceptr memory, int count) {
        byte[] values = new byte[count];
        cuMemcpyDtoH(Pointer.to(values), memory, count);
        return values;
    }

    public static int[] ints(CUdeviceptr memory, int count) {
        int[] values = new int[count];
        cuMemcpyDtoH(Pointer.to(values), memory, (long) count * Sizeof.INT);
        return values;
    }

    public static long[] longs(CUdeviceptr memory, int count) {
        long[] values = new long[count];
        cuMemcpyDtoH(Pointer.to(values), memory, (long) count * Sizeof.LONG);
        return values;
    }

    public static float[] floats(CUdeviceptr memory, int count) {
        float[] values = new float[count];
        cuMemcpyDtoH(Pointer.to(values), memory, (long) count * Sizeof.FLOAT);
        return values;
    }

    public static double[] doubles(CUdeviceptr memory, int count) {
        double[] values = new double[count];
        cuMemcpyDtoH(Pointer.to(values), memory, (long) count * Sizeof.DOUBLE);
        return values;
    }

    /** The same bytes for the same count. */
    public static byte[] randomBytes(int count) {
        byte[] values = new byte[count];
        new Random(count).nextBytes(values);
        return values;
    }

    private static CUdeviceptr upload(Pointer values, long bytes) {
        CUdeviceptr memory = allocate(bytes);
        cuMemcpyHtoD(memory, values, bytes);
        return memory;
    }

    private static CUdeviceptr allocate(long bytes) {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, bytes);
        Cleanup.afterTest(() -> cuMemFree(memory));
        return memory;
    }
}
