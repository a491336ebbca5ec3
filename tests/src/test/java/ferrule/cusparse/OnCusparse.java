package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcusparse.cusparseDirection.*;
import static jcuda.jcusparse.cusparseOperation.*;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.Cleanup;
import ferrule.testing.WithContext;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a handle, with exceptions on, and calls the functions whose names hold a precision. */
@WithContext
abstract class OnCusparse {
    static final int PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;
    static final int TRANSPOSED = CUSPARSE_OPERATION_TRANSPOSE;
    static final int[] DIRECTIONS = {CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN};
    /** The default of every kind of algorithm. */
    static final int DEFAULT = 0;

    final Random random = new Random(Long.getLong("ferrule.test.seed", 1));
    cusparseHandle handle;

    @BeforeEach
    void createHandle() {
        JCusparse.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCusparse.setExceptionsEnabled(false));
        handle = owned(new cusparseHandle(), JCusparse::cusparseCreate, JCusparse::cusparseDestroy);
    }

    SparseMatrix matrix(Precision p, int rows, int columns) {
        return SparseMatrix.random(p, random, rows, columns);
    }

    static Complex alpha(Precision p) {
        return new Complex(1.5, p.isComplex() ? 0.25 : 0);
    }

    static Complex beta(Precision p) {
        return new Complex(0.5, p.isComplex() ? -0.125 : 0);
    }

    static Pointer scalar(Precision p, Complex value) {
        return Precision.pointerTo(p.array(value));
    }

    static Pointer scalar(Precision p, double value) {
        return scalar(p, new Complex(value, 0));
    }

    /** {@code alpha * product + beta * old}. */
    static Matrix updated(Precision p, Matrix product, Matrix old) {
        return product.scaled(alpha(p)).plus(old.scaled(beta(p)));
    }

    static Matrix column(Complex[] values) {
        return Matrix.stored(values, 0, 0);
    }

    static void assertHolds(Precision p, Complex[] expected, CUdeviceptr memory, String what) {
        p.assertClose(expected, p.download(memory, expected.length), what);
    }

    static Pointer allocate(long bytes) {
        return bytes == 0 ? new Pointer() : zeros(bytes);
    }

    /** Allocates what a size query asks for. */
    static Pointer workspace(Consumer<long[]> query) {
        return allocate(longOf(query));
    }

    /** The same for the query {@code cusparse<name>}, which gets the handle first and the size last. */
    Pointer workspace(String name, Object... arguments) {
        Class<?>[] types = function(name).getParameterTypes();
        Object size = types[types.length - 1] == int[].class ? new int[] {-1} : new long[] {-1};
        call(name, arguments, size);
        assertTrue(Array.getLong(size, 0) >= 0, name + " wrote no size");
        return allocate(Array.getLong(size, 0));
    }

    /** Calls {@code cusparse<name>} with the handle and the arguments. An {@code Object[]} stands for its elements. */
    void call(String name, Object... arguments) {
        Object[] all = Stream.concat(Stream.of(handle), flat(arguments)).toArray();
        try {
            function(name).invoke(null, all);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    /** Arguments that several calls share. */
    static Object[] group(Object... arguments) {
        return arguments;
    }

    /** The three arrays, in the order of the older functions. */
    static Object[] arrays(Compressed matrix) {
        return group(matrix.values, matrix.offsets, matrix.indices);
    }

    static Stream<Object> flat(Object argument) {
        return argument instanceof Object[] ? Arrays.stream((Object[]) argument).flatMap(OnCusparse::flat)
                : Stream.of(argument);
    }

    static Method function(String name) {
        return Arrays.stream(JCusparse.class.getMethods()).filter(it -> it.getName().equals("cusparse" + name))
                .findAny().orElseThrow(() -> new AssertionError("there is no cusparse" + name));
    }
}
