package ferrule.copy;

import static ferrule.copy.Copies.KIB;
import static ferrule.copy.Copies.MIB;
import static ferrule.copy.Copies.assertSameBytes;
import static ferrule.copy.Copies.newContext;
import static ferrule.copy.Copies.random;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.staging.StagedCopy;
import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaPos;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Large 2D and 3D copies between an array without gaps and pitched device memory. */
@WithContext
class RowCopyTest {
    /** Rows of the array, and of the device memory, that lie before those copied. */
    private static final int SKIPPED = 2;

    /** The rows start at column {@code x} on the device. A 3D copy has them in slices of two. */
    private static final class Shape {
        final int width;
        final int height;
        final int x;
        final int pitch;

        Shape(int width, int height, int x, int padding) {
            this.width = width;
            this.height = height;
            this.x = x;
            this.pitch = x + width + padding;
        }

        int withMargins(int rowBytes) {
            return (rowBytes * (height + 2 * SKIPPED) + 7) & ~7;
        }

        @Override
        public String toString() {
            return height + " rows of " + width + " bytes at " + x + ", pitch " + pitch;
        }
    }

    enum Function {
        DRIVER_2D, DRIVER_3D, RUNTIME_2D, RUNTIME_3D;

        void copy(boolean up, Pointer host, CUdeviceptr device, Shape shape) {
            if (this == DRIVER_2D) {
                cuMemcpy2D(rectangle(up, host, device, shape));
            } else if (this == DRIVER_3D) {
                cuMemcpy3D(box(rectangle(up, host, device, shape)));
            } else if (this == RUNTIME_3D) {
                assertEquals(0, JCuda.cudaMemcpy3D(parameters(up, host, device, shape)));
            } else {
                Pointer array = host.withByteOffset(SKIPPED * shape.width);
                Pointer rows = device.withByteOffset(SKIPPED * shape.pitch + shape.x);
                assertEquals(0, JCuda.cudaMemcpy2D(up ? rows : array, up ? shape.pitch : shape.width, up ? array : rows,
                        up ? shape.width : shape.pitch, shape.width, shape.height,
                        up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost));
            }
        }
    }

    private static CUDA_MEMCPY2D rectangle(boolean up, Pointer host, CUdeviceptr device, Shape shape) {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        copy.dstMemoryType = up ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
        copy.srcHost = host;
        copy.dstHost = host;
        copy.srcDevice = device;
        copy.dstDevice = device;
        copy.srcPitch = up ? shape.width : shape.pitch;
        copy.dstPitch = up ? shape.pitch : shape.width;
        copy.srcXInBytes = up ? 0 : shape.x;
        copy.dstXInBytes = up ? shape.x : 0;
        copy.srcY = SKIPPED;
        copy.dstY = SKIPPED;
        copy.WidthInBytes = shape.width;
        copy.Height = shape.height;
        return copy;
    }

    private static CUDA_MEMCPY3D box(CUDA_MEMCPY2D flat) {
        CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
        copy.srcMemoryType = flat.srcMemoryType;
        copy.dstMemoryType = flat.dstMemoryType;
        copy.srcHost = flat.srcHost;
        copy.dstHost = flat.dstHost;
        copy.srcDevice = flat.srcDevice;
        copy.dstDevice = flat.dstDevice;
        copy.srcPitch = flat.srcPitch;
        copy.dstPitch = flat.dstPitch;
        copy.srcXInBytes = flat.srcXInBytes;
        copy.dstXInBytes = flat.dstXInBytes;
        copy.srcHeight = SKIPPED;
        copy.dstHeight = SKIPPED;
        copy.srcZ = 1;
        copy.dstZ = 1;
        copy.WidthInBytes = flat.WidthInBytes;
        copy.Height = SKIPPED;
        copy.Depth = flat.Height / SKIPPED;
        return copy;
    }

    private static cudaMemcpy3DParms parameters(boolean up, Pointer host, CUdeviceptr device, Shape shape) {
        cudaMemcpy3DParms copy = new cudaMemcpy3DParms();
        copy.srcPtr = up ? pitched(host, shape.width) : pitched(device, shape.pitch);
        copy.dstPtr = up ? pitched(device, shape.pitch) : pitched(host, shape.width);
        copy.srcPos = new cudaPos(up ? 0 : shape.x, 0, 1);
        copy.dstPos = new cudaPos(up ? shape.x : 0, 0, 1);
        copy.extent = new cudaExtent(shape.width, SKIPPED, shape.height / SKIPPED);
        copy.kind = cudaMemcpyDefault;
        return copy;
    }

