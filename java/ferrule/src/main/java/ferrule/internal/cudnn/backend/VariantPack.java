package ferrule.internal.cudnn.backend;

import static jcuda.jcudnn.cudnnBackendAttributeName.*;

import ferrule.internal.cudnn.Addresses;
import ferrule.internal.lifetime.Lifetime;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnBackendDescriptor;

/** The memory that a variant pack keeps. As cuDNN's own, it must not be changed while another thread executes it. */
final class VariantPack {
    private static final String OWNER = "variantPack";

    private long[] ids = {};
    /** How a message names each tensor. */
    private String[] names = {};
    private Pointer[] tensors = {};
    private Pointer workspace;
    /** Later versions of cuDNN let a pack replace the shapes of the plan. */
    private boolean mayOverrideShapes;

    private VariantPack() {
    }

    static void set(Lifetime descriptor, int name, long[] numbers, Pointer[] pointers) {
        VariantPack pack = descriptor.attachment(VariantPack.class);
        pack = pack != null ? pack : new VariantPack();
        if (name == CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS) {
            pack.ids = numbers;
            pack.names = Arrays.stream(numbers).mapToObj(id -> "tensor " + id).toArray(String[]::new);
        } else if (name == CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS) {
            pack.tensors = pointers;
        } else if (name == CUDNN_ATTR_VARIANT_PACK_WORKSPACE) {
            pack.workspace = pointers.length == 0 ? null : pointers[0];
        } else {
            pack.mayOverrideShapes = true;
        }
        descriptor.attach(pack);
    }

    /** Throws if memory that the plan uses was freed, or is too small. */
    static void check(cudnnBackendDescriptor descriptor, cudnnBackendDescriptor executionPlan, String function) {
        Lifetime lifetime = Attributes.lifetimeOf(descriptor);
        VariantPack pack = lifetime == null ? null : lifetime.attachment(VariantPack.class);
        if (pack == null) {
            return;
        }
        Operands plan = Operands.of(Attributes.lifetimeOf(executionPlan));
        for (int i = 0; i < Math.min(pack.ids.length, pack.tensors.length); i++) {
            // Nothing is known of a plan that was loaded from its JSON.
            Long bytes = plan.bytes.isEmpty() ? Long.valueOf(0) : plan.bytes.get(pack.ids[i]);
            if (bytes != null) {
                Addresses.checkKept(pack.tensors[i], pack.mayOverrideShapes ? 0 : bytes, function, pack.names[i],
                        OWNER);
            }
        }
        if (plan.workspaceBytes != 0) {
            long bytes = pack.mayOverrideShapes ? 0 : Math.max(0, plan.workspaceBytes);
            Addresses.checkKept(pack.workspace, bytes, function, "the workspace", OWNER);
        }
    }
}
