package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Graph;
import ferrule.Kernel;
import ferrule.PinnedArray;
import ferrule.Program;
import java.util.concurrent.CompletableFuture;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

class GraphTest extends OnDevice {
    private boolean isAllocated(Pointer pointer) {
        try {
            gpu.wrap(pointer, byte[].class, 1).close();
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    @Test
    void aGraphRunsOnlyWhenLaunchedAndSeesNewContent() {
        Kernel add = kernel("add");
        PinnedArray<int[]> host = gpu.allocatePinned(int[].class, 1);
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        Graph graph = gpu.capture(stream -> {
            counter.copyFrom(stream, host);
            for (int i = 0; i < 100; i++) {
                add.launch(stream, ONE, counter, 1);
            }
            host.copyFrom(stream, counter);
        });
        assertArrayEquals(new int[] {0}, counter.toArray());
        graph.launch();
        assertArrayEquals(new int[] {100}, host.toArray());
        host.copyFrom(new int[] {1000});
        DeviceStream stream = gpu.newStream();
        graph.launch(stream);
        graph.launch(stream);
        assertArrayEquals(new int[] {1200}, host.toArray());
        graph.close();
        graph.close();
        assertClosed(graph::launch);
    }

    @Test
    void branchesForkAndJoin() {
        Kernel add = kernel("add");
        DeviceArray<int[]> cells = gpu.allocate(int[].class, 3);
        DeviceArray<double[]> wide = gpu.allocate(double[].class, 2);
        gpu.capture(stream -> {
            cells.fill(stream, 10);
            try (DeviceStream branch = stream.fork()) {
                add.launch(branch, ONE, cells.slice(1, 2), 1);
                stream.waitFor(branch);
            }
            wide.fill(stream.fork(), 0.1);
            cells.slice(2, 3).copyFrom(stream, cells.slice(1, 2));
        }).launch();
        assertArrayEquals(new int[] {10, 11, 11}, cells.toArray());
        assertArrayEquals(new double[] {0.1, 0.1}, wide.toArray());
    }

    @Test
    void aGraphKeepsItsArraysAndProgramsEvenOfAClosedDevice() {
        DeviceArray<int[]> result = gpu.allocate(int[].class, 1);
        Device other = Device.open();
        Program program = other.compile(SOURCE);
        DeviceArray<int[]> scratch = other.copyOf(new int[] {0, 40});
        DeviceArray<int[]> raw = other.allocate(int[].class, 1);
        Pointer[] pointers = {scratch.pointer(), raw.pointer()};
        Graph graph = gpu.capture(stream -> {
            program.kernel("add").launch(stream, ONE, scratch.slice(1, 2), 2);
            assertEquals(0, cuMemsetD32Async(raw.pointer(), 1, 1, stream.handle()));
            result.copyFrom(stream, scratch.slice(1, 2));
            scratch.close();
        });
        other.close();
        assertClosed(scratch::toArray);
        graph.launch();
        assertArrayEquals(new int[] {42}, result.toArray());
        assertTrue(isAllocated(pointers[0]) && isAllocated(pointers[1]));
        graph.close();
        assertFalse(isAllocated(pointers[0]) || isAllocated(pointers[1]));
    }

    @Test
    void otherWorkGoesOnDuringACapture() {
        Kernel add = kernel("add");
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        Graph graph = gpu.capture(stream -> {
            add.launch(stream, ONE, counter, gpu.copyOf(new int[] {1}).toArray()[0]);
            gpu.allocatePinned(int[].class, 1).close();
            CompletableFuture.runAsync(() -> {
                try (Device other = Device.open()) {
                    Kernel again = other.compile(SOURCE).kernel("add");
                    again.launch(ONE, counter, 10);
                    other.capture(inner -> again.launch(inner, ONE, counter, 100)).launch(other.newStream());
                    other.copyOf(new int[1 << 20]).toArray();
                    other.synchronize();
                }
                add.launch(stream, ONE, counter, 1000);
            }).join();
        });
        assertArrayEquals(new int[] {110}, counter.toArray());
        graph.launch();
        assertArrayEquals(new int[] {1111}, counter.toArray());
    }

    @Test
    void whatAGraphCannotHoldIsRefusedWithoutSpoilingIt() {
        Kernel add = kernel("add");
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        Graph empty = gpu.capture(stream -> assertNotNull(stream.handle()));
        DeviceStream[] leaked = new DeviceStream[1];
        Graph graph = gpu.capture(stream -> {
            leaked[0] = stream;
            assertRefused(IllegalStateException.class, "Pass the capturing stream", () -> add.launch(ONE, counter, 5));
            assertRefused(IllegalStateException.class, "Pass the capturing stream", () -> counter.fill(5));
            assertRefused(IllegalStateException.class, "capturing a graph", stream::synchronize);
            assertRefused(IllegalStateException.class, "capturing a graph", stream::completion);
            assertRefused(IllegalStateException.class, "capturing a graph", stream::record);
            assertRefused(IllegalStateException.class, "capturing a graph", () -> empty.launch(stream));
            assertWrong("same capture", () -> gpu.defaultStream().waitFor(stream));
            add.launch(stream, ONE, counter, 1);
        });
        assertClosed(() -> add.launch(leaked[0], ONE, counter, 5));
        empty.launch();
        graph.launch();
        assertArrayEquals(new int[] {1}, counter.toArray());
    }

    @Test
    void anExceptionAbandonsTheCapture() {
        Kernel add = kernel("add");
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        Pointer pointer = counter.pointer();
        ArithmeticException thrown = assertRefused(ArithmeticException.class, "mine", () -> gpu.capture(stream -> {
            add.launch(stream.fork(), ONE, counter, 1);
            throw new ArithmeticException("mine");
        }));
        assertEquals(0, thrown.getSuppressed().length);
        add.launch(ONE, counter, 7);
        assertArrayEquals(new int[] {7}, counter.toArray());
        counter.close();
        assertFalse(isAllocated(pointer));
    }

    @Test
    void closingTheDeviceDuringACaptureEndsItAndFreesAll() {
        Device other = Device.open();
        Kernel add = other.compile(SOURCE).kernel("add");
        DeviceArray<int[]> counter = other.allocate(int[].class, 1);
        Pointer pointer = counter.pointer();
        assertClosed(() -> other.capture(stream -> {
            add.launch(stream, ONE, counter, 1);
            other.close();
        }));
        assertFalse(isAllocated(pointer));
    }
}
