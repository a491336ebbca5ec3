package ferrule.runtime;

import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaError.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Statuses;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaFuncAttributes;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.dim3;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What the runtime API says about a mistake: always under the name of the function that the program called. */
class MistakeTest extends RuntimeFixture {
    @Test
    void hostExtentsAreChecked() {
        Pointer memory = upload(new int[16]);
        Pointer small = Pointer.to(new int[3]);
        assertRefused(IllegalArgumentException.class, "cudaMemcpy: dst needs 16 bytes but has 12",
                () -> cudaMemcpy(small, memory, 16, cudaMemcpyDeviceToHost));
        assertRefused(IllegalArgumentException.class, "cudaMemcpy: src needs 16 bytes but has 12",
                () -> cudaMemcpy(Pointer.to(new int[4]), small, 16, cudaMemcpyHostToHost));
        assertRefused(IllegalArgumentException.class, "cudaMemcpyAsync: src needs 16 bytes but has 8",
                () -> cudaMemcpyAsync(memory, Pointer.to(ByteBuffer.allocateDirect(8)), 16, cudaMemcpyDefault, null));
        assertRefused(IllegalArgumentException.class, "cudaMemcpy2D: dst needs 13 bytes but has 12",
                () -> cudaMemcpy2D(small, 9, memory, 4, 4, 2, cudaMemcpyDeviceToHost));
        cudaMemcpy3DParms box = new cudaMemcpy3DParms();
        box.srcPtr = pitched(memory, 4, 2);
        box.dstPtr = pitched(small, 4, 2);
        box.extent = new cudaExtent(4, 2, 2);
        box.kind = cudaMemcpyDeviceToHost;
        assertRefused(IllegalArgumentException.class, "cudaMemcpy3D: p.dstPtr.ptr needs 16 bytes but has 12",
                () -> cudaMemcpy3D(box));
        assertRefused(IllegalArgumentException.class,
                "cudaMemcpy: dst is a read-only buffer, but the call writes to it",
                () -> cudaMemcpy(Pointer.to(ByteBuffer.allocateDirect(8).asReadOnlyBuffer()), memory, 8,
                        cudaMemcpyDeviceToHost));
    }

    @Test
    void freedDeviceMemoryIsNotTakenForHostMemory() {
        Pointer freed = upload(1);
        cudaFree(freed);
        assertFails(cudaErrorInvalidValue, () -> cudaMemcpy(Pointer.to(new int[1]), freed, 4, cudaMemcpyDefault));
        assertFails(cudaErrorInvalidValue, () -> cudaMemcpy(freed, Pointer.to(new int[1]), 4, cudaMemcpyHostToHost));
    }

    @Test
    void exceptionsGiveTheCause() {
        String message = Statuses.explanation(
                assertFails(cudaErrorMemoryAllocation, () -> cudaMalloc(new Pointer(), -1)));
        assertTrue(message.startsWith("cudaErrorMemoryAllocation in cudaMalloc: out of memory\nRequested -1 bytes"),
                message);
        assertTrue(message.endsWith(" are free."), message);
        message = assertFails(cudaErrorInvalidDevice, () -> cudaSetDevice(99)).getMessage();
        assertTrue(message.contains("There is no device 99"), message);
        message = assertFails(cudaErrorInvalidPitchValue,
                () -> cudaMemcpy2D(upload(1), 2, upload(1), 4, 4, 2, cudaMemcpyDefault)).getMessage();
        assertTrue(message.endsWith("The pitch of dst is 2, but a row has 4 bytes."), message);
    }

    @Test
    void aNullIsReportedUnderTheFunctionsOwnName() throws ReflectiveOperationException {
        JCuda.setExceptionsEnabled(false);
        int refused = 0;
        for (Method function : JCuda.class.getMethods()) {
            Class<?>[] types = function.getParameterTypes();
            if (!function.getName().startsWith("cuda") || Arrays.stream(types).allMatch(Class::isPrimitive)) {
                continue;
            }
            Object[] arguments = Arrays.stream(types).map(type -> type.isPrimitive() ? 0 : null).toArray();
            try {
                function.invoke(null, arguments);
            } catch (InvocationTargetException e) {
                Throwable thrown = e.getCause();
                if (!(thrown instanceof UnsupportedOperationException)) {
                    assertEquals(NullPointerException.class, thrown.getClass(), function.getName());
                    assertTrue(thrown.getMessage().matches(function.getName() + ": \\w+ is null"), thrown.toString());
                    refused++;
                }
            }
        }
        assertTrue(refused > 100, refused + " refused");
    }

    @Test
    @SuppressWarnings("deprecation")
    void removedFunctionsNameTheirReplacement() {
        for (Executable call : Arrays.<Executable>asList(() -> cudaLaunch("kernel"),
                () -> cudaConfigureCall(new dim3(), new dim3(), 0, null), () -> cudaSetupArgument(new Pointer(), 0, 0),
                () -> cudaFuncGetAttributes(new cudaFuncAttributes(), "kernel"),
                () -> cudaGetSymbolAddress(new Pointer(), "symbol"),
                () -> cudaMemcpyToSymbol("symbol", new Pointer(), 0, 0, cudaMemcpyHostToDevice))) {
            assertTrue(assertThrows(UnsupportedOperationException.class, call).getMessage().contains("JCudaDriver.cu"));
        }
    }
}
