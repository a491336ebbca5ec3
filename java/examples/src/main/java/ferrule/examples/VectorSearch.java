package ferrule.examples;

import ferrule.Device;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.Matrix;
import ferrule.Scope;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.jcublas.JCublas2;

/**
 * Finds the ten vectors with the greatest dot product with a query, among the number given or a million. They are
 * {@code float16} numbers in a mapped file, which this writes first. It needs cuBLAS.
 */
public final class VectorSearch {
    static final int WIDTH = 384;
    static final int BEST = 10;

    /** What fits in one mapping. */
    private static final int MOST_VECTORS = Integer.MAX_VALUE / (WIDTH * Short.BYTES);

    private final Device gpu;
    private final Matrix<Float16Array> vectors;

    /** The vectors stay on the device until it is closed. */
    VectorSearch(Device gpu, ShortBuffer mapped) {
        this.gpu = gpu;
        try (Scope scope = gpu.scope()) {
            vectors = Matrix.of(scope.keep(scope.float16s(mapped.remaining())), mapped.remaining() / WIDTH, WIDTH);
            vectors.array().copyFrom(mapped);
        }
    }

    /** Returns the indexes of the best vectors, the very best first. Any number of threads may search at once. */
    long[] search(float[] query) {
        try (Scope scope = gpu.scope()) {
            FloatArray scores = scope.floats(vectors.rows());
            scope.multiply(vectors, scope.float16s(query), scores);
            return scope.topK(scores, BEST).indexes().toArray();
        }
    }

    public static void main(String[] args) throws IOException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000;
        if (count < 1 || count > MOST_VECTORS) {
            throw new IllegalArgumentException("The file can have 1 to " + MOST_VECTORS + " vectors, not " + count);
        }
        if (!MathLibraries.canRun(JCublas2::initialize)) {
            return;
        }
        try (Device gpu = Device.open()) {
            ShortBuffer mapped = mapRandomVectors(gpu, count);
            float[] query = new float[WIDTH];
            for (int i = 0; i < WIDTH; i++) {
                query[i] = (float) toDouble(mapped.get(count / 2 * WIDTH + i));
            }
            long[] best = new VectorSearch(gpu, mapped).search(query);
            check(best, mapped, query);
            System.out.println("The nearest to vector " + count / 2 + " of " + count + ": " + Arrays.toString(best));
            System.out.println("The CPU agrees");
        }
    }

    static ShortBuffer mapRandomVectors(Device gpu, int count) throws IOException {
        Path file = Files.createTempFile("vectors", ".f16");
        file.toFile().deleteOnExit();
        try (Scope scope = gpu.scope()) {
            Float16Array numbers = scope.float16s((long) count * WIDTH);
            scope.fillNormal(numbers, 1);
            numbers.copyTo(file, 0);
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.DELETE_ON_CLOSE)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).order(ByteOrder.LITTLE_ENDIAN)
                    .asShortBuffer();
        }
    }

    /** Compares scores and not indexes, since two scores may be closer than the rounding of their sums. */
    static void check(long[] best, ShortBuffer mapped, float[] query) {
        double[] values = IntStream.range(0, 1 << 16).mapToDouble(VectorSearch::toDouble).toArray();
        double[] scores = IntStream.range(0, mapped.remaining() / WIDTH).parallel().mapToDouble(row -> {
            double sum = 0;
            for (int i = 0; i < WIDTH; i++) {
                sum += query[i] * values[mapped.get(row * WIDTH + i) & 0xFFFF];
            }
            return sum;
        }).toArray();
        double[] rising = Arrays.stream(scores).sorted().toArray();
        boolean agrees = Arrays.stream(best).distinct().count() == Math.min(BEST, scores.length);
        for (int rank = 0; agrees && rank < best.length; rank++) {
            agrees = Math.abs(scores[(int) best[rank]] - rising[rising.length - 1 - rank]) < 0.01;
        }
        if (!agrees) {
            throw new IllegalStateException("The CPU finds better vectors than " + Arrays.toString(best));
        }
    }

    /** The value of a finite {@code float16}. From Java 20 on, {@code Float.float16ToFloat} does this. */
    private static double toDouble(int bits) {
        int exponent = bits >> 10 & 0x1F;
        double digits = bits & 0x3FF | (exponent == 0 ? 0 : 0x400);
        return Math.scalb((bits & 0x8000) == 0 ? digits : -digits, Math.max(exponent, 1) - 25);
    }
}
