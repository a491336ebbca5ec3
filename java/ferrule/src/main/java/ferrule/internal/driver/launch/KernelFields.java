package ferrule.internal.driver.launch;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.driver.launch.codecs.CUlaunchAttributeCodec;
import ferrule.internal.driver.launch.codecs.CUlaunchConfigCodec;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.Pointers;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_LAUNCH_PARAMS;
import jcuda.driver.CUlaunchAttributeID;
import jcuda.driver.CUlaunchConfig;

/** Kernel arguments and launch results that lie in the fields of a struct. */
public final class KernelFields {
    private KernelFields() {
    }

    public static int align(int value, int alignment) {
        return (value + alignment - 1) & -alignment;
    }

    public static long writeKernelParams(Frame frame, CUDA_KERNEL_NODE_PARAMS node) {
        return KernelArguments.lower(frame, kernelOf(frame, node), node.kernelParams, node.extra);
    }

    public static long writeKernelParams(Frame frame, CUDA_LAUNCH_PARAMS launch) {
        return KernelArguments.lower(frame, launch.function, launch.kernelParams, null);
    }

    public static long writeExtra(Frame frame, CUDA_KERNEL_NODE_PARAMS node) {
        return PackedArguments.lower(frame, kernelOf(frame, node), node.extra);
    }

    public static void readKernelParams(Frame frame, CUDA_KERNEL_NODE_PARAMS node, long table) {
        node.kernelParams = copyArguments(frame, kernelOf(frame, node), table);
    }

    public static void readKernelParams(Frame frame, CUDA_LAUNCH_PARAMS launch, long table) {
        launch.kernelParams = copyArguments(frame, launch.function, table);
    }

    public static void readExtra(Frame frame, CUDA_KERNEL_NODE_PARAMS node, long address) {
        node.extra = PackedArguments.read(frame, address);
    }

    /** A launch that a graph captures can yield the handle of a node that kernels may update. */
    static void readResults(Frame frame, long configAt, CUlaunchConfig config) {
        for (int i = 0; i < config.numAttrs; i++) {
            if (config.attrs[i].id == CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE) {
                long attributes = frame.getWord(configAt + CUlaunchConfigCodec.AT_attrs);
                CUlaunchAttributeCodec.readResults(frame, attributes + (long) i * CUlaunchAttributeCodec.SIZE,
                        config.attrs[i]);
            }
        }
    }

    private static NativePointerObject kernelOf(Frame frame, CUDA_KERNEL_NODE_PARAMS node) {
        if (Handles.value(node.func) != 0) {
            return node.func;
        }
        Handles.optional(node.kern, frame.function(), "kern");
        return node.kern;
    }

    /** Copies each value to a {@code byte[]}, since the node's own memory goes with its next change. */
    private static Pointer copyArguments(Frame frame, NativePointerObject kernel, long table) {
        int[] sizes = table == 0 ? null : KernelSignature.of(kernel).sizes;
        if (sizes == null) {
            return Pointers.found(new Pointer(), table);
        }
        long copy = frame.copyOf(table, (long) sizes.length * Abi.WORD);
        Pointer[] arguments = new Pointer[sizes.length];
        for (int i = 0; i < sizes.length; i++) {
            arguments[i] = Pointer.to(NativeMemory.bytesAt(frame.getWord(copy + (long) i * Abi.WORD), sizes[i]));
        }
        return Pointer.to(arguments);
    }
}