    private static cudaPitchedPtr pitched(Pointer memory, int pitch) {
        cudaPitchedPtr pitched = new cudaPitchedPtr();
        pitched.ptr = memory;
        pitched.pitch = pitch;
        pitched.xsize = pitch;
        pitched.ysize = SKIPPED;
        return pitched;
    }

    @ParameterizedTest
    @EnumSource(Function.class)
    void everyRowArrivesAndNoGapChanges(Function function) {
        Random random = new Random(function.ordinal());
        for (HostKind kind : HostKind.values()) {
            // An odd width splits the elements of most kinds, which sends the copy the ordinary way.
            int width = (1 + random.nextInt(1 << 4 + random.nextInt(9))) * (random.nextInt(4) == 0 ? 7 : 8);
            int height = (300 * KIB + random.nextInt(2 * MIB)) / width & ~1;
            check(function, kind, new Shape(width, height, random.nextInt(9), random.nextInt(width)));
        }
        check(function, HostKind.INTS, new Shape(4000, 1000, 0, 0));
        check(function, HostKind.BYTES, new Shape(MIB + 1, 4, 3, 5));
        check(function, HostKind.LONGS, new Shape(2 * MIB + 8, 2, 0, 8));
    }

    private static void check(Function function, HostKind kind, Shape shape) {
        byte[] onHost = random(shape.withMargins(shape.width), 1);
        byte[] onDevice = random(shape.withMargins(shape.pitch), 2);
        HostKind.Memory host = kind.holding(onHost);
        CUdeviceptr written = DeviceData.upload(onDevice);
        function.copy(true, host.pointer, written, shape);
        function.copy(false, host.pointer, DeviceData.upload(onDevice), shape);

        byte[] expectedOnDevice = onDevice.clone();
        for (int row = SKIPPED; row < SKIPPED + shape.height; row++) {
            System.arraycopy(onHost, row * shape.width, expectedOnDevice, row * shape.pitch + shape.x, shape.width);
            System.arraycopy(onDevice, row * shape.pitch + shape.x, onHost, row * shape.width, shape.width);
        }
        assertSameBytes(expectedOnDevice, DeviceData.bytes(written, onDevice.length), "up, " + kind + ", " + shape);
        assertSameBytes(onHost, host.bytes(), "down, " + kind + ", " + shape);
    }

    @ParameterizedTest
    @EnumSource(Function.class)
    void itTakesThePool(Function function) {
        ChildJvm.of(FirstCopy.class, function.name()).output();
    }

    static final class FirstCopy {
        public static void main(String[] arguments) {
            newContext(0);
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, 2 * MIB);
            Function.valueOf(arguments[0]).copy(true, Pointer.to(new int[MIB]), device, new Shape(1000, 1000, 4, 20));
            assertTrue(StagedCopy.poolBytes() > 0, "nothing was staged");
        }
    }

    @Test
    void aDownloadWaitsForTheWorkThatWritesItsSource() {
        Shape shape = new Shape(1000, 1000, 0, 24);
        CUdeviceptr device = DeviceData.zeros(2 * MIB);
        CUstream stream = TestDevice.stream();
        cuLaunchHostFunc(stream, unused -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20)), null);
        cuMemsetD8Async(device, (byte) 7, 2 * MIB, stream);
        byte[] array = new byte[shape.width * (SKIPPED + shape.height)];
        Function.DRIVER_2D.copy(false, Pointer.to(array), device, shape);
        byte[] expected = new byte[array.length];
        Arrays.fill(expected, SKIPPED * shape.width, array.length, (byte) 7);
        assertSameBytes(expected, array, "the array");
    }

    @Test
    void aWrongCopyWritesNothing() {
        Shape shape = new Shape(1000, 6000, 0, 1048);
        byte[] onDevice = random(10 * MIB, 1);
        CUdeviceptr device = DeviceData.upload(onDevice);
        byte[] array = new byte[shape.withMargins(shape.width)];
        Pointer host = Pointer.to(array);
        for (boolean up : new boolean[] {true, false}) {
            assertFails(CUDA_ERROR_INVALID_VALUE, () -> Function.DRIVER_2D.copy(up, host, device, shape));
            assertThrows(IllegalArgumentException.class,
                    () -> Function.DRIVER_2D.copy(up, host, device, new Shape(1000, 6003, 0, 24)));
        }
        assertSameBytes(new byte[array.length], array, "the array");
        assertSameBytes(onDevice, DeviceData.bytes(device, onDevice.length), "device memory");
    }
}
