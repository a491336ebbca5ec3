package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUlaunchAttributeID.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_LAUNCH_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlaunchAttribute;
import jcuda.driver.CUlaunchConfig;
import jcuda.driver.CUmodule;
import org.junit.jupiter.api.Test;

@WithContext
class LaunchTest {
    private static final double[] MIXED = {-3, 0.1, 2.5, 1L << 40};

    @Test
    void everyDimensionArrives() {
        CUdeviceptr out = DeviceData.zeros(7 * Sizeof.INT);

        cuLaunchKernel(Samples.kernel("shape"), 2, 3, 4, 5, 6, 7, 128, null, Kernels.arguments(out), null);

        assertArrayEquals(new int[] {2, 3, 4, 5, 6, 7, 128}, DeviceData.ints(out, 7));
    }

    @Test
    void aConfigurationCarriesTheShapeAndAttributes() {
        CUdeviceptr out = DeviceData.zeros(7 * Sizeof.INT);
        CUlaunchAttribute priority = new CUlaunchAttribute();
        priority.id = CU_LAUNCH_ATTRIBUTE_PRIORITY;
        priority.value.priority = -1;
        CUlaunchConfig config = Fixtures.launchConfig(2, priority);
        config.gridDimZ = 4;
        config.blockDimY = 6;
        config.sharedMemBytes = 128;
        config.hStream = TestDevice.stream();

        cuLaunchKernelEx(config, Samples.kernel("shape"), Kernels.arguments(out), null);

        assertArrayEquals(new int[] {2, 1, 4, 1, 6, 1, 128}, DeviceData.ints(out, 7));
    }

    @Test
    void argumentsOfEverySizeArrive() {
        CUdeviceptr out = DeviceData.zeros(4 * Sizeof.DOUBLE);

        Kernels.run(Samples.kernel("mixed"), 1, 1, out, new byte[] {-3}, 0.1, 2.5f, 1L << 40);

        assertArrayEquals(MIXED, DeviceData.doubles(out, 4));
    }

    @Test
    void argumentsArriveThroughExtra() {
        CUdeviceptr out = DeviceData.zeros(4 * Sizeof.DOUBLE);
        ByteBuffer packed = ByteBuffer.allocateDirect(40).order(ByteOrder.nativeOrder());
        packed.putLong(0, Addresses.of(out)).put(8, (byte) -3).putDouble(16, 0.1).putFloat(24, 2.5f);
        packed.putLong(32, 1L << 40);
        Pointer extra = Pointer.to(
                CU_LAUNCH_PARAM_BUFFER_POINTER, Pointer.to(packed),
                CU_LAUNCH_PARAM_BUFFER_SIZE, Pointer.to(new long[] {packed.capacity()}),
                CU_LAUNCH_PARAM_END);

        cuLaunchKernel(Samples.kernel("mixed"), 1, 1, 1, 1, 1, 1, 0, null, null, extra);

        assertArrayEquals(MIXED, DeviceData.doubles(out, 4));
    }

    @Test
    void offsetsCountInPointersAndInArrays() {
        CUdeviceptr data = DeviceData.zeros(3 * Sizeof.INT);
        Pointer arguments = Pointer.to(
                Pointer.to(data.withByteOffset(Sizeof.INT)), Pointer.to(new int[] {5, 6}).withByteOffset(Sizeof.INT));

        cuLaunchKernel(Samples.kernel("add"), 1, 1, 1, 1, 1, 1, 0, null, arguments, null);

        assertArrayEquals(new int[] {0, 6, 0}, DeviceData.ints(data, 3));
    }

    @Test
    void anOffsetInTheListSkipsArguments() {
        CUfunction add = Samples.kernel("add");
        CUdeviceptr data = DeviceData.zeros(Sizeof.INT);
        Pointer arguments = Pointer.to(null, Pointer.to(data), Pointer.to(new int[] {5}));

        cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, arguments.withByteOffset(Sizeof.POINTER), null);

