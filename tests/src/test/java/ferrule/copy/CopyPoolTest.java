package ferrule.copy;

import static ferrule.copy.Copies.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.staging.StagedCopy;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The life of the pinned pool and its threads. They are per process, so each case has a JVM of its own. */
class CopyPoolTest {
    private static final String POOL = "ferrule.copy.pool.mib";
    private static final String THREADS = "ferrule.copy.threads";

    @Test
    void poolAndThreadsAppearOnFirstNeedAndLetTheJvmExit() {
        ChildJvm.of(FirstNeed.class).property(THREADS, "3").output();
    }

    static final class FirstNeed {
        public static void main(String[] arguments) {
            newContext(0);
            assertRoundTrip(256, 1);
            assertEquals(0, StagedCopy.poolBytes());
            assertRoundTrip(64 * KIB, 2);
            assertEquals(4 * MIB, StagedCopy.poolBytes());
            assertEquals(0, helperThreads());
            assertRoundTrip(16 * MIB, 3);
            assertEquals(2, helperThreads());
            assertTrue(Thread.getAllStackTraces().keySet().stream()
                    .allMatch(thread -> thread.isDaemon() || thread == Thread.currentThread()));
        }
    }

    @Test
    void theJvmExitsInTheMiddleOfACopy() {
        ChildJvm.of(ExitWhileCopying.class).property(THREADS, "4").output();
    }

    static final class ExitWhileCopying {
        public static void main(String[] arguments) throws InterruptedException {
            CUcontext context = newContext(0);
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, 32 * MIB);
            setExceptionsEnabled(false);
            CountDownLatch started = new CountDownLatch(2);
            Thread copier = new Thread(() -> {
                cuCtxSetCurrent(context);
                Pointer array = Pointer.to(new byte[32 * MIB]);
                while (cuMemcpyDtoH(array, device, 32 * MIB) == 0) {
                    started.countDown();
                }
            });
            copier.setDaemon(true);
            copier.start();
            started.await();
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "11, 8"})
    void thePoolStaysWithinItsLimit(String limit, String usable) {
        ChildJvm.of(Crowd.class, usable).property(POOL, limit).property(THREADS, "6").output();
    }

    static final class Crowd {
        public static void main(String[] arguments) {
            CUcontext context = newContext(0);
            CompletableFuture.allOf(IntStream.range(0, 4).mapToObj(seed -> CompletableFuture.runAsync(() -> {
                cuCtxSetCurrent(context);
                sizeOfEachRoute().forEach(size -> assertRoundTrip(size + 1, seed));
            }, task -> new Thread(task).start())).toArray(CompletableFuture<?>[]::new)).join();
            long usable = Long.parseLong(arguments[0]) * MIB;
            assertTrue(StagedCopy.poolBytes() <= usable, StagedCopy.poolBytes() + " bytes in the pool");
            assertEquals(usable > 0, StagedCopy.poolBytes() > 0);
        }
    }

    @ParameterizedTest
    @HostOnly
    @CsvSource({POOL + ", 64M, 0 to 65536", THREADS + ", 0, 1 to 64"})
    void aBadSettingIsNamed(String property, String value, String range) {
        Child.Result result = ChildJvm.of(FirstNeed.class).property(property, value).run();
        assertNotEquals(0, result.exitCode);
        String message = "-D" + property + " must be a whole number from " + range + ", but is \"" + value + "\"";
        assertTrue(result.output.contains(message), result.output);
    }

    @Test
    @HostOnly
    @EnabledOnOs(value = OS.LINUX, disabledReason = "builds an ELF library with gcc")
    void copiesSucceedWhenNothingCanBePinned(@TempDir Path folder) throws Exception {
        // A driver that refuses to pin, and takes every other function from the simulator that it depends on.
        Path simulator = folder.resolve("libsimulator.so");
        String architecture = System.getProperty("os.arch").replace("amd64", "x86_64");
        try (InputStream packed = getClass()
                .getResourceAsStream("/ferrule/native/libferrule-sim-linux-" + architecture + ".so")) {
            Files.copy(packed, simulator);
        }
        Path source = Files.write(folder.resolve("driver.c"), Collections.singleton("#include <stdio.h>\n"
                + "int cuMemHostRegister_v2() { fputs(\"refused to pin\\n\", stderr); return 2; }"));
        Path driver = folder.resolve("libdriver.so");
        Child.tool(folder, "gcc", "-shared", "-fPIC", "-o", driver, source, "-Wl,--no-as-needed", simulator);

        String output = ChildJvm.of(Crowd.class, "64").property("ferrule.driver", driver.toString()).output();
        assertTrue(output.contains("refused to pin"), output);
    }

    @Test
    void thePoolOutlivesItsContexts() {
        ChildJvm.of(EndingContexts.class).property(POOL, "8").property(THREADS, "2").output();
    }

    static final class EndingContexts {
        private static int seed;

        public static void main(String[] arguments) {
            for (int round = 0; round < 2; round++) {
                CUcontext context = newContext(0);
                copyOnEachRoute();
                cuCtxDestroy(context);
            }
            // Foreign code destroys a context without Ferrule being told.
            CUcontext foreign = newContext(0);
            copyOnEachRoute();
            assertEquals(0, DriverNative.cuCtxDestroy_v2(Handles.value(foreign)));

            CUcontext primary = new CUcontext();
            for (int round = 0; round < 2; round++) {
                cuDevicePrimaryCtxRetain(primary, device(0));
                cuCtxSetCurrent(primary);
                copyOnEachRoute();
                cuDevicePrimaryCtxReset(device(0));
            }
            assertTrue(StagedCopy.poolBytes() <= 8 * MIB);
        }

        private static void copyOnEachRoute() {
            sizeOfEachRoute().forEach(size -> assertRoundTrip(size, seed++));
        }
    }

    @Test
    void aContextEndsWhileAnotherUsesWhatItPinned() {
        ChildJvm.of(SharedBlocks.class).property(POOL, "8").property(THREADS, "2")
                .environment("FERRULE_SIM_DEVICES", "2").output();
    }

    static final class SharedBlocks {
        public static void main(String[] arguments) {
            int[] devices = new int[1];
            device(0);
            cuDeviceGetCount(devices);
            CUcontext lasting = newContext(devices[0] - 1);
            CUdeviceptr memory = new CUdeviceptr();
            cuMemAlloc(memory, LARGE);
            CUcontext pinner = newContext(0);
            assertRoundTrip(4 * LARGE, 0);

            AtomicBoolean ended = new AtomicBoolean();
            CompletableFuture<Void> started = new CompletableFuture<>();
            CompletableFuture<Void> copier = CompletableFuture.runAsync(() -> {
                cuCtxSetCurrent(lasting);
                for (int seed = 0; !ended.get(); seed++) {
                    assertRoundTrip(memory, LARGE, seed);
                    started.complete(null);
                }
                assertRoundTrip(memory, LARGE, -1);
            });
            CompletableFuture.anyOf(started, copier).join();
            cuCtxDestroy(pinner);
            ended.set(true);
            copier.join();
        }
    }
}
