package ferrule.driver;

import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.testing.DeviceData;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMCPY3D_PEER;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

@WithContext
class CopyTest {
    private static final int SIZE = 1024;
    private static final byte[] DATA = DeviceData.randomBytes(SIZE);

    @Test
    void everyKindOfHostMemoryMakesTheRoundTrip() {
        CUstream stream = TestDevice.stream();
        List<Pointer> kinds = Arrays.asList(
                Pointer.to(new byte[SIZE]), Pointer.to(new short[SIZE / 2]), Pointer.to(new char[SIZE / 2]),
                Pointer.to(new int[SIZE / 4]), Pointer.to(new float[SIZE / 4]), Pointer.to(new long[SIZE / 8]),
                Pointer.to(new double[SIZE / 8]), Pointer.to(IntBuffer.allocate(SIZE / 4)),
                Pointer.to(ByteBuffer.allocateDirect(SIZE)), DeviceData.pinned(SIZE));
        for (Pointer whole : kinds) {
            // Odd offsets and lengths cut elements in two.
            Pointer host = whole.withByteOffset(3);
            assertCopies((to, from) -> {
                cuMemcpyDtoH(host, from, 101);
                cuMemcpyHtoD(to, host, 101);
            });
            cuMemcpyDtoH(whole, DeviceData.zeros(SIZE), SIZE);
            assertCopies((to, from) -> {
                cuMemcpyDtoHAsync(host, from, 101, stream);
                cuStreamSynchronize(stream);
                cuMemcpyHtoDAsync(to, host, 101, stream);
            });
        }
    }

    @Test
    void everyDeviceToDeviceFunctionCopies() {
        CUstream stream = TestDevice.stream();
        CUcontext context = TestDevice.context();

        assertCopies((to, from) -> cuMemcpy(to, from, 101));
        assertCopies((to, from) -> cuMemcpyDtoD(to, from, 101));
        assertCopies((to, from) -> cuMemcpyPeer(to, context, from, context, 101));
        assertCopies((to, from) -> cuMemcpyAsync(to, from, 101, stream));
        assertCopies((to, from) -> cuMemcpyDtoDAsync(to, from, 101, stream));
        assertCopies((to, from) -> cuMemcpyPeerAsync(to, context, from, context, 101, stream));
    }

    @Test
    void aListOfPointersIsCopiedAsAddressesAndFilledFromThem() {
        CUdeviceptr first = DeviceData.zeros(8);
        CUdeviceptr second = DeviceData.zeros(8).withByteOffset(4);
        CUdeviceptr table = DeviceData.zeros(2 * Sizeof.POINTER);
        CUdeviceptr[] read = {new CUdeviceptr(), new CUdeviceptr()};

        cuMemcpyHtoD(table, Pointer.to(first, second), 2 * Sizeof.POINTER);
        cuMemcpyDtoH(Pointer.to(read), table, 2 * Sizeof.POINTER);

        assertEquals(Addresses.of(first), Addresses.of(read[0]));
        assertEquals(Addresses.of(second), Addresses.of(read[1]));
    }

    @Test
    void aCopyPastTheEndOfAnArrayIsRefused() {
        CUdeviceptr device = DeviceData.zeros(SIZE);
        CUDA_MEMCPY2D rows = rectangle();
        rows.srcMemoryType = CU_MEMORYTYPE_HOST;
        rows.srcHost = Pointer.to(new byte[(2 + 3) * 32 + 1 + 5 - 1]);
        rows.dstMemoryType = CU_MEMORYTYPE_DEVICE;
        rows.dstDevice = device;

        assertThrows(IllegalArgumentException.class, () -> cuMemcpyHtoD(device, Pointer.to(new int[2]), 9));
        assertThrows(IllegalArgumentException.class,
                () -> cuMemcpyDtoH(Pointer.to(new int[2]).withByteOffset(4), device, 5));
        assertThrows(IllegalArgumentException.class, () -> cuMemcpy2D(rows));
        rows.srcHost = Pointer.to(new byte[(2 + 3) * 32 + 1 + 5]);
        assertEquals(CUDA_SUCCESS, cuMemcpy2D(rows));
    }

