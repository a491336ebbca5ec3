package ferrule.cusparse;

import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.Outputs.filled;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparsePointerMode.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.internal.lifetime.Handles;
import ferrule.math.EchoedLibraries;
import ferrule.math.Precision;
import ferrule.testing.BoundLibrary;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.WithContext;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each array of the functions without descriptors may end with its allocation, and not one byte further on. */
@HostOnly
@WithContext
class ExtentTest {
    private static final int ALLOCATED = 1 << 16;
    private static final Pattern FUNCTION = Pattern.compile(
            "(?!.*(?:Descr (?:mat|vec)|_bufferSize)).* cusparse(\\w+)\\((.*Handle .*Pointer .*)\\).*");
    /** A number that is not here is 0. */
    private static final String NUMBERS = " m=13 n=17 nnz=23 nnzA=29 nnzB=31 mb=5 nb=7 kb=11 nnzb=9 sizeOfMask=2"
            + " blockDim=3 blockSize=3 rowBlockDim=2 colBlockDim=4 rowBlockDimA=2 colBlockDimA=4 rowBlockDimC=3"
            + " colBlockDimC=5 lda=40 ldb=40 ldc=50 ldx=50 batchCount=3 batchStride=19 copyValues=1 valType=4"
            + " enable_boost=1 ";
    /** The elements of "function parameter", by the first pattern that matches. */
    private static final String[] COUNTS = {
        // Only the device knows how many non-zeros these have.
        "(?i).* (.*buffer|workspace|.*(Val|ColInd)C) -> none",
        ".(nnz_compress|csr2(ge)?bsr(Nnz)?|(ge)?bsr2csr) .*(Val|ColInd)A -> none",
        ".* (alpha|beta|tol|boost_val|threshold|fractionToColor|position|ncolors|nnzC|nnzTotalDevHostPtr) -> 1",
        ".*StridedBatch .* -> 51", ".*InterleavedBatch .* -> 39", ".gtsv2.* B -> 653",
        ".gemvi y -> 13", ".gemvi x.* -> 23", ".* A -> 653",
        ".bsrmm B -> 673", ".bsrsm2_solve B -> 655", ".* [CX] -> 815", ".bsrx?mv x -> 21", ".bsr.* [fxy] -> 15",
        ".bsrxmv .*MaskPtrA -> 2", ".bsrxmv .*PtrA -> 5",
        ".csr2bsr.* .*RowPtrC -> 6", ".csr2gebsr.* .*RowPtrC -> 8", ".gebsr2gebsr.* .*RowPtrC -> 5",
        ".bsr2csr .*RowPtrC -> 16", ".gebsr2csr .*RowPtrC -> 11",
        ".* bsr.*RowPtrA? -> 6", ".* bscColPtr -> 8", ".* bs.*IndA? -> 9", ".gebsr.* .*ValA? -> 72", ".* bsr.* -> 81",
        ".* csr.*RowPtr.? -> 14", ".* cscColPtrA? -> 18", ".* (d[lu]?|nnzPerRow.*|coloring|reordering) -> 13",
        ".* csr.*B -> 31", ".(csrgeam2.*|pruneCsr.*|csr2csr_compress) .* -> 29", ".* p -> 17", ".* -> 23",
    };
    private static final String INTEGERS = ".*(Ptr|Ind).?|coo.*|[pP]|nnz.*|position|ncolors|coloring|reordering";

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @TestFactory
    Stream<DynamicTest> everyFunction() throws IOException {
        cusparseHandle handle = filled(new cusparseHandle(), JCusparse::cusparseCreate);
        cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE);
        // An alpha of zero would excuse an operand.
        Pointer end = upload(DeviceData.randomBytes(ALLOCATED)).withByteOffset(ALLOCATED);
        List<DynamicTest> tests = new ArrayList<>();
        try (BufferedReader listing = BoundLibrary.listing("cusparse")) {
            listing.lines().map(FUNCTION::matcher).filter(Matcher::matches)
                    .forEach(it -> tests.add(dynamicTest(it.group(1), () -> check(it.group(1),
                            it.group(2).replaceAll("[\\w.]+ (\\w+),? ?", "$1 ").split(" "), handle, end))));
        }
        assertFalse(tests.isEmpty());
        return tests.stream();
    }

    private static void check(String name, String[] parameters, cusparseHandle handle, Pointer end) throws Exception {
        Method function = OnCusparse.function(name);
        Class<?>[] types = function.getParameterTypes();
        Object[] arguments = new Object[types.length];
        long[] bytes = new long[types.length];
        for (int i = 0; i < types.length; i++) {
            if (types[i] == Pointer.class) {
                bytes[i] = count(name, parameters[i]) * elementBytes(name, parameters[i]);
                arguments[i] = end.withByteOffset(-bytes[i]);
            } else if (types[i] == int.class) {
                Matcher number = Pattern.compile(" " + parameters[i] + "=(\\d+)").matcher(NUMBERS);
                arguments[i] = number.find() ? Integer.parseInt(number.group(1)) : 0;
            } else {
                arguments[i] = i == 0 ? handle : BlankCalls.blank(types[i]);
                if (i > 0 && arguments[i] instanceof NativePointerObject) {
                    Handles.assign((NativePointerObject) arguments[i], 1, null);
                }
            }
        }
        assertEquals(0, function.invoke(null, arguments));
        for (int i = 0; i < types.length; i++) {
            if (bytes[i] > 0) {
                Object[] shifted = arguments.clone();
                shifted[i] = end.withByteOffset(1 - bytes[i]);
                String message = assertThrows(InvocationTargetException.class, () -> function.invoke(null, shifted),
                        parameters[i]).getCause().getMessage();
                assertTrue(message.contains(name + ": " + parameters[i] + " needs " + bytes[i] + " bytes"), message);
            }
        }
    }

    private static long count(String function, String parameter) {
        String count = Arrays.stream(COUNTS).map(row -> row.split(" -> "))
                .filter(row -> (function + " " + parameter).matches(row[0])).findFirst().get()[1];
        return count.equals("none") ? 0 : Long.parseLong(count);
    }

    private static int elementBytes(String function, String parameter) {
        if (parameter.matches(INTEGERS) || function.startsWith("X")) {
            return Sizeof.INT;
        }
        // The C of Csr2cscEx2 is no precision, but its valType is that one.
        Precision precision = Precision.valueOf(function.substring(0, 1));
        return parameter.equals("tol") ? Sizeof.DOUBLE
                : (parameter.equals("fractionToColor") ? precision.real() : precision).bytes();
    }
}
