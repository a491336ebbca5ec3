package ferrule.operations;

import ferrule.DeviceArray;
import ferrule.Scope;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** An element type of the sorts. Tests hold its elements as bits in a {@code long}, with the sign extended. */
enum KeyType {
    BYTE(1, 0), SHORT(2, 0), INT(4, 0), LONG(8, 0), FLOAT(4, 23), DOUBLE(8, 52), FLOAT16(2, 10), BFLOAT16(2, 7);

    final int bytes;

    private final int fractionBits;

    KeyType(int bytes, int fractionBits) {
        this.bytes = bytes;
        this.fractionBits = fractionBits;
    }

    /** Keeps as many of the low bits as an element has. */
    long cut(long bits) {
        return bits << 64 - 8 * bytes >> 64 - 8 * bytes;
    }

    /** The JDK's order. */
    int compare(long a, long b) {
        return fractionBits == 0 ? Long.compare(a, b) : Double.compare(valueOf(a), valueOf(b));
    }

    private double valueOf(long bits) {
        if (this != FLOAT16) {
            return this == DOUBLE ? Double.longBitsToDouble(bits)
                    : Float.intBitsToFloat((int) bits << 32 - 8 * bytes);
        }
        int exponent = (int) bits >> 10 & 31;
        long fraction = bits & 1023;
        double size = exponent == 31 ? (fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN)
                : Math.scalb((double) (exponent == 0 ? fraction : 1024 + fraction), Math.max(exponent, 1) - 25);
        return bits < 0 ? -size : size;
    }

    /** The indexes after the JDK's stable sort. */
    long[] order(long[] keys, boolean falling) {
        return IntStream.range(0, keys.length).boxed()
                .sorted((a, b) -> falling ? compare(keys[b], keys[a]) : compare(keys[a], keys[b]))
                .mapToLong(index -> index).toArray();
    }

    /** Zeros, extremes, infinities and NaNs, each with both signs. */
    long special(SplittableRandom random) {
        long sign = 1L << 8 * bytes - 1;
        long infinity = (sign - 1) >> fractionBits << fractionBits;
        long[] sizes = {0, 1, sign - 1, sign - 2, infinity, infinity - 1, infinity + 1, infinity | infinity >> 1};
        return cut(sizes[random.nextInt(sizes.length)] ^ (random.nextBoolean() ? sign : 0));
    }

    DeviceArray<?> allocate(Scope scope, long length) {
        switch (this) {
            case BYTE:
                return scope.bytes(length);
            case SHORT:
                return scope.shorts(length);
            case INT:
                return scope.ints(length);
            case LONG:
                return scope.longs(length);
            case FLOAT:
                return scope.floats(length);
            case DOUBLE:
                return scope.doubles(length);
            case FLOAT16:
                return scope.float16s(length);
            default:
                return scope.bfloat16s(length);
        }
    }

    DeviceArray<?> upload(Scope scope, long[] elements) {
        DeviceArray<?> array = allocate(scope, elements.length);
        write(array, elements);
        return array;
    }

    void write(DeviceArray<?> array, long[] elements) {
        ByteBuffer buffer = ByteBuffer.allocate(elements.length * bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < buffer.capacity(); i++) {
            buffer.put(i, (byte) (elements[i / bytes] >> i % bytes * 8));
        }
        array.copyFrom(buffer);
    }

    long[] read(DeviceArray<?> array) {
        long[] elements = new long[(int) array.length()];
        ByteBuffer buffer = ByteBuffer.allocate(elements.length * bytes).order(ByteOrder.LITTLE_ENDIAN);
        array.copyTo(buffer);
        for (int i = 0; i < buffer.capacity(); i++) {
            elements[i / bytes] |= (buffer.get(i) & 255L) << i % bytes * 8;
        }
        return Arrays.stream(elements).map(this::cut).toArray();
    }
}
