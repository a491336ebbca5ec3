package ferrule.cudnn;

import static ferrule.math.MathFixtures.owned;
import static jcuda.jcudnn.cudnnDataType.*;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnHandle;
import org.junit.jupiter.api.BeforeEach;

/** A handle, with exceptions on, and tensors of the type that the test has chosen. */
@WithContext
abstract class CudnnFixture {
    static final int FLOAT = CUDNN_DATA_FLOAT;
    static final int DOUBLE = CUDNN_DATA_DOUBLE;

    cudnnHandle handle;
    int type = FLOAT;

    private final Random random = new Random(1);

    @BeforeEach
    void createHandle() {
        JCudnn.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCudnn.setExceptionsEnabled(false));
        handle = owned(new cudnnHandle(), JCudnn::cudnnCreate, JCudnn::cudnnDestroy);
    }

    /** Between -1 and 1, never 0, distinct as far as there are enough, and exact even in a tensor core. */
    Tensor random(int... shape) {
        List<Integer> odd = IntStream.range(-256, 256).mapToObj(i -> 2 * i + 1).collect(Collectors.toList());
        Collections.shuffle(odd, random);
        return new Tensor(type, Shapes.vector(Shapes.count(shape), i -> odd.get(i % odd.size()) / 512.0), shape);
    }

    Tensor constant(double value, int... shape) {
        return new Tensor(type, Shapes.vector(Shapes.count(shape), i -> value), shape);
    }

    /** For a result, of which no element may stay as it is. */
    Tensor blank(int... shape) {
        return constant(777, shape);
    }

    Pointer scalar(double value) {
        return type == DOUBLE ? Pointer.to(new double[] {value}) : Pointer.to(new float[] {(float) value});
    }

    Pointer one() {
        return scalar(1);
    }

    Pointer zero() {
        return scalar(0);
    }

    /** Of 0 bytes it is a fresh pointer, as in JCuda's programs. */
    static Pointer space(long bytes) {
        return bytes == 0 ? new Pointer() : DeviceData.zeros(bytes);
    }

    /** Makes a call with {@code count} outputs of one number, and returns these. */
    static int[] outputs(int count, Consumer<int[][]> call) {
        int[][] outputs = IntStream.range(0, count).mapToObj(i -> new int[] {-12345}).toArray(int[][]::new);
        call.accept(outputs);
        return Arrays.stream(outputs).mapToInt(output -> output[0]).toArray();
    }

    static int[] ints(int... values) {
        return values;
    }
}
