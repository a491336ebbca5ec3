package ferrule.operations;

import static ferrule.internal.sorting.Tuning.MOST_MERGED;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Pools.settledUse;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.platform.commons.support.ReflectionSupport.findMethod;
import static org.junit.platform.commons.support.ReflectionSupport.invokeMethod;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.IntArray;
import ferrule.Scope;
import ferrule.internal.compile.Unit;
import ferrule.internal.sorting.SortPrograms;
import ferrule.internal.templates.Instance;
import ferrule.internal.templates.NumberType;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the sorts and top-k promise beyond their results: refusals, memory, not waiting, and older compilers. */
class SortContractTest {
    private final Device gpu = Device.open();
    private final Scope scope = gpu.scope();

    @AfterEach
    void close() {
        gpu.close();
    }

    /** Every place where an array can be passed. */
    private static List<Consumer<DeviceArray<?>>> uses(Scope scope, long length) {
        return Arrays.asList(scope::sort, scope::sortedIndexes, array -> scope.topK(array, 1),
                array -> scope.sort(array, scope.ints(length)), array -> scope.sort(scope.ints(length), array));
    }

    @Test
    void arraysThatCannotBeUsedAreRefusedEvenIfEmpty() {
        for (int length : new int[] {0, 5}) {
            IntArray closed = scope.ints(length);
            closed.close();
            DeviceArray<char[]> chars = gpu.allocate(char[].class, length);
            for (Consumer<DeviceArray<?>> use : uses(scope, length)) {
                assertRefused(IllegalStateException.class, "closed", () -> use.accept(closed));
                assertRefused(IllegalArgumentException.class, "use an array of numbers", () -> use.accept(chars));
                assertThrows(NullPointerException.class, () -> use.accept(null));
            }
            IntArray readOnly = scope.ints(length).readOnly();
            IntArray other = scope.ints(length);
            assertRefused(UnsupportedOperationException.class, "read-only", () -> scope.sort(readOnly));
            assertRefused(UnsupportedOperationException.class, "read-only", () -> scope.sort(readOnly, other));
            assertRefused(UnsupportedOperationException.class, "read-only", () -> scope.sort(other, readOnly));
        }
        assertRefused(IllegalArgumentException.class, "top -1", () -> scope.topK(scope.ints(3), -1));
        IntArray kept = scope.keep(scope.ints(0));
        scope.close();
        assertRefused(IllegalStateException.class, "closed", () -> scope.sort(kept));
    }

    @Test
    void keysAndValuesMustMatchAndLieApart() {
        IntArray all = scope.copyOf(new int[] {3, 1, 2, 30, 10, 20});
        IntArray start = all.slice(0, 3);
        assertRefused(IllegalArgumentException.class, "3 keys with 2 values", () -> scope.sort(start, all.slice(3, 5)));
        assertRefused(IllegalArgumentException.class, "overlap", () -> scope.sort(all, all));
        assertRefused(IllegalArgumentException.class, "overlap", () -> scope.sort(start, all.slice(2, 5)));
        assertRefused(IllegalArgumentException.class, "overlap", () -> scope.sort(all.slice(2, 5), start));
        assertArrayEquals(new int[] {3, 1, 2, 30, 10, 20}, all.toArray());
        scope.sort(all.slice(3, 6), start);
        assertArrayEquals(new int[] {1, 2, 3, 10, 20, 30}, all.toArray());
    }

    @Test
    void workingMemoryIsGivenBackAndALackOfItChangesNothing() {
        int[] keys = new SplittableRandom(1).ints(1 << 20).toArray();
        IntArray array = scope.copyOf(keys);
        long inUse = settledUse(gpu);
        gpu.limitMemory(inUse * 3 / 2);
        assertRefused(CudaException.class, "OUT_OF_MEMORY", () -> scope.sort(array));
        assertArrayEquals(keys, array.toArray());
        for (int i = 0; i < 3; i++) {
            scope.sort(array.slice(0, i == 0 ? 2000 : MOST_MERGED + 1));
        }
        scope.synchronize();
        assertEquals(inUse, settledUse(gpu));
    }

    @Test
    @Timeout(value = 50, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void noneWaitsForItsScope() throws InterruptedException {
        IntArray keys = scope.ints(MOST_MERGED + 1);
        Runnable all = () -> {
            scope.sort(keys.slice(0, 2000));
            scope.sort(keys);
            scope.topK(keys, 10);
            scope.topK(keys, 300);
        };
        // Loading code waits for the whole device.
        all.run();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        try {
            scope.run(stream -> JCudaDriver.cuLaunchHostFunc(stream, unused -> gate.join(), null));
            all.run();
            assertFalse(scope.await(Duration.ofMillis(1)));
        } finally {
            gate.complete(null);
        }
    }

    @Test
    @HostOnly
    void anotherDevicesArraysAreRefused() {
        ChildJvm.of(TwoDevices.class).environment("FERRULE_SIM_DEVICES", "2").run().exitsWith(0);
    }

    @Test
    @HostOnly
    void nvrtc12CompilesThemForTheOldestDevices() {
        ChildJvm.of(OldCompiler.class).property("ferrule.cuda.home", System.getProperty("ferrule.test.cuda12.home"))
                .run().exitsWith(0);
    }

    static final class TwoDevices {
        public static void main(String[] arguments) {
            try (Device first = Device.open(0); Device second = Device.open(1); Scope scope = first.scope()) {
                DeviceArray<int[]> foreign = second.allocate(int[].class, 5);
                for (Consumer<DeviceArray<?>> use : uses(scope, 5)) {
                    assertRefused(IllegalArgumentException.class, "belongs to device 1", () -> use.accept(foreign));
                }
            }
        }
    }

    static final class OldCompiler {
        public static void main(String[] arguments) {
            JNvrtc.setExceptionsEnabled(true);
            for (Instance instance : Arrays.asList(SortPrograms.selecting(NumberType.DOUBLE),
                    SortPrograms.sorting(NumberType.FLOAT16, 1))) {
                Unit unit = (Unit) invokeMethod(findMethod(Instance.class, "unit").get(), instance);
                nvrtcProgram program = new nvrtcProgram();
                nvrtcCreateProgram(program, unit.text, unit.name, 0, null, null);
                assertEquals(0, nvrtcCompileProgram(program, 2, new String[] {"--std=c++17", "-arch=sm_75"}));
            }
        }
    }
}
