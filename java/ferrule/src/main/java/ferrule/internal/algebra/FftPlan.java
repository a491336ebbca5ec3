package ferrule.internal.algebra;

import static jcuda.jcufft.cufftType.*;

import ferrule.internal.core.Frame;
import ferrule.internal.cufft.CufftErrors;
import ferrule.internal.cufft.CufftNative;
import ferrule.internal.loader.CudaLibrary;
import jcuda.jcufft.JCufft;

/** A cuFFT plan that has no work area of its own. Every method needs the context to be current. */
final class FftPlan {
    final long workBytes;

    private final int handle;

    FftPlan(Transform transform) {
        CudaLibrary.CUFFT.require();
        try (Frame frame = Frame.open("cufftCreate")) {
            long at = frame.slot();
            check(CufftNative.cufftCreate(at), "cufftCreate");
            handle = frame.getInt(at);
            try {
                check(CufftNative.cufftSetAutoAllocation(handle, 0), "cufftSetAutoAllocation");
                workBytes = make(frame, transform);
            } catch (RuntimeException e) {
                destroy();
                throw e;
            }
        }
    }

    private long make(Frame frame, Transform transform) {
        FftShape shape = transform.shape;
        int rank = shape.plannedSizes.length;
        long sizes = frame.reserve((long) Long.BYTES * rank);
        for (int i = 0; i < rank; i++) {
            frame.putLong(sizes + (long) Long.BYTES * i, shape.plannedSizes[i]);
        }
        long work = frame.slot();
        check(CufftNative.cufftMakePlanMany64(handle, rank, sizes, 0, 1, shape.numbers(transform.isInverse), 0, 1,
                shape.numbers(!transform.isInverse), transform.kind(), transform.batch, work), "cufftMakePlanMany64");
        return frame.getWord(work);
    }

    void run(long stream, Transform transform, long input, long output, long workArea) {
        try {
            check(CufftNative.cufftSetStream(handle, stream), "cufftSetStream");
            check(CufftNative.cufftSetWorkArea(handle, workArea), "cufftSetWorkArea");
            execute(transform, input, output);
        } finally {
            // The stream of a capture ends before the plan does.
            CufftNative.cufftSetStream(handle, 0);
        }
    }

    private void execute(Transform transform, long input, long output) {
        int direction = transform.isInverse ? JCufft.CUFFT_INVERSE : JCufft.CUFFT_FORWARD;
        switch (transform.kind()) {
            case CUFFT_C2C:
                check(CufftNative.cufftExecC2C(handle, input, output, direction), "cufftExecC2C");
                break;
            case CUFFT_R2C:
                check(CufftNative.cufftExecR2C(handle, input, output), "cufftExecR2C");
                break;
            case CUFFT_C2R:
                check(CufftNative.cufftExecC2R(handle, input, output), "cufftExecC2R");
                break;
            case CUFFT_Z2Z:
                check(CufftNative.cufftExecZ2Z(handle, input, output, direction), "cufftExecZ2Z");
                break;
            case CUFFT_D2Z:
                check(CufftNative.cufftExecD2Z(handle, input, output), "cufftExecD2Z");
                break;
            default:
                check(CufftNative.cufftExecZ2D(handle, input, output), "cufftExecZ2D");
        }
    }

    void destroy() {
        CufftNative.cufftDestroy(handle);
    }

    private static void check(int status, String function) {
        if (status != 0) {
            CufftErrors.failed(status, function, true);
        }
    }
}
