package ferrule.pipelines;

import ferrule.DeviceArray;
import ferrule.Scope;
import ferrule.testing.TestDevice;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Seeded values of one type, in a Java array and in a slice of a device array. */
final class Sample {
    enum Type {
        INT(int.class), LONG(long.class), FLOAT(float.class), DOUBLE(double.class);

        final Class<?> element;

        Type(Class<?> element) {
            this.element = element;
        }

        boolean isReal() {
            return this == FLOAT || this == DOUBLE;
        }
    }

    /** Reals are multiples of 1/8 but for the special ones, so that their sums are exact in any order. */
    enum Pattern { RANDOM, EQUAL, RISING, FALLING, SPECIAL }

    /** What a warp and a block take at once in each operation, and what one block reduces alone. */
    private static final int[] TILES = {32, 256, 512, 1024, 2048, 4096, 8192, 16384};
    private static final long[] SPECIAL_INTEGERS = {0, -1, 1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE,
        Long.MAX_VALUE};
    private static final double[] SPECIAL_REALS = {0.0, -0.0, 1, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        Double.NaN, Double.longBitsToDouble(-1)};

    final Type type;
    final int length;
    final Object host;
    final DeviceArray<?> device;

    private final String name;

    private Sample(Scope scope, Type type, int length, Pattern pattern, int offset, Random random) {
        this.type = type;
        this.length = length;
        name = length + " " + pattern + " " + type + " at " + offset;
        host = Array.newInstance(type.element, length);
        // Some samples have only the zeros, and some no NaN.
        int specials = 2 + random.nextInt(SPECIAL_REALS.length - 1);
        for (int i = 0; i < length; i++) {
            long value = pattern == Pattern.EQUAL ? -3 : pattern == Pattern.RISING ? i / 3 - 50
                    : pattern == Pattern.FALLING ? 50 - i / 3 : type == Type.LONG ? random.nextLong()
                    : type == Type.INT ? random.nextInt() : random.nextInt(1 << 16) - (1 << 15);
            int special = pattern == Pattern.SPECIAL ? random.nextInt(specials) : -1;
            set(i, special < 0 ? value : SPECIAL_INTEGERS[special], special < 0 ? value / 8.0 : SPECIAL_REALS[special]);
        }
        // What lies around the slice would change every result.
        DeviceArray<?> whole = (DeviceArray<?>) call(scope, type.element.getName() + "s", offset + length + 5L);
        whole.fill(12345);
        device = whole.slice(offset, offset + length);
        copyIn(device, host);
    }

    @SuppressWarnings("unchecked")
    private static <A> void copyIn(DeviceArray<A> array, Object values) {
        array.copyFrom((A) values);
    }

    private void set(int index, long integer, double real) {
        if (type == Type.INT) {
            ((int[]) host)[index] = (int) integer;
        } else if (type == Type.LONG) {
            ((long[]) host)[index] = integer;
        } else if (type == Type.FLOAT) {
            ((float[]) host)[index] = (float) real;
        } else {
            ((double[]) host)[index] = real;
        }
    }

    /** A GPU gets every pattern at each length, and the simulator fewer at long ones. They close with the scope. */
    static void each(Scope scope, Type type, Consumer<Sample> check) {
        List<Integer> lengths = new ArrayList<>(Arrays.asList(0, 1, 2, 3, 5, 100, 40_001));
        for (int tile : TILES) {
            lengths.addAll(Arrays.asList(tile - 1, tile, tile + 1));
        }
        if (TestDevice.isGpu()) {
            lengths.addAll(Arrays.asList(300_007, 3_000_017));
        }
        Random random = new Random(type.ordinal());
        Pattern[] patterns = Pattern.values();
        int turn = 0;
        for (int length : lengths) {
            int samples = TestDevice.isGpu() || length <= 100 ? patterns.length : length < 4000 ? 2 : 1;
            for (int i = 0; i < samples; i++, turn++) {
                int offset = random.nextBoolean() ? 0 : 1 + random.nextInt(3);
                Sample sample = new Sample(scope, type, length, patterns[turn % patterns.length], offset, random);
                try {
                    check.accept(sample);
                } catch (AssertionError e) {
                    throw new AssertionError(sample + ": " + e.getMessage(), e);
                }
            }
        }
    }

    /** The pipeline's class depends on the type, and so do the results of its methods. */
    Object values(Scope scope) {
        return call(scope, "values", device);
    }

    LongStream integers() {
        return integers(host);
    }

    DoubleStream reals() {
        return reals(host);
    }

    private static LongStream integers(Object array) {
        return array instanceof int[] ? Arrays.stream((int[]) array).asLongStream() : Arrays.stream((long[]) array);
    }

    static DoubleStream reals(Object array) {
        return array instanceof double[] ? Arrays.stream((double[]) array)
                : IntStream.range(0, ((float[]) array).length).mapToDouble(i -> ((float[]) array)[i]);
    }

    /** For comparing: integers, or the bits of reals with one NaN for all. */
    static long[] bits(Object array) {
        Object values = array instanceof DeviceArray ? ((DeviceArray<?>) array).toArray() : array;
        return (values instanceof float[] || values instanceof double[]
                ? reals(values).mapToLong(Double::doubleToLongBits) : integers(values)).toArray();
    }

    /** Calls the one public method of that name that takes these arguments. */
    static Object call(Object target, String name, Object... arguments) {
        Predicate<Method> fits = method -> IntStream.range(0, arguments.length).allMatch(i ->
                method.getParameterTypes()[i].isPrimitive() || method.getParameterTypes()[i].isInstance(arguments[i]));
        Method found = Arrays.stream(target.getClass().getMethods()).filter(method -> method.getName().equals(name)
                && method.getParameterCount() == arguments.length && fits.test(method)).findFirst().get();
        try {
            return found.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(name, e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
