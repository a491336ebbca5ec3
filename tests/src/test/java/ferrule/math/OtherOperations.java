package ferrule.math;

import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasOperation.*;
import static jcuda.jcufft.JCufft.*;
import static jcuda.jcurand.JCurand.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.cudaDataType;
import jcuda.jcublas.cublasComputeType;
import jcuda.jcublas.cublasHandle;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;
import jcuda.jcurand.curandGenerator;
import jcuda.jcurand.curandRngType;

/** What is not BLAS of levels 1 to 3, with random sizes: factorizations, groups, copies, transforms and generators. */
final class OtherOperations {
    private static final int BATCH = 2;

    private OtherOperations() {
    }

    /** A matrix in each member of a batch. */
    private static final class Batch {
        final Precision precision;
        final int leading;
        final int each;

        Batch(Precision precision, int rows, int columns, Random random) {
            this.precision = precision;
            this.leading = rows + random.nextInt(3);
            this.each = (columns - 1) * leading + rows;
        }

        Pointer list(Pointer first) {
            return Operation.members(first, BATCH, (long) Operation.distance(each) * precision.bytes());
        }

        int total() {
            return (BATCH - 1) * Operation.distance(each) + each;
        }
    }

    static List<Operation> factorizations(cublasHandle h, Precision p, Random random) {
        int n = 2 + random.nextInt(4);
        int m = n + random.nextInt(3);
        int sides = 1 + random.nextInt(3);
        Batch a = new Batch(p, n, n, random);
        Batch inverse = new Batch(p, n, n, random);
        Batch b = new Batch(p, n, sides, random);
        Batch tall = new Batch(p, m, n, random);
        Batch c = new Batch(p, m, sides, random);
        Batch tau = new Batch(p, n, 1, random);
        Pointer info = Pointer.to(new int[1]);
        // Pivots and statuses are as wide as a float.
        return Arrays.asList(
                new Operation(p + "getrf", o -> batched(p, "getrf", h, n, a.list(o.get("A")), a.leading, o.get("P"),
                        o.get("info"), BATCH))
                        .with("A", p, a.total()).with("P", Precision.S, BATCH * n)
                        .with("info", Precision.S, BATCH),
                new Operation(p + "getri", o -> batched(p, "getri", h, n, a.list(o.get("A")), a.leading, new Pointer(),
                        inverse.list(o.get("C")), inverse.leading, o.get("info"), BATCH))
                        .with("A", p, a.total()).with("C", p, inverse.total())
                        .with("info", Precision.S, BATCH),
                new Operation(p + "matinv", o -> batched(p, "matinv", h, n, a.list(o.get("A")), a.leading,
                        inverse.list(o.get("Ainv")), inverse.leading, o.get("info"), BATCH))
                        .with("A", p, a.total()).with("Ainv", p, inverse.total())
                        .with("info", Precision.S, BATCH),
                new Operation(p + "getrs", o -> batched(p, "getrs", h, CUBLAS_OP_N, n, sides, a.list(o.get("Aarray")),
                        a.leading, null, b.list(o.get("Barray")), b.leading, info, BATCH))
                        .with("Aarray", p, a.total()).with("Barray", p, b.total()),
                new Operation(p + "geqrf", o -> batched(p, "geqrf", h, m, n, tall.list(o.get("Aarray")), tall.leading,
                        tau.list(o.get("TauArray")), info, BATCH))
                        .with("Aarray", p, tall.total()).with("TauArray", p, tau.total()),
                new Operation(p + "gels", o -> batched(p, "gels", h, CUBLAS_OP_N, m, n, sides,
                        tall.list(o.get("Aarray")), tall.leading, c.list(o.get("Carray")), c.leading, info,
                        o.get("devInfoArray"), BATCH))
                        .with("Aarray", p, tall.total()).with("Carray", p, c.total())
                        .with("devInfoArray", Precision.S, BATCH));
    }

    private static Object batched(Precision precision, String routine, Object... arguments)
            throws ReflectiveOperationException {
        MathFixtures.call("cublas" + precision + routine + "Batched", arguments);
        return routine;
    }

