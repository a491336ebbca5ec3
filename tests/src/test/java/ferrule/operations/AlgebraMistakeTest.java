package ferrule.operations;

import static ferrule.testing.Deadlines.eventually;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.Fft;
import ferrule.FloatArray;
import ferrule.Matrix;
import ferrule.Scope;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.WithScope;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** What is refused or answered before a library is needed. */
class AlgebraMistakeTest extends WithScope {
    private Matrix<FloatArray> floats(long rows, long columns) {
        return Matrix.of(scope.floats(rows * columns), rows, columns);
    }

    @Test
    void aMatrixIsAViewOfExactlyItsArray() {
        FloatArray array = scope.floats(6);
        Matrix<FloatArray> flipped = Matrix.of(array, 2, 3).transposed();
        assertEquals(3, flipped.rows());
        assertEquals(2, flipped.columns());
        assertSame(array, flipped.array());
        assertEquals("Matrix[2 x 3 of FloatArray[6 x float]]", flipped.transposed().toString());
        assertWrong("A 2 x 2 matrix has 4 elements, but the array is FloatArray[6", () -> Matrix.of(array, 2, 2));
        assertWrong("cannot have -2 rows and -3 columns", () -> Matrix.of(array, -2, -3));
        assertWrong("cannot have 4294967296 rows", () -> Matrix.of(scope.floats(0), 1L << 32, 1L << 32));
        assertRefused(NullPointerException.class, "array", () -> Matrix.of(null, 0, 0));
    }

    @Test
    void theShapesOfAProductMustFit() {
        assertWrong("the first has 3 columns, and the second 2 rows", () -> scope.multiply(floats(2, 3), floats(2, 3)));
        assertWrong("Cannot multiply 2 x 3 by 2 x 1", () -> scope.multiply(floats(2, 3), scope.floats(2)));
        assertWrong("is 2 x 4, not 4 x 2", () -> scope.multiply(floats(2, 3), floats(3, 4), floats(4, 2)));
        assertWrong("is 2 x 1, not 3 x 1", () -> scope.multiply(floats(2, 3), scope.floats(3), scope.floats(3)));
        assertWrong("cannot have", () -> scope.multiply(floats(1L << 40, 0), floats(0, 1L << 40)));
        assertRefused(NullPointerException.class, "x", () -> scope.multiply(floats(1, 1), (FloatArray) null));
    }

    @Test
    void theTypesOfAProductMustFit() {
        assertWrong("floating-point", () -> scope.multiply(Matrix.of(scope.ints(1), 1, 1), scope.ints(1)));
        assertWrong("floating-point", () -> scope.multiply(Matrix.of(scope.shorts(1), 1, 1), scope.shorts(1)));
        assertWrong("the same element type",
                () -> scope.multiply(Matrix.<DeviceArray<short[]>>of(scope.float16s(1), 1, 1), scope.bfloat16s(1)));
        assertWrong("their element type, but is DoubleArray",
                () -> scope.multiply(floats(1, 1), scope.floats(1), scope.doubles(1)));
        assertWrong("their element type or float, but is BFloat16Array",
                () -> scope.multiply(Matrix.of(scope.float16s(1), 1, 1), scope.float16s(1), scope.bfloat16s(1)));
    }

    @Test
    void aProductNeedsWritableMemoryOfItsOwn() {
        Matrix<FloatArray> square = floats(2, 2);
        assertWrong("overlaps", () -> scope.multiply(square, floats(2, 2), square.transposed()));
        FloatArray three = scope.floats(3);
        assertWrong("overlaps", () -> scope.multiply(square, three.slice(0, 2), three.slice(1, 3)));
        assertRefused(UnsupportedOperationException.class, "read-only",
                () -> scope.multiply(square, scope.floats(2), scope.floats(2).readOnly()));
    }

    @Test
    void emptyOperandsGiveEmptyResultsOrZeros() {
        assertEquals("Matrix[0 x 4 of FloatArray[0 x float]]", scope.multiply(floats(0, 3), floats(3, 4)).toString());
        assertEquals(0, scope.multiply(floats(0, 3), scope.floats(3)).length());
        FloatArray product = scope.copyOf(new float[] {1, 2, Float.NaN, 4});
        scope.multiply(floats(2, 0), floats(0, 2), Matrix.of(product, 2, 2));
        assertArrayEquals(new float[4], product.toArray());
        assertEquals(0, scope.solve(floats(0, 0), scope.floats(0)).length());
        assertEquals(3, scope.solve(floats(3, 3), floats(3, 0)).rows());
        assertEquals(0, scope.fft(Fft.real(8), scope.floats(0)).length());
        assertEquals(0, scope.inverseFft(Fft.complex(2, 2), scope.doubles(0)).length());
    }

