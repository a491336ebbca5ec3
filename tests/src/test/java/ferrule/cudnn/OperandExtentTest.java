package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.filterDescriptor;
import static ferrule.cudnn.Descriptors.rnnData;
import static ferrule.cudnn.Descriptors.seqData;
import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.Outputs.filled;
import static jcuda.jcudnn.JCudnn.*;
import static jcuda.jcudnn.cudnnRNNDataLayout.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
import static jcuda.jcudnn.cudnnSamplerType.CUDNN_SAMPLER_BILINEAR;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.BoundLibrary;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import java.io.BufferedReader;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnRNNDataDescriptor;
import jcuda.jcudnn.cudnnSeqDataDescriptor;
import jcuda.jcudnn.cudnnSpatialTransformerDescriptor;
import jcuda.jcudnn.cudnnTensorDescriptor;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Every function takes operands that end with their allocation, and refuses each one that is a byte short or a Java
 * array. The sizes follow from the order of C's parameters, where memory comes after its descriptor, and not from the
 * overlay.
 */
@SuppressWarnings("deprecation")
class OperandExtentTest extends EchoFixture {
    private static final Pattern LISTED =
            Pattern.compile(" +public static int (cudnn\\w+)\\((.*\\bjcuda.Pointer .*)\\).*");
    /** {@link CudnnMistakeTest} and {@link BackendMistakeTest} have the functions that only describe memory. */
    private static final String DESCRIBING = "cudnn(Get.*|Backend.*|.*Fused.*|Set(RNN|Seq)DataDescriptor)";
    private static final int ALLOCATED = 1 << 16;
    private static final int SEQUENCES = 3;

    private Pointer end;

    /** The arguments of a call, and the bytes of each that is device memory. */
    private final class Call {
        final List<String> names;
        final Object[] arguments;
        final Map<Integer, Long> extents = new LinkedHashMap<>();
        private long described;

        Call(Method method, List<String> names) throws ReflectiveOperationException {
            this.names = names;
            arguments = new Object[names.size()];
            for (int i = 0; i < arguments.length; i++) {
                Class<?> kind = method.getParameterTypes()[i];
                arguments[i] = kind == Pointer.class ? pointer(i) : other(kind, i);
            }
        }

        private Pointer pointer(int index) {
            String name = names.get(index);
            if (name.matches("(alpha|beta).*|valuePtr")) {
                return one();
            }
            extents.put(index, extent(name));
            return end.withByteOffset(-extents.get(index));
        }

        private long extent(String name) {
            String stem = name.toLowerCase(Locale.ROOT).replaceFirst("^dweight", "weight").replaceFirst("s$", "");
            for (int i = 0; i < names.size(); i++) {
                if (names.get(i).toLowerCase(Locale.ROOT).matches(stem + "s?size(inbytes)?")) {
                    return sizeAt(i);
                }
            }
            return name.matches("devSeqLengths.*|(label|input)Lengths") ? SEQUENCES * Integer.BYTES
                    : name.equals("costs") ? SEQUENCES * Double.BYTES : name.matches("d?theta") ? 2 * 6 * Double.BYTES
                    : name.matches("d?grid") ? 2 * 5 * 7 * 2 * Double.BYTES
                    : name.matches("(b|reorderedB)iasData") ? 2 * Float.BYTES
                    : name.matches("labels|colBuffer") ? 0 : described;
        }

        private long sizeAt(int index) {
            return 1000 + index;
        }

        private Object other(Class<?> kind, int index) throws ReflectiveOperationException {
            int width = index + 1;
            if (kind == cudnnTensorDescriptor.class || kind == cudnnFilterDescriptor.class) {
                described = 2L * SEQUENCES * width * Double.BYTES;
                int[] shape = {2, SEQUENCES, 1, width};
                return kind == cudnnTensorDescriptor.class ? tensorDescriptor(type, shape)
                        : filterDescriptor(type, shape);
            }
            if (kind == cudnnRNNDataDescriptor.class || kind == cudnnSeqDataDescriptor.class) {
                described = 2L * SEQUENCES * width * Double.BYTES;
                return kind == cudnnSeqDataDescriptor.class ? seqData(type, SEQUENCES, 2, width)
                        : rnnData(type, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, width, 3, 2, 1);
            }
            if (kind == cudnnSpatialTransformerDescriptor.class) {
                return filled(new cudnnSpatialTransformerDescriptor(), it -> {
                    cudnnCreateSpatialTransformerDescriptor(it);
                    cudnnSetSpatialTransformerNdDescriptor(it, CUDNN_SAMPLER_BILINEAR, type, 4, ints(2, 3, 5, 7));
                });
            }
            if (kind.isPrimitive()) {
                return kind == long.class ? (Object) sizeAt(index) : (Object) 1;
            }
            return kind.isArray() ? Array.newInstance(kind.getComponentType(), 8)
                    : foreign((NativePointerObject) kind.getConstructor().newInstance());
        }
    }

    @TestFactory
    Stream<DynamicTest> eachOperandNeedsExactlyItsSize() {
        type = DOUBLE;
        end = DeviceData.zeros(ALLOCATED).withByteOffset(ALLOCATED);
        BufferedReader listing = BoundLibrary.listing("cudnn");
        Cleanup.afterTest(listing::close);
        return listing.lines().map(LISTED::matcher).filter(it -> it.matches() && !it.group(1).matches(DESCRIBING))
                .map(it -> dynamicTest(it.group(1), () -> check(it.group(1), it.group(2))));
    }

    private void check(String function, String parameters) throws Throwable {
        Method method =
                Arrays.stream(JCudnn.class.getMethods()).filter(it -> it.getName().equals(function)).findAny().get();
        Call call = new Call(method, Arrays.asList(parameters.replaceAll("[^ ,]+ (\\w+)", "$1").split(", ")));
        invoke(method, call.arguments);
        assertFalse(call.extents.isEmpty());
        call.extents.forEach((index, bytes) -> {
            String start = function + ": " + call.names.get(index);
            Object[] arguments = call.arguments.clone();
            arguments[index] = Pointer.to(new byte[ALLOCATED]);
            assertWrong(() -> invoke(method, arguments), start + " is a Java array");
            if (bytes > 0) {
                arguments[index] = end.withByteOffset(1 - bytes);
                assertWrong(() -> invoke(method, arguments),
                        start + " needs " + bytes + " bytes but has " + (bytes - 1));
            }
        });
    }

    private static void invoke(Method method, Object[] arguments) throws Throwable {
        try {
            method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
