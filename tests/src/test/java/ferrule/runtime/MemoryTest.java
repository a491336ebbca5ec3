package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaError.*;
import static jcuda.runtime.cudaMemRangeAttribute.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static jcuda.runtime.cudaMemoryType.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Kernels;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUmemPool_attribute;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemPool;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaMemcpy3DPeerParms;
import jcuda.runtime.cudaMemoryAdvise;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaPointerAttributes;
import jcuda.runtime.cudaPos;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest extends RuntimeFixture {
    @Test
    void aDriverKernelWorksOnTheRuntimesMemory() {
        Pointer memory = upload(1, 2, 3);
        Kernels.run(Kernels.function("extern \"C\" __global__ void twice(int *a) { a[threadIdx.x] *= 2; }", "twice"),
                1, 3, memory);
        assertArrayEquals(new int[] {2, 4, 6}, download(memory, 3));
        cudaFree(memory);
        assertFails(cudaErrorInvalidValue, () -> download(memory, 3));
    }

    @Test
    void freeMemoryIsPartOfTheTotal() {
        long[] free = new long[1];
        long total = longOf(it -> cudaMemGetInfo(free, it));
        assertEquals(filled(new cudaDeviceProp(), it -> cudaGetDeviceProperties(it, 0)).totalGlobalMem, total);
        assertTrue(free[0] > 0 && free[0] <= total);
    }

    /** The larger size takes the staged path. */
    @ParameterizedTest
    @ValueSource(ints = {3, 3 << 20})
    void javaArraysAreCopiedInEveryDirection(int count) {
        int[] values = counting(count);
        long bytes = 4L * count;
        cudaStream_t stream = stream();
        Pointer first = upload(new int[count]);
        Pointer second = upload(new int[count]);
        for (boolean inferred : new boolean[] {false, true}) {
            int[] near = new int[count];
            int[] far = new int[count];
            int[] last = new int[count];
            cudaMemcpy(Pointer.to(near), Pointer.to(values), bytes,
                    inferred ? cudaMemcpyDefault : cudaMemcpyHostToHost);
            cudaMemcpy(first, Pointer.to(near), bytes, inferred ? cudaMemcpyDefault : cudaMemcpyHostToDevice);
            cudaMemcpy(second, first, bytes, inferred ? cudaMemcpyDefault : cudaMemcpyDeviceToDevice);
            cudaMemcpy(Pointer.to(far), second, bytes, inferred ? cudaMemcpyDefault : cudaMemcpyDeviceToHost);
            cudaMemset(first, 0, bytes);
            cudaMemsetAsync(second, 0, bytes, stream);
            cudaMemcpyAsync(first, Pointer.to(far), bytes, inferred ? cudaMemcpyDefault : cudaMemcpyHostToDevice,
                    stream);
            cudaMemcpyPeerAsync(second, 0, first, 0, bytes, stream);
            cudaMemcpyAsync(Pointer.to(last), second, bytes, inferred ? cudaMemcpyDefault : cudaMemcpyDeviceToHost,
                    stream);
            assertArrayEquals(values, last);
        }
    }

    @Test
    void fillsAndPeerCopiesTouchOnlyTheirBytes() {
        Pointer memory = upload(1, 2, 3, 4);
        cudaMemset(memory.withByteOffset(4), 0x101, 4);
        cudaMemsetAsync(memory.withByteOffset(8), 0xff, 4, null);
        cudaMemcpyPeer(memory, 0, memory.withByteOffset(12), 0, 4);
        assertArrayEquals(new int[] {4, 0x01010101, -1, 4}, download(memory, 4));
    }

    @Test
    void aListOfPointersMakesTheRoundTrip() {
        Pointer element = upload(42);
        Pointer table = upload(0, 0);
        cudaMemcpy(table, Pointer.to(element), Sizeof.POINTER, cudaMemcpyHostToDevice);
        Pointer found = new Pointer();
        cudaMemcpy(Pointer.to(found), table, Sizeof.POINTER, cudaMemcpyDefault);
        assertArrayEquals(new int[] {42}, download(found, 1));
    }

    @Test
    void pinnedMemoryHasAViewAndADeviceAddress() {
        Pointer plain = filled(new Pointer(), it -> cudaMallocHost(it, 8));
        Pointer mapped = filled(new Pointer(), it -> cudaHostAlloc(it, 8, cudaHostAllocMapped));
        plain.getByteBuffer().putInt(4, 9);
        Pointer onDevice = filled(new Pointer(), it -> cudaHostGetDevicePointer(it, mapped, 0));
        cudaMemcpyAsync(onDevice, plain, 8, cudaMemcpyHostToDevice, null);
        cudaDeviceSynchronize();
        assertEquals(9, mapped.getByteBuffer().getInt(4));
        assertEquals(cudaMemoryTypeHost, typeOf(plain));
        cudaFreeHost(plain);
        assertRefused(IllegalStateException.class, "cudaMemcpy: dst was freed by cudaFreeHost",
                () -> cudaMemcpy(plain.withByteOffset(4), mapped, 4, cudaMemcpyDefault));
    }

    @Test
    void aDirectBufferIsPinnedWhileItIsRegistered() {
        Pointer buffer = Pointer.to(ByteBuffer.allocateDirect(1 << 16));
        cudaHostRegister(buffer, 1 << 16, cudaHostRegisterDefault);
        assertEquals(cudaMemoryTypeHost, typeOf(buffer));
        cudaHostUnregister(buffer);
        assertEquals(cudaMemoryTypeUnregistered, typeOf(buffer));
        assertEquals(cudaMemoryTypeDevice, typeOf(upload(1)));
    }

    @Test
    void managedMemoryTakesAdvice() {
        Pointer managed = filled(new Pointer(), it -> cudaMallocManaged(it, 4096, cudaMemAttachHost));
        cudaStream_t stream = stream();
        managed.getByteBuffer().putInt(0, 5);
        cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachSingle);
        cudaMemAdvise(managed, 4096, cudaMemoryAdvise.cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId);
        cudaMemPrefetchAsync(managed, 4096, 0, stream);
        cudaStreamSynchronize(stream);
        assertEquals(cudaCpuDeviceId, intOf(it -> cudaMemRangeGetAttribute(Pointer.to(it), 4,
                cudaMemRangeAttributePreferredLocation, managed, 4096)));
        int[] answers = {-7, -7};
        cudaMemRangeGetAttributes(new Pointer[] {Pointer.to(answers), Pointer.to(answers).withByteOffset(4)},
                new long[] {4, 4},
                new int[] {cudaMemRangeAttributeLastPrefetchLocation, cudaMemRangeAttributePreferredLocation}, 2,
                managed, 4096);
        assertArrayEquals(new int[] {0, cudaCpuDeviceId}, answers);
        assertEquals(cudaMemoryTypeManaged, typeOf(managed));
        assertArrayEquals(new int[] {5}, download(managed, 1));
    }

    @Test
    void streamOrderedMemoryComesFromTheDevicesPool() {
        CUmemoryPool pool = new CUmemoryPool(filled(new cudaMemPool(), it -> cudaDeviceGetDefaultMemPool(it, 0)));
        Consumer<long[]> used = it -> JCudaDriver.cuMemPoolGetAttribute(pool,
                CUmemPool_attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT, Pointer.to(it));
        cudaStream_t stream = stream();
        Pointer memory = filled(new Pointer(), it -> cudaMallocAsync(it, 4096, stream));
        assertEquals(4096, longOf(used));
        cudaFreeAsync(memory, stream);
        cudaStreamSynchronize(stream);
        assertEquals(0, longOf(used));
    }

    @Test
    void rectanglesLeaveTheGapsAlone() {
        Pointer memory = new Pointer();
        long pitch = longOf(it -> cudaMallocPitch(memory, it, 12, 3));
        cudaStream_t stream = stream();
        cudaMemset2D(memory, pitch, 0xff, 12, 3);
        cudaMemcpy2D(memory, pitch, Pointer.to(counting(6)), 12, 8, 2, cudaMemcpyHostToDevice);
        cudaMemset2DAsync(memory.withByteOffset(pitch), pitch, 0, 4, 2, stream);
        int[] result = new int[11];
        Arrays.fill(result, 9);
        cudaMemcpy2DAsync(Pointer.to(result), 16, memory, pitch, 12, 3, cudaMemcpyDeviceToHost, stream);
        assertArrayEquals(new int[] {1, 2, -1, 9, 0, 5, -1, 9, 0, -1, -1}, result);
    }

    @Test
    void boxesAreFilledAndCopied() {
        cudaPitchedPtr volume = filled(new cudaPitchedPtr(), it -> cudaMalloc3D(it, new cudaExtent(8, 2, 3)));
        cudaStream_t stream = stream();
        cudaMemset3D(volume, 0xff, new cudaExtent(8, 2, 3));
        cudaMemset3DAsync(volume, 0, new cudaExtent(4, 1, 3), stream);

        cudaMemcpy3DParms up = new cudaMemcpy3DParms();
        up.srcPtr = pitched(Pointer.to(counting(8)), 8, 2);
        up.srcPos = new cudaPos(4, 0, 1);
        up.dstPtr = volume;
        up.dstPos = new cudaPos(4, 0, 0);
        up.extent = new cudaExtent(4, 2, 1);
        up.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3DAsync(up, stream);

        cudaMemcpy3DPeerParms across = new cudaMemcpy3DPeerParms();
        across.srcPtr = volume;
        across.dstPtr = volume;
        across.dstPos = new cudaPos(0, 1, 1);
        across.extent = new cudaExtent(8, 1, 1);
        cudaMemcpy3DPeerAsync(across, stream);
        across.srcPos.y = 1;
        across.dstPos.z = 2;
        cudaMemcpy3DPeer(across);

        int[] result = new int[12];
        cudaMemcpy3DParms down = new cudaMemcpy3DParms();
        down.srcPtr = volume;
        down.dstPtr = pitched(Pointer.to(result), 8, 2);
        down.extent = new cudaExtent(8, 2, 3);
        down.kind = cudaMemcpyDeviceToHost;
        cudaMemcpy3D(down);
        assertArrayEquals(new int[] {0, 6, -1, 8, 0, -1, 0, 6, 0, -1, -1, 8}, result);
    }

    @Test
    void randomRectanglesMatchACopyInJava() {
        Random random = new Random(5);
        Pointer memory = upload(new int[1024]);
        for (int round = 0; round < 100; round++) {
            int width = 1 + random.nextInt(40);
            int height = 1 + random.nextInt(20);
            int[] pitches = random.ints(3, width, width + 30).toArray();
            byte[] source = filled(new byte[pitches[0] * (height - 1) + width], random::nextBytes);
            byte[] result = filled(new byte[pitches[2] * (height - 1) + width], random::nextBytes);
            byte[] expected = result.clone();
            for (int row = 0; row < height; row++) {
                System.arraycopy(source, row * pitches[0], expected, row * pitches[2], width);
            }
            cudaMemcpy2D(memory, pitches[1], Pointer.to(source), pitches[0], width, height, cudaMemcpyDefault);
            cudaMemcpy2D(Pointer.to(result), pitches[2], memory, pitches[1], width, height, cudaMemcpyDefault);
            assertArrayEquals(expected, result, "round " + round);
        }
    }

    private static int typeOf(Pointer pointer) {
        return filled(new cudaPointerAttributes(), it -> cudaPointerGetAttributes(it, pointer)).type;
    }
}