    /** Two groups of one member each. The second is the larger, and has A transposed. */
    static List<Operation> groups(cublasHandle h, Random random) {
        int[] m = {2, 3 + random.nextInt(3)};
        int[] n = {2, 3 + random.nextInt(3)};
        int[] k = {2, 3 + random.nextInt(3)};
        int[] transa = {CUBLAS_OP_N, CUBLAS_OP_T};
        int[] transb = {CUBLAS_OP_N, CUBLAS_OP_N};
        int[] ones = {1, 1};
        List<Operation> operations = new ArrayList<>();
        for (String name : new String[] {"SgemmGroupedBatched", "DgemmGroupedBatched", "GemmGroupedBatchedEx"}) {
            Precision p = name.startsWith("S") ? Precision.S : Precision.D;
            Batch a = new Batch(p, k[1], m[1], random);
            Batch b = new Batch(p, k[1], n[1], random);
            Batch c = new Batch(p, m[1], n[1], random);
            int[] lda = {2, a.leading};
            int[] ldb = {2, b.leading};
            int[] ldc = {2, c.leading};
            Pointer factors = Precision.pointerTo(p.array(Complex.ONE, Complex.ONE));
            int type = cudaDataType.CUDA_R_64F;
            operations.add(new Operation(name, o -> {
                Pointer as = a.list(o.get("Aarray"));
                Pointer bs = b.list(o.get("Barray"));
                Pointer cs = c.list(o.get("Carray"));
                if (name.endsWith("Ex")) {
                    return cublasGemmGroupedBatchedEx(h, transa, transb, m, n, k, factors, as, type, lda, bs, type, ldb,
                            factors, cs, type, ldc, 2, ones, cublasComputeType.CUBLAS_COMPUTE_64F);
                }
                MathFixtures.call("cublas" + name, h, transa, transb, m, n, k, factors, as, lda, bs, ldb, factors, cs,
                        ldc, 2, ones);
                return name;
            }).with("Aarray", p, a.total()).with("Barray", p, b.total()).with("Carray", p, c.total()));
        }
        return operations;
    }

    static List<Operation> copies(Random random) {
        int rows = 1 + random.nextInt(5);
        int columns = 1 + random.nextInt(5);
        int stride = 1 + random.nextInt(3);
        Batch matrix = new Batch(Precision.S, rows, columns, random);
        int vector = (rows - 1) * stride + 1;
        int ld = matrix.leading;
        return Arrays.asList(
                copy("SetVector", "devicePtr", vector, (host, d) -> cublasSetVector(rows, 4, host, 1, d, stride)),
                copy("GetVector", "x", vector, (host, d) -> cublasGetVector(rows, 4, d, stride, host, 1)),
                copy("SetVectorAsync", "devicePtr", vector,
                        (host, d) -> cublasSetVectorAsync(rows, 4, host, 1, d, stride, null)),
                copy("GetVectorAsync", "devicePtr", vector,
                        (host, d) -> cublasGetVectorAsync(rows, 4, d, stride, host, 1, null)),
                copy("SetMatrix", "B", matrix.each, (host, d) -> cublasSetMatrix(rows, columns, 4, host, rows, d, ld)),
                copy("GetMatrix", "A", matrix.each, (host, d) -> cublasGetMatrix(rows, columns, 4, d, ld, host, rows)),
                copy("SetMatrixAsync", "B", matrix.each,
                        (host, d) -> cublasSetMatrixAsync(rows, columns, 4, host, rows, d, ld, null)),
                copy("GetMatrixAsync", "A", matrix.each,
                        (host, d) -> cublasGetMatrixAsync(rows, columns, 4, d, ld, host, rows, null)));
    }

    private static Operation copy(String name, String operand, int count, ToIntBiFunction<Pointer, Pointer> call) {
        return new Operation(name, o -> {
            float[] host = new float[25];
            assertEquals(0, call.applyAsInt(Pointer.to(host), o.get(operand)));
            return Arrays.toString(host);
        }).with(operand, Precision.S, count);
    }

    /** Out of place, in one to three dimensions, dense or with gaps. */
    static Operation transform(String kind, boolean dense, Random random) throws ReflectiveOperationException {
        int[] sizes = random.ints(1 + random.nextInt(3), 2, 7).toArray();
        int batch = 1 + random.nextInt(2);
        Signals in = new Signals(sizes, kind.matches(".2[RD]"), dense, batch, random);
        Signals out = new Signals(sizes, kind.matches("[RD]2."), dense, batch, random);
        cufftHandle plan = new cufftHandle();
        assertEquals(0, cufftPlanMany(plan, sizes.length, sizes, dense ? null : in.embedding, in.stride, in.distance,
                dense ? null : out.embedding, out.stride, out.distance,
                cufftType.class.getField("CUFFT_" + kind).getInt(null), batch));
        Cleanup.afterTest(() -> cufftDestroy(plan));
        int length = kind.charAt(0) == kind.charAt(2) ? 4 : 3;
        Class<?>[] types = Arrays.copyOf(new Class<?>[] {cufftHandle.class, Pointer.class, Pointer.class, int.class},
                length);
        String description = kind + " of " + batch + " x " + Arrays.toString(sizes) + (dense ? "" : in + " to" + out);
        return new Operation(description, o -> {
            Object[] arguments = Arrays.copyOf(new Object[] {plan, o.get("Idata"), o.get("Odata"), -1}, length);
            assertEquals(0, JCufft.class.getMethod("cufftExec" + kind, types).invoke(null, arguments));
            return kind;
        }).with("Idata", precisionOf(kind.charAt(0)), in.end).with("Odata", precisionOf(kind.charAt(2)), out.end);
    }

