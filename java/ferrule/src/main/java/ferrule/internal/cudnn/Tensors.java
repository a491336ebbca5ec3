package ferrule.internal.cudnn;

import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_DOUBLE;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.memory.HostPointers;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;

/** What a tensor's or a filter's descriptor says of its memory. */
public final class Tensors {
    private static final Tensors UNKNOWN = new Tensors(-1, new int[0], 0);

    final int dataType;
    final int[] dimensions;
    /** To the end of the last element; 0 if that is not known. */
    private final long bytes;

    private Tensors(int dataType, int[] dimensions, long bytes) {
        this.dataType = dataType;
        this.dimensions = dimensions;
        this.bytes = bytes;
    }

    static void packed(NativePointerObject descriptor, int dataType, int rank, int... dimensions) {
        Notes.put(descriptor, rank == 0 ? UNKNOWN : packed(dataType, Arrays.copyOf(dimensions, rank)));
    }

    static void strided(cudnnTensorDescriptor descriptor, int dataType, int n, int c, int h, int w, int... strides) {
        Notes.put(descriptor, strided(dataType, new int[] {n, c, h, w}, strides));
    }

    static void strided(cudnnTensorDescriptor descriptor, int dataType, int rank, int[] dimensions, int[] strides) {
        Notes.put(descriptor, rank == 0 ? UNKNOWN : strided(dataType, Arrays.copyOf(dimensions, rank), strides));
    }

    /** For descriptors that cuDNN has filled in. */
    static void written(NativePointerObject... descriptors) {
        for (NativePointerObject descriptor : descriptors) {
            Notes.put(descriptor, ask(descriptor));
        }
    }

    /** Asking costs a call and a line in cuDNN's log, so only a descriptor from elsewhere is asked about. */
    static Tensors of(NativePointerObject descriptor) {
        Lifetime lifetime = Notes.lifetimeOf(descriptor);
        Tensors known = lifetime == null ? ask(descriptor) : lifetime.attachment(Tensors.class);
        return known != null ? known : UNKNOWN;
    }

    static long bytes(NativePointerObject descriptor) {
        return of(descriptor).bytes;
    }

    static int element(NativePointerObject descriptor) {
        return ElementSizes.ofValue(of(descriptor).dataType);
    }

    /** The size of a scaling factor. */
    static int scalar(NativePointerObject descriptor) {
        return of(descriptor).dataType == CUDNN_DATA_DOUBLE ? Double.BYTES : Float.BYTES;
    }

    /** Between a tensor of doubles and another, NVIDIA leaves the factor's type open, so cuDNN gets what there is. */
    static int scalar(Pointer factor, NativePointerObject from, NativePointerObject to) {
        int bytes = scalar(to);
        if (bytes == scalar(from)) {
            return bytes;
        }
        return HostPointers.remaining(factor) >= Double.BYTES ? Double.BYTES : Float.BYTES;
    }

    /** 0 for a dimension that it lacks. */
    int dimension(int index) {
        return index < dimensions.length ? dimensions[index] : 0;
    }

    static long product(int[] factors, int from, int to) {
        long product = 1;
        for (int i = from; i < to; i++) {
            product = Check.times(product, factors[i]);
        }
        return product;
    }

    /** The bytes to the end of the last element; 0 if there is none, or if strides go backwards. */
    public static long span(int dataType, long[] dimensions, long[] strides) {
        long last = 0;
        for (int i = 0; i < dimensions.length; i++) {
            last = Check.plus(last, Check.times(dimensions[i] - 1, strides[i]));
        }
        boolean isKnown = last >= 0 && dimensions.length > 0 && !ElementSizes.isVector(dataType);
        return isKnown ? Check.times(Check.plus(last, 1), ElementSizes.of(dataType)) : 0;
    }

    private static Tensors packed(int dataType, int[] dimensions) {
        long elements = product(dimensions, 0, dimensions.length);
        return new Tensors(dataType, dimensions, Check.times(elements, ElementSizes.of(dataType)));
    }

    private static Tensors strided(int dataType, int[] dimensions, int[] strides) {
        int rank = dimensions.length;
        return new Tensors(dataType, dimensions, span(dataType, widened(dimensions, rank), widened(strides, rank)));
    }

    private static long[] widened(int[] numbers, int count) {
        long[] wide = new long[count];
        for (int i = 0; i < count; i++) {
            wide[i] = numbers[i];
        }
        return wide;
    }

    private static Tensors ask(NativePointerObject descriptor) {
        if (Handles.value(descriptor) == 0) {
            return UNKNOWN;
        }
        int most = JCudnn.CUDNN_DIM_MAX;
        int[] type = new int[1];
        int[] rank = new int[1];
        int[] dimensions = new int[most];
        int[] strides = new int[most];
        boolean isFilter = descriptor instanceof cudnnFilterDescriptor;
        int status = isFilter
                ? DescriptorCalls.cudnnGetFilterNdDescriptor((cudnnFilterDescriptor) descriptor, most, type,
                        new int[1], rank, dimensions)
                : DescriptorCalls.cudnnGetTensorNdDescriptor((cudnnTensorDescriptor) descriptor, most, type, rank,
                        dimensions, strides);
        if (status != 0 || rank[0] <= 0 || rank[0] > most) {
            return UNKNOWN;
        }
        dimensions = Arrays.copyOf(dimensions, rank[0]);
        return isFilter ? packed(type[0], dimensions) : strided(type[0], dimensions, strides);
    }
}
