package ferrule.internal.cudnn.backend;

import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG;
import static jcuda.jcudnn.cudnnBackendAttributeName.CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE;
import static jcuda.jcudnn.cudnnBackendAttributeType.CUDNN_TYPE_INT64;

import ferrule.internal.lifetime.Lifetime;
import java.util.HashMap;
import java.util.Map;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnBackendDescriptor;

/**
 * The tensors that a descriptor reaches. They are handed up from operation to graph, engine, configuration and plan,
 * each of which copies what it is given.
 */
final class Operands {
    static final long UNKNOWN = -1;

    /** The bytes of each tensor by its unique id; 0 if they are not known. */
    final Map<Long, Long> bytes = new HashMap<>();
    /** Of a finalized plan. */
    volatile long workspaceBytes = UNKNOWN;

    /** Setting an attribute again replaces what it brought. */
    private final Map<Integer, Map<Long, Long>> byAttribute = new HashMap<>();

    private Operands() {
    }

    /** A child is null if it came from elsewhere. */
    static void set(Lifetime parent, int name, Lifetime... children) {
        Map<Long, Long> reached = new HashMap<>();
        for (Lifetime child : children) {
            TensorShape tensor = child == null ? null : child.attachment(TensorShape.class);
            if (tensor != null && !tensor.isVirtual()) {
                reached.merge(tensor.id(), tensor.bytes(), Math::min);
            }
            addAll(of(child).bytes, reached);
        }
        Operands changed = new Operands();
        changed.byAttribute.putAll(of(parent).byAttribute);
        changed.byAttribute.put(name, reached);
        changed.byAttribute.values().forEach(each -> addAll(each, changed.bytes));
        parent.attach(changed);
    }

    static void finalized(cudnnBackendDescriptor descriptor) {
        Operands operands = of(Attributes.lifetimeOf(descriptor));
        long[] size = {UNKNOWN};
        if (operands.byAttribute.containsKey(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG)) {
            BackendCalls.cudnnBackendGetAttribute(descriptor, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                    CUDNN_TYPE_INT64, 1, new long[1], Pointer.to(size));
            operands.workspaceBytes = size[0];
        }
    }

    static Operands of(Lifetime descriptor) {
        Operands known = descriptor == null ? null : descriptor.attachment(Operands.class);
        return known != null ? known : new Operands();
    }

    private static void addAll(Map<Long, Long> from, Map<Long, Long> to) {
        from.forEach((id, size) -> to.merge(id, size, Math::min));
    }
}
