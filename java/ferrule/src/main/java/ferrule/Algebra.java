package ferrule;

import ferrule.internal.algebra.Layout;
import ferrule.internal.algebra.Operand;
import ferrule.internal.algebra.Products;
import ferrule.internal.algebra.Systems;
import ferrule.internal.objects.Allocations;
import ferrule.internal.templates.NumberType;
import java.util.Objects;

/** Checks the shapes of a scope's products and systems, and gives their results a type. */
final class Algebra {
    private Algebra() {
    }

    static <T extends DeviceArray<?>> Matrix<T> multiply(Scope scope, Matrix<T> a, Matrix<T> b) {
        requireFactors(Objects.requireNonNull(a, "a"), Objects.requireNonNull(b, "b"));
        Matrix<T> product = newMatrix(scope, a.array(), a.rows(), b.columns());
        Allocations.initialized(product.array().memory,
                () -> Products.multiply(scope.queue, operand(a), operand(b), operand(product)));
        return product;
    }

    static <T extends DeviceArray<?>> void multiply(Scope scope, Matrix<T> a, Matrix<T> b, Matrix<?> product) {
        NumberType type = requireFactors(Objects.requireNonNull(a, "a"), Objects.requireNonNull(b, "b"));
        if (Objects.requireNonNull(product, "product").rows() != a.rows() || product.columns() != b.columns()) {
            throw new IllegalArgumentException("The product of " + a.layout + " and " + b.layout + " is " + a.rows()
                    + " x " + b.columns() + ", not " + product.layout);
        }
        NumberType written = typeOf(product);
        boolean isHalf = type == NumberType.FLOAT16 || type == NumberType.BFLOAT16;
        if (written != type && !(isHalf && written == NumberType.FLOAT)) {
            throw new IllegalArgumentException("The product of " + a.array() + " and " + b.array() + " must have their"
                    + " element type" + (isHalf ? " or float" : "") + ", but is " + product.array());
        }
        product.array().memory.requireWritable();
        Products.multiply(scope.queue, operand(a), operand(b), operand(product));
    }

    static <T extends DeviceArray<?>> T multiply(Scope scope, Matrix<T> a, T x) {
        return multiply(scope, a, column(x, "x")).array();
    }

    static <T extends DeviceArray<?>> void multiply(Scope scope, Matrix<T> a, T x, DeviceArray<?> product) {
        multiply(scope, a, column(x, "x"), column(product, "product"));
    }

    static <T extends DeviceArray<?>> Matrix<T> solve(Scope scope, Matrix<T> a, Matrix<T> b) {
        NumberType type = commonType(Objects.requireNonNull(a, "a"), Objects.requireNonNull(b, "b"));
        if (type != NumberType.FLOAT && type != NumberType.DOUBLE) {
            throw new IllegalArgumentException("A system needs arrays of float or double, not " + a.array());
        }
        if (a.rows() != a.columns()) {
            throw new IllegalArgumentException("A system needs a square matrix, not " + a.layout);
        }
        if (b.rows() != a.rows()) {
            throw new IllegalArgumentException("The right-hand side of a " + a.layout + " system must have " + a.rows()
                    + " rows, but is " + b.layout);
        }
        scope.queue.requireRunning("solve a system");
        Matrix<T> x = newMatrix(scope, a.array(), b.rows(), b.columns());
        Allocations.initialized(x.array().memory,
                () -> Systems.solve(scope.programs(), scope.queue, operand(a), operand(b), operand(x)));
        return x;
    }

    static <T extends DeviceArray<?>> T solve(Scope scope, Matrix<T> a, T b) {
        return solve(scope, a, column(b, "b")).array();
    }

    private static NumberType requireFactors(Matrix<?> a, Matrix<?> b) {
        NumberType type = commonType(a, b);
        if (!type.isFloatingPoint()) {
            throw new IllegalArgumentException("A product needs arrays of floating-point numbers, not " + a.array());
        }
        if (a.columns() != b.rows()) {
            throw new IllegalArgumentException("Cannot multiply " + a.layout + " by " + b.layout + ": the first has "
                    + a.columns() + " columns, and the second " + b.rows() + " rows");
        }
        return type;
    }

    private static NumberType commonType(Matrix<?> a, Matrix<?> b) {
        if (typeOf(a) != typeOf(b)) {
            throw new IllegalArgumentException(a.array() + " and " + b.array() + " must have the same element type");
        }
        return typeOf(a);
    }

    private static NumberType typeOf(Matrix<?> matrix) {
        return TypedArrays.typeOf(matrix.array(), "matrix's array");
    }

    private static <T extends DeviceArray<?>> Matrix<T> column(T vector, String name) {
        return Matrix.of(vector, Objects.requireNonNull(vector, name).length(), 1);
    }

    private static <T extends DeviceArray<?>> Matrix<T> newMatrix(Scope scope, T model, long rows, long columns) {
        return Matrix.of(TypedArrays.like(model, scope.queue, Layout.byRows(rows, columns).elements()), rows, columns);
    }

    private static Operand operand(Matrix<?> matrix) {
        return new Operand(matrix.array().memory, typeOf(matrix), matrix.layout);
    }
}
