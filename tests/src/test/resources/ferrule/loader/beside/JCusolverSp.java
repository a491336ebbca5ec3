package jcuda.jcusolver;

import jcuda.JCudaVersion;
import jcuda.LibUtils;
import jcuda.Pointer;
import jcuda.jcusparse.cusparseMatDescr;

/** Stands for JCuda's class, and calls JCuda's native library. */
public class JCusolverSp {
    static {
        LibUtils.loadLibrary(LibUtils.createPlatformLibraryName("JCusolver-" + JCudaVersion.get()));
    }

    public static int cusolverSpCreate(cusolverSpHandle handle) {
        return cusolverSpCreateNative(handle);
    }

    private static native int cusolverSpCreateNative(cusolverSpHandle handle);

    public static int cusolverSpXcsrissymHost(cusolverSpHandle handle, int m, int count, cusparseMatDescr descr,
            Pointer starts, Pointer ends, Pointer columns, Pointer result) {
        return cusolverSpXcsrissymHostNative(handle, m, count, descr, starts, ends, columns, result);
    }

    private static native int cusolverSpXcsrissymHostNative(cusolverSpHandle handle, int m, int count,
            cusparseMatDescr descr, Pointer starts, Pointer ends, Pointer columns, Pointer result);
}
