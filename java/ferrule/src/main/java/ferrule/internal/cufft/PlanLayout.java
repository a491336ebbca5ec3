package ferrule.internal.cufft;

import static jcuda.jcufft.cufftType.*;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.LibraryContext;
import java.util.Arrays;
import jcuda.NativePointerObject;

/** How many floats or doubles a plan reads and writes. cuFFT does not tell, so this is noted when it is made. */
final class PlanLayout {
    final int type;
    final long input;
    final long output;
    /** False if the layout may leave gaps in the output. */
    final boolean dense;

    private PlanLayout(int type, long inputElements, long outputElements, boolean dense) {
        this.type = type;
        this.input = Check.times(inputElements, hasRealInput(type) ? 1 : 2);
        this.output = Check.times(outputElements, hasRealOutput(type) ? 1 : 2);
        this.dense = dense;
    }

    /** Null if no plan was made through Ferrule. */
    static PlanLayout of(NativePointerObject plan) {
        HandleState state = HandleState.of(plan);
        return state == null ? null : (PlanLayout) state.detail;
    }

    /** In the plan's own real or complex numbers; 0 if it is not known. */
    static long inputElements(NativePointerObject plan) {
        PlanLayout layout = of(plan);
        return layout == null ? 0 : layout.input / (hasRealInput(layout.type) ? 1 : 2);
    }

    static long outputElements(NativePointerObject plan) {
        PlanLayout layout = of(plan);
        return layout == null ? 0 : layout.output / (hasRealOutput(layout.type) ? 1 : 2);
    }

    /** The size of the work area; 0 before the plan is made. */
    static long workBytes(NativePointerObject plan) {
        if (of(plan) == null) {
            return 0;
        }
        LibraryContext.follow();
        try (Frame frame = Frame.open("cufftGetSize")) {
            long at = frame.slot();
            return CufftNative.cufftGetSize((int) Handles.value(plan), at) == 0 ? frame.getWord(at) : 0;
        }
    }

    static void basic(NativePointerObject plan, int type, long batch, long... sizes) {
        long input = Arrays.stream(stored(sizes, hasRealOutput(type))).reduce(batch, Check::times);
        long output = Arrays.stream(stored(sizes, hasRealInput(type))).reduce(batch, Check::times);
        HandleState.ofOrNew(plan).detail = new PlanLayout(type, input, output, true);
    }

    static void many(NativePointerObject plan, int rank, int[] n, int[] inembed, int istride, int idist,
            int[] onembed, int ostride, int odist, int type, int batch) {
        many(plan, rank, widened(n), widened(inembed), istride, idist, widened(onembed), ostride, odist, type, batch);
    }

    static void many(NativePointerObject plan, int rank, long[] n, long[] inembed, long istride, long idist,
            long[] onembed, long ostride, long odist, int type, long batch) {
        long[] sizes = n == null ? new long[0] : Arrays.copyOf(n, rank);
        if (inembed == null || onembed == null) {
            basic(plan, type, batch, sizes);
            return;
        }
        long input = span(stored(sizes, hasRealOutput(type)), inembed, istride, idist, batch);
        long output = span(stored(sizes, hasRealInput(type)), onembed, ostride, odist, batch);
        HandleState.ofOrNew(plan).detail = new PlanLayout(type, input, output, false);
    }

    /** The spectrum of real data is symmetric, so only half of its last dimension is stored. */
    private static long[] stored(long[] sizes, boolean halved) {
        long[] stored = sizes.clone();
        if (halved && stored.length > 0) {
            stored[stored.length - 1] = stored[stored.length - 1] / 2 + 1;
        }
        return stored;
    }

    /** The index past the last element of the last signal. */
    private static long span(long[] sizes, long[] embedding, long stride, long distance, long batch) {
        long last = 0;
        for (int i = 0; i < sizes.length; i++) {
            last = Check.plus(i == 0 ? 0 : Check.times(last, embedding[i]), sizes[i] - 1);
        }
        return Check.plus(Check.plus(batch == 1 ? 0 : Check.times(batch - 1, distance), Check.times(last, stride)), 1);
    }

    private static long[] widened(int[] values) {
        return values == null ? null : Arrays.stream(values).asLongStream().toArray();
    }

    private static boolean hasRealInput(int type) {
        return type == CUFFT_R2C || type == CUFFT_D2Z;
    }

    private static boolean hasRealOutput(int type) {
        return type == CUFFT_C2R || type == CUFFT_Z2D;
    }
}
