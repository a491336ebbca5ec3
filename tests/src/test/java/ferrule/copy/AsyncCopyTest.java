package ferrule.copy;

import static ferrule.copy.Copies.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.driver.context.InFlight;
import ferrule.internal.staging.StagedCopy;
import ferrule.testing.DeviceData;
import ferrule.testing.Gate;
import ferrule.testing.Statuses;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.Random;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asynchronous copies of arrays that fit in one pinned block. */
@WithContext
class AsyncCopyTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 16 * KIB + 3, 640 * KIB, 2 * MIB})
    void anUploadTakesTheArrayAtOnceAndWaitsForNothing(int size) {
        CUdeviceptr device = DeviceData.zeros(3 * size);
        CUstream stream = TestDevice.nonBlockingStream();
        Gate gate = new Gate(stream);
        byte[] expected = random(3 * size, size);
        byte[] array = new byte[size];
        for (int i = 0; i < 3; i++) {
            System.arraycopy(expected, i * size, array, 0, size);
            cuMemcpyHtoDAsync(device.withByteOffset(i * size), Pointer.to(array), size, stream);
        }
        Arrays.fill(array, (byte) 0);
        Statuses.assertFails(CUresult.CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        assertEquals(0, InFlight.count(), "copies that took the slow way");
        gate.open();
        byte[] received = new byte[3 * size];
        cuMemcpyDtoHAsync(Pointer.to(received), device, received.length, stream);
        assertSameBytes(expected, received, "three uploads");
    }

    /** More streams wait than the pool has blocks for, while other copies go through the same pool. */
    @Test
    void waitingUploadsAreNeverOverwritten() {
        int streams = 24;
        int size = 40 * KIB;
        CUdeviceptr device = DeviceData.zeros(streams * size);
        CUdeviceptr other = DeviceData.zeros(LARGE);
        assertRoundTrip(other, LARGE, 0);
        CUstream first = TestDevice.nonBlockingStream();
        Gate gate = new Gate(first);
        CUevent opened = TestDevice.event();
        cuEventRecord(opened, first);
        byte[] expected = random(streams * size, 1);
        for (int i = 0; i < streams; i++) {
            CUstream stream = TestDevice.nonBlockingStream();
            cuStreamWaitEvent(stream, opened, 0);
            for (int at = i * size; at < (i + 1) * size; at += size / 4) {
                cuMemcpyHtoDAsync(device.withByteOffset(at), Pointer.to(expected).withByteOffset(at), size / 4, stream);
            }
        }
        // On a GPU, streams share a few hardware queues, so a copy may land behind the gate.
        if (TestDevice.isGpu()) {
            gate.open();
        }
        assertRoundTrip(other, LARGE, 2);
        gate.open();
        cuCtxSynchronize();
        assertSameBytes(expected, DeviceData.bytes(device, expected.length), "device memory");
        assertTrue(StagedCopy.poolBytes() <= 64 * MIB);
    }

    @Test
    void randomCopiesKeepTheirOrder() {
        int size = 5 * MIB;
        CUdeviceptr device = DeviceData.zeros(size);
        CUstream stream = TestDevice.stream();
        byte[] source = random(2 * size, 3);
        byte[] expected = new byte[size];
        Random random = new Random(13);
        for (int round = 0; round < 200; round++) {
            int bytes = 1 + random.nextInt(1 << random.nextInt(23));
            int at = random.nextInt(size - bytes);
            if (random.nextInt(4) > 0) {
                int from = random.nextInt(size);
                cuMemcpyHtoDAsync(device.withByteOffset(at), Pointer.to(source).withByteOffset(from), bytes, stream);
                System.arraycopy(source, from, expected, at, bytes);
            } else {
                byte[] received = new byte[bytes];
                cuMemcpyDtoHAsync(Pointer.to(received), device.withByteOffset(at), bytes, stream);
                assertSameBytes(Arrays.copyOfRange(expected, at, at + bytes), received, "round " + round);
            }
        }
        assertSameBytes(expected, DeviceData.bytes(device, size), "device memory");
    }

    @Test
    void theBlocksOfAContextThatEndedAreUsedAgain() {
        for (int round = 0; round < 10; round++) {
            CUcontext context = newContext(0);
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, KIB);
            byte[] sent = random(KIB, round);
            cuMemcpyHtoDAsync(device, Pointer.to(sent), KIB, null);
            assertEquals(0, InFlight.count(), "copies that took the slow way");
            assertSameBytes(sent, DeviceData.bytes(device, KIB), "round " + round);
            cuCtxDestroy(context);
        }
    }

    @Test
    void anUploadPastTheEndWritesNothing() {
        CUdeviceptr device = DeviceData.zeros(2 * MIB);
        Statuses.assertFails(CUresult.CUDA_ERROR_INVALID_VALUE,
                () -> cuMemcpyHtoDAsync(device, Pointer.to(random(3 * MIB, 4)), 3 * MIB, null));
        assertSameBytes(new byte[2 * MIB], DeviceData.bytes(device, 2 * MIB), "device memory");
    }
}
