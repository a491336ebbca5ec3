package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Statuses;
import java.util.Arrays;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaChannelFormatKind;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** Runs each test with exceptions on, in device 0's primary context, which is reset after the class. */
abstract class RuntimeFixture {
    @BeforeEach
    final void enterDevice() {
        JCuda.setExceptionsEnabled(true);
        JCudaDriver.setExceptionsEnabled(true);
        cudaSetDevice(0);
    }

    @AfterEach
    final void forgetErrors() {
        JCuda.setExceptionsEnabled(false);
        JCudaDriver.setExceptionsEnabled(false);
        cudaGetLastError();
    }

    @AfterAll
    static void resetDevice() {
        cudaDeviceReset();
        JCudaDriver.cuCtxSetCurrent(null);
    }

    static int[] counting(int count) {
        int[] values = new int[count];
        Arrays.setAll(values, i -> i + 1);
        return values;
    }

    static Pointer upload(int... values) {
        Pointer memory = filled(new Pointer(), it -> cudaMalloc(it, 4L * values.length));
        cudaMemcpy(memory, Pointer.to(values), 4L * values.length, cudaMemcpyHostToDevice);
        return memory;
    }

    static int[] download(Pointer memory, int count) {
        return filled(new int[count], it -> cudaMemcpy(Pointer.to(it), memory, 4L * count, cudaMemcpyDeviceToHost));
    }

    static cudaStream_t stream() {
        return filled(new cudaStream_t(), JCuda::cudaStreamCreate);
    }

    static cudaChannelFormatDesc ints() {
        return cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKind.cudaChannelFormatKindSigned);
    }

    static cudaPitchedPtr pitched(Pointer memory, long pitch, long rows) {
        cudaPitchedPtr pitched = new cudaPitchedPtr();
        pitched.ptr = memory;
        pitched.pitch = pitch;
        pitched.ysize = rows;
        return pitched;
    }

    static int[] read(cudaArray array, int width, int height) {
        return filled(new int[width * height], it -> cudaMemcpy2DFromArray(Pointer.to(it), 4L * width, array, 0, 0,
                4L * width, height, cudaMemcpyDeviceToHost));
    }

    static void write(cudaArray array, int[] values, int width) {
        cudaMemcpy2DToArray(array, 0, 0, Pointer.to(values), 4L * width, 4L * width, values.length / width,
                cudaMemcpyHostToDevice);
    }

    static CudaException assertFails(int status, Executable call) {
        CudaException thrown = assertThrows(CudaException.class, call);
        assertEquals(status, thrown.getCode(), thrown.toString());
        assertTrue(Statuses.explanation(thrown).startsWith(cudaError.stringFor(status) + " in cuda"),
                thrown::toString);
        return thrown;
    }

    static void assertRefused(Class<? extends RuntimeException> type, String message, Executable call) {
        assertEquals(message, assertThrows(type, call).getMessage());
    }
}
