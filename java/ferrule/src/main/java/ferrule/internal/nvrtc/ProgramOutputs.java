package ferrule.internal.nvrtc;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.lifetime.Handles;
import jcuda.nvrtc.nvrtcProgram;

/** NVRTC's getters take no capacity, so each asks for the size first. */
public final class ProgramOutputs {
    private ProgramOutputs() {
    }

    public static int nvrtcGetPTX(nvrtcProgram prog, String[] ptx) {
        return get("nvrtcGetPTX", prog, ptx, "ptx");
    }

    public static int nvrtcGetProgramLog(nvrtcProgram prog, String[] log) {
        return get("nvrtcGetProgramLog", prog, log, "log");
    }

    public static int nvrtcGetCUBIN(nvrtcProgram prog, byte[] cubin) {
        return get("nvrtcGetCUBIN", prog, cubin, "cubin");
    }

    public static int nvrtcGetNVVM(nvrtcProgram prog, byte[] nvvm) {
        return get("nvrtcGetNVVM", prog, nvvm, "nvvm");
    }

    public static int nvrtcGetLTOIR(nvrtcProgram prog, byte[] ltoir) {
        return get("nvrtcGetLTOIR", prog, ltoir, "LTOIR");
    }

    public static int nvrtcGetOptiXIR(nvrtcProgram prog, byte[] optixir) {
        return get("nvrtcGetOptiXIR", prog, optixir, "optixir");
    }

    static int architectureCount() {
        int[] count = new int[1];
        CompilerCalls.nvrtcGetNumSupportedArchs(count);
        return count[0];
    }

    /** {@code result} is a {@code byte[]} to fill, or a {@code String[]} to put the text in. */
    private static int get(String function, nvrtcProgram prog, Object result, String name) {
        long program = Handles.required(prog, function, "prog");
        Check.required(result, function, name);
        try (Frame frame = Frame.open(function)) {
            long sizeAt = frame.slot();
            int status = size(function, program, sizeAt);
            if (status != 0) {
                return status;
            }
            long bytes = frame.getWord(sizeAt);
            if (result instanceof byte[]) {
                Check.extent(0, bytes, ((byte[]) result).length, function, name);
            }
            long at = result instanceof byte[] ? frame.allocate(bytes + 1)
                    : Strings.buffer(frame, (String[]) result, name, bytes);
            status = data(function, program, at);
            if (status == 0 && result instanceof byte[]) {
                NativeMemory.toArray(result, 0, at, bytes);
            } else if (status == 0) {
                ((String[]) result)[0] = Strings.read(at);
            }
            return status;
        }
    }

    /** Method references would add a millisecond each to a JVM's first compilation. */
    private static int size(String function, long program, long into) {
        switch (function) {
            case "nvrtcGetPTX":
                return NvrtcNative.nvrtcGetPTXSize(program, into);
            case "nvrtcGetProgramLog":
                return NvrtcNative.nvrtcGetProgramLogSize(program, into);
            case "nvrtcGetCUBIN":
                return NvrtcNative.nvrtcGetCUBINSize(program, into);
            case "nvrtcGetOptiXIR":
                return NvrtcNative.nvrtcGetOptiXIRSize(program, into);
            default:
                return NvrtcNative.nvrtcGetLTOIRSize(program, into);
        }
    }

    private static int data(String function, long program, long into) {
        switch (function) {
            case "nvrtcGetPTX":
                return NvrtcNative.nvrtcGetPTX(program, into);
            case "nvrtcGetProgramLog":
                return NvrtcNative.nvrtcGetProgramLog(program, into);
            case "nvrtcGetCUBIN":
                return NvrtcNative.nvrtcGetCUBIN(program, into);
            case "nvrtcGetOptiXIR":
                return NvrtcNative.nvrtcGetOptiXIR(program, into);
            default:
                return NvrtcNative.nvrtcGetLTOIR(program, into);
        }
    }
}
