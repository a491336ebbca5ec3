package ferrule;

/**
 * A row-major view of an array.
 *
 * @param <T> the array's type
 */
public final class Matrix<T extends DeviceArray<?>> {
    private Matrix() {
    }
}
