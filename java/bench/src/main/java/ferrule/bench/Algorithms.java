package ferrule.bench;

import ferrule.Atomics;
import ferrule.Block;
import ferrule.Body;
import ferrule.DoubleArray;
import ferrule.FloatArray;
import ferrule.IntArray;

/** Eight kernels in Java. {@code algorithms.cu} has their counterparts. */
final class Algorithms {
    static final int TILE = 16;
    static final int BINS = 256;

    private Algorithms() {
    }

    static Body.OfInt saxpy(float a, FloatArray x, FloatArray y) {
        return i -> y.set(i, y.get(i) + a * x.get(i));
    }

    static Body.Of2D stencil(int side, FloatArray in, FloatArray out) {
        return (x, y) -> {
            if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
                int at = y * side + x;
                out.set(at, 0.2f * (in.get(at) + in.get(at - 1) + in.get(at + 1) + in.get(at - side)
                        + in.get(at + side)));
            }
        };
    }

    static Body.Of2D mandelbrot(int side, int limit, IntArray steps) {
        return (x, y) -> steps.set(y * side + x, escapeSteps(x, y, side, limit));
    }

    static int escapeSteps(int x, int y, int side, int limit) {
        float cRe = 3f * x / side - 2;
        float cIm = 3f * y / side - 1.5f;
        float re = 0;
        float im = 0;
        int step = 0;
        while (step < limit && re * re + im * im <= 4) {
            float next = re * re - im * im + cRe;
            im = 2 * re * im + cIm;
            re = next;
            step++;
        }
        return step;
    }

    static Body.OfInt blackScholes(double rate, double volatility, DoubleArray spot, DoubleArray strike,
            DoubleArray years, DoubleArray call) {
        return i -> call.set(i, callPrice(rate, volatility, spot.get(i), strike.get(i), years.get(i)));
    }

    static double callPrice(double rate, double volatility, double spot, double strike, double years) {
        double spread = volatility * Math.sqrt(years);
        double d = (Math.log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
        return spot * normal(d) - strike * Math.exp(-rate * years) * normal(d - spread);
    }

    /** The cumulative normal distribution, by formula 26.2.17 of Abramowitz and Stegun. */
    private static double normal(double d) {
        double k = 1 / (1 + 0.2316419 * Math.abs(d));
        double tail = 0.3989422804014327 * Math.exp(-0.5 * d * d)
                * k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
        return d > 0 ? 1 - tail : tail;
    }

    /** Each body is its x, y, z and mass. */
    static Body.OfInt nBody(int n, FloatArray bodies, FloatArray pull) {
        return i -> {
            float x = bodies.get(4 * i);
            float y = bodies.get(4 * i + 1);
            float z = bodies.get(4 * i + 2);
            float ax = 0;
            float ay = 0;
            float az = 0;
            for (int j = 0; j < n; j++) {
                float dx = bodies.get(4 * j) - x;
                float dy = bodies.get(4 * j + 1) - y;
                float dz = bodies.get(4 * j + 2) - z;
                float squared = dx * dx + dy * dy + dz * dz + 0.01f;
                float scale = bodies.get(4 * j + 3) / (squared * (float) Math.sqrt(squared));
                ax += dx * scale;
                ay += dy * scale;
                az += dz * scale;
            }
            pull.set(3 * i, ax);
            pull.set(3 * i + 1, ay);
            pull.set(3 * i + 2, az);
        };
    }

    /** {@code n} is a multiple of the tile's side. */
    static Body.OfGrid product(int n, FloatArray a, FloatArray b, FloatArray c) {
        return () -> {
            float[] tileA = Block.sharedFloats(TILE * TILE);
            float[] tileB = Block.sharedFloats(TILE * TILE);
            int x = Block.threadX();
            int y = Block.threadY();
            int column = Block.indexX() * TILE + x;
            int row = Block.indexY() * TILE + y;
            float sum = 0;
            for (int start = 0; start < n; start += TILE) {
                tileA[y * TILE + x] = a.get(row * n + start + x);
                tileB[y * TILE + x] = b.get((start + y) * n + column);
                Block.barrier();
                for (int k = 0; k < TILE; k++) {
                    sum += tileA[y * TILE + k] * tileB[k * TILE + x];
                }
                Block.barrier();
            }
            c.set(row * n + column, sum);
        };
    }

    /** A block has a thread for each bin. */
    static Body.OfGrid histogram(int n, IntArray keys, IntArray counts) {
        return () -> {
            int[] local = Block.sharedInts(BINS);
            for (int i = Block.indexX() * Block.sizeX() + Block.threadX(); i < n; i += Block.countX() * Block.sizeX()) {
                Atomics.add(local, keys.get(i), 1);
            }
            Block.barrier();
            Atomics.add(counts, Block.threadX(), local[Block.threadX()]);
        };
    }

    /** A matrix in CSR form times a vector. */
    static Body.OfInt sparse(IntArray starts, IntArray columns, FloatArray values, FloatArray x, FloatArray y) {
        return row -> {
            float sum = 0;
            for (int k = starts.get(row); k < starts.get(row + 1); k++) {
                sum += values.get(k) * x.get(columns.get(k));
            }
            y.set(row, sum);
        };
    }
}