    @Test
    void aSystemMustBeSquareAndOutsideAGraph() {
        assertWrong("square matrix, not 2 x 3", () -> scope.solve(floats(2, 3), scope.floats(2)));
        assertWrong("must have 2 rows, but is 3 x 2", () -> scope.solve(floats(2, 2), floats(3, 2)));
        assertWrong("float or double", () -> scope.solve(Matrix.of(scope.float16s(1), 1, 1), scope.float16s(1)));
        Matrix<FloatArray> a = floats(1, 1);
        assertRefused(IllegalStateException.class, "Cannot solve a system on a stream that is capturing",
                () -> gpu.captureScope(captured -> captured.solve(a, a)));
    }

    @Test
    void aTransformNeedsWholeSignals() {
        assertWrong("1 to 3 sizes, not 0", Fft::real);
        assertWrong("1 to 3 sizes, not 4", () -> Fft.complex(2, 2, 2, 2));
        assertWrong("cannot have the sizes 4 x 0", () -> Fft.complex(4, 0));
        assertWrong("cannot have the sizes", () -> Fft.real(1L << 32, 1L << 32));
        assertWrong("A signal of Fft[complex 4] has 8 elements, two for each complex number, so FloatArray[4",
                () -> scope.fft(Fft.complex(4), scope.floats(4)));
        assertWrong("A spectrum of Fft[real 2 x 4] has 12 elements",
                () -> scope.inverseFft(Fft.real(2, 4), scope.floats(8)));
        assertWrong("float or double", () -> scope.fft(Fft.real(4), scope.float16s(4)));
    }

    @Test
    void whatIsClosedIsRefusedAndLeavesNothingBehind() {
        Matrix<FloatArray> open = floats(2, 2);
        Matrix<FloatArray> closed = floats(2, 2);
        closed.array().close();
        assertRefused(IllegalStateException.class, "array is closed", () -> scope.multiply(open, closed));
        assertRefused(IllegalStateException.class, "array is closed", () -> scope.multiply(open, open, closed));
        assertRefused(IllegalStateException.class, "array is closed", () -> scope.solve(closed, open));
        assertRefused(IllegalStateException.class, "array is closed", () -> scope.fft(Fft.real(2), closed.array()));
        eventually(() -> gpu.memoryUsage().inUse() == 4 * Float.BYTES);
        Scope ended = gpu.scope();
        ended.close();
        assertRefused(IllegalStateException.class, "scope is closed", () -> ended.multiply(open, open, floats(2, 2)));
    }

    @Test
    void workForAnotherScopeIsRefusedDuringACapture() {
        Matrix<FloatArray> a = floats(2, 2);
        assertRefused(IllegalStateException.class, "would not be part of it",
                () -> gpu.captureScope(captured -> scope.multiply(a, a)));
    }

    @Test
    @HostOnly
    void aMissingLibraryIsNamedEachTime() {
        String output = ChildJvm.of(AlgebraMistakeTest.class).property("ferrule.cublas", "absent")
                .property("ferrule.cusolver", "absent").property("ferrule.cufft", "absent").output();
        for (String library : new String[] {"cuBLAS", "cuSOLVER", "cuFFT"}) {
            assertEquals(20, Arrays.stream(output.split("Missing: ")).filter(text -> text.contains(library)).count(),
                    output);
        }
    }

    /** Fails more often than there are handles to lend. */
    public static void main(String[] arguments) {
        try (Device device = Device.open(); Scope own = device.scope()) {
            int n = WithMatrices.LIBRARY_ROWS;
            DoubleArray x = own.doubles(n);
            Matrix<DoubleArray> a = Matrix.of(own.doubles(n * n), n, n);
            for (int i = 0; i < 20; i++) {
                for (Runnable call : Arrays.<Runnable>asList(() -> own.multiply(a, x), () -> own.solve(a, x),
                        () -> own.fft(Fft.real(1), x))) {
                    System.out.println("Missing: " + assertThrows(UnsatisfiedLinkError.class, call::run).getMessage());
                }
            }
        }
    }
}
