package ferrule.internal.nvrtc;

import ferrule.internal.core.DeepStack;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.lifetime.Handles;
import jcuda.nvrtc.nvrtcProgram;

/** The call that runs NVRTC's compiler. */
final class Compiling {
    private Compiling() {
    }

    static int nvrtcCompileProgram(nvrtcProgram prog, int numOptions, String[] options) {
        String function = "nvrtcCompileProgram";
        long program = Handles.required(prog, function, "prog");
        try (Frame frame = Frame.open(function)) {
            long optionsAt = Strings.lowerAll(frame, options, "options", numOptions);
            int status = DeepStack.call(() -> NvrtcNative.nvrtcCompileProgram(program, numOptions, optionsAt));
            if (status != 0) {
                NvrtcErrors.noteLog(status, prog);
            }
            return status;
        }
    }
}
