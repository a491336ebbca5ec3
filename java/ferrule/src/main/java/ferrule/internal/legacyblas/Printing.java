package ferrule.internal.legacyblas;

import ferrule.internal.core.Check;
import ferrule.internal.cublas.CublasErrors;
import ferrule.internal.cublas.TransferCalls;
import ferrule.internal.math.MemoryPlace;
import jcuda.Pointer;

/** Prints floats from device memory. */
public final class Printing {
    private Printing() {
    }

    public static void printVector(int n, Pointer x) {
        print("printVector", "x", 1, n, x);
    }

    public static void printMatrix(int cols, Pointer A, int lda) {
        print("printMatrix", "A", lda, cols, A);
    }

    private static void print(String function, String name, int rows, int columns, Pointer matrix) {
        MemoryPlace.onDevice(Check.required(matrix, function, name), function, name);
        long count = Check.times(rows, columns);
        Check.length(Integer.MAX_VALUE, count, function, name);
        float[] values = new float[(int) count];
        int status = TransferCalls.cublasGetVector(values.length, Float.BYTES, matrix, 1, Pointer.to(values), 1);
        if (status != 0) {
            // There is no other way to report it.
            CublasErrors.failed(status, function, true);
        }
        for (int row = 0; row < rows; row++) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < columns; column++) {
                line.append(column == 0 ? "" : " ").append(values[row + column * rows]);
            }
            System.out.println(line);
        }
    }
}
