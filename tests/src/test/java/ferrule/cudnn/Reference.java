package ferrule.cudnn;

import static ferrule.cudnn.Shapes.*;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;

/** The layers in plain Java. Only their forward passes are written out; the backward ones follow by differences. */
final class Reference {
    private static final double STEP = 1e-5;

    private Reference() {
    }

    /** The gradient at {@code x} of the sum of a function's outputs, each weighted by its element of {@code dy}. */
    static double[] gradient(UnaryOperator<double[]> function, double[] x, double[] dy) {
        return vector(x.length, i -> {
            double[] above = function.apply(vector(x.length, j -> j == i ? x[j] + STEP : x[j]));
            double[] below = function.apply(vector(x.length, j -> j == i ? x[j] - STEP : x[j]));
            return sum(dy.length, j -> dy[j] * (above[j] - below[j])) / (2 * STEP);
        });
    }

    static int[] convolved(int[] input, int[] filter, int padding, int stride) {
        return new int[] {input[0], filter[0], (input[2] + 2 * padding - filter[2]) / stride + 1,
            (input[3] + 2 * padding - filter[3]) / stride + 1};
    }

    /** A filter with fewer channels than the input splits both into groups. */
    static double[] convolve(double[] x, int[] input, double[] w, int[] filter, int padding, int stride) {
        int filtersInGroup = filter[0] * filter[1] / input[1];
        return tabulate(convolved(input, filter, padding, stride), (n, k, p, q) -> sum(filter[1], c ->
                sum(filter[2], r -> sum(filter[3], s -> at(w, filter, k, c, r, s) * at(x, input, n,
                        k / filtersInGroup * filter[1] + c, p * stride + r - padding, q * stride + s - padding)))));
    }

    /** Over 2 by 2 windows that do not overlap. */
    static double[] pool(double[] x, int[] shape, boolean takesLargest) {
        return tabulate(new int[] {shape[0], shape[1], shape[2] / 2, shape[3] / 2}, (n, c, h, w) -> {
            DoubleStream window = Arrays.stream(vector(4, i -> at(x, shape, n, c, 2 * h + i / 2, 2 * w + i % 2)));
            return (takesLargest ? window.max() : window.average()).getAsDouble();
        });
    }

    /** Over the channels. */
    static double[] softmax(double[] x, int[] shape) {
        return tabulate(shape, (n, c, h, w) ->
                Math.exp(at(x, shape, n, c, h, w)) / sum(shape[1], other -> Math.exp(at(x, shape, n, other, h, w))));
    }

    static double[] channelMeans(double[] x, int[] shape) {
        int pixels = shape[2] * shape[3];
        return vector(shape[1], c -> sum(x.length, i -> i / pixels % shape[1] == c ? x[i] : 0) / (shape[0] * pixels));
    }

    static double[] channelVariances(double[] x, int[] shape) {
        double[] means = channelMeans(x, shape);
        return channelMeans(tabulate(shape, (n, c, h, w) -> Math.pow(at(x, shape, n, c, h, w) - means[c], 2)), shape);
    }

    static double[] normalize(double[] x, int[] shape, double[] scale, double[] bias, double[] means,
            double[] variances, double epsilon) {
        return tabulate(shape, (n, c, h, w) ->
                bias[c] + scale[c] * (at(x, shape, n, c, h, w) - means[c]) / Math.sqrt(variances[c] + epsilon));
    }

    static double sigmoid(double x) {
        return 1 / (1 + Math.exp(-x));
    }
}
