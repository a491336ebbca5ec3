package ferrule.internal.cufft;

import static jcuda.jcufft.cufftResult.*;
import static jcuda.jcufft.cufftType.*;

import ferrule.internal.core.Check;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.LibraryContext;
import ferrule.internal.staging.StagedCopy;
import java.lang.reflect.Array;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;

/** The transforms of Java arrays: allocate, copy, transform, copy back. */
public final class ArrayTransforms {
    private interface Transform {
        int run(Pointer input, Pointer output);
    }

    private final String function;
    private final int type;
    private final NativePointerObject plan;
    private final CUdeviceptr deviceInput = new CUdeviceptr();
    private final CUdeviceptr deviceOutput = new CUdeviceptr();

    private ArrayTransforms(String function, int type, cufftHandle plan) {
        this.function = function;
        this.type = type;
        this.plan = Plans.handleOf(plan);
    }

    public static int cufftExecC2C(cufftHandle plan, float[] cIdata, float[] cOdata, int direction) {
        return new ArrayTransforms("cufftExecC2C", CUFFT_C2C, plan).run(cIdata, "cIdata", cOdata, "cOdata",
                (in, out) -> TransformCalls.cufftExecC2C(plan, in, out, direction));
    }

    public static int cufftExecR2C(cufftHandle plan, float[] rIdata, float[] cOdata) {
        return new ArrayTransforms("cufftExecR2C", CUFFT_R2C, plan).run(rIdata, "rIdata", cOdata, "cOdata",
                (in, out) -> TransformCalls.cufftExecR2C(plan, in, out));
    }

    public static int cufftExecC2R(cufftHandle plan, float[] cIdata, float[] rOdata) {
        return new ArrayTransforms("cufftExecC2R", CUFFT_C2R, plan).run(cIdata, "cIdata", rOdata, "rOdata",
                (in, out) -> TransformCalls.cufftExecC2R(plan, in, out));
    }

    public static int cufftExecZ2Z(cufftHandle plan, double[] cIdata, double[] cOdata, int direction) {
        return new ArrayTransforms("cufftExecZ2Z", CUFFT_Z2Z, plan).run(cIdata, "cIdata", cOdata, "cOdata",
                (in, out) -> TransformCalls.cufftExecZ2Z(plan, in, out, direction));
    }

    public static int cufftExecD2Z(cufftHandle plan, double[] rIdata, double[] cOdata) {
        return new ArrayTransforms("cufftExecD2Z", CUFFT_D2Z, plan).run(rIdata, "rIdata", cOdata, "cOdata",
                (in, out) -> TransformCalls.cufftExecD2Z(plan, in, out));
    }

    public static int cufftExecZ2D(cufftHandle plan, double[] cIdata, double[] rOdata) {
        return new ArrayTransforms("cufftExecZ2D", CUFFT_Z2D, plan).run(cIdata, "cIdata", rOdata, "rOdata",
                (in, out) -> TransformCalls.cufftExecZ2D(plan, in, out));
    }

    private int run(Object input, String inputName, Object output, String outputName, Transform transform) {
        Handles.required(plan, function, "plan");
        int inputLength = Array.getLength(Check.required(input, function, inputName));
        int outputLength = Array.getLength(Check.required(output, function, outputName));
        HandleState.beforeWork(plan, function);
        PlanLayout layout = PlanLayout.of(plan);
        if (layout == null) {
            return CUFFT_INVALID_PLAN;
        }
        if (layout.type != type) {
            throw Check.wrong(function, "plan", "was made for " + cufftType.stringFor(layout.type));
        }
        Check.length(inputLength, layout.input, function, inputName);
        Check.length(outputLength, layout.output, function, outputName);
        LibraryContext.ensure();
        try {
            return transform(layout, input, output, transform);
        } finally {
            for (CUdeviceptr memory : new CUdeviceptr[] {deviceInput, deviceOutput}) {
                if (Handles.value(memory) != 0) {
                    MemoryCalls.cuMemFree(memory);
                }
            }
        }
    }

    private int transform(PlanLayout layout, Object input, Object output, Transform transform) {
        // In place, the real side is padded to the length of the complex one.
        boolean inPlace = input == output;
        int elementSize = input instanceof float[] ? Float.BYTES : Double.BYTES;
        long outputBytes = elementSize * (inPlace ? Math.max(layout.input, layout.output) : layout.output);
        int status = upload(deviceInput, input, inPlace ? outputBytes : elementSize * layout.input);
        if (status == 0 && !inPlace) {
            status = upload(deviceOutput, layout.dense ? null : output, outputBytes);
        }
        // A copy may return before its data has arrived, and the plan's stream need not wait for the default one.
        long stream = HandleState.of(plan).stream();
        if (status == 0 && stream != 0) {
            status = DriverNative.cuStreamSynchronize(0);
        }
        if (status != 0) {
            return failure(status);
        }
        CUdeviceptr result = inPlace ? deviceInput : deviceOutput;
        int outcome = transform.run(deviceInput, result);
        if (outcome != CUFFT_SUCCESS) {
            return outcome;
        }
        status = stream == 0 ? 0 : DriverNative.cuStreamSynchronize(stream);
        status = status != 0 ? status : StagedCopy.deviceToArray(output, 0, Handles.value(result), outputBytes);
        return status == 0 ? CUFFT_SUCCESS : failure(status);
    }

    private static int upload(CUdeviceptr memory, Object array, long bytes) {
        int status = MemoryCalls.cuMemAlloc(memory, bytes);
        return status != 0 || array == null ? status : StagedCopy.arrayToDevice(Handles.value(memory), array, 0, bytes);
    }

    private static int failure(int ofDriver) {
        int status = ofDriver == CUresult.CUDA_ERROR_OUT_OF_MEMORY ? CUFFT_ALLOC_FAILED : CUFFT_EXEC_FAILED;
        return LibraryContext.failedInDriver(status, ofDriver);
    }
}
