package ferrule;

/** Checks the shapes of a scope's products and systems, and gives their results a type. */
final class Algebra {
    private Algebra() {
    }

    static <T extends DeviceArray<?>> Matrix<T> multiply(Scope scope, Matrix<T> a, Matrix<T> b) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> void multiply(Scope scope, Matrix<T> a, Matrix<T> b, Matrix<?> product) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> T multiply(Scope scope, Matrix<T> a, T x) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> void multiply(Scope scope, Matrix<T> a, T x, DeviceArray<?> product) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> Matrix<T> solve(Scope scope, Matrix<T> a, Matrix<T> b) {
        throw new UnsupportedOperationException();
    }

    static <T extends DeviceArray<?>> T solve(Scope scope, Matrix<T> a, T b) {
        throw new UnsupportedOperationException();
    }
}
