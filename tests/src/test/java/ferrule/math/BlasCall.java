package ferrule.math;

import static ferrule.math.BlasProblem.*;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcublas.cublasPointerMode.*;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasComputeType;
import jcuda.jcublas.cublasGemmAlgo;
import jcuda.jcublas.cublasHandle;

/** Makes one BLAS call with arguments chosen by their names, and compares every operand with the reference. */
final class BlasCall {
    /** Where scalars, results and the pointers of a batch are. */
    enum Style { HOST_MODE, DEVICE_MODE, DEVICE_MODE_WITH_ARRAYS }

    private static final int SLOT = BATCH * ROOM * 16;
    /** The device memory that a call needs. */
    static final int BYTES = 12 * SLOT;

    private final BlasProblem problem;
    private final BlasFunction function;
    private final Precision precision;
    private final Style style;
    private final cublasHandle handle;
    private final Map<Character, CUdeviceptr> operands = new TreeMap<>();
    private CUdeviceptr free;
    private Supplier<Complex> result;

    BlasCall(BlasFunction function, Style style, cublasHandle handle, CUdeviceptr memory) {
        this.problem = new BlasProblem(function, style.ordinal());
        this.function = function;
        this.precision = function.precision;
        this.style = style;
        this.handle = handle;
        this.free = memory;
    }

    void check() throws ReflectiveOperationException {
        List<BlasReference> members = IntStream.range(0, problem.batch()).mapToObj(i -> new BlasReference(problem, i))
                .collect(Collectors.toList());
        members.forEach(BlasReference::prepare);
        problem.operands.forEach((letter, values) -> operands.put(letter,
                upload(Precision.pointerTo(precision.array(values)), values.length * precision.bytes())));
        Class<?>[] types = function.method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        Arrays.setAll(arguments, i -> argument(function.parameters.get(i), types[i]));
        JCublas2.cublasSetPointerMode(handle,
                style == Style.HOST_MODE ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE);

        Object returned = function.method.invoke(null, arguments);

        // A result in a Java array is read before anything waits for the device.
        Complex actual = result != null ? result.get() : function.isLegacy() ? byValue(returned) : null;
        for (BlasReference member : members) {
            Complex expected = member.compute();
            if (expected != null) {
                precision.assertClose(expected, actual, style + ", result");
            }
        }
        problem.operands.forEach((letter, expected) -> precision.assertClose(expected,
                precision.download(operands.get(letter), expected.length), style + ", " + letter));
    }

    private Object argument(String name, Class<?> type) {
        if (operandOf(name) != 0) {
            CUdeviceptr operand = operands.get(operandOf(name));
            return function.batching.equals("Batched") ? pointersInto(operand) : operand;
        }
        if (problem.valuesOf(name) != null) {
            return scalar(type, problem.precisionOf(name), problem.valuesOf(name));
        }
        switch (name) {
            case "handle":
                return handle;
            case "result":
                return result(type);
            case "uplo":
                return option(type, problem.uplo, "LU");
            case "side":
            case "mode":
                return option(type, problem.side, "LR");
            case "diag":
                return option(type, problem.diag, "NU");
            case "trans":
            case "transa":
                return option(type, problem.trans, "NTC");
            case "transb":
                return option(type, problem.transb, "NTC");
            default:
                return number(name);
        }
    }

    /** Reflection widens these where the function takes a {@code long}. */
    private int number(String name) {
        if (name.matches("(ld|inc).")) {
            char letter = name.charAt(name.length() - 1);
            return strideOf(name.startsWith("ld") ? Character.toUpperCase(letter) : letter);
        }
        switch (name.replaceFirst("^stride.", "stride")) {
            case "m":
                return M;
            case "n":
                return N;
            case "k":
                // A band leaves out the corners.
                return function.is(".b.v") ? K - 1 : K;
            case "kl":
                return KL;
            case "ku":
                return KU;
            case "stride":
                return ROOM;
            case "batchCount":
                return BATCH;
            default:
                return typeOrAlgorithm(function, name);
        }
    }

    static int typeOrAlgorithm(BlasFunction function, String name) {
        Precision precision = function.precision;
        switch (name) {
            case "algo":
                return cublasGemmAlgo.CUBLAS_GEMM_DEFAULT;
            case "computeType":
                boolean isNew = function.method.getName().endsWith("_new");
                return isNew ? cublasComputeType.CUBLAS_COMPUTE_64F : precision.dataType;
            default:
                assertTrue(name.matches(".*[Tt]ype"), name);
                return precision.dataType;
        }
    }

    /** The constants of each option count from 0 in the order of the letters. */
    static Object option(Class<?> type, char letter, String letters) {
        return type == char.class ? (Object) letter : (Object) letters.indexOf(letter);
    }

    private Object scalar(Class<?> type, Precision kind, Complex... values) {
        Object host = onHost(type, kind, values);
        boolean uploads = type == Pointer.class && style == Style.DEVICE_MODE;
        return uploads ? upload((Pointer) host, values.length * kind.bytes()) : host;
    }

    static Object onHost(Class<?> type, Precision kind, Complex... values) {
        Object array = kind.array(values);
        if (type == Pointer.class) {
            return Precision.pointerTo(array);
        }
        if (type == cuComplex.class) {
            return cuComplex.cuCmplx((float) values[0].re, (float) values[0].im);
        }
        if (type == cuDoubleComplex.class) {
            return cuDoubleComplex.cuCmplx(values[0].re, values[0].im);
        }
        return type.isArray() ? array : Array.get(array, 0);
    }

    private Object result(Class<?> type) {
        if (type == long[].class) {
            long[] index = {-1};
            result = () -> new Complex(index[0], 0);
            return index;
        }
        boolean isIndex = function.is("am..");
        Precision kind = function.is("dot.?") ? precision : precision.real();
        int[] index = {-1};
        Object array = kind.array(new Complex(99, 99));
        Pointer host = isIndex ? Pointer.to(index) : Precision.pointerTo(array);
        int bytes = isIndex ? Integer.BYTES : kind.bytes();
        CUdeviceptr device = style == Style.DEVICE_MODE ? upload(host, bytes) : null;
        result = () -> {
            if (device != null) {
                cuMemcpyDtoH(host, device, bytes);
            }
            return isIndex ? new Complex(index[0], 0) : kind.values(array)[0];
        };
        return device != null ? device : host;
    }

    private static Complex byValue(Object returned) {
        if (returned instanceof cuComplex) {
            return new Complex(((cuComplex) returned).x, ((cuComplex) returned).y);
        }
        if (returned instanceof cuDoubleComplex) {
            return new Complex(((cuDoubleComplex) returned).x, ((cuDoubleComplex) returned).y);
        }
        return returned == null ? null : new Complex(((Number) returned).doubleValue(), 0);
    }

    private Pointer pointersInto(CUdeviceptr operand) {
        Pointer[] members = new Pointer[BATCH];
        Arrays.setAll(members, i -> operand.withByteOffset((long) i * ROOM * precision.bytes()));
        Pointer list = Pointer.to(members);
        return style == Style.DEVICE_MODE_WITH_ARRAYS ? list : upload(list, BATCH * Sizeof.POINTER);
    }

    private CUdeviceptr upload(Pointer host, int bytes) {
        CUdeviceptr slot = free;
        free = free.withByteOffset(SLOT);
        cuMemcpyHtoD(slot, host, bytes);
        return slot;
    }
}
