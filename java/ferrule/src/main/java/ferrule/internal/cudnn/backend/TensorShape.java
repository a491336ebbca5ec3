package ferrule.internal.cudnn.backend;

import static jcuda.jcudnn.cudnnBackendAttributeName.*;

import ferrule.internal.cudnn.Tensors;
import ferrule.internal.lifetime.Lifetime;
import java.util.HashMap;
import java.util.Map;

/** The attributes of a backend tensor. It does not change once it is attached. */
final class TensorShape {
    private final Map<Integer, long[]> attributes = new HashMap<>();

    private TensorShape() {
    }

    static void set(Lifetime tensor, int name, long[] values) {
        TensorShape former = tensor.attachment(TensorShape.class);
        TensorShape changed = new TensorShape();
        if (former != null) {
            changed.attributes.putAll(former.attributes);
        }
        changed.attributes.put(name, values);
        tensor.attach(changed);
    }

    long id() {
        return first(CUDNN_ATTR_TENSOR_UNIQUE_ID, 0);
    }

    /** Whether it lies between two operations, and so has no memory. */
    boolean isVirtual() {
        return first(CUDNN_ATTR_TENSOR_IS_VIRTUAL, 0) != 0;
    }

    /** 0 unless its strides alone say where each element is. */
    long bytes() {
        long[] dimensions = attributes.get(CUDNN_ATTR_TENSOR_DIMENSIONS);
        long[] strides = attributes.get(CUDNN_ATTR_TENSOR_STRIDES);
        // The later attributes are of ragged tensors, or unknown here.
        boolean isPlain = first(CUDNN_ATTR_TENSOR_VECTOR_COUNT, 1) == 1
                && first(CUDNN_ATTR_TENSOR_REORDERING_MODE, 0) == 0
                && attributes.keySet().stream().allMatch(name -> name <= CUDNN_ATTR_TENSOR_REORDERING_MODE);
        return isPlain && dimensions != null && strides != null && dimensions.length == strides.length
                ? Tensors.span((int) first(CUDNN_ATTR_TENSOR_DATA_TYPE, -1), dimensions, strides) : 0;
    }

    private long first(int name, long otherwise) {
        long[] values = attributes.get(name);
        return values == null || values.length == 0 ? otherwise : values[0];
    }
}
