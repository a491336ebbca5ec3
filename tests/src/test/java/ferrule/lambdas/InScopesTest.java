package ferrule.lambdas;

import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Failures.assertFails;
import static ferrule.testing.Pools.settledUse;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.Body;
import ferrule.Device;
import ferrule.Graph;
import ferrule.IntArray;
import ferrule.Scope;
import ferrule.internal.compile.CacheEntry;
import ferrule.internal.compile.Compiled;
import ferrule.testing.ChildJvm;
import ferrule.testing.Garbage;
import ferrule.testing.VirtualThreads;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels in Java among scopes, graphs, threads and class loaders. */
class InScopesTest extends WithDevice {
    /** Loaded a second time, by a loader that is then dropped. */
    public static final class Deployed implements Body.OfInt {
        private static final long serialVersionUID = 1L;

        @Override
        public void run(int index) {
            throw new IllegalStateException("deployed");
        }
    }

    private static void add(Scope scope, IntArray array, int[] amounts) {
        scope.forEach(amounts.length, i -> array.set(i, array.get(i) + amounts[i]));
    }

    @Test
    void itDoesNotWaitAndCopiesNothingBackThatItOnlyReads() {
        CompletableFuture<Void> stall = new CompletableFuture<>();
        int[] amounts = {1, 2};
        try (Scope scope = gpu.scope(); Scope reader = gpu.scope()) {
            IntArray array = scope.ints(2);
            IntArray copy = reader.ints(2);
            Body.OfInt read = i -> copy.set(i, array.get(i));
            add(scope, array, amounts);
            reader.forEach(2, read);
            scope.run(stream -> cuLaunchHostFunc(stream, data -> stall.join(), null));
            try {
                assertPrompt(() -> {
                    add(scope, array, amounts);
                    reader.forEach(2, read);
                });
                amounts[0] = 100;
            } finally {
                stall.complete(null);
            }
            assertArrayEquals(new int[] {2, 4}, copy.toArray());
            assertEquals(100, amounts[0]);
        }
    }

    @Test
    void aGraphReplaysItWithTheValuesThatWereCaptured() {
        int[] amounts = {1, 2};
        try (Scope scope = gpu.scope()) {
            IntArray array = scope.ints(2);
            try (Graph graph = gpu.captureScope(inner -> add(inner, array, amounts))) {
                amounts[0] = 100;
                graph.launch();
                graph.launch();
                assertArrayEquals(new int[] {2, 4}, array.toArray());
            }
        }
        assertFails(IllegalStateException.class,
                () -> gpu.captureScope(inner -> inner.forEach(2, i -> amounts[i]++)), "Java array", "capturing");
    }

    @Test
    void manyThreadsShareOneKernelAndGetOnlyTheirOwnFaults() throws Exception {
        List<Callable<Void>> requests = new ArrayList<>();
        for (int i = 0; i < 1200; i++) {
            int request = i;
            Values quotient = index -> request / (request % 3);
            requests.add(() -> {
                if (request % 3 == 0) {
                    assertFails(ArithmeticException.class, () -> onDevice(2, quotient));
                } else {
                    assertAsOnJvm(2, quotient);
                }
                return null;
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            for (Future<Void> done : threads.invokeAll(requests)) {
                done.get();
            }
        } finally {
            threads.shutdown();
        }
        gpu.synchronize();
        assertEquals(0, settledUse(gpu));
    }

    @Test
    void aVirtualThreadMakesTheFirstCall() throws Exception {
        assumeTrue(ChildJvm.javaVersion() >= 21, "needs virtual threads");
        VirtualThreads.executor().submit(() -> {
            assertAsOnJvm(5, i -> 77 - i);
            assertFails(ArithmeticException.class, () -> onDevice(1, i -> 77 / i));
        }).get();
    }

    @Test
    void aBodyRunsOnOneDeviceAfterAnotherAndAnInterruptEndsNoWait() {
        int[] count = new int[1];
        Body.OfInt body = i -> count[i]++;
        Device second = Device.open();
        second.forEach(1, body);
        second.close();
        Thread.currentThread().interrupt();
        gpu.forEach(1, body);
        assertTrue(Thread.interrupted());
        assertFails(IllegalStateException.class, () -> second.forEach(1, body), "closed");
        assertEquals(2, count[0]);
    }

    @Test
    void aSecondJvmTakesTheProgramFromDiskWithoutLoadingNvrtc(@TempDir Path cache) throws IOException {
        ChildJvm jvm = ChildJvm.of(FirstLaunch.class).property("ferrule.cache.dir", cache)
                .property("ferrule.log", "debug").option("-XX:ActiveProcessorCount=4");
        jvm.run().exitsWith(0).has("[3]", "nvrtc").lacks("warm-up");
        jvm.run().exitsWith(0).has("[3]").lacks("nvrtc", "warm-up");

        // As if NVRTC had been replaced since.
        File file = cache.toFile().listFiles()[0];
        String key = file.getName().replace(".program", "");
        Compiled stored = CacheEntry.decode(key, Files.readAllBytes(file.toPath()));
        stored.loweredNames.replaceAll((nvrtc, stamp) -> stamp + "0");
        Files.write(file.toPath(), CacheEntry.encode(key, stored));
        jvm.run().exitsWith(0).has("[3]", "nvrtc");
    }

    static final class FirstLaunch {
        private FirstLaunch() {
        }

        public static void main(String[] arguments) {
            int[] value = {1};
            try (Device device = Device.open()) {
                device.forEach(1, i -> value[i] += 2);
            }
            System.out.println(Arrays.toString(value));
        }
    }

    @Test
    void theDeviceKeepsNoClassLoaderAlive() throws Exception {
        Garbage.assertCollected(deployAndRun());
    }

    private static WeakReference<ClassLoader> deployAndRun() throws Exception {
        String name = Deployed.class.getName();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {ChildJvm.TESTS.toUri().toURL()}) {
            @Override
            protected Class<?> loadClass(String wanted, boolean resolve) throws ClassNotFoundException {
                return wanted.equals(name) ? findClass(wanted) : super.loadClass(wanted, resolve);
            }
        }) {
            Body.OfInt body = (Body.OfInt) loader.loadClass(name).getConstructor().newInstance();
            assertFails(IllegalStateException.class, () -> gpu.forEach(1, body), "deployed");
            return new WeakReference<>(loader);
        }
    }
}
