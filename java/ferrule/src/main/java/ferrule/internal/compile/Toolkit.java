package ferrule.internal.compile;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.nvrtc.CompilerCalls;
import ferrule.internal.nvrtc.NvrtcErrors;
import java.io.File;

/** The NVRTC that this process has loaded, and the headers that came with it. */
final class Toolkit {
    private static volatile Toolkit loaded;

    final int version = CudaLibrary.NVRTC.version();
    /** The compute capabilities that it compiles for, 90 for 9.0. */
    final int[] architectures = askArchitectures();
    /** For the cache's keys. The version leaves out the patch level, which the file's size and time stand for. */
    final String identity;
    final Installation installation;

    private Toolkit(File library) {
        identity = version + " " + library.length() + " " + library.lastModified();
        installation = new Installation(library);
    }

    /** Throws an {@link UnsatisfiedLinkError} if there is no NVRTC. */
    static Toolkit get() {
        if (loaded == null) {
            CudaLibrary.NVRTC.require();
            loaded = new Toolkit(new File(CudaLibrary.NVRTC.path()));
        }
        return loaded;
    }

    private static int[] askArchitectures() {
        int[] count = new int[1];
        NvrtcErrors.check(CompilerCalls.nvrtcGetNumSupportedArchs(count), "nvrtcGetNumSupportedArchs");
        int[] supported = new int[count[0]];
        NvrtcErrors.check(CompilerCalls.nvrtcGetSupportedArchs(supported), "nvrtcGetSupportedArchs");
        return supported;
    }
}