    private static Precision precisionOf(char letter) {
        return letter == 'R' ? Precision.S : Precision.valueOf(String.valueOf(letter));
    }

    /** One side of a transform. Its end is found by visiting every element. */
    private static final class Signals {
        final int[] embedding;
        final int stride;
        final int distance;
        int end;

        Signals(int[] sizes, boolean halved, boolean dense, int batch, Random random) {
            int[] stored = sizes.clone();
            stored[sizes.length - 1] = halved ? sizes[sizes.length - 1] / 2 + 1 : sizes[sizes.length - 1];
            embedding = Arrays.stream(stored).map(size -> size + (dense ? 0 : random.nextInt(2))).toArray();
            stride = dense ? 1 : 1 + random.nextInt(2);
            distance = Arrays.stream(embedding).reduce(stride, (a, b) -> a * b) + (dense ? 0 : 2 * random.nextInt(2));
            for (int signal = 0; signal < batch; signal++) {
                visit(stored, 0, 0, signal);
            }
        }

        private void visit(int[] stored, int dimension, int index, int signal) {
            if (dimension == stored.length) {
                end = Math.max(end, signal * distance + index * stride + 1);
                return;
            }
            for (int i = 0; i < stored[dimension]; i++) {
                visit(stored, dimension + 1, index * embedding[dimension] + i, signal);
            }
        }

        @Override
        public String toString() {
            return " " + Arrays.toString(embedding) + "*" + stride + "+" + distance;
        }
    }

    static List<Operation> generators(Random random) {
        curandGenerator g = generator(curandRngType.CURAND_RNG_PSEUDO_DEFAULT);
        curandGenerator wide = generator(curandRngType.CURAND_RNG_QUASI_SOBOL64);
        // Normal numbers come in pairs.
        int n = 2 + 2 * random.nextInt(40);
        return Arrays.asList(
                generation("Generate", Precision.S, n, d -> curandGenerate(g, d, n)),
                generation("LongLong", Precision.D, n, d -> curandGenerateLongLong(wide, d, n)),
                generation("Uniform", Precision.S, n, d -> curandGenerateUniform(g, d, n)),
                generation("UniformDouble", Precision.D, n, d -> curandGenerateUniformDouble(g, d, n)),
                generation("Normal", Precision.S, n, d -> curandGenerateNormal(g, d, n, 0, 1)),
                generation("NormalDouble", Precision.D, n, d -> curandGenerateNormalDouble(g, d, n, 0, 1)),
                generation("LogNormal", Precision.S, n, d -> curandGenerateLogNormal(g, d, n, 0, 1)),
                generation("LogNormalDouble", Precision.D, n, d -> curandGenerateLogNormalDouble(g, d, n, 0, 1)),
                generation("Poisson", Precision.S, n, d -> curandGeneratePoisson(g, d, n, 4)));
    }

    private static curandGenerator generator(int type) {
        curandGenerator generator = new curandGenerator();
        assertEquals(0, curandCreateGenerator(generator, type));
        Cleanup.afterTest(() -> curandDestroyGenerator(generator));
        return generator;
    }

    private static Operation generation(String name, Precision width, int count, ToIntFunction<Pointer> call) {
        Operation operation = new Operation("curand " + name + " of " + count, o -> {
            assertEquals(0, call.applyAsInt(o.get("outputPtr")));
            return name;
        }).with("outputPtr", width, count);
        operation.yieldsBits = true;
        return operation;
    }

    static List<Operation> all(cublasHandle handle, Random random) throws ReflectiveOperationException {
        List<Operation> operations = new ArrayList<>(generators(random));
        operations.addAll(copies(random));
        operations.addAll(groups(handle, random));
        for (Precision precision : Precision.values()) {
            operations.addAll(factorizations(handle, precision, random));
        }
        for (String kind : new String[] {"C2C", "R2C", "C2R", "Z2Z", "D2Z", "Z2D"}) {
            operations.add(transform(kind, true, random));
            operations.add(transform(kind, false, random));
        }
        return operations;
    }
}
