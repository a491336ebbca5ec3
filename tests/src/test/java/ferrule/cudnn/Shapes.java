package ferrule.cudnn;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The arithmetic of dense tensors whose last dimension varies fastest. */
final class Shapes {
    private Shapes() {
    }

    static int count(int... dimensions) {
        return Arrays.stream(dimensions).reduce(1, (a, b) -> a * b);
    }

    static int[] strides(int... dimensions) {
        return IntStream.rangeClosed(1, dimensions.length)
                .map(from -> count(Arrays.copyOfRange(dimensions, from, dimensions.length))).toArray();
    }

    static int[] repeated(int value, int count) {
        return IntStream.range(0, count).map(i -> value).toArray();
    }

    /** The element at the coordinates, or 0 outside the tensor. */
    static double at(double[] values, int[] dimensions, int... coordinates) {
        int index = 0;
        for (int i = 0; i < dimensions.length; i++) {
            if (coordinates[i] < 0 || coordinates[i] >= dimensions[i]) {
                return 0;
            }
            index = index * dimensions[i] + coordinates[i];
        }
        return values[index];
    }

    interface Element {
        double at(int n, int c, int h, int w);
    }

    /** A tensor of four dimensions, from the formula for an element. */
    static double[] tabulate(int[] shape, Element element) {
        int[] strides = strides(shape);
        return vector(count(shape), i -> element.at(i / strides[0], i / strides[1] % shape[1],
                i / strides[2] % shape[2], i % shape[3]));
    }

    static double[] vector(int count, IntToDoubleFunction element) {
        return IntStream.range(0, count).mapToDouble(element).toArray();
    }

    static double sum(int count, IntToDoubleFunction term) {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += term.applyAsDouble(i);
        }
        return sum;
    }

    static double[] joined(double[]... parts) {
        return Arrays.stream(parts).flatMapToDouble(Arrays::stream).toArray();
    }
}
