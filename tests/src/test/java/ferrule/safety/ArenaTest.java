package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Device;
import ferrule.testing.ChildJvm;
import ferrule.testing.Jdks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmodule;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A buffer over a {@code MemorySegment} is refused once its arena is closed. */
class ArenaTest {
    private static final int BYTES = 8 << 20;

    @ParameterizedTest
    @ValueSource(strings = {"ofConfined", "ofShared"})
    void aClosedArenaGivesAnException(String kind) throws IOException {
        ChildJvm.of(Child.class, kind).javaHome(Jdks.from24()).output();
    }

    static final class Child {
        private Child() {
        }

        public static void main(String[] kind) throws Exception {
            Class<?> arenas = Class.forName("java.lang.foreign.Arena");
            Object arena = arenas.getMethod(kind[0]).invoke(null);
            ByteBuffer buffer = (ByteBuffer) Class.forName("java.lang.foreign.MemorySegment").getMethod("asByteBuffer")
                    .invoke(arenas.getMethod("allocate", long.class).invoke(arena, BYTES));
            Pointer[] hosts = {Pointer.to(buffer), Pointer.to(buffer.asFloatBuffer())};
            try (Device gpu = Device.open()) {
                CUdeviceptr device = gpu.allocate(byte[].class, BYTES).pointer();
                CompletableFuture.runAsync(() -> gpu.run(() -> assertEquals(0, cuMemcpyHtoD(device, hosts[0], BYTES))))
                        .get();
                arenas.getMethod("close").invoke(arena);
                Runnable refusals = () -> gpu.run(() -> Arrays.stream(hosts).forEach(host -> refuse(device, host)));
                refusals.run();
                CompletableFuture.runAsync(refusals).get();
            }
        }

        private static void refuse(CUdeviceptr device, Pointer host) {
            Executable[] calls = {
                () -> cuMemcpyHtoD(device, host, BYTES),
                () -> cuMemcpyDtoH(host, device, 8),
                () -> cuMemcpyHtoDAsync(device, host, 8, null),
                () -> cuMemcpyHtoD(device, Pointer.to(host), 8),
                () -> cuMemHostRegister(host, BYTES, 0),
                () -> cuModuleLoadDataJIT(new CUmodule(), host, null),
                () -> JCuda.cudaMemcpy(device, host, 8, cudaMemcpyKind.cudaMemcpyDefault),
            };
            for (Executable call : calls) {
                Refusals.assertRefused(IllegalStateException.class, call, "cu", "arena is closed");
            }
        }
    }
}
