package ferrule.internal.nvptxcompiler;

import static ferrule.internal.nvptxcompiler.PtxCompilerNative.*;

import ferrule.internal.core.DeepStack;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.core.Texts;
import ferrule.internal.driver.code.Image;
import ferrule.internal.loader.CudaLibrary;
import java.util.List;
import java.util.stream.Stream;

/** One run of nvJitLink on one PTX input. */
final class JitLink {
    private static final int INPUT_PTX = 2;
    private static final int ERROR_UNRECOGNIZED_OPTION = 1;

    private interface Getter {
        int get(long linker, long into);
    }

    /** Whether the library has only the names with a version in them. */
    private final boolean old = !CudaLibrary.NVJITLINK.hasSymbol("nvJitLinkCreate");
    private final Frame frame;
    private long linker;
    private boolean refusedAnOption;

    private JitLink(Frame frame) {
        this.frame = frame;
    }

    /** A linker keeps state with its thread, and crashes unless it ends on the thread that it ran on. */
    static Compilation run(Image ptx, List<String> options, String function) {
        return DeepStack.call(() -> runHere(ptx, options, function));
    }

    private static Compilation runHere(Image ptx, List<String> options, String function) {
        try (Frame frame = Frame.open(function)) {
            // A hit in nvJitLink's cache would come without the compiler's log. Early releases lack the option.
            JitLink link = new JitLink(frame);
            Compilation uncached = link.compile(ptx, Stream.concat(options.stream(), Stream.of("-no-cache")));
            return link.refusedAnOption ? new JitLink(frame).compile(ptx, options.stream()) : uncached;
        }
    }

    private Compilation compile(Image ptx, Stream<String> given) {
        String[] options = given.toArray(String[]::new);
        long optionsAt = Strings.lowerAll(frame, options, "compileOptions", options.length);
        long data = ptx.lower(frame);
        long name = Strings.lower(frame, "input.ptx", "name");
        long linkerAt = frame.slot();
        int status = old ? __nvJitLinkCreate_12_0(linkerAt, options.length, optionsAt)
                : nvJitLinkCreate(linkerAt, options.length, optionsAt);
        refusedAnOption = status == ERROR_UNRECOGNIZED_OPTION;
        // A linker that refuses its options is still made, to hold the log.
        linker = frame.getWord(linkerAt);
        if (linker == 0) {
            return Compilation.failed("nvJitLink could not start; its status is " + status + ".");
        }
        try {
            if (status == 0) {
                status = old ? __nvJitLinkAddData_12_0(linker, INPUT_PTX, data, ptx.size(), name)
                        : nvJitLinkAddData(linker, INPUT_PTX, data, ptx.size(), name);
            }
            if (status == 0) {
                status = old ? __nvJitLinkComplete_12_0(linker) : nvJitLinkComplete(linker);
            }
            return new Compilation(status == 0 ? cubin() : null, text(errorLog()), text(infoLog()));
        } finally {
            if (old) {
                __nvJitLinkDestroy_12_0(linkerAt);
            } else {
                nvJitLinkDestroy(linkerAt);
            }
        }
    }

    private byte[] cubin() {
        return old ? get(PtxCompilerNative::__nvJitLinkGetLinkedCubinSize_12_0,
                PtxCompilerNative::__nvJitLinkGetLinkedCubin_12_0)
                : get(PtxCompilerNative::nvJitLinkGetLinkedCubinSize, PtxCompilerNative::nvJitLinkGetLinkedCubin);
    }

    private byte[] errorLog() {
        return old ? get(PtxCompilerNative::__nvJitLinkGetErrorLogSize_12_0,
                PtxCompilerNative::__nvJitLinkGetErrorLog_12_0)
                : get(PtxCompilerNative::nvJitLinkGetErrorLogSize, PtxCompilerNative::nvJitLinkGetErrorLog);
    }

    private byte[] infoLog() {
        return old ? get(PtxCompilerNative::__nvJitLinkGetInfoLogSize_12_0,
                PtxCompilerNative::__nvJitLinkGetInfoLog_12_0)
                : get(PtxCompilerNative::nvJitLinkGetInfoLogSize, PtxCompilerNative::nvJitLinkGetInfoLog);
    }

    /** Null if nvJitLink refuses. */
    private byte[] get(Getter size, Getter content) {
        long sizeAt = frame.slot();
        if (size.get(linker, sizeAt) != 0) {
            return null;
        }
        int bytes = Math.toIntExact(frame.getWord(sizeAt));
        long at = frame.allocate(bytes + 1L);
        return content.get(linker, at) == 0 ? NativeMemory.bytesAt(at, bytes) : null;
    }

    private static String text(byte[] log) {
        return log == null ? "" : Texts.ofCString(log);
    }
}
