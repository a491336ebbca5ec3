package ferrule.internal.cusparse;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HandleState;
import jcuda.NativePointerObject;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseSpMMOpPlan;

/** The handle and the matrices of a plan, which {@code cusparseSpMMOp} uses without being given them. */
final class ProductPlan {
    private static final String[] NAMES = {"the plan's matA", "the plan's matB", "the plan's matC"};

    private final cusparseHandle handle;
    private final Descriptor[] matrices;

    private ProductPlan(cusparseHandle handle, Descriptor... matrices) {
        this.handle = Handles.copy(handle, new cusparseHandle());
        this.matrices = matrices;
    }

    static void created(cusparseSpMMOpPlan plan, cusparseHandle handle, NativePointerObject a, NativePointerObject b,
            NativePointerObject c) {
        HandleState.ofOrNew(plan).detail =
                new ProductPlan(handle, Descriptor.of(a), Descriptor.of(b), Descriptor.of(c));
    }

    static void check(cusparseSpMMOpPlan plan, String function) {
        HandleState state = HandleState.of(plan);
        if (state != null) {
            ProductPlan known = (ProductPlan) state.detail;
            Handles.optional(known.handle, function, "the plan's handle");
            HandleState.beforeWork(known.handle, function);
            for (int i = 0; i < NAMES.length; i++) {
                known.matrices[i].check(function, NAMES[i]);
            }
        }
    }
}
