package ferrule.examples;

import ferrule.Block;
import ferrule.Device;
import ferrule.FloatArray;
import ferrule.Grid;
import ferrule.Scope;
import java.util.Locale;
import java.util.Random;

/** Does what {@link MatrixMultiply} does with a kernel in Java, for square matrices of the size given or 256. */
public final class MatrixMultiplyInJava {
    private static final int TILE = 16;

    private MatrixMultiplyInJava() {
    }

    public static void main(String[] args) {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 256;
        Random random = new Random(1);
        float[] a = new float[Math.multiplyExact(n, n)];
        float[] b = new float[a.length];
        for (int i = 0; i < a.length; i++) {
            a[i] = random.nextFloat();
            b[i] = random.nextFloat();
        }
        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            FloatArray left = scope.copyOf(a);
            FloatArray right = scope.copyOf(b);
            FloatArray product = scope.floats(a.length);
            // The first call translates and compiles the kernel.
            multiply(scope, n, left, right, product);
            double milliseconds = scope.stream().time(() -> multiply(scope, n, left, right, product)).toNanos() / 1e6;
            checkDiagonal(n, a, b, product.toArray());
            System.out.printf(Locale.ROOT, "Multiplied two %d x %d matrices in %.3f ms (%.2f GFLOP/s)%n",
                    n, n, milliseconds, 2.0 * n * n * n / milliseconds / 1e6);
        }
    }

    /** A block loads one tile of each input at a time into shared memory, where all its threads reuse it. */
    static void multiply(Scope scope, int n, FloatArray a, FloatArray b, FloatArray c) {
        scope.launch(Grid.covering(n, n).threads(TILE, TILE), () -> {
            float[] tileA = Block.sharedFloats(TILE * TILE);
            float[] tileB = Block.sharedFloats(TILE * TILE);
            int x = Block.threadX();
            int y = Block.threadY();
            int column = Block.indexX() * TILE + x;
            int row = Block.indexY() * TILE + y;

            float sum = 0;
            for (int start = 0; start < n; start += TILE) {
                tileA[y * TILE + x] = row < n && start + x < n ? a.get(row * n + start + x) : 0;
                tileB[y * TILE + x] = column < n && start + y < n ? b.get((start + y) * n + column) : 0;
                Block.barrier();
                for (int k = 0; k < TILE; k++) {
                    sum += tileA[y * TILE + k] * tileB[k * TILE + x];
                }
                Block.barrier();
            }
            if (row < n && column < n) {
                c.set(row * n + column, sum);
            }
        });
    }

    /** The GPU rounds as Java does, so the sums are equal to the last bit. */
    private static void checkDiagonal(int n, float[] a, float[] b, float[] c) {
        for (int i = 0; i < n; i++) {
            float expected = 0;
            for (int k = 0; k < n; k++) {
                expected += a[i * n + k] * b[k * n + i];
            }
            if (c[i * n + i] != expected) {
                throw new IllegalStateException("diagonal element " + i + " is " + c[i * n + i] + ", not " + expected);
            }
        }
    }
}
