package ferrule.objects;

import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Event;
import ferrule.Graph;
import ferrule.Kernel;
import ferrule.PinnedArray;
import ferrule.Program;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

class InteropTest extends OnDevice {
    private void useEverything() {
        try (Device device = Device.open()) {
            Kernel add = device.compile(SOURCE).kernel("add");
            DeviceArray<int[]> counter = device.copyOf(new int[] {1});
            device.capture(stream -> add.launch(stream, ONE, counter, 1)).launch(device.newStream());
            assertWrong("takes 2 arguments", () -> add.launch(ONE));
            add.launch(ONE, counter, 1);
            device.defaultStream().completion().join();
            assertThrows(ArithmeticException.class, () -> device.run(() -> {
                assertEquals(device.handle(), current());
                throw new ArithmeticException();
            }));
            assertArrayEquals(new int[] {3}, counter.toArray());
        }
    }

    @Test
    void aThreadWithoutAContextStaysWithout() {
        assertEquals(new CUcontext(), CompletableFuture.supplyAsync(() -> {
            useEverything();
            return current();
        }, task -> new Thread(task).start()).join());
    }

    @Test
    @WithContext
    void aThreadKeepsItsOwnContext() {
        CUcontext own = current();
        assertNotEquals(own, gpu.handle());
        useEverything();
        assertEquals(own, current());
    }

    @Test
    @WithContext
    void aProgramWithItsOwnContextMigratesPieceByPiece() {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, 8);
        cuMemsetD32(memory, 20, 2);
        CUmodule module = Kernels.module(SOURCE);
        CUfunction function = Kernels.function(module, "add");
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        CUevent event = new CUevent();
        cuEventCreate(event, 0);
        try (Device own = Device.wrap(current())) {
            DeviceArray<int[]> second = own.wrap(memory.withByteOffset(4), int[].class, 1);
            own.wrap(module).kernel("add").launch(own.wrap(stream), ONE, second, 1);
            Graph graph = own.capture(into -> own.wrap(function).launch(into, ONE, memory.withByteOffset(4), 21));
            own.wrap(graph.handle()).launch(own.wrap(stream));
            cuEventRecord(event, stream);
            own.wrap(event).synchronize();
            assertArrayEquals(new int[] {42}, second.toArray());
            assertWrong("needs 12 bytes, but the pointer has 8", () -> own.wrap(memory, int[].class, 3));
            assertWrong("multiple of the element's size", () -> own.wrap(memory.withByteOffset(1), int[].class, 1));
            assertWrong("a Java array", () -> own.wrap(Pointer.to(new int[1]), int[].class, 1));
            assertWrong("another context", () -> kernel("add").launch(ONE, second, 1));
            assertWrong("another context", () -> gpu.wrap(stream));
        }
        Kernels.run(function, 1, 1, memory, 1);
        int[] values = new int[2];
        cuMemcpyDtoH(Pointer.to(values), memory, 8);
        assertArrayEquals(new int[] {21, 42}, values, "closing the views destroyed nothing");
        cuEventDestroy(event);
        cuStreamDestroy(stream);
        cuMemFree(memory);
    }

    @Test
    void handlesWorkInTheDriverAndRuntimeApis() {
        Program program = gpu.compile(SOURCE);
        DeviceArray<int[]> array = gpu.copyOf(new int[] {1, 2});
        PinnedArray<int[]> pinned = gpu.allocatePinned(int[].class, 2);
        DeviceStream stream = gpu.newStream();
        Event event = stream.record();
        gpu.run(() -> {
            assertEquals(0, cuLaunchKernel(program.kernel("add").handle(), 1, 1, 1, 1, 1, 1, 0, stream.handle(),
                    Pointer.to(Pointer.to(array.slice(1, 2).pointer()), Pointer.to(new int[] {40})), null));
            assertEquals(0, JCuda.cudaMemcpyAsync(pinned.slice(1, 2).pointer(), array.slice(1, 2).pointer(), 4,
                    cudaMemcpyKind.cudaMemcpyDeviceToHost, new cudaStream_t(stream.handle())));
            assertEquals(0, cuEventRecord(event.handle(), stream.handle()));
            assertEquals(0, cuModuleGetFunction(new CUfunction(), program.handle(), "saxpy"));
        });
        event.synchronize();
        assertArrayEquals(new int[] {0, 42}, pinned.toArray());
        CUstream stale = stream.handle();
        stream.close();
        assertThrows(IllegalStateException.class, () -> cuStreamQuery(stale));
    }

    @Test
    void aHandleThatOtherCodeDestroyedIsRefused() {
        Program program = gpu.compile(SOURCE);
        Kernel add = program.kernel("add");
        gpu.run(() -> assertEquals(0, cuModuleUnload(program.handle())));
        assertRefused(IllegalStateException.class, "cuModuleUnload", () -> add.launch(ONE, 0L, 1));
        assertDoesNotThrow(program::close);
    }

    @Test
    void closingAWrapperWaitsForTheStreamsThatWereGivenIt() throws Exception {
        CUstream raw = new CUstream();
        gpu.run(() -> assertEquals(0, cuStreamCreate(raw, CUstream_flags.CU_STREAM_NON_BLOCKING)));
        Pointer memory = gpu.allocate(int[].class, 1).pointer();
        DeviceArray<int[]> array = gpu.wrap(memory, int[].class, 1);
        try (DeviceStream stream = gpu.wrap(raw)) {
            CompletableFuture<Void> stall = stall(stream);
            assertPrompt(gpu.wrap(memory, int[].class, 1)::close);
            array.fill(stream, 1);
            CompletableFuture<Void> closing = CompletableFuture.runAsync(array::close);
            assertThrows(TimeoutException.class, () -> closing.get(100, TimeUnit.MILLISECONDS));
            stall.complete(null);
            closing.get();
        }
        gpu.run(() -> assertEquals(0, cuStreamDestroy(raw)));
    }

    @Test
    @NeedsGpu("cuBLAS does not run on the simulator")
    void cublasWorksOnArraysAndInACapture() {
        DeviceArray<float[]> x = gpu.copyOf(new float[] {1, 2, 3});
        DeviceArray<float[]> y = gpu.copyOf(new float[] {10, 20, 30});
        cublasHandle blas = new cublasHandle();
        Runnable axpy = () -> assertEquals(0,
                JCublas2.cublasSaxpy(blas, 3, Pointer.to(new float[] {2}), x.pointer(), 1, y.pointer(), 1));
        gpu.run(() -> assertEquals(0, JCublas2.cublasCreate(blas)));
        gpu.run(axpy);
        assertArrayEquals(new float[] {12, 24, 36}, y.toArray());
        Graph graph = gpu.capture(stream -> {
            assertEquals(0, JCublas2.cublasSetStream(blas, new cudaStream_t(stream.handle())));
            axpy.run();
            assertEquals(0, JCublas2.cublasSetStream(blas, new cudaStream_t()));
        });
        x.close();
        graph.launch();
        assertArrayEquals(new float[] {14, 28, 42}, y.toArray());
        gpu.run(() -> assertEquals(0, JCublas2.cublasDestroy(blas)));
    }
}
