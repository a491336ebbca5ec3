package ferrule.math;

import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.jcublas.JCublas2.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasPointerMode;
import jcuda.runtime.JCuda;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code double[]} as a scalar of single precision is passed on, with one warning. */
@HostOnly
class DoubleAsFloatTest {
    @ParameterizedTest
    @ValueSource(strings = {"cublasSgemm", "cublasCscal", "cublasScalEx"})
    void onlyTheFirstMistakeDrawsAWarning(String function) {
        String output = ChildJvm.of(DoubleAsFloatTest.class, function)
                .property("ferrule.test.echo", System.getProperty("ferrule.test.echo")).output();
        assertTrue(output.contains(function + ": alpha is a double[]") && output.contains("statuses 0"), output);
        assertEquals(2, output.split("is a double\\[]").length, output);
    }

    public static void main(String[] arguments) {
        EchoedLibraries.start();
        cublasHandle handle = EchoedLibraries.blas(cublasPointerMode.CUBLAS_POINTER_MODE_HOST);
        Pointer x = new Pointer();
        JCuda.cudaMalloc(x, 8);
        Pointer doubles = Pointer.to(new double[] {1});
        int statuses = cublasDscal(handle, 1, doubles, x, 1) | cublasSscal(handle, 1, Pointer.to(new float[1]), x, 1);
        for (int i = 0; i < 2; i++) {
            statuses |= arguments[0].equals("cublasCscal") ? cublasCscal(handle, 1, doubles, x, 1)
                    : arguments[0].equals("cublasScalEx")
                    ? cublasScalEx(handle, 1, doubles, CUDA_R_32F, x, CUDA_R_32F, 1, CUDA_R_32F)
                    : cublasSgemm(handle, 0, 0, 1, 1, 1, doubles, x, 1, x, 1, doubles, x, 1);
        }
        System.out.println("statuses " + statuses);
    }
}
