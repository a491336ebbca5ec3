package ferrule.math;

import static ferrule.math.BlasProblem.operandOf;

import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;

/** A routine of levels 1 to 3 with random sizes, in host pointer mode. */
final class BlasOperation {
    private final BlasFunction function;
    private final BlasFootprint sizes;
    private final BlasProblem scalars;
    private final cublasHandle handle;
    private Object result;

    private BlasOperation(BlasFunction function, BlasFootprint sizes, cublasHandle handle) {
        this.function = function;
        this.sizes = sizes;
        this.scalars = new BlasProblem(function, 0);
        this.handle = handle;
    }

    static Operation of(BlasFunction function, cublasHandle handle, Random random, boolean degenerate) {
        return new BlasOperation(function, new BlasFootprint(function, random, degenerate), handle).operation();
    }

    private Operation operation() {
        StringBuilder description = new StringBuilder(function.method.getName());
        function.parameters.stream().filter(name -> name.matches("[mnk]|k[lu]|(ld|inc).|uplo|side|mode|diag|trans.?"))
                .forEach(name -> description.append(' ').append(name).append('=').append(setting(name, char.class)));
        Operation operation = new Operation(description.toString(), this::run);
        function.parameters.stream().filter(name -> operandOf(name) != 0).forEach(name -> {
            int end = sizes.end(operandOf(name));
            operation.with(name, function.precision, end == 0 ? 0 : (sizes.batch - 1) * Operation.distance(end) + end);
        });
        if (function.is("amin")) {
            operation.outlier = Complex.ZERO;
        }
        return operation;
    }

    private Object run(Map<String, Pointer> operands) throws ReflectiveOperationException {
        Class<?>[] types = function.method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        Arrays.setAll(arguments, i -> argument(function.parameters.get(i), types[i], operands));
        Object returned = function.method.invoke(null, arguments);
        return Arrays.deepToString(new Object[] {returned, result});
    }

    private Object argument(String name, Class<?> type, Map<String, Pointer> operands) {
        if (operandOf(name) != 0) {
            long distance = (long) Operation.distance(sizes.end(operandOf(name))) * function.precision.bytes();
            return function.batching.equals("Batched") ? Operation.members(operands.get(name), sizes.batch, distance)
                    : operands.get(name);
        }
        if (name.equals("result")) {
            boolean isIndex = function.is("am..");
            result = isIndex ? new long[1] : function.precision.array(Complex.ZERO);
            return type != Pointer.class ? result : isIndex ? Pointer.to((long[]) result) : Precision.pointerTo(result);
        }
        Complex[] values = scalars.valuesOf(name);
        return name.equals("handle") ? handle
                : values != null ? BlasCall.onHost(type, scalars.precisionOf(name), values) : setting(name, type);
    }

    private Object setting(String name, Class<?> type) {
        char last = name.charAt(name.length() - 1);
        switch (name.replaceFirst("^(ld|inc|stride).$", "$1")) {
            case "m":
                return sizes.m;
            case "n":
                return sizes.n;
            case "k":
                return sizes.k;
            case "kl":
                return sizes.kl;
            case "ku":
                return sizes.ku;
            case "ld":
                return sizes.stride(Character.toUpperCase(last));
            case "inc":
                return sizes.stride(last);
            case "stride":
                return Operation.distance(sizes.end(last));
            case "batchCount":
                return sizes.batch;
            case "uplo":
                return BlasCall.option(type, sizes.uplo, "LU");
            case "side":
            case "mode":
                return BlasCall.option(type, sizes.side, "LR");
            case "diag":
                return BlasCall.option(type, sizes.diag, "NU");
            case "trans":
            case "transa":
                return BlasCall.option(type, sizes.trans, "NTC");
            case "transb":
                return BlasCall.option(type, sizes.transb, "NTC");
            default:
                return BlasCall.typeOrAlgorithm(function, name);
        }
    }
}
