package ferrule.objects;

import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Deadlines.eventually;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Event;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.IntArray;
import ferrule.Kernel;
import ferrule.PinnedArray;
import ferrule.Program;
import ferrule.Scope;
import ferrule.testing.NeedsGpu;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdevice;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasPointerMode;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;

class ScopeTest extends OnDevice {
    @Test
    void typedArraysHoldTheirValuesAndStartAsZeros() {
        try (Scope scope = gpu.scope()) {
            assertEquals(-3, scope.copyOf(new byte[] {1, -3}).get(1));
            assertEquals(-300, scope.copyOf(new short[] {1, -300}).get(1));
            assertEquals(-70_000, scope.copyOf(new int[] {1, -70_000}).get(1));
            assertEquals(1L << 40, scope.copyOf(new long[] {1, 1L << 40}).get(1));
            assertEquals(0.5f, scope.copyOf(new float[] {1, 0.5f}).get(1));
            assertEquals(0.1, scope.copyOf(new double[] {1, 0.1}).get(1));
            assertArrayEquals(new byte[2], scope.bytes(2).toArray());
            assertArrayEquals(new short[2], scope.shorts(2).toArray());
            assertArrayEquals(new int[0], scope.ints(0).toArray());
            assertArrayEquals(new long[2], scope.longs(2).toArray());
            assertArrayEquals(new double[2], scope.doubles(2).toArray());
            FloatArray floats = scope.floats(4);
            floats.slice(1, 4).set(2, 7);
            assertArrayEquals(new float[] {0, 0, 0, 7}, floats.toArray());
            assertThrows(IndexOutOfBoundsException.class, () -> floats.get(4));
            assertThrows(IndexOutOfBoundsException.class, () -> floats.set(-1, 0));
            assertThrows(IndexOutOfBoundsException.class, () -> floats.get(Long.MAX_VALUE));
            assertThrows(UnsupportedOperationException.class, () -> floats.readOnly().slice(0, 1).fill(1));
            assertWrong("-1 elements", () -> scope.floats(-1));
        }
    }

    @Test
    void whatIsKeptOutlivesTheScopeAndTheRestClosesWithIt() {
        Kernel addFrom = kernel("addFrom");
        Scope scope = gpu.scope("request 7");
        IntArray input = scope.copyOf(new int[] {40});
        IntArray result = scope.keep(scope.copyOf(new int[] {2}));
        PinnedArray<int[]> pinned = scope.allocatePinned(int[].class, 1);
        assertWrong("not one of this scope's", () -> scope.keep(result));
        assertWrong("keep the whole array", () -> scope.keep(input.slice(0, 1)));
        CompletableFuture<Void> stall = stall(scope.stream());
        addFrom.launch(scope, ONE, result, input);
        assertPrompt(scope::close);
        scope.close();
        assertRefused(IllegalStateException.class, "because its scope \"request 7\" is", input::toArray);
        assertClosed(pinned::toArray);
        assertClosed(() -> scope.ints(1));
        assertClosed(scope::synchronize);
        assertClosed(() -> addFrom.launch(scope, ONE, result, result));
        stall.complete(null);
        assertEquals(42, result.get(0));
        gpu.close();
        assertClosed(result::toArray);
    }

    @Test
    void aScopeWaitsForNoOtherScopeOrStream() {
        Kernel add = kernel("add");
        Scope slow = gpu.scope();
        DeviceStream stream = gpu.newStream();
        stall(slow.stream());
        stall(stream);
        CompletableFuture.runAsync(stream::synchronize);
        assertPrompt(() -> {
            try (Scope scope = gpu.scope()) {
                IntArray counter = scope.copyOf(new int[] {1});
                add.launch(scope, ONE, counter, 2);
                assertEquals(3, counter.get(0));
                assertEquals(0, scope.copyOf(new int[3 << 20]).toArray()[5]);
            }
        });
    }

