package jcuda;

import ferrule.internal.loader.CudaLibrary;

/** The level of the JCuda API that Ferrule offers, and whether it can be called. */
public class JCudaVersion {
    private JCudaVersion() {
    }

    /** Returns the JCuda version whose API this is, not the version of Ferrule or of the installed driver. */
    public static String get() {
        return "12.6.0";
    }

    /** Returns whether Ferrule's native library and a driver could be loaded. Never throws, and looks for no device. */
    public static boolean isAvailable() {
        return CudaLibrary.DRIVER.isAvailable();
    }
}