    @Test
    void rectanglesAreCopiedInEveryDirection() {
        CUstream stream = TestDevice.stream();
        byte[] expected = new byte[SIZE];
        for (int y = 0; y < 4; y++) {
            System.arraycopy(DATA, (2 + y) * 32 + 1, expected, (7 + y) * 64 + 6, 5);
        }
        List<Consumer<CUDA_MEMCPY2D>> functions = Arrays.asList(
                JCudaDriver::cuMemcpy2D, JCudaDriver::cuMemcpy2DUnaligned, copy -> cuMemcpy2DAsync(copy, stream));

        for (Consumer<CUDA_MEMCPY2D> function : functions) {
            assertInEveryDirection(expected, (to, from) -> {
                CUDA_MEMCPY2D copy = rectangle();
                copy.srcMemoryType = from.type;
                copy.srcHost = from.host;
                copy.srcDevice = from.device;
                copy.dstMemoryType = to.type;
                copy.dstHost = to.host;
                copy.dstDevice = to.device;
                function.accept(copy);
            });
        }
    }

    @Test
    void boxesAreCopiedInEveryDirection() {
        CUstream stream = TestDevice.stream();
        List<Consumer<CUDA_MEMCPY3D>> functions = Arrays.asList(
                JCudaDriver::cuMemcpy3D, copy -> cuMemcpy3DAsync(copy, stream));

        for (Consumer<CUDA_MEMCPY3D> function : functions) {
            assertInEveryDirection(expectedBox(), (to, from) -> {
                CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
                copy.srcMemoryType = from.type;
                copy.srcHost = from.host;
                copy.srcDevice = from.device;
                copy.srcXInBytes = 1;
                copy.srcY = 2;
                copy.srcZ = 3;
                copy.srcPitch = 16;
                copy.srcHeight = 8;
                copy.dstMemoryType = to.type;
                copy.dstHost = to.host;
                copy.dstDevice = to.device;
                copy.dstXInBytes = 6;
                copy.dstY = 1;
                copy.dstZ = 2;
                copy.dstPitch = 32;
                copy.dstHeight = 6;
                copy.WidthInBytes = 5;
                copy.Height = 4;
                copy.Depth = 2;
                function.accept(copy);
            });
        }
    }

    @Test
    void boxesAreCopiedBetweenContexts() {
        CUstream stream = TestDevice.stream();
        CUcontext other = Fixtures.otherContext(0);
        cuCtxPushCurrent(other);
        CUdeviceptr source = DeviceData.upload(DATA);
        cuCtxSynchronize();
        cuCtxPopCurrent(new CUcontext());
        List<Consumer<CUDA_MEMCPY3D_PEER>> functions = Arrays.asList(
                JCudaDriver::cuMemcpy3DPeer, copy -> cuMemcpy3DPeerAsync(copy, stream));

        for (Consumer<CUDA_MEMCPY3D_PEER> function : functions) {
            CUDA_MEMCPY3D_PEER copy = new CUDA_MEMCPY3D_PEER();
            copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
            copy.srcDevice = source;
            copy.srcContext = other;
            copy.srcXInBytes = 1;
            copy.srcY = 2;
            copy.srcZ = 3;
            copy.srcPitch = 16;
            copy.srcHeight = 8;
            copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
            copy.dstDevice = DeviceData.zeros(SIZE);
            copy.dstContext = TestDevice.context();
            copy.dstXInBytes = 6;
            copy.dstY = 1;
            copy.dstZ = 2;
            copy.dstPitch = 32;
            copy.dstHeight = 6;
            copy.WidthInBytes = 5;
            copy.Height = 4;
            copy.Depth = 2;
            function.accept(copy);

            assertArrayEquals(expectedBox(), DeviceData.bytes(copy.dstDevice, SIZE));
        }
    }

    @Test
    void memsetsFillElementsOfEachSize() {
        CUstream stream = TestDevice.stream();

        assertFills(1, 1, at -> cuMemsetD8(at, (byte) 0x81, 5));
        assertFills(2, 1, at -> cuMemsetD16(at, (short) 0x8281, 5));
        assertFills(4, 1, at -> cuMemsetD32(at, 0x84838281, 5));
        assertFills(1, 1, at -> cuMemsetD8Async(at, (byte) 0x81, 5, stream));
        assertFills(2, 1, at -> cuMemsetD16Async(at, (short) 0x8281, 5, stream));
        assertFills(4, 1, at -> cuMemsetD32Async(at, 0x84838281, 5, stream));
    }

