package ferrule.internal.cudnn;

import static jcuda.jcudnn.cudnnRNNDataLayout.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.memory.HostPointers;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnSeqDataAxis;
import jcuda.jcudnn.cudnnSeqDataDescriptor;

/** What the descriptor of an RNN's or an attention layer's sequences says of their memory. */
final class Sequences {
    private static final Sequences UNKNOWN = new Sequences(-1, 0, 0, new IntSummaryStatistics());

    private final int dataType;
    private final long bytes;
    /** The time steps that there is room for. */
    private final int steps;
    private final long count;
    private final int longest;

    private Sequences(int dataType, long elements, int steps, IntSummaryStatistics lengths) {
        this.dataType = dataType;
        this.bytes = Check.times(elements, ElementSizes.of(dataType));
        this.steps = steps;
        this.count = lengths.getCount();
        this.longest = Math.max(0, lengths.getMax());
    }

    static void setRnnData(cudnnRNNDataDescriptor descriptor, int dataType, int layout, int steps, int batch,
            int vector, int[] lengths) {
        IntSummaryStatistics summary = summarize(lengths, batch);
        long vectors = layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED ? summary.getSum() : (long) steps * batch;
        Notes.put(descriptor, new Sequences(dataType, Check.times(vectors, vector), steps, summary));
    }

    static void setSeqData(cudnnSeqDataDescriptor descriptor, int dataType, int rank, int[] dimensions, long count,
            int[] lengths) {
        Notes.put(descriptor, rank == 0 ? UNKNOWN : new Sequences(dataType, Tensors.product(dimensions, 0, rank),
                dimensions[cudnnSeqDataAxis.CUDNN_SEQDATA_TIME_DIM], summarize(lengths, count)));
    }

    static long bytes(NativePointerObject descriptor) {
        return of(descriptor).bytes;
    }

    /** How many sequences there are. */
    static long count(NativePointerObject descriptor) {
        return of(descriptor).count;
    }

    /** The size of the value that fills the padding. Where the type is not known, all that may be part of it. */
    static long element(NativePointerObject descriptor, Pointer value) {
        int known = ElementSizes.of(of(descriptor).dataType);
        return known > 0 || value == null ? known : Math.max(1, Math.min(Double.BYTES, HostPointers.remaining(value)));
    }

    /** One bound of the attention window of each time step, or up to {@code step} if that is not negative. */
    static long window(Frame frame, int[] bounds, String name, cudnnSeqDataDescriptor queries, int step) {
        Sequences sequences = of(queries);
        Check.length(bounds.length, step < 0 ? sequences.longest : step + 1L, frame.function(), name);
        // cuDNN may copy a bound for every step that there is room for.
        long at = frame.allocate((Math.max(bounds.length, sequences.steps) + 1L) * Integer.BYTES);
        NativeMemory.fromArray(at, bounds, 0, (long) bounds.length * Integer.BYTES);
        return at;
    }

    private static Sequences of(NativePointerObject descriptor) {
        return Notes.of(descriptor, Sequences.class, UNKNOWN);
    }

    private static IntSummaryStatistics summarize(int[] lengths, long count) {
        return lengths == null ? new IntSummaryStatistics()
                : Arrays.stream(lengths, 0, (int) count).summaryStatistics();
    }
}
