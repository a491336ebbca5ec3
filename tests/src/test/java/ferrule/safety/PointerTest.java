package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.testing.DeviceData;
import ferrule.testing.WithContext;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUpointer_attribute;
import jcuda.driver.CUstream;
import jcuda.runtime.dim3;
import org.junit.jupiter.api.Test;

/** What programs written for JCuda rely on in package {@code jcuda}. */
@WithContext
class PointerTest {
    private static int firstInt(Pointer pointer) {
        CUdeviceptr device = DeviceData.zeros(4);
        cuMemcpyHtoD(device, pointer, 4);
        return DeviceData.ints(device, 1)[0];
    }

    private static Object field(Class<?> owner, String name, Object of) throws ReflectiveOperationException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(of);
    }

    @Test
    void anArrayIsReferredToNotCopied() {
        int[] array = {1};
        Pointer pointer = Pointer.to(array);
        array[0] = 2;
        assertEquals(2, firstInt(pointer));
    }

    @Test
    void onlyToBufferHonoursPositionAndArrayOffset() {
        IntBuffer direct = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asIntBuffer();
        direct.put(new int[] {10, 11, 12, 13});
        ((Buffer) direct).position(1);
        IntBuffer[] slices = {IntBuffer.wrap(new int[] {10, 11, 12, 13}, 1, 3).slice(), direct.slice()};
        for (IntBuffer slice : slices) {
            ((Buffer) slice).position(1);
            assertEquals(slice.isDirect() ? 11 : 10, firstInt(Pointer.to(slice)));
            assertEquals(12, firstInt(Pointer.toBuffer(slice)));
            assertEquals(11, firstInt(Pointer.toBuffer(slice).withByteOffset(-4)));
        }
        assertThrows(IllegalArgumentException.class, () -> Pointer.to(ByteBuffer.allocate(4).asIntBuffer()));
    }

    @Test
    void aListIsCopiedAsAddressesAndWrittenBack() {
        CUdeviceptr data = DeviceData.upload(new int[] {7, 8});
        CUdeviceptr table = DeviceData.zeros(2 * Sizeof.POINTER);
        cuMemcpyHtoD(table, Pointer.to(data, data.withByteOffset(4)), 2 * Sizeof.POINTER);
        CUdeviceptr[] back = {new CUdeviceptr().withByteOffset(99), new CUdeviceptr()};
        cuMemcpyDtoH(Pointer.to(back), table, 2 * Sizeof.POINTER);
        assertEquals(7, DeviceData.ints(back[0], 1)[0]);
        assertEquals(8, DeviceData.ints(back[1], 1)[0]);
    }

    @Test
    void aNullElementOfAListIsReadAsTheNullPointer() {
        CUdeviceptr table = DeviceData.zeros(2 * Sizeof.POINTER);
        cuMemcpyHtoD(table, Pointer.to(DeviceData.upload(new int[] {7}), null), 2 * Sizeof.POINTER);
        CUdeviceptr[] typed = {new CUdeviceptr(), table.withByteOffset(0)};
        Pointer[] plain = new Pointer[1];
        cuMemcpyDtoH(Pointer.to(typed), table, 2 * Sizeof.POINTER);
        cuPointerGetAttribute(Pointer.to(plain), CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER, typed[0]);
        assertEquals(7, DeviceData.ints(typed[0], 1)[0]);
        assertEquals(new CUdeviceptr(), typed[1]);
        assertEquals(typed[0].hashCode(), plain[0].hashCode());
        assertThrows(IllegalArgumentException.class, () -> Pointer.to((Pointer[]) null));
    }

    @Test
    void aViewOfASliceCountsLikeItsOffset() throws ReflectiveOperationException {
        Pointer pointer = Pointer.toBuffer(ByteBuffer.wrap(new byte[] {0, 1, 2, 3}, 2, 2).slice());
        assertEquals(2, pointer.getByteBuffer((Long) field(Pointer.class, "byteOffset", pointer), 2).get(0));
    }

    @Test
    void aNewDim3IsOneInEachDimension() {
        dim3 size = new dim3();
        assertArrayEquals(new int[] {1, 1, 1}, new int[] {size.x, size.y, size.z});
    }

    @Test
    void viewsCountFromTheStartOfTheMemory() {
        byte[] array = {0, 1, 2, 3, 4, 5, 6, 7};
        Pointer pinned = DeviceData.pinned(8);
        pinned.getByteBuffer().put(array);
        for (Pointer pointer : new Pointer[] {pinned, Pointer.to(array),
                Pointer.to(ByteBuffer.allocateDirect(8).put(array))}) {
            ByteBuffer view = pointer.withByteOffset(4).getByteBuffer(2, 3);
            assertArrayEquals(new int[] {2, 3}, new int[] {view.get(0), view.capacity()});
            assertEquals(ByteOrder.nativeOrder(), view.order());
            assertEquals(8, pointer.getByteBuffer().remaining());
            assertThrows(IllegalArgumentException.class, () -> pointer.getByteBuffer(6, 3));
        }
        assertNull(Pointer.to(new int[1]).getByteBuffer());
        assertNull(DeviceData.zeros(4).getByteBuffer(0, 4));
    }

    @Test
    void equalityIsClassAndValue() {
        CUdeviceptr device = DeviceData.zeros(8);
        assertEquals(device, device.withByteOffset(4));
        assertEquals(31, new CUcontext().hashCode());
        assertNotEquals(new CUcontext(), new CUstream());
        assertNotEquals(device, new CUdeviceptr());
    }

    @Test
    void thePrivateFieldsThatClientsReadKeepTheirMeaning() throws ReflectiveOperationException {
        CUdeviceptr device = DeviceData.upload(new int[] {0, 5});
        long address = (Long) field(NativePointerObject.class, "nativePointer", device);
        assertEquals(5, DeviceData.ints(new CUdeviceptr().withByteOffset(address + 4), 1)[0]);
        assertEquals(12L, field(Pointer.class, "byteOffset", device.withByteOffset(4).withByteOffset(8)));
        int[] array = {1};
        assertSame(array, ((IntBuffer) field(Pointer.class, "buffer", Pointer.to(array))).array());
        assertSame(device, ((NativePointerObject[]) field(Pointer.class, "pointers", Pointer.to(device)))[0]);

        Pointer subclass = new Pointer(Pointer.to(new int[] {3, 4}), 4) {
        };
        assertEquals(4, firstInt(subclass));
    }

    @Test
    void complexArithmetic() {
        cuComplex quotient = cuComplex.cuCdiv(cuComplex.cuCmul(cuComplex.cuCmplx(1, 2),
                cuComplex.cuCmplx(3e30f, -4e30f)),
                cuComplex.cuCmplx(3e30f, -4e30f));
        assertArrayEquals(new float[] {1, 2}, new float[] {quotient.x, quotient.y}, 1e-6f);
        cuDoubleComplex huge = cuDoubleComplex.cuCmplx(3e300, 4e300);
        assertEquals(5e300, cuDoubleComplex.cuCabs(huge), 1e286);
        cuDoubleComplex turned = cuDoubleComplex.cuCdiv(cuDoubleComplex.cuConj(huge), huge);
        assertArrayEquals(new double[] {-0.28, -0.96}, new double[] {turned.x, turned.y}, 1e-15);
    }
}
