package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.upload;
import static jcuda.cudaDataType.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseOperation.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseSpVecDescr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@NeedsGpu(MathFixtures.WHY)
class VectorTest extends OnCusparse {
    private static final int SIZE = 11;
    private static final int[] INDICES = {0, 3, 4, 10};

    /** A sparse x and a dense y. */
    private final class Pair {
        final Complex[] x;
        final Complex[] y;
        final CUdeviceptr deviceX;
        final CUdeviceptr deviceY;
        final cusparseSpVecDescr vecX;
        final cusparseDnVecDescr vecY;

        Pair(Precision p) {
            x = p.random(random, INDICES.length);
            y = p.random(random, SIZE);
            deviceX = p.upload(x);
            deviceY = p.upload(y);
            vecX = Descriptors.sparseVector(p, SIZE, x.length, upload(INDICES), deviceX);
            vecY = Descriptors.vector(p, SIZE, deviceY);
        }

        Matrix spreadX() {
            return (i, j) -> isStored(i) ? x[Arrays.binarySearch(INDICES, i)] : Complex.ZERO;
        }

        Matrix gatheredY() {
            return (i, j) -> y[INDICES[i]];
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void axpby(Precision p) {
        Pair v = new Pair(p);
        cusparseAxpby(handle, scalar(p, alpha(p)), v.vecX.asConst(), scalar(p, beta(p)), v.vecY);
        assertHolds(p, updated(p, v.spreadX(), column(v.y)).elements(SIZE, 1), v.deviceY, "y");
    }

    @Test
    void halfPrecisionTakesScalarsOfSingle() {
        byte[] ones = {0, 0x3C, 0, 0x3C};
        CUdeviceptr y = upload(ones);
        cusparseSpVecDescr vecX = owned(new cusparseSpVecDescr(), it -> cusparseCreateSpVec(it, 2, 1,
                upload(new int[] {1}), upload(ones), Descriptors.INT, Descriptors.BASE, CUDA_R_16F),
                it -> cusparseDestroySpVec(it.asConst()));
        cusparseDnVecDescr vecY = owned(new cusparseDnVecDescr(),
                it -> cusparseCreateDnVec(it, 2, y, CUDA_R_16F), it -> cusparseDestroyDnVec(it.asConst()));
        cusparseAxpby(handle, scalar(Precision.S, 2), vecX.asConst(), scalar(Precision.S, 2), vecY);
        assertArrayEquals(new byte[] {0, 0x40, 0, 0x44}, DeviceData.bytes(y, 4), "2 and 4");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void gatherAndScatter(Precision p) {
        Pair v = new Pair(p);
        cusparseGather(handle, v.vecY.asConst(), v.vecX);
        assertHolds(p, v.gatheredY().elements(v.x.length, 1), v.deviceX, "gathered");
        Pair w = new Pair(p);
        cusparseScatter(handle, w.vecX.asConst(), w.vecY);
        Matrix expected = (i, j) -> isStored(i) ? w.spreadX().at(i, j) : w.y[i];
        assertHolds(p, expected.elements(SIZE, 1), w.deviceY, "scattered");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void rotation(Precision p) {
        Pair v = new Pair(p);
        Complex c = new Complex(0.6, 0);
        Complex s = new Complex(0.8, 0);
        cusparseRot(handle, scalar(p, c), scalar(p, s), v.vecX, v.vecY);
        assertHolds(p, column(v.x).scaled(c).plus(v.gatheredY().scaled(s)).elements(v.x.length, 1), v.deviceX, "x");
        Matrix y = (i, j) -> isStored(i) ? c.times(v.y[i]).minus(s.times(v.spreadX().at(i, j))) : v.y[i];
        assertHolds(p, y.elements(SIZE, 1), v.deviceY, "y");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void dotProduct(Precision p) {
        Pair v = new Pair(p);
        Object result = p.array(Complex.ZERO);
        Object[] operands = group(p.isComplex() ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE : PLAIN, v.vecX.asConst(),
                v.vecY.asConst(), Precision.pointerTo(result), p.dataType);
        call("SpVV", operands, workspace("SpVV_bufferSize", operands));
        p.assertClose(v.spreadX().op('C').times(column(v.y), SIZE).at(0, 0), p.values(result)[0], "result");
    }

    @ParameterizedTest
    @CsvSource({"S, N", "D, N", "C, N", "Z, N", "S, T", "Z, T"})
    void denseMatrixTimesSparseVector(Precision p, char operation) {
        Pair v = new Pair(p);
        int length = 5;
        int m = operation == 'N' ? length : SIZE;
        int n = operation == 'N' ? SIZE : length;
        int lda = m + 2;
        Complex[] a = p.random(random, (n - 1) * lda + m);
        Complex[] y = p.random(random, length);
        CUdeviceptr deviceY = p.upload(y);
        Object[] shape = group("NT".indexOf(operation), m, n);
        call(p + "gemvi", shape, scalar(p, alpha(p)), p.upload(a), lda, v.x.length, v.deviceX, upload(INDICES),
                scalar(p, beta(p)), deviceY, Descriptors.BASE, workspace(p + "gemvi_bufferSize", shape, v.x.length));
        Matrix product = Matrix.stored(a, 0, lda).op(operation).times(v.spreadX(), SIZE);
        assertHolds(p, updated(p, product, column(y)).elements(length, 1), deviceY, "y");
    }

    private static boolean isStored(int index) {
        return Arrays.binarySearch(INDICES, index) >= 0;
    }
}
