package ferrule.math;

import static jcuda.jcufft.JCufft.*;
import static jcuda.jcufft.cufftType.*;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;
import jcuda.libraryPropertyType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Each type of transform in each rank and layout, on device memory and on arrays, against the DFT's definition. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class FftTest {
    private static final int[] TYPES = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
    private static final Complex UNTOUCHED = new Complex(7, 0);

    private interface Planner {
        void plan(cufftHandle plan, int type);
    }

    /** Where the signals of a batch lie, in elements. Without an embedding they are dense. */
    private static final class Layout {
        static final Layout DENSE = new Layout(null, 1, 0);

        final int[] embedding;
        final int stride;
        final int distance;

        Layout(int[] embedding, int stride, int distance) {
            this.embedding = embedding;
            this.stride = stride;
            this.distance = distance;
        }

        /** The index of each stored element, signal by signal. */
        int[] indices(int[] stored, int batch) {
            int count = product(stored);
            return IntStream.range(0, batch * count).map(i -> {
                int[] point = point(i % count, stored);
                int index = 0;
                for (int d = 0; embedding != null && d < point.length; d++) {
                    index = index * embedding[d] + point[d];
                }
                return embedding == null ? i : i / count * distance + index * stride;
            }).toArray();
        }
    }

    @BeforeEach
    void enableExceptions() {
        JCufft.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCufft.setExceptionsEnabled(false));
    }

    @TestFactory
    Stream<DynamicTest> plansOfEachRankMatchTheDefinition() {
        return Stream.of(
                dense("Plan1d", 3, (plan, type) -> cufftPlan1d(plan, 12, type, 3), 12),
                dense("Plan1d, odd", 1, (plan, type) -> cufftPlan1d(plan, 9, type, 1), 9),
                dense("Plan2d", 1, (plan, type) -> cufftPlan2d(plan, 4, 6, type), 4, 6),
                dense("Plan3d", 1, (plan, type) -> cufftPlan3d(plan, 3, 4, 8, type), 3, 4, 8),
                dense("PlanMany", 2, (plan, type) -> cufftPlanMany(plan, 2, new int[] {4, 6}, null, 1, 0, null, 1, 0,
                        type, 2), 4, 6),
                dense("MakePlan1d", 3, (plan, type) -> cufftMakePlan1d(created(plan), 12, type, 3, new long[1]), 12),
                dense("MakePlan2d", 1, (plan, type) -> cufftMakePlan2d(created(plan), 4, 6, type, new long[1]), 4, 6),
                dense("MakePlan3d", 1, (plan, type) -> cufftMakePlan3d(created(plan), 3, 4, 8, type, new long[1]),
                        3, 4, 8))
                .flatMap(tests -> tests);
    }

    @TestFactory
    Stream<DynamicTest> stridedBatchesLeaveTheirGapsAlone() {
        int[] n = {4, 6};
        Layout in = new Layout(new int[] {5, 8}, 2, 90);
        Layout out = new Layout(new int[] {4, 7}, 3, 100);
        return Stream.of(
                cases("PlanMany", n, 2, in, out, (plan, type) -> cufftPlanMany(plan, 2, n, in.embedding, 2, 90,
                        out.embedding, 3, 100, type, 2)),
                cases("MakePlanMany", n, 2, in, out, (plan, type) -> cufftMakePlanMany(created(plan), 2, n,
                        in.embedding, 2, 90, out.embedding, 3, 100, type, 2, new long[1])),
                cases("MakePlanMany64", n, 2, in, out, (plan, type) -> cufftMakePlanMany64(created(plan), 2,
                        new long[] {4, 6}, new long[] {5, 8}, 2, 90, new long[] {4, 7}, 3, 100, type, 2, new long[1])))
                .flatMap(tests -> tests);
    }

    @Test
    void theSameArrayIsTransformedInPlaceOnThePlansStream() {
        cufftHandle complex = planned((plan, type) -> cufftPlan1d(plan, 4, type, 1), CUFFT_C2C);
        cufftSetStream(complex, MathFixtures.stream());
        float[] signal = {1, 0, 2, 0, 3, 0, 4, 0, 99};
        cufftExecC2C(complex, signal, signal, CUFFT_FORWARD);
        assertArrayEquals(new float[] {10, 0, -2, 2, -2, 0, -2, -2, 99}, signal, 1e-5f);

        // In place, each real row is padded to the length of its spectrum.
        double[] rows = {1, 2, 3, 4, 0, 0, 1, 1, 1, 1, 0, 0};
        cufftExecD2Z(planned((plan, type) -> cufftPlan1d(plan, 4, type, 2), CUFFT_D2Z), rows, rows);
        assertArrayEquals(new double[] {10, 0, -2, 2, -2, 0, 4, 0, 0, 0, 0, 0}, rows, 1e-12);
        cufftExecZ2D(planned((plan, type) -> cufftPlan1d(plan, 4, type, 2), CUFFT_Z2D), rows, rows);
        assertArrayEquals(new double[] {4, 8, 12, 16}, Arrays.copyOf(rows, 4), 1e-12);
        assertArrayEquals(new double[] {4, 4, 4, 4}, Arrays.copyOfRange(rows, 6, 10), 1e-12);
    }

    @Test
    void aPlanRunsInAWorkAreaOfTheSizeThatItAsksFor() {
        int n = 10_007;
        long[] size = {-1};
        long[] asked = {-1};
        cufftHandle plan = planned((fresh, type) -> {
            cufftSetAutoAllocation(created(fresh), 0);
            cufftMakePlan1d(fresh, n, type, 1, size);
        }, CUFFT_C2C);
        cufftGetSize(plan, asked);
        assertEquals(size[0], asked[0]);
        assertTrue(size[0] > 0, "a prime size needs a work area");
        cufftSetWorkArea(plan, DeviceData.zeros(size[0]));
        float[] impulse = new float[2 * n];
        impulse[0] = 1;
        cufftExecC2C(plan, impulse, impulse, CUFFT_FORWARD);
        assertArrayEquals(new float[] {1, 0, 1, 0}, Arrays.copyOfRange(impulse, 2 * n - 4, 2 * n), 1e-4f);
    }

    @Test
    void sizesAreEstimatedAndVersionsAgree() {
        cufftHandle plan = planned((fresh, type) -> created(fresh), CUFFT_C2C);
        int[] n = {64, 32};
        assertAll(Stream.<Consumer<long[]>>of(
                size -> cufftEstimate1d(64, CUFFT_C2C, 2, size),
                size -> cufftEstimate2d(64, 32, CUFFT_C2C, size),
                size -> cufftEstimate3d(8, 8, 8, CUFFT_C2C, size),
                size -> cufftEstimateMany(2, n, null, 1, 0, null, 1, 0, CUFFT_C2C, 2, size),
                size -> cufftGetSize1d(plan, 64, CUFFT_C2C, 2, size),
                size -> cufftGetSize2d(plan, 64, 32, CUFFT_C2C, size),
                size -> cufftGetSize3d(plan, 8, 8, 8, CUFFT_C2C, size),
                size -> cufftGetSizeMany(plan, 2, n, null, 1, 0, null, 1, 0, CUFFT_C2C, 2, size),
                size -> cufftGetSizeMany64(plan, 2, new long[] {64, 32}, null, 1, 0, null, 1, 0, CUFFT_C2C, 2, size))
                .map(query -> () -> {
                    long[] size = {-1};
                    query.accept(size);
                    assertTrue(size[0] >= 0 && size[0] < 1 << 24, "size " + size[0]);
                }));
        int[] version = new int[1];
        int[] major = new int[1];
        JCufft.initialize();
        cufftGetVersion(version);
        cufftGetProperty(libraryPropertyType.MAJOR_VERSION, major);
        assertEquals(version[0] / 1000, major[0]);
    }

    private static Stream<DynamicTest> dense(String name, int batch, Planner planner, int... sizes) {
        return cases(name, sizes, batch, Layout.DENSE, Layout.DENSE, planner);
    }

    private static Stream<DynamicTest> cases(String name, int[] sizes, int batch, Layout in, Layout out,
            Planner planner) {
        return Arrays.stream(TYPES).mapToObj(type -> dynamicTest(name + " " + cufftType.stringFor(type),
                () -> check(planned(planner, type), type, sizes, batch, in, out)));
    }

    private static cufftHandle created(cufftHandle plan) {
        cufftCreate(plan);
        return plan;
    }

    private static cufftHandle planned(Planner planner, int type) {
        cufftHandle plan = new cufftHandle();
        planner.plan(plan, type);
        Cleanup.afterTest(() -> cufftDestroy(plan));
        return plan;
    }

    private static void check(cufftHandle plan, int type, int[] sizes, int batch, Layout in, Layout out)
            throws ReflectiveOperationException {
        String kind = cufftType.stringFor(type).substring("CUFFT_".length());
        Precision from = Precision.valueOf(kind.substring(0, 1).replace('R', 'S'));
        Precision to = Precision.valueOf(kind.substring(2).replace('R', 'S'));
        int[] halved = sizes.clone();
        halved[halved.length - 1] = halved[halved.length - 1] / 2 + 1;
        int[] inputShape = to.isComplex() ? sizes : halved;
        int[] outputShape = from.isComplex() ? sizes : halved;
        int[] inputIndices = in.indices(inputShape, batch);
        int[] outputIndices = out.indices(outputShape, batch);

        for (int direction : from == to ? new int[] {CUFFT_FORWARD, CUFFT_INVERSE} : new int[] {CUFFT_FORWARD}) {
            Complex[] input = untouched(inputIndices);
            Complex[] expected = untouched(outputIndices);
            for (int member = 0; member < batch; member++) {
                Complex[] signal = (to.isComplex() ? from : to).random(new Random(member), product(sizes));
                Complex[] spectrum = transform(signal, sizes, direction);
                // The way back from a spectrum is not normalised.
                Complex[] scaled = Matrix.stored(signal, 0, 0).scaled(new Complex(signal.length, 0))
                        .elements(signal.length, 1);
                place(to.isComplex() ? signal : spectrum, sizes, inputShape, input, inputIndices, member);
                place(to.isComplex() ? spectrum : scaled, sizes, outputShape, expected, outputIndices, member);
            }
            CUdeviceptr output = to.upload(untouched(outputIndices));
            execute(kind, plan, Pointer.class, from.upload(input), output, direction);
            to.assertClose(expected, to.download(output, expected.length), "device memory, direction " + direction);
            Object array = to.array(untouched(outputIndices));
            execute(kind, plan, array.getClass(), from.array(input), array, direction);
            to.assertClose(expected, to.values(array), "arrays, direction " + direction);
        }
    }

    private static void execute(String kind, cufftHandle plan, Class<?> data, Object input, Object output,
            int direction) throws ReflectiveOperationException {
        if (kind.charAt(0) == kind.charAt(2)) {
            JCufft.class.getMethod("cufftExec" + kind, cufftHandle.class, data, data, int.class)
                    .invoke(null, plan, input, output, direction);
        } else {
            JCufft.class.getMethod("cufftExec" + kind, cufftHandle.class, data, data).invoke(null, plan, input, output);
        }
    }

    /** Exactly as long as the layout needs. */
    private static Complex[] untouched(int[] indices) {
        return Collections.nCopies(indices[indices.length - 1] + 1, UNTOUCHED).toArray(new Complex[0]);
    }

    private static void place(Complex[] full, int[] sizes, int[] stored, Complex[] memory, int[] indices, int member) {
        int row = stored[stored.length - 1];
        for (int i = 0; i < product(stored); i++) {
            memory[indices[member * product(stored) + i]] = full[i / row * sizes[sizes.length - 1] + i % row];
        }
    }

    private static Complex[] transform(Complex[] signal, int[] sizes, int sign) {
        return IntStream.range(0, signal.length).mapToObj(k -> Complex.sum(signal.length, t -> {
            double turns = IntStream.range(0, sizes.length)
                    .mapToDouble(d -> (double) point(k, sizes)[d] * point(t, sizes)[d] / sizes[d]).sum();
            return signal[t].times(new Complex(Math.cos(2 * Math.PI * turns), sign * Math.sin(2 * Math.PI * turns)));
        })).toArray(Complex[]::new);
    }

    private static int[] point(int index, int[] sizes) {
        int[] point = new int[sizes.length];
        int rest = index;
        for (int d = sizes.length - 1; d >= 0; d--) {
            point[d] = rest % sizes[d];
            rest /= sizes[d];
        }
        return point;
    }

    private static int product(int[] sizes) {
        return Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
    }
}
