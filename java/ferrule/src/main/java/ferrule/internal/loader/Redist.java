package ferrule.internal.loader;

import ferrule.internal.system.Platform;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.List;

/** The jars in which Bytedeco publishes NVIDIA's libraries on Maven Central. Each file there has its soname. */
final class Redist {
    static final String STEP = "cuda-redist jar";
    /** The releases of {@code org.bytedeco:cuda-redist}, oldest first, and the CUDA of each. */
    private static final String[] RELEASES = {"12.9-9.10-1.5.12", "13.1-9.19-1.5.13", "13.3-9.25-1.5.14"};
    private static final int[] CUDA_VERSIONS = {12090, 13010, 13030};

    private Redist() {
    }

    /** Returns where the class path has a library's file for this platform, in the class path's order. */
    static List<URL> find(String fileName) {
        ClassLoader own = Redist.class.getClassLoader();
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        String resource = "org/bytedeco/cuda/" + classifier() + "/" + fileName;
        try {
            List<URL> found = Collections.list(own != null ? own.getResources(resource)
                    : ClassLoader.getSystemResources(resource));
            return found.isEmpty() && context != null ? Collections.list(context.getResources(resource)) : found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the file behind a resource in a folder of the class path, and null for one in a jar. */
    static File plainFile(URL resource) {
        try {
            // Such a URL has escapes, but a plus sign in it is no space.
            return !resource.getProtocol().equals("file") ? null
                    : new File(URLDecoder.decode(resource.getPath().replace("+", "%2B"), "UTF-8"));
        } catch (UnsupportedEncodingException e) {
            throw new AssertionError("every Java platform has UTF-8", e);
        }
    }

    /** Returns whether there are such jars for this platform. */
    static boolean exists() {
        return Platform.name().equals("windows-x86_64") || Platform.name().equals("linux-x86_64")
                || Platform.name().equals("linux-aarch64");
    }

    /**
     * Returns the words that ask for a release of {@code oldestMajor} or later: the newest that is of
     * {@code cudaVersion} at most, or else the oldest. Null if {@code cuda-redist} lacks the library.
     */
    static String addDependency(CudaLibrary library, int cudaVersion, int oldestMajor) {
        int release = RELEASES.length - 1;
        while (release > 0 && CUDA_VERSIONS[release] > cudaVersion
                && CUDA_VERSIONS[release - 1] / 1000 >= oldestMajor) {
            release--;
        }
        boolean isInJar = library == CudaLibrary.NVRTC || library == CudaLibrary.NVJITLINK
                || library == CudaLibrary.CUFFT || library == CudaLibrary.CURAND;
        return !isInJar || !exists() ? null : "Add the dependency org.bytedeco:cuda-redist:" + RELEASES[release]
                + " with the classifier " + classifier();
    }

    private static String classifier() {
        return Platform.name().replace("aarch64", "arm64");
    }
}
