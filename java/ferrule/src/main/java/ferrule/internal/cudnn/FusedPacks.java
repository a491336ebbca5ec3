package ferrule.internal.cudnn;

import static jcuda.jcudnn.cudnnFusedOps.CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.*;
import static jcuda.jcudnn.cudnnFusedOpsVariantParamLabel.*;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import java.util.HashMap;
import java.util.Map;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnFusedOpsConstParamLabel;
import jcuda.jcudnn.cudnnFusedOpsConstParamPack;
import jcuda.jcudnn.cudnnFusedOpsPlan;
import jcuda.jcudnn.cudnnFusedOpsVariantParamLabel;
import jcuda.jcudnn.cudnnFusedOpsVariantParamPack;
import jcuda.jcudnn.cudnnTensorDescriptor;

/** The attributes of fused operations, where a label says what a pointer is, and what the packs and plans keep. */
@SuppressWarnings("deprecation")
final class FusedPacks {
    /** In each row, a descriptor's label and then those of the memory that it describes. */
    private static final int[][] DESCRIBED = {
        {CUDNN_PARAM_XDESC, CUDNN_PTR_XDATA}, {CUDNN_PARAM_DXDESC, CUDNN_PTR_DXDATA},
        {CUDNN_PARAM_WDESC, CUDNN_PTR_WDATA}, {CUDNN_PARAM_DWDESC, CUDNN_PTR_DWDATA},
        {CUDNN_PARAM_YDESC, CUDNN_PTR_YDATA}, {CUDNN_PARAM_DYDESC, CUDNN_PTR_DYDATA},
        {CUDNN_PARAM_ZDESC, CUDNN_PTR_ZDATA}, {CUDNN_PARAM_DZDESC, CUDNN_PTR_DZDATA},
        {CUDNN_PARAM_YSTATS_DESC, CUDNN_PTR_YSUM, CUDNN_PTR_YSQSUM},
        {CUDNN_PARAM_BN_EQSCALEBIAS_DESC, CUDNN_PTR_BN_EQSCALE, CUDNN_PTR_BN_EQBIAS},
        {CUDNN_PARAM_BN_Z_EQSCALEBIAS_DESC, CUDNN_PTR_BN_Z_EQSCALE, CUDNN_PTR_BN_Z_EQBIAS},
        {CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC, CUDNN_PTR_BN_SCALE, CUDNN_PTR_BN_BIAS, CUDNN_PTR_BN_SAVED_MEAN,
            CUDNN_PTR_BN_SAVED_INVSTD, CUDNN_PTR_BN_RUNNING_MEAN, CUDNN_PTR_BN_RUNNING_VAR, CUDNN_PTR_BN_DSCALE,
            CUDNN_PTR_BN_DBIAS},
        {CUDNN_PARAM_ACTIVATION_BITMASK_DESC}, {CUDNN_PARAM_ACTIVATION_DESC}, {CUDNN_PARAM_CONV_DESC},
    };
    private static final FusedPacks EMPTY = new FusedPacks();

    /** Of a constant pack or a plan, by the label of the memory. */
    private final Map<Integer, Long> bytes = new HashMap<>();
    /** Of a variant pack. */
    private final Map<Integer, Pointer> memory = new HashMap<>();
    /** Of a constant pack. */
    private int operation = -1;

    private FusedPacks() {
    }

    static void created(cudnnFusedOpsConstParamPack pack, int operation) {
        FusedPacks fresh = new FusedPacks();
        fresh.operation = operation;
        Notes.put(pack, fresh);
    }

    /** cuDNN refuses the other operations without their descriptors, but crashes on this one. */
    static void checkComplete(cudnnFusedOpsConstParamPack pack, String function) {
        FusedPacks known = Notes.of(pack, FusedPacks.class, EMPTY);
        for (int label : new int[] {CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC, CUDNN_PARAM_BN_EQSCALEBIAS_DESC}) {
            if (known.operation == CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE
                    && known.bytes.getOrDefault(rowOf(label)[1], 0L) == 0) {
                throw Check.wrong(function, "constPack", "lacks " + cudnnFusedOpsConstParamLabel.stringFor(label));
            }
        }
    }

