package ferrule.internal.legacyblas;

import ferrule.internal.core.Check;
import ferrule.internal.cublas.TransferCalls;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.memory.Rows;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.jcublas.cublasStatus;

/** Copies between the device and arrays of complex objects, through a dense array of their parts. */
public final class ComplexArrays {
    private static final String SET_VECTOR = "cublasSetVector";
    private static final String GET_VECTOR = "cublasGetVector";
    private static final String SET_MATRIX = "cublasSetMatrix";
    private static final String GET_MATRIX = "cublasGetMatrix";

    private final String function;
    private final String name;
    private final Object[] array;
    private final int offset;
    private final int rows;
    private final int columns;
    private final int leading;

    /** A vector is a matrix of one row. */
    private ComplexArrays(String function, String name, Object[] array, int offset, int rows, int columns,
            int leading) {
        this.function = function;
        this.name = name;
        this.array = Check.required(array, function, name);
        this.offset = offset;
        this.rows = rows;
        this.columns = columns;
        this.leading = leading;
        Check.length(array.length, new Rows(offset, rows, columns, 1, leading, 0).end(), function, name);
    }

    public static int cublasSetVector(int n, cuComplex[] x, int offsetx, int incx, Pointer y, int incy) {
        return new ComplexArrays(SET_VECTOR, "x", x, offsetx, 1, n, incx).toDevice(y, "y", incy);
    }

    public static int cublasSetVector(int n, cuDoubleComplex[] x, int offsetx, int incx, Pointer y, int incy) {
        return new ComplexArrays(SET_VECTOR, "x", x, offsetx, 1, n, incx).toDevice(y, "y", incy);
    }

    public static int cublasGetVector(int n, Pointer x, int incx, cuComplex[] y, int offsety, int incy) {
        return new ComplexArrays(GET_VECTOR, "y", y, offsety, 1, n, incy).fromDevice(x, "x", incx);
    }

    public static int cublasGetVector(int n, Pointer x, int incx, cuDoubleComplex[] y, int offsety, int incy) {
        return new ComplexArrays(GET_VECTOR, "y", y, offsety, 1, n, incy).fromDevice(x, "x", incx);
    }

    public static int cublasSetMatrix(int rows, int cols, cuComplex[] A, int offsetA, int lda, Pointer B, int ldb) {
        return new ComplexArrays(SET_MATRIX, "A", A, offsetA, rows, cols, lda).toDevice(B, "B", ldb);
    }

    public static int cublasSetMatrix(int rows, int cols, cuDoubleComplex[] A, int offsetA, int lda, Pointer B,
            int ldb) {
        return new ComplexArrays(SET_MATRIX, "A", A, offsetA, rows, cols, lda).toDevice(B, "B", ldb);
    }

    public static int cublasGetMatrix(int rows, int cols, Pointer A, int lda, cuComplex[] B, int offsetB, int ldb) {
        return new ComplexArrays(GET_MATRIX, "B", B, offsetB, rows, cols, ldb).fromDevice(A, "A", lda);
    }

    public static int cublasGetMatrix(int rows, int cols, Pointer A, int lda, cuDoubleComplex[] B, int offsetB,
            int ldb) {
        return new ComplexArrays(GET_MATRIX, "B", B, offsetB, rows, cols, ldb).fromDevice(A, "A", lda);
    }

    private int toDevice(Pointer device, String deviceName, int deviceLeading) {
        Object parts = newParts(device, deviceName);
        if (parts == null) {
            return cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
        }
        for (int i = 0; i < rows * columns; i++) {
            Object value = array[index(i)];
            if (value instanceof cuComplex) {
                ((float[]) parts)[2 * i] = ((cuComplex) value).x;
                ((float[]) parts)[2 * i + 1] = ((cuComplex) value).y;
            } else if (value != null) {
                ((double[]) parts)[2 * i] = ((cuDoubleComplex) value).x;
                ((double[]) parts)[2 * i + 1] = ((cuDoubleComplex) value).y;
            } else {
                Check.required(null, function, name + "[" + index(i) + "]");
            }
        }
        return TransferCalls.cublasSetMatrix(rows, columns, elementSize(), pointerTo(parts), Math.max(rows, 1), device,
                deviceLeading);
    }

    private int fromDevice(Pointer device, String deviceName, int deviceLeading) {
        Object parts = newParts(device, deviceName);
        int status = parts == null ? cublasStatus.CUBLAS_STATUS_INVALID_VALUE : TransferCalls.cublasGetMatrix(rows,
                columns, elementSize(), device, deviceLeading, pointerTo(parts), Math.max(rows, 1));
        for (int i = 0; status == 0 && i < rows * columns; i++) {
            Object old = array[index(i)];
            if (isSingle()) {
                cuComplex value = old != null ? (cuComplex) old : cuComplex.cuCmplx(0, 0);
                value.x = ((float[]) parts)[2 * i];
                value.y = ((float[]) parts)[2 * i + 1];
                array[index(i)] = value;
            } else {
                cuDoubleComplex value = old != null ? (cuDoubleComplex) old : cuDoubleComplex.cuCmplx(0, 0);
                value.x = ((double[]) parts)[2 * i];
                value.y = ((double[]) parts)[2 * i + 1];
                array[index(i)] = value;
            }
        }
        return status;
    }

    /** Null if the columns overlap, which cuBLAS refuses too. */
    private Object newParts(Pointer device, String deviceName) {
        MemoryPlace.onDevice(Check.required(device, function, deviceName), function, deviceName);
        if (leading < rows) {
            return null;
        }
        int length = Math.multiplyExact(2, rows * columns);
        return isSingle() ? new float[length] : new double[length];
    }

    private int index(int dense) {
        return offset + dense % rows + dense / rows * leading;
    }

    private boolean isSingle() {
        return array instanceof cuComplex[];
    }

    private int elementSize() {
        return 2 * (isSingle() ? Float.BYTES : Double.BYTES);
    }

    private Pointer pointerTo(Object parts) {
        return isSingle() ? Pointer.to((float[]) parts) : Pointer.to((double[]) parts);
    }
}
