package ferrule.internal.compile;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.nvrtc.CompilerCalls;
import ferrule.internal.nvrtc.NvrtcErrors;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** The NVRTC that this process has loaded, and the headers that came with it. */
final class Toolkit {
    /** From NVRTC's folder: in a toolkit or conda prefix, in CUDA 13 on Windows, and among CUDA 12's wheels. */
    private static final String[] INCLUDE_FOLDERS = {"../include", "../../include", "../../cuda_runtime/include"};

    private static volatile Toolkit loaded;

    final int version = CudaLibrary.NVRTC.version();
    /** The compute capabilities that it compiles for, 90 for 9.0. */
    final int[] architectures = askArchitectures();
    /** For the cache's keys. The version leaves out the patch level, which the file's size and time stand for. */
    final String identity;

    private final File folder;

    private Toolkit(File library) {
        identity = version + " " + library.length() + " " + library.lastModified();
        folder = library.getParentFile();
    }

    /** Throws an {@link UnsatisfiedLinkError} if there is no NVRTC. */
    static Toolkit get() {
        if (loaded == null) {
            CudaLibrary.NVRTC.require();
            loaded = new Toolkit(new File(CudaLibrary.NVRTC.path()));
        }
        return loaded;
    }

    /** NVRTC has no search path of its own, not even for {@code cuda_fp16.h}. */
    List<File> headerFolders() {
        List<File> folders = new ArrayList<>();
        for (String relative : INCLUDE_FOLDERS) {
            File include = new File(folder, relative);
            if (new File(include, "cuda_fp16.h").isFile()) {
                folders.add(include);
                if (new File(include, "cccl").isDirectory()) {
                    folders.add(new File(include, "cccl"));
                }
                break;
            }
        }
        return folders;
    }

    private static int[] askArchitectures() {
        int[] count = new int[1];
        NvrtcErrors.check(CompilerCalls.nvrtcGetNumSupportedArchs(count), "nvrtcGetNumSupportedArchs");
        int[] supported = new int[count[0]];
        NvrtcErrors.check(CompilerCalls.nvrtcGetSupportedArchs(supported), "nvrtcGetSupportedArchs");
        return supported;
    }
}
