package ferrule.objects;

import static ferrule.testing.Deadlines.eventually;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.Grid;
import ferrule.IntArray;
import ferrule.Scope;
import ferrule.internal.staging.StagedCopy;
import ferrule.testing.ChildJvm;
import ferrule.testing.Garbage;
import ferrule.testing.NeedsGpu;
import ferrule.testing.Resident;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** An application server loads Ferrule with each application, in a class loader of its own, on threads that stay. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "reads the resident size from /proc")
class RedeployTest {
    private static final int WARM_UP = 4;

    @Test
    void theClassLoaderAndTheThreadsGo() {
        ChildJvm.of(RedeployTest.class, "0").output();
    }

    @Test
    @Tag("soak")
    @NeedsGpu("each class loader's copy of the simulator stays loaded")
    void thirtyRedeploysKeepUnderTwoMibEach() {
        System.out.print(ChildJvm.of(RedeployTest.class, "30").option("-Xms128m").option("-Xmx128m")
                .option("-XX:+AlwaysPreTouch").environment("MALLOC_MMAP_THRESHOLD_", "131072")
                .timeout(Duration.ofMinutes(4)).output());
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        redeploy(count == 0 ? 2 : WARM_UP);
        long before = Resident.bytes();
        redeploy(count);
        long each = (Resident.bytes() - before) / Math.max(count, 1);
        System.out.println(count + " redeploys kept " + each / 1024 + " KiB each");
        assertTrue(each < 2 << 20);
    }

    private static void redeploy(int count) throws Exception {
        List<WeakReference<?>> loaders = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            loaders.add(deployAndUndeploy());
        }
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().toLowerCase(Locale.ROOT).startsWith("ferrule")));
        for (WeakReference<?> loader : loaders) {
            Garbage.assertCollected(loader);
        }
        // Native libraries are unloaded by a thread of the JVM's, after the collection.
        Thread.sleep(300);
        System.gc();
    }

    private static WeakReference<?> deployAndUndeploy() throws Exception {
        URL[] path = {ChildJvm.JAR.toUri().toURL(), ChildJvm.SIM_JAR.toUri().toURL(), ChildJvm.TESTS.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getSystemClassLoader().getParent())) {
            ((Runnable) loader.loadClass(Application.class.getName()).getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        }
    }

    /** Uses all that has a thread, a thread local, pinned memory or a reference from native code. */
    public static final class Application implements Runnable {
        @Override
        public void run() {
            JCuda.cudaSetDevice(99);
            try (Device gpu = Device.open(); Scope scope = gpu.scope("request")) {
                IntArray array = scope.copyOf(new int[6 << 20]);
                gpu.compile("__global__ void one(int *out) { *out = 1; }").kernel("one")
                        .launch(scope, Grid.blocks(1).threads(1), array);
                scope.run(stream -> JCudaDriver.cuLaunchHostFunc(stream, data -> Thread.yield(), null));
                gpu.captureScope(captured -> captured.ints(1)).launch();
                scope.float16s(new float[2 << 20]);
                scope.stream().completion().join();
                if (array.toArray()[0] != 1) {
                    throw new AssertionError("a wrong result");
                }
            }
            if (StagedCopy.poolBytes() != 0) {
                throw new AssertionError("pinned blocks are left");
            }
        }
    }
}
