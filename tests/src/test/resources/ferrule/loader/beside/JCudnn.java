package jcuda.jcudnn;

import jcuda.JCudaVersion;
import jcuda.LibUtils;

/** Stands for JCuda's class, and calls JCuda's native library. */
public class JCudnn {
    static {
        LibUtils.loadLibrary(LibUtils.createPlatformLibraryName("JCudnn-" + JCudaVersion.get()));
    }

    public static int cudnnCreateTensorDescriptor(cudnnTensorDescriptor descriptor) {
        return cudnnCreateTensorDescriptorNative(descriptor);
    }

    private static native int cudnnCreateTensorDescriptorNative(cudnnTensorDescriptor descriptor);
}