    @Test
    void memsetsFillRectangles() {
        CUstream stream = TestDevice.stream();

        assertFills(1, 3, at -> cuMemsetD2D8(at, 64, (byte) 0x81, 5, 3));
        assertFills(2, 3, at -> cuMemsetD2D16(at, 64, (short) 0x8281, 5, 3));
        assertFills(4, 3, at -> cuMemsetD2D32(at, 64, 0x84838281, 5, 3));
        assertFills(1, 3, at -> cuMemsetD2D8Async(at, 64, (byte) 0x81, 5, 3, stream));
        assertFills(2, 3, at -> cuMemsetD2D16Async(at, 64, (short) 0x8281, 5, 3, stream));
        assertFills(4, 3, at -> cuMemsetD2D32Async(at, 64, 0x84838281, 5, 3, stream));
    }

    /** The copy must move 101 bytes and touch no others. */
    private static void assertCopies(BiConsumer<CUdeviceptr, CUdeviceptr> copy) {
        CUdeviceptr destination = DeviceData.zeros(SIZE);
        byte[] expected = new byte[SIZE];
        System.arraycopy(DATA, 7, expected, 20, 101);

        copy.accept(destination.withByteOffset(20), DeviceData.upload(DATA).withByteOffset(7));

        assertArrayEquals(expected, DeviceData.bytes(destination, SIZE));
    }

    /** The memset must fill five elements in each row, with rows 64 bytes apart. */
    private static void assertFills(int elementSize, int rows, Consumer<CUdeviceptr> memset) {
        CUdeviceptr memory = DeviceData.zeros(SIZE);
        byte[] expected = new byte[SIZE];
        for (int row = 0; row < rows; row++) {
            for (int i = 0; i < 5 * elementSize; i++) {
                expected[8 + row * 64 + i] = (byte) (0x81 + i % elementSize);
            }
        }

        memset.accept(memory.withByteOffset(8));

        assertArrayEquals(expected, DeviceData.bytes(memory, SIZE));
    }

    private static void assertInEveryDirection(byte[] expected, BiConsumer<End, End> copy) {
        for (int from : new int[] {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE}) {
            for (int to : new int[] {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE}) {
                End destination = new End(to, new byte[SIZE]);
                copy.accept(destination, new End(from, DATA));
                cuCtxSynchronize();
                assertArrayEquals(expected, destination.contents(),
                        CUmemorytype.stringFor(from) + " to " + CUmemorytype.stringFor(to));
            }
        }
    }

    private static CUDA_MEMCPY2D rectangle() {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcXInBytes = 1;
        copy.srcY = 2;
        copy.srcPitch = 32;
        copy.dstXInBytes = 6;
        copy.dstY = 7;
        copy.dstPitch = 64;
        copy.WidthInBytes = 5;
        copy.Height = 4;
        return copy;
    }

    private static byte[] expectedBox() {
        byte[] expected = new byte[SIZE];
        for (int z = 0; z < 2; z++) {
            for (int y = 0; y < 4; y++) {
                System.arraycopy(DATA, ((3 + z) * 8 + 2 + y) * 16 + 1, expected, ((2 + z) * 6 + 1 + y) * 32 + 6, 5);
            }
        }
        return expected;
    }

    /** One end of a copy: a Java array or device memory. */
    private static final class End {
        final int type;
        final Pointer host;
        final CUdeviceptr device;
        private final byte[] array;

        End(int type, byte[] contents) {
            this.type = type;
            array = contents;
            host = type == CU_MEMORYTYPE_HOST ? Pointer.to(contents) : new Pointer();
            device = type == CU_MEMORYTYPE_HOST ? new CUdeviceptr() : DeviceData.upload(contents);
        }

        byte[] contents() {
            return type == CU_MEMORYTYPE_HOST ? array : DeviceData.bytes(device, SIZE);
        }
    }
}
