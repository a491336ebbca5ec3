package ferrule.internal.compile;

import ferrule.internal.system.FileCheck;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files that were installed with an NVRTC: by NVIDIA's installers, a distribution, conda or pip. */
public final class Installation {
    /** From NVRTC's folder: most layouts; CUDA 13 on Windows, and Debian; then CUDA 12's wheels, a folder for each. */
    private static final String[] HEADER_FOLDERS = {"../include", "../../include", "../../cuda_runtime/include",
        "../../cuda_cccl/include", "../../cuda_nvcc/include", "../../curand/include"};
    /** One for each package of headers. */
    private static final String[] MARKERS = {"cuda_fp16.h", "cccl/cub", "cub/cub.cuh", "crt/mma.h", "curand_kernel.h"};
    private static final String[] DEVICE_RUNTIMES = {"libcudadevrt.a", "../../cuda_runtime/lib/libcudadevrt.a",
        "../lib/cudadevrt.lib", "../lib/x64/cudadevrt.lib", "../../lib/x64/cudadevrt.lib",
        "../../cuda_runtime/lib/x64/cudadevrt.lib"};

    /** Conda links a library into {@code lib}, but leaves the headers beside the real file. */
    private final List<File> libraryFolders = new ArrayList<>();
    private volatile List<File> headerFolders;

    public Installation(File nvrtc) {
        if (nvrtc.isAbsolute()) {
            libraryFolders.add(nvrtc.getParentFile());
            libraryFolders.add(FileCheck.realFile(nvrtc).getParentFile());
        }
    }

    /** NVRTC has no search path of its own, not even for {@code cuda_fp16.h}. */
    public List<File> headerFolders() {
        List<File> known = headerFolders;
        return known != null ? known : searchHeaders();
    }

    /** The search costs about as much as a cached program, so it is repeated only when a compilation has failed. */
    List<File> searchHeaders() {
        Map<File, File> byRealPath = new LinkedHashMap<>();
        for (File include : candidates(HEADER_FOLDERS)) {
            if (Arrays.stream(MARKERS).anyMatch(marker -> new File(include, marker).exists())) {
                byRealPath.putIfAbsent(FileCheck.realFile(include), include);
                File cccl = new File(include, "cccl");
                if (cccl.isDirectory()) {
                    byRealPath.putIfAbsent(FileCheck.realFile(cccl), cccl);
                }
            }
        }
        headerFolders = new ArrayList<>(byRealPath.values());
        return headerFolders;
    }

    /** The library that a kernel needs to launch kernels, or null. */
    public File deviceRuntime() {
        return candidates(DEVICE_RUNTIMES).stream().filter(File::isFile).findFirst().orElse(null);
    }

    private List<File> candidates(String[] relativePaths) {
        List<File> files = new ArrayList<>();
        for (File folder : libraryFolders) {
            Arrays.stream(relativePaths).forEach(path -> files.add(new File(folder, path)));
        }
        return files;
    }
}