    /** C takes a descriptor itself, which a {@code Pointer} can only hold in a list or as a bare address. */
    static long constant(Frame frame, int label, Pointer value, boolean isWritten) {
        if (rowOf(label) == null) {
            return isWritten ? MemoryPlace.HOST.destination(frame, value, "param", Integer.BYTES)
                    : MemoryPlace.HOST.source(frame, value, "param", Integer.BYTES);
        }
        if (value == null || MemoryKind.ADDRESS.is(value)) {
            return Pointers.device(value, frame.function(), "param");
        }
        NativePointerObject[] list = Pointers.list(value);
        if (list == null || list.length != 1 || Internals.OF.offset(value) != 0 || list[0] instanceof Pointer) {
            throw Check.wrong(frame.function(), "param", "is " + MemoryKind.of(value) + ", but this label takes one"
                    + " descriptor; pass Pointer.to(descriptor)");
        }
        return Handles.optional(list[0], frame.function(), "param");
    }

    /** The pack copies the descriptor. */
    static void constantSet(cudnnFusedOpsConstParamPack pack, int label, long value) {
        int[] row = rowOf(label);
        if (row != null && row.length > 1) {
            FusedPacks changed = copyOf(pack);
            long size = Tensors.bytes(tensor(label, value));
            for (int i = 1; i < row.length; i++) {
                changed.bytes.put(row[i], size);
            }
            Notes.put(pack, changed);
        }
    }

    static void constantRead(int label, long value) {
        if (rowOf(label) != null && label != CUDNN_PARAM_ACTIVATION_DESC && label != CUDNN_PARAM_CONV_DESC) {
            Tensors.written(tensor(label, value));
        }
    }

    static long variant(Frame frame, int label, Pointer value) {
        return isMemory(label) ? MemoryPlace.onDevice(value, frame.function(), "ptr")
                : MemoryPlace.HOST.source(frame, value, "ptr", variantBytes(label));
    }

    static int variantBytes(int label) {
        return isMemory(label) || label == CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES ? Abi.WORD : Long.BYTES;
    }

    static void variantSet(cudnnFusedOpsVariantParamPack pack, int label, Pointer value) {
        if (isMemory(label)) {
            FusedPacks changed = copyOf(pack);
            changed.memory.put(label, value == null ? null : value.withByteOffset(0));
            Notes.put(pack, changed);
        }
    }

    static void planned(cudnnFusedOpsPlan plan, cudnnFusedOpsConstParamPack pack, long workspaceBytes) {
        FusedPacks planned = copyOf(pack);
        planned.bytes.put(CUDNN_PTR_WORKSPACE, workspaceBytes);
        Notes.put(plan, planned);
    }

    /** Memory that the plan has no descriptor for is not used. */
    static void check(cudnnFusedOpsPlan plan, cudnnFusedOpsVariantParamPack pack, String function) {
        Map<Integer, Long> needed = Notes.of(plan, FusedPacks.class, EMPTY).bytes;
        for (Map.Entry<Integer, Pointer> each : Notes.of(pack, FusedPacks.class, EMPTY).memory.entrySet()) {
            long size = needed.getOrDefault(each.getKey(), 0L);
            if (size > 0) {
                String name = cudnnFusedOpsVariantParamLabel.stringFor(each.getKey());
                Addresses.checkKept(each.getValue(), size, function, name, "varPack");
            }
        }
    }

    private static boolean isMemory(int label) {
        return label < CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES;
    }

    private static int[] rowOf(int label) {
        for (int[] row : DESCRIBED) {
            if (row[0] == label) {
                return row;
            }
        }
        return null;
    }

    private static NativePointerObject tensor(int label, long value) {
        NativePointerObject descriptor = label == CUDNN_PARAM_WDESC || label == CUDNN_PARAM_DWDESC
                ? new cudnnFilterDescriptor() : new cudnnTensorDescriptor();
        return Handles.found(descriptor, descriptor.getClass(), value);
    }

    private static FusedPacks copyOf(NativePointerObject pack) {
        FusedPacks known = Notes.of(pack, FusedPacks.class, EMPTY);
        FusedPacks copy = new FusedPacks();
        copy.operation = known.operation;
        copy.bytes.putAll(known.bytes);
        copy.memory.putAll(known.memory);
        return copy;
    }
}
