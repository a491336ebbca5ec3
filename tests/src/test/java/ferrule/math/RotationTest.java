package ferrule.math;

import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasPointerMode.*;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.cudaDataType;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The functions that construct a rotation, whose every argument is a scalar that they read or write. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class RotationTest {
    private interface Construction {
        void run(Pointer[] scalars) throws Exception;
    }

    @TestFactory
    Stream<DynamicTest> aGivensRotationZeroesTheSecondElement() {
        cublasHandle handle = MathFixtures.blas();
        MathFixtures.legacyBlas();
        int real = cudaDataType.CUDA_R_64F;
        List<DynamicTest> tests = new ArrayList<>();
        for (int mode : new int[] {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
            for (Precision precision : Precision.values()) {
                tests.add(givens(precision + "rotg in mode " + mode, precision, p -> {
                    cublasSetPointerMode(handle, mode);
                    MathFixtures.call("cublas" + precision + "rotg", handle, p[0], p[1], p[2], p[3]);
                }));
            }
        }
        tests.add(givens("RotgEx", Precision.D, p -> cublasRotgEx(handle, p[0], p[1], real, p[2], p[3], real, real)));
        tests.add(givens("legacy S", Precision.S, p -> JCublas.cublasSrotg(p[0], p[1], p[2], p[3])));
        tests.add(givens("legacy D", Precision.D, p -> JCublas.cublasDrotg(p[0], p[1], p[2], p[3])));
        tests.add(givens("legacy C", Precision.C,
                p -> JCublas.cublasCrotg(p[0], cuComplex.cuCmplx(4, -2), p[2], p[3])));
        tests.add(givens("legacy Z", Precision.Z,
                p -> JCublas.cublasZrotg(p[0], cuDoubleComplex.cuCmplx(4, -2), p[2], p[3])));
        return tests.stream();
    }

    private static DynamicTest givens(String name, Precision precision, Construction construction) {
        return dynamicTest(name, () -> {
            Complex a = new Complex(3, precision.isComplex() ? 1 : 0);
            Complex b = new Complex(4, precision.isComplex() ? -2 : 0);
            Object[] arrays = {precision.array(a), precision.array(b), precision.real().array(a), precision.array(a)};
            construction.run(Arrays.stream(arrays).map(Precision::pointerTo).toArray(Pointer[]::new));
            Complex cosine = precision.real().values(arrays[2])[0];
            Complex sine = precision.values(arrays[3])[0];
            Complex r = precision.values(arrays[0])[0];
            precision.assertClose(new Complex(Math.hypot(a.abs(), b.abs()), 0), new Complex(r.abs(), 0), "|r|");
            precision.assertClose(r, cosine.times(a).plus(sine.times(b)), "first");
            precision.assertClose(Complex.ZERO, cosine.times(b).minus(sine.conjugate().times(a)), "second");
        });
    }

    @Test
    void aModifiedRotationIsTheOneOfTheDefinition() {
        cublasHandle handle = MathFixtures.blas();
        MathFixtures.legacyBlas();
        int real = cudaDataType.CUDA_R_64F;
        Map<String, Object[]> results = new TreeMap<>();
        for (int mode : new int[] {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
            cublasSetPointerMode(handle, mode);
            Pointer[] p = inputs(results, "S in mode " + mode, Precision.S);
            cublasSrotmg(handle, p[0], p[1], p[2], p[3], p[4]);
            p = inputs(results, "D in mode " + mode, Precision.D);
            cublasDrotmg(handle, p[0], p[1], p[2], p[3], p[4]);
            p = inputs(results, "Ex in mode " + mode, Precision.D);
            cublasRotmgEx(handle, p[0], real, p[1], real, p[2], real, p[3], real, p[4], real, real);
        }
        inputs(results, "legacy S", Precision.S);
        Object[] s = results.get("legacy S");
        JCublas.cublasSrotmg((float[]) s[0], (float[]) s[1], (float[]) s[2], 1, (float[]) s[4]);
        inputs(results, "legacy D", Precision.D);
        Object[] d = results.get("legacy D");
        JCublas.cublasDrotmg((double[]) d[0], (double[]) d[1], (double[]) d[2], 1, (double[]) d[4]);

        // h21 = -y1/x1 and h12 = d2*y1/(d1*x1); with u = 1 - h12*h21, the weights shrink by u and x1 grows by it.
        double u = 1 + 0.25 * 0.125;
        double[] expected = {2 / u, 1 / u, 4 * u, 0, -0.25, 0.125};
        assertAll(results.entrySet().stream().map(result -> () -> {
            Object[] a = result.getValue();
            assertArrayEquals(expected, new double[] {Array.getDouble(a[0], 0), Array.getDouble(a[1], 0),
                Array.getDouble(a[2], 0), Array.getDouble(a[4], 0), Array.getDouble(a[4], 2), Array.getDouble(a[4], 3)},
                    1e-6, result.getKey());
        }));
    }

    /** d1, d2, x1, y1 and room for the parameters. */
    private static Pointer[] inputs(Map<String, Object[]> results, String name, Precision precision) {
        Object[] arrays = Stream.of(new double[] {2}, new double[] {1}, new double[] {4}, new double[] {1},
                new double[] {9, 9, 9, 9, 9}).map(values -> precision.array(Precision.D.values(values))).toArray();
        results.put(name, arrays);
        return Arrays.stream(arrays).map(Precision::pointerTo).toArray(Pointer[]::new);
    }
}