    @Test
    void aReaderFollowsTheWriterBeforeItAndAWriterTheReaders() throws InterruptedException {
        Kernel addFrom = kernel("addFrom");
        DeviceArray<int[]> table = gpu.copyOf(new int[] {1});
        DeviceStream writer = gpu.newStream();
        Scope reader = gpu.scope();
        Scope overwriter = gpu.scope();
        IntArray seen = reader.ints(1);
        CompletableFuture<Void> stall = stall(writer);
        table.fill(writer, 2);
        addFrom.launch(reader, ONE, seen, table);
        table.fill(overwriter.stream(), 3);
        assertStillBusy(reader.stream());
        assertStillBusy(overwriter.stream());
        stall.complete(null);
        assertArrayEquals(new int[] {3}, table.toArray());
        assertEquals(2, seen.get(0));
    }

    @Test
    void readersDoNotWaitForEachOtherNorForWhatTheWriterDidNext() {
        Kernel addFrom = kernel("addFrom");
        Scope maker = gpu.scope();
        IntArray table = maker.copyOf(new int[] {5});
        IntArray unused = maker.ints(1);
        stall(maker.stream());
        addFrom.launch(maker, ONE, unused, table);
        maker.run(stream -> table.readOnly().pointer());
        assertPrompt(() -> {
            try (Scope scope = gpu.scope()) {
                IntArray seen = scope.ints(1);
                addFrom.launch(scope, ONE, seen, table);
                scope.run(stream -> cuMemcpyDtoDAsync(seen.pointer(), table.readOnly().pointer(), 4, stream));
                addFrom.launch(scope, ONE, seen, table);
                assertEquals(10, seen.get(0));
            }
        });
    }

    @Test
    void aVariableIsOrderedWithItsProgramsKernels() throws InterruptedException {
        Program program = gpu.compile("__device__ int total; __global__ void count() { total += 1; }");
        Kernel count = program.kernel("count");
        Scope scope = gpu.scope();
        CompletableFuture<Void> stall = stall(scope.stream());
        count.launch(scope, ONE);
        DeviceArray<int[]> total = program.variable("total", int[].class);
        total.fill(10);
        count.launch(scope, ONE);
        assertStillBusy(gpu.defaultStream());
        stall.complete(null);
        assertArrayEquals(new int[] {11}, total.toArray());
    }