        assertArrayEquals(new int[] {5}, DeviceData.ints(data, 1));
    }

    @Test
    void aListReadsItsArraysAtEachLaunch() {
        CUfunction add = Samples.kernel("add");
        CUdeviceptr data = DeviceData.zeros(Sizeof.INT);
        int[] amount = new int[1];
        Pointer arguments = Pointer.to(Pointer.to(data), Pointer.to(amount));

        for (amount[0] = 1; amount[0] <= 100; amount[0] *= 10) {
            cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, arguments, null);
        }

        assertArrayEquals(new int[] {111}, DeviceData.ints(data, 1));
    }

    @Test
    void tooFewOrTooShortArgumentsAreRefusedByName() {
        CUfunction mixed = Samples.kernel("mixed");
        CUdeviceptr out = DeviceData.zeros(4 * Sizeof.DOUBLE);

        String few = assertThrows(IllegalArgumentException.class, () -> Kernels.run(mixed, 1, 1, out)).getMessage();
        String tooShort = assertThrows(IllegalArgumentException.class,
                () -> Kernels.run(mixed, 1, 1, out, 1, 0.1f, 2.5f, 1L)).getMessage();

        assertTrue(few.contains("mixed"), few);
        assertTrue(Stream.of("mixed", "2", "4", "8").allMatch(tooShort::contains), tooShort);
        assertArrayEquals(new double[4], DeviceData.doubles(out, 4));
    }

    @Test
    void longerAndSurplusArgumentsPass() {
        CUdeviceptr data = DeviceData.zeros(Sizeof.INT);

        Kernels.run(Samples.kernel("add"), 1, 1, data, 5L, 99);

        assertArrayEquals(new int[] {5}, DeviceData.ints(data, 1));
    }

    /** Programs keep one list for all their kernels. This also runs on a driver that cannot count parameters. */
    @Test
    void argumentsThatTheKernelDoesNotTakeMayBeAnything() {
        CUdeviceptr data = DeviceData.zeros(Sizeof.INT);
        Pointer arguments = Pointer.to(Pointer.to(data), Pointer.to(new int[] {5}), null, new Pointer());

        cuLaunchKernel(Samples.kernel("add"), 1, 1, 1, 1, 1, 1, 0, null, arguments, null);

        assertArrayEquals(new int[] {5}, DeviceData.ints(data, 1));
    }

    @Test
    void theCheckFollowsAHandleThatIsReusedAfterAnUnload() {
        CUdeviceptr out = DeviceData.zeros(4 * Sizeof.DOUBLE);
        for (int round = 0; round < 6; round++) {
            CUmodule module = filled(new CUmodule(), loaded -> cuModuleLoadData(loaded, Samples.ptx()));
            if (round % 2 == 0) {
                Samples.assertAdds(Kernels.function(module, "add"));
            } else {
                CUfunction mixed = Kernels.function(module, "mixed");
                assertThrows(IllegalArgumentException.class, () -> Kernels.run(mixed, 1, 1, out, 1));
            }
            cuModuleUnload(module);
        }
    }

    @Test
    void aBlockPastTheKernelsBoundIsRefused() {
        CUfunction reverse = Samples.kernel("reverse");
        CUdeviceptr data = DeviceData.upload(new int[] {1, 2, 3});

        assertFails(CUDA_ERROR_INVALID_VALUE, () -> Kernels.run(reverse, 1, 65, data));
        Kernels.run(reverse, 1, 3, data);

        assertArrayEquals(new int[] {3, 2, 1}, DeviceData.ints(data, 3));
    }

    @Test
    void aCooperativeGridMustFitOnTheDevice() {
        CUfunction shape = Samples.kernel("shape");
        CUdeviceptr out = DeviceData.zeros(7 * Sizeof.INT);
        Pointer arguments = Kernels.arguments(out);

        cuLaunchCooperativeKernel(shape, 2, 3, 4, 5, 6, 7, 128, null, arguments);

        assertArrayEquals(new int[] {2, 3, 4, 5, 6, 7, 128}, DeviceData.ints(out, 7));
        assertFails(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
                () -> cuLaunchCooperativeKernel(shape, 1 << 20, 1, 1, 256, 1, 1, 0, null, arguments));
    }

    @Test
    @NeedsGpu("multi-device launch")
    void aMultiDeviceLaunchRunsOnOneDevice() {
        CUdeviceptr out = DeviceData.zeros(7 * Sizeof.INT);
        CUDA_LAUNCH_PARAMS launch = new CUDA_LAUNCH_PARAMS();
        launch.function = Samples.kernel("shape");
        launch.gridDimX = 2;
        launch.gridDimY = 3;
        launch.gridDimZ = 4;
        launch.blockDimX = 5;
        launch.blockDimY = 6;
        launch.blockDimZ = 7;
        launch.sharedMemBytes = 128;
        launch.hStream = TestDevice.stream();
        launch.kernelParams = Kernels.arguments(out);

        cuLaunchCooperativeKernelMultiDevice(new CUDA_LAUNCH_PARAMS[] {launch}, 1, 0);

        assertArrayEquals(new int[] {2, 3, 4, 5, 6, 7, 128}, DeviceData.ints(out, 7));
    }

    @Test
    @NeedsGpu("the launch functions of CUDA 3")
    @SuppressWarnings("deprecation")
    void theOldLaunchFunctionsTakeTheirShapeFromTheFunction() {
        CUfunction shape = Samples.kernel("shape");
        CUdeviceptr out = DeviceData.zeros(7 * Sizeof.INT);
        cuFuncSetBlockShape(shape, 5, 6, 7);
        cuFuncSetSharedSize(shape, 128);
        cuParamSetv(shape, 0, Pointer.to(out), Sizeof.POINTER);
        cuParamSetSize(shape, Sizeof.POINTER);

        cuLaunch(shape);
        assertArrayEquals(new int[] {1, 1, 1, 5, 6, 7, 128}, DeviceData.ints(out, 7));
        cuLaunchGrid(shape, 2, 3);
        assertArrayEquals(new int[] {2, 3, 1, 5, 6, 7, 128}, DeviceData.ints(out, 7));
        cuLaunchGridAsync(shape, 4, 2, TestDevice.stream());
        assertArrayEquals(new int[] {4, 2, 1, 5, 6, 7, 128}, DeviceData.ints(out, 7));
    }

    @Test
    @NeedsGpu("the launch functions of CUDA 3")
    @SuppressWarnings("deprecation")
    void theOldParameterFunctionsPackArguments() {
        CUfunction mixed = Samples.kernel("mixed");
        CUdeviceptr out = DeviceData.zeros(4 * Sizeof.DOUBLE);
        cuFuncSetBlockShape(mixed, 1, 1, 1);
        cuParamSetv(mixed, 0, Pointer.to(out), Sizeof.POINTER);
        cuParamSeti(mixed, 8, -3);
        cuParamSetv(mixed, align(9, Sizeof.DOUBLE), Pointer.to(new double[] {0.1}), Sizeof.DOUBLE);
        cuParamSetf(mixed, 24, 2.5f);
        cuParamSetv(mixed, 32, Pointer.to(new long[] {1L << 40}), Sizeof.LONG);
        cuParamSetSize(mixed, 40);

        cuLaunch(mixed);

        assertArrayEquals(MIXED, DeviceData.doubles(out, 4));
    }
}
