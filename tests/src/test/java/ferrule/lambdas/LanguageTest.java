package ferrule.lambdas;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Body;
import ferrule.testing.TestDevice;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Java as people write it. {@link GeneratedMethodsTest} has the operators and the control flow. */
class LanguageTest extends WithDevice {
    private static final double[] WEIGHTS = {0.25, 0.5, 0.25};
    private static final int[][] STEPS = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    private static final long PRIME = Long.parseLong("1000000007");
    private static final Complex ROOT = new Complex(-0.8, 0.156);

    private final int[] marks = new int[5];

    enum Operation {
        PLUS(1) {
            @Override
            int apply(int a, int b) {
                return a + b;
            }
        },
        TIMES(2) {
            @Override
            int apply(int a, int b) {
                return a * b;
            }
        };

        final int precedence;

        Operation(int precedence) {
            this.precedence = precedence;
        }

        abstract int apply(int a, int b);
    }

    static final class Complex {
        final double re;
        final double im;

        Complex(double re, double im) {
            this.re = re;
            this.im = im;
        }

        Complex times(Complex other) {
            return new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
        }

        Complex plus(Complex other) {
            return new Complex(re + other.re, im + other.im);
        }
    }

    interface Shape {
        double area();

        default double twice() {
            return 2 * area();
        }
    }

    static class Square implements Shape {
        final double side;

        Square(double side) {
            this.side = side;
        }

        @Override
        public double area() {
            return side * side;
        }
    }

    static final class Frame extends Square {
        Frame(double side) {
            super(side);
        }

        @Override
        public double area() {
            return super.area() - 1;
        }
    }

    static final class Xorshift {
        private long state;

        Xorshift(long seed) {
            state = seed * 0x9E3779B97F4A7C15L + 1;
        }

        long next() {
            state ^= state << 13;
            state ^= state >>> 7;
            return state ^= state << 17;
        }
    }

    @Test
    void saxpy() {
        float a = 0.3f;
        float[] x = {1, 2, 3.7f};
        float[] y = {10, 20, 30.1f};
        gpu.forEach(y.length, i -> y[i] += a * x[i]);
        assertArrayEquals(new float[] {10 + a, 20 + a * 2, 30.1f + a * 3.7f}, y);
    }

    @Test
    void theJdksOwnMethods() {
        int[] sorted = {2, 3, 5, 7, 11, 13};
        assertAsOnJvm(40, i -> Arrays.binarySearch(sorted, i) + 100L * Math.floorMod(-i, 7) + Long.bitCount(-i * 77L)
                + Math.addExact(i, 5) + Integer.hashCode(i) + Double.hashCode(i) + Math.toIntExact(i * 3L)
                + Byte.toUnsignedInt((byte) -i) + Integer.divideUnsigned(-i, 3) + Arrays.hashCode(sorted)
                + bits(Math.toRadians(i)) + bits(Math.ulp((double) i)) + Objects.requireNonNull(sorted).length);
    }

    @Test
    void mathsFunctionsAreWithinTheirStatedAccuracy() {
        double[] x = new Random(1).doubles(TestDevice.isGpu() ? 100_000 : 500, -1, 1).toArray();
        double[] expected = new double[18];
        double[][] actual = new double[x.length][expected.length];
        gpu.forEach(x.length, i -> functions(x[i], actual[i]));
        double[] worst = new double[expected.length];
        for (int i = 0; i < x.length; i++) {
            functions(x[i], expected);
            for (int f = 0; f < expected.length; f++) {
                worst[f] = Math.max(worst[f], Math.abs(expected[f] - actual[i][f]) / Math.ulp(expected[f]));
            }
        }
        System.out.println("Largest differences in ulp: " + Arrays.toString(worst));
        assertTrue(Arrays.stream(worst).allMatch(ulps -> ulps <= 4), Arrays.toString(worst));
    }

    private static void functions(double x, double[] out) {
        double[] all = {Math.sin(50 * x), Math.cos(1e9 * x), Math.tan(9 * x), Math.asin(x), Math.acos(x),
            Math.atan(9 * x), Math.atan2(x, 0.3), Math.exp(700 * x), Math.expm1(x), Math.log(x + 1), Math.log10(x + 1),
            Math.log1p(x), Math.pow(x + 1, 7.3), Math.cbrt(x), Math.hypot(x, 2), Math.sinh(3 * x), Math.cosh(3 * x),
            Math.tanh(3 * x)};
        System.arraycopy(all, 0, out, 0, all.length);
    }

