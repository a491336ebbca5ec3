package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Grid;
import ferrule.Kernel;
import ferrule.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUcontext;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a device of its own, with exceptions off in the bindings and no context current. */
abstract class OnDevice {
    static final String CACHE = "ferrule.cache.dir";
    static final String SOURCE = String.join("\n",
            "extern \"C\" __global__ void saxpy(int n, float a, const float *x, float *y) {",
            "    int i = blockIdx.x * blockDim.x + threadIdx.x;",
            "    if (i < n) y[i] += a * x[i];",
            "}",
            "extern \"C\" __global__ void add(int *counter, int amount) { atomicAdd(counter, amount); }",
            "extern \"C\" __global__ void addFrom(int *to, const int *from) { *to += *from; }");
    static final String ANSWER = "extern \"C\" __global__ void answer(int *out) { *out = VALUE; }\n";
    static final Grid ONE = Grid.blocks(1).threads(1);

    /** Keeps the primary context alive between tests, since a GPU is slow to start one. */
    private static Device keeper;
    private static String formerCache;

    Device gpu;
    private final List<CompletableFuture<Void>> stalls = new ArrayList<>();

    @BeforeAll
    static void keepContext(@TempDir Path cache) {
        formerCache = System.setProperty(CACHE, cache.toString());
        keeper = Device.open();
    }

    @AfterAll
    static void releaseContext() {
        keeper.close();
        System.setProperty(CACHE, formerCache == null ? "" : formerCache);
    }

    @BeforeEach
    void openDevice() {
        gpu = Device.open();
    }

    @AfterEach
    void closeDevice() {
        stalls.forEach(stall -> stall.complete(null));
        gpu.close();
    }

    Kernel kernel(String name) {
        return gpu.compile(SOURCE).kernel(name);
    }

    static CUcontext current() {
        CUcontext context = new CUcontext();
        assertEquals(0, cuCtxGetCurrent(context));
        return context;
    }

    /** Runs the program's kernel {@code answer(int *)} on one thread. */
    static int answer(Device device, Program program) {
        try (DeviceArray<int[]> out = device.allocate(int[].class, 1)) {
            program.kernel("answer").launch(ONE, out);
            return out.toArray()[0];
        }
    }

    /** Keeps the stream from going on until the future is completed. */
    CompletableFuture<Void> stall(DeviceStream stream) {
        return stall(stream.handle());
    }

    CompletableFuture<Void> stall(CUstream stream) {
        CompletableFuture<Void> stall = new CompletableFuture<>();
        stalls.add(stall);
        gpu.run(() -> assertEquals(0, cuLaunchHostFunc(stream, data -> stall.join(), null)));
        return stall;
    }

    static void assertStillBusy(DeviceStream stream) throws InterruptedException {
        assertFalse(stream.await(Duration.ofMillis(50)), "the stream should be waiting");
    }

    static void assertClosed(Executable call) {
        assertRefused(IllegalStateException.class, "is closed", call);
    }
}