    @Test
    void waitsTimeOutAndEndWithAnInterrupt() throws InterruptedException {
        Scope scope = gpu.scope();
        IntArray small = scope.copyOf(new int[] {4});
        IntArray large = scope.ints(1 << 20);
        CompletableFuture<Void> stall = stall(scope.stream());
        Event event = scope.stream().record();
        assertFalse(scope.await(Duration.ofMillis(20)) || scope.await(Duration.ofSeconds(-1)));
        assertFalse(event.await(Duration.ZERO));
        for (Runnable wait : new Runnable[] {scope::synchronize, small::toArray, large::toArray}) {
            Thread.currentThread().interrupt();
            assertThrows(CancellationException.class, wait::run);
            assertTrue(Thread.interrupted());
        }
        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> scope.await(Duration.ofDays(1_000_000)));
        assertFalse(Thread.interrupted());
        stall.complete(null);
        assertTrue(event.await(Duration.ofSeconds(20)) && scope.await(Duration.ofSeconds(20)));
        assertEquals(4, small.get(0));
    }

    @Test
    void codeThatRunsInAScopeHasItsStreamAndThrowsForAFailure() {
        DeviceArray<int[]> shared = gpu.allocate(int[].class, 1);
        CUstream[] stale = new CUstream[1];
        Scope scope = gpu.scope();
        CompletableFuture<Void> stall = stall(scope.stream());
        scope.run(stream -> {
            stale[0] = stream;
            cuMemsetD32Async(shared.pointer(), 9, 1, stream);
            assertRefused(CudaException.class, "cuDeviceGet", () -> cuDeviceGet(new CUdevice(), 99));
            assertRefused(CudaException.class, "cudaSetDevice", () -> JCuda.cudaSetDevice(99));
            assertWrong("belongs to a scope", () -> cuStreamDestroy(stream));
        });
        scope.close();
        assertNotEquals(0, cuDeviceGet(new CUdevice(), 99), "outside, a status is returned again");
        assertRefused(IllegalStateException.class, "Scope.close", () -> cuStreamQuery(stale[0]));
        CompletableFuture<int[]> read = CompletableFuture.supplyAsync(shared::toArray);
        assertThrows(TimeoutException.class, () -> read.get(50, TimeUnit.MILLISECONDS));
        stall.complete(null);
        assertArrayEquals(new int[] {9}, read.join());
    }

    @Test
    void aScopeSeesWhatTheDefaultStreamWasGivenThroughAPointer() throws InterruptedException {
        Scope scope = gpu.scope();
        IntArray seen = scope.ints(1);
        DeviceArray<int[]> shared = gpu.copyOf(new int[1]);
        CompletableFuture<Void> stall = stall(gpu.defaultStream());
        gpu.run(() -> assertEquals(0, cuMemsetD32Async(shared.pointer(), 6, 1, null)));
        seen.copyFrom(shared);
        assertStillBusy(scope.stream());
        stall.complete(null);
        assertEquals(6, seen.get(0));
    }

    @Test
    void aCapturedScopeStartsAfreshInEveryLaunch() {
        Kernel addFrom = kernel("addFrom");
        DeviceArray<int[]> input = gpu.copyOf(new int[] {1});
        IntArray[] result = new IntArray[1];
        Graph graph = gpu.captureScope(scope -> {
            IntArray base = scope.copyOf(new int[] {100});
            result[0] = scope.keep(scope.ints(1));
            addFrom.launch(scope, ONE, base, input);
            addFrom.launch(scope, ONE, result[0], base);
            assertRefused(IllegalStateException.class, "capturing a graph", base::toArray);
            assertRefused(IllegalStateException.class, "capturing a graph", scope::synchronize);
            assertRefused(IllegalStateException.class, "captureScope", gpu::scope);
        });
        for (int value = 1; value < 4; value++) {
            input.fill(value);
            try (Scope scope = gpu.scope()) {
                graph.launch(scope.stream());
            }
            assertEquals(100 + value, result[0].get(0));
        }
        graph.close();
        result[0].close();
        input.close();
        eventually(() -> gpu.memoryUsage().inUse() + gpu.memoryUsage().pinnedInUse() == 0);
    }

    @Test
    void theBindingsCanCaptureAScopesStreamWhileArraysAreClosed() {
        Kernel add = kernel("add");
        Scope scope = gpu.scope();
        IntArray counter = scope.ints(1);
        DeviceArray<int[]> other = gpu.allocate(int[].class, 1);
        scope.run(stream -> {
            CUgraph graph = new CUgraph();
            CUgraphExec executable = new CUgraphExec();
            cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
            add.launch(scope, ONE, counter, 2);
            other.address();
            other.close();
            assertDoesNotThrow(() -> Thread.sleep(30));
            assertRefused(IllegalStateException.class, "is capturing", counter::toArray);
            assertRefused(CudaException.class, "is capturing", scope::synchronize);
            cuStreamEndCapture(stream, graph);
            cuGraphInstantiateWithFlags(executable, graph, 0);
            cuGraphLaunch(executable, stream);
            cuGraphExecDestroy(executable);
            cuGraphDestroy(graph);
        });
        assertEquals(2, counter.get(0));
    }

    @Test
    @NeedsGpu("cuBLAS does not run on the simulator")
    void cublasWorksInAScopeAndInItsCapture() {
        Pointer two = Pointer.to(new float[] {2});
        DeviceArray<float[]> x = gpu.copyOf(new float[] {1, 2, 3}).readOnly();
        FloatArray[] y = new FloatArray[1];
        Consumer<Scope> axpy = scope -> {
            y[0] = scope.keep(scope.copyOf(new float[] {10, 20, 30}));
            scope.run(stream -> JCublas2.cublasSaxpy(scope.cublas(), 3, two, x.pointer(), 1, y[0].pointer(), 1));
        };
        for (int i = 0; i < 2; i++) {
            try (Scope scope = gpu.scope()) {
                axpy.accept(scope);
                assertRefused(CudaException.class, "CUBLAS_STATUS_INVALID_VALUE", () -> scope.run(stream -> JCublas2
                        .cublasSgemv(scope.cublas(), 0, 3, 1, two, x.pointer(), 2, x.pointer(), 1, two, y[0].pointer(),
                        1)));
                assertArrayEquals(new float[] {12, 24, 36}, y[0].toArray());
                JCublas2.cublasSetPointerMode(scope.cublas(), cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE);
            }
        }
        Graph graph = gpu.captureScope(axpy);
        graph.launch();
        graph.launch();
        assertArrayEquals(new float[] {12, 24, 36}, y[0].toArray());
    }
}