    @Test
    void mathsSpecialCasesAreJavas() {
        double[] x = {0.0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        assertAsOnJvm(49, i -> bits(Math.pow(x[i / 7], x[i % 7])));
        assertAsOnJvm(49, i -> bits(Math.max(x[i / 7], x[i % 7])) * 31 + bits(Math.min((float) x[i / 7], x[i % 7]))
                + bits(x[i / 7] % x[i % 7]) * 7);
    }

    @Test
    void objectsThatDoNotEscape() {
        assertAsOnJvm(64, i -> {
            Complex z = new Complex(i / 40.0 - 0.8, 0.1);
            Xorshift random = new Xorshift(i);
            int steps = 0;
            while (steps < 50 && z.re * z.re + z.im * z.im < 4) {
                z = z.times(z).plus(ROOT);
                steps += 1 + (random.next() & 1);
            }
            return bits(z.re) + steps + random.next();
        });
    }

    @Test
    void localArraysOfAConstantSize() {
        assertAsOnJvm(20, i -> {
            int[] stack = new int[8];
            float[][] matrix = new float[3][3];
            Arrays.fill(stack, 3);
            for (int k = 0; k < i; k++) {
                stack[k * k % stack.length] += k;
                matrix[k % 3][k / 3 % 3] += k;
            }
            return Arrays.hashCode(stack) + sum(i, 2, 3) + (long) matrix[i % 3][1];
        });
    }

    private static int sum(int... terms) {
        int sum = 0;
        for (int term : terms) {
            sum += term;
        }
        return sum;
    }

    @Test
    void constantsAndTables() {
        assertAsOnJvm(24, i -> bits(WEIGHTS[i % WEIGHTS.length]) % PRIME + STEPS[i % 4][i / 4 % 2]);
    }

    @Test
    void enumsWithSwitchesFieldsAndBodies() {
        for (Operation operation : Operation.values()) {
            assertAsOnJvm(6, i -> operation.apply(i, 5) * 10 + operation.precedence
                    + (operation == Operation.PLUS ? 1000 : operation.ordinal()));
        }
        for (TimeUnit unit : Arrays.asList(TimeUnit.SECONDS, TimeUnit.HOURS, TimeUnit.DAYS)) {
            assertAsOnJvm(3, i -> {
                switch (unit) {
                    case SECONDS:
                        return i;
                    case HOURS:
                        return 3600 * i;
                    default:
                        return -1;
                }
            });
        }
    }

    @Test
    void interfacesWhoseTargetIsKnownAtTheLaunch() {
        for (Shape shape : new Shape[] {new Square(3), new Frame(3), () -> 7}) {
            assertAsOnJvm(3,
                    i -> bits(shape.twice() + i) + (shape instanceof Square ? (int) ((Square) shape).side : 0));
        }
        Shape[] shapes = {new Square(2), new Frame(5)};
        assertAsOnJvm(4, i -> bits(shapes[i % shapes.length].area()));
    }

    @Test
    void capturedLambdasNeedNotBeSerializable() {
        double shift = Double.parseDouble("1.5");
        DoubleUnaryOperator square = x -> x * x + shift;
        for (DoubleUnaryOperator f : Arrays.<DoubleUnaryOperator>asList(square, x -> x - shift, Math::sqrt,
                square.andThen(Math::abs))) {
            assertAsOnJvm(5, i -> bits(f.applyAsDouble(i)));
        }
        Function<Integer, Long> boxed = x -> x * 1000L;
        IntBinaryOperator bound = Operation.TIMES::apply;
        assertAsOnJvm(200, i -> boxed.apply(i) + bound.applyAsInt(i, i));
    }

    @Test
    void lambdasMadeInTheKernel() {
        assertAsOnJvm(9, i -> twice(x -> x * i + 1, 3) + twice(Math::negateExact, i));
    }

    private static int twice(IntUnaryOperator f, int x) {
        return f.applyAsInt(f.applyAsInt(x));
    }

    @Test
    void methodReferencesAndObjectsAsBodies() {
        gpu.forEach(marks.length, this::mark);
        gpu.forEach(2, this::markWide);
        gpu.forEach(1, new Body.OfInt() {
            @Override
            public void run(int index) {
                marks[4] = -1;
            }
        });
        assertArrayEquals(new int[] {10, 11, 2, 3, -1}, marks);
    }

    private int mark(int index) {
        return marks[index] = index;
    }

    private void markWide(long index) {
        marks[(int) index] += 10;
    }

    @Test
    void tryCatchAndFinally() {
        int[] table = {4, 0, 2};
        assertAsOnJvm(5, i -> {
            int result = 0;
            try {
                result = 100 / table[i];
            } catch (ArithmeticException e) {
                result = -1;
            } catch (IndexOutOfBoundsException e) {
                return -2;
            } finally {
                result *= 3;
            }
            return result;
        });
    }

    @Test
    void rangesOfLongAndOfTwoAndThreeDimensions() {
        long[] line = new long[300];
        gpu.forEach(300L, i -> line[(int) i] = i << 33);
        assertArrayEquals(IntStream.range(0, 300).mapToLong(i -> (long) i << 33).toArray(), line);
        for (int[] size : new int[][] {{37, 11, 1}, {1, 300, 2}, {3, 2, 70}, {0, 5, 5}}) {
            int width = size[0];
            int height = size[1];
            int[] cells = new int[width * height * size[2]];
            gpu.forEach(width, height, size[2], (x, y, z) -> cells[(z * height + y) * width + x] += 1 + z);
            gpu.forEach(width, height, (x, y) -> cells[y * width + x] += 1000);
            assertArrayEquals(IntStream.range(0, cells.length).map(i -> i / (width * height))
                    .map(z -> z == 0 ? 1001 : 1 + z).toArray(), cells);
        }
    }

    @Test
    void theSourceNamesJavasLines() {
        int[] out = new int[1];
        int line = thisLine() + 1;
        Body.OfInt body = i -> out[i] = 12345;
        String source = gpu.sourceOf(body);
        assertTrue(source.matches("(?s).*#line " + line + " \"[^\"]*LanguageTest.java\".*12345.*"), source);
        assertEquals(0, out[0]);
    }
}
