package ferrule.internal.driver.launch;

import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.loader.CudaLibrary;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.driver.CUfunction;
import jcuda.driver.CUkernel;
import jcuda.driver.CUresult;

/**
 * The sizes of a kernel's parameters. They are asked for once and kept on the function's lifetime, not under its
 * value, which the driver reuses after an unload.
 */
public final class KernelSignature {
    /** CUDA's limit on a kernel's parameters. */
    public static final int MOST_BYTES = 32764;

    private static final KernelSignature UNKNOWN = new KernelSignature(null, 0);
    /** Drivers before 12.4 cannot say. */
    private static final boolean AVAILABLE = CudaLibrary.DRIVER.hasSymbol("cuFuncGetParamInfo");

    /** Null if the driver cannot say. */
    public final int[] sizes;
    /** Where the last parameter ends. */
    final int packedBytes;

    private KernelSignature(int[] sizes, int packedBytes) {
        this.sizes = sizes;
        this.packedBytes = packedBytes;
    }

    /** {@code kernel} is a live {@code CUfunction} or {@code CUkernel}, or the null handle. */
    public static KernelSignature of(NativePointerObject kernel) {
        Lifetime lifetime = Handles.known(kernel);
        KernelSignature known = lifetime == null ? null : lifetime.attachment(KernelSignature.class);
        return known != null ? known : learn(kernel);
    }

    private static KernelSignature learn(NativePointerObject kernel) {
        if (!AVAILABLE || Handles.value(kernel) == 0) {
            return UNKNOWN;
        }
        Lifetime lifetime = lifetimeOf(kernel);
        KernelSignature known = lifetime == null ? null : lifetime.attachment(KernelSignature.class);
        if (known != null) {
            return known;
        }
        KernelSignature signature = ask(Handles.value(kernel), isLibraryKernel(kernel));
        if (lifetime != null && signature != UNKNOWN) {
            lifetime.attach(signature);
        }
        return signature;
    }

    private static Lifetime lifetimeOf(NativePointerObject kernel) {
        Lifetime function = Handles.known(kernel, CUfunction.class);
        return function != null ? function : Handles.known(kernel, CUkernel.class);
    }

    private static boolean isLibraryKernel(NativePointerObject kernel) {
        Lifetime lifetime = lifetimeOf(kernel);
        return kernel instanceof CUkernel || lifetime != null && lifetime.kind == CUkernel.class;
    }

    private static KernelSignature ask(long kernel, boolean ofLibrary) {
        try (Frame frame = Frame.open("cuFuncGetParamInfo")) {
            long offsetAt = frame.slot();
            long sizeAt = frame.slot();
            int[] sizes = new int[16];
            int end = 0;
            for (int count = 0; count <= MOST_BYTES; count++) {
                int status = ofLibrary ? DriverNative.cuKernelGetParamInfo(kernel, count, offsetAt, sizeAt)
                        : DriverNative.cuFuncGetParamInfo(kernel, count, offsetAt, sizeAt);
                if (status != 0) {
                    // The only way to learn the count is to ask past it.
                    boolean pastLast = status == CUresult.CUDA_ERROR_INVALID_VALUE;
                    return pastLast ? new KernelSignature(Arrays.copyOf(sizes, count), end) : UNKNOWN;
                }
                if (count == sizes.length) {
                    sizes = Arrays.copyOf(sizes, 2 * count);
                }
                sizes[count] = (int) frame.getWord(sizeAt);
                end = (int) frame.getWord(offsetAt) + sizes[count];
            }
            return UNKNOWN;
        }
    }

    /** For messages. */
    static String nameOf(NativePointerObject kernel) {
        if (!AVAILABLE) {
            return "the kernel";
        }
        try (Frame frame = Frame.open("cuFuncGetName")) {
            long at = frame.slot();
            int status = isLibraryKernel(kernel) ? DriverNative.cuKernelGetName(at, Handles.value(kernel))
                    : DriverNative.cuFuncGetName(at, Handles.value(kernel));
            return status == 0 ? "kernel " + Strings.read(frame.getWord(at)) : "the kernel";
        }
    }
}
