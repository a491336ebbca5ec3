package ferrule.examples;

import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasOperation.*;
import static jcuda.runtime.JCuda.*;

import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;

/** Multiplies two square matrices, of the size given or 512, with cuBLAS. */
public final class Sgemm {
    private Sgemm() {
    }

    public static void main(String[] args) {
        if (!MathLibraries.canRun(JCublas2::initialize)) {
            return;
        }
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 512;
        Random random = new Random(1);
        float[] a = new float[Math.multiplyExact(n, n)];
        float[] b = new float[a.length];
        for (int i = 0; i < a.length; i++) {
            a[i] = random.nextFloat();
            b[i] = random.nextFloat();
        }
        float[] c = multiply(n, a, b);
        for (int i = 0; i < n; i++) {
            double expected = 0;
            for (int k = 0; k < n; k++) {
                expected += (double) a[i + k * n] * b[k + i * n];
            }
            if (!(Math.abs(c[i + i * n] - expected) <= 1e-4 * expected)) {
                throw new IllegalStateException("diagonal element " + i + " is " + c[i + i * n] + ", not " + expected);
            }
        }
        System.out.println("Multiplied two " + n + " x " + n + " matrices; the diagonal agrees with Java's");
    }

    /** Returns {@code a * b}. As everywhere in BLAS, the matrices are stored column by column. */
    static float[] multiply(int n, float[] a, float[] b) {
        JCuda.setExceptionsEnabled(true);
        JCublas2.setExceptionsEnabled(true);
        cublasHandle handle = new cublasHandle();
        cublasCreate(handle);
        Pointer deviceA = new Pointer();
        Pointer deviceB = new Pointer();
        Pointer deviceC = new Pointer();
        try {
            long bytes = (long) n * n * Sizeof.FLOAT;
            cudaMalloc(deviceA, bytes);
            cudaMalloc(deviceB, bytes);
            cudaMalloc(deviceC, bytes);
            cublasSetMatrix(n, n, Sizeof.FLOAT, Pointer.to(a), n, deviceA, n);
            cublasSetMatrix(n, n, Sizeof.FLOAT, Pointer.to(b), n, deviceB, n);

            Pointer one = Pointer.to(new float[] {1});
            Pointer zero = Pointer.to(new float[] {0});
            cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, one, deviceA, n, deviceB, n, zero, deviceC, n);

            float[] c = new float[n * n];
            cublasGetMatrix(n, n, Sizeof.FLOAT, deviceC, n, Pointer.to(c), n);
            return c;
        } finally {
            cudaFree(deviceA);
            cudaFree(deviceB);
            cudaFree(deviceC);
            cublasDestroy(handle);
        }
    }
}
