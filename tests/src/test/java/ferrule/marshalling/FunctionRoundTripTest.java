package ferrule.marshalling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.internal.core.Block;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.Complexes;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.MemoryPlace;
import ferrule.testing.HostOnly;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.jcurand.curandGenerator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** For every function whose parameters match C's: distinct values arrive in their places, and outputs come back. */
@HostOnly
class FunctionRoundTripTest {
    /** An extent that the test can work out: a number or a parameter, perhaps less a number. */
    private static final Pattern SIMPLE = Pattern.compile("(\\w+)(?:\\[0])?(?: - (\\d))?");
    private static final int SMALLEST_COUNT = 3;

    @BeforeAll
    static void start() {
        Echo.start();
        Echo.always("nvrtcGetNumSupportedArchs", arguments -> {
            Memory.put(arguments[0], 4, 1);
            return 0;
        });
        RuntimeRoundTripTest.offerDevices();
        // Pinned memory stands in for the arrays of cuBLAS's batched functions.
        Echo.always("cuMemHostAlloc", c -> Memory.yielding(c[0], new Block(c[1]).address));
    }

    @TestFactory
    Stream<DynamicTest> argumentsArriveAndOutputsComeBack() {
        return Row.of(Tables.FUNCTIONS).filter(function -> !IrregularRoundTripTest.COVERED.contains(function.name()))
                .map(function -> dynamicTest(function.name() + " -> " + function.get("export"), () -> {
                    try (Frame frame = Frame.open("test")) {
                        roundTrip(function, frame);
                    }
                }));
    }

    private static void roundTrip(Row function, Frame frame) throws Exception {
        List<Row> visible = function.cells.stream().filter(it -> !it.has("fixed")).collect(Collectors.toList());
        Method method = find(function, visible);
        Values values = new Values(function.name().hashCode());
        List<Probe> probes = new ArrayList<>();
        for (Row parameter : visible) {
            probes.add(probe(function, parameter, method, visible, values, frame));
        }
        Class<?> returned = method.getReturnType();
        Object expected = returned == void.class ? null : returned == String.class ? "text"
                : returned == int.class ? (Object) 0 : values.of(returned, 4);
        Object result = Echo.expect(function.get("export"), arguments -> {
            assertEquals(function.cells.size(), arguments.length);
            for (int i = 0; i < probes.size(); i++) {
                probes.get(i).inC.run(arguments[function.cells.indexOf(visible.get(i))]);
            }
            return expected == null ? 0 : resultInC(expected, frame);
        }, () -> method.invoke(null, probes.stream().map(probe -> probe.value).toArray()));
        assertEquals(String.valueOf(expected), String.valueOf(result));
        for (Probe probe : probes) {
            probe.afterwards.run();
        }
        if (returned == int.class) {
            failureComesBack(function, method, visible, values, frame);
        }
    }

    /** A text and a complex number go by address. */
    private static long resultInC(Object result, Frame frame) {
        if (result instanceof String) {
            return Strings.lower(frame, (String) result, "");
        }
        if (result instanceof cuComplex) {
            return Complexes.lower(frame, (cuComplex) result);
        }
        boolean isComplex = result instanceof cuDoubleComplex;
        return isComplex ? Complexes.lower(frame, (cuDoubleComplex) result) : Values.inC(result);
    }

    /** With new values, since the first call may have destroyed its handle. */
    private static void failureComesBack(Row function, Method method, List<Row> visible, Values values, Frame frame)
            throws Exception {
        Object[] arguments = new Object[visible.size()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = probe(function, visible.get(i), method, visible, values, frame).value;
        }
        int unknownStatus = 54321;
        assertEquals(unknownStatus, Echo.expect(function.get("export"), c -> unknownStatus,
                () -> method.invoke(null, arguments)));
    }

    private static Probe probe(Row function, Row parameter, Method method, List<Row> visible, Values values,
            Frame frame)
            throws Exception {
        Class<?> type = method.getParameterTypes()[visible.indexOf(parameter)];
        Probe probe = new Probe(parameter, type, count(function, parameter), values, frame);
        for (Row other : visible) {
            if (other.get("select").equals(parameter.name())) {
                Row union = Structs.rowOf(method.getParameterTypes()[visible.indexOf(other)]);
                probe.byValue(Structs.selection(union, "selector", Probe.VARIANT));
            }
            if (other.get("filled").equals(parameter.name() + "[0]")) {
                probe.inC = at -> Memory.put(at, Integer.BYTES, count(function, other));
                probe.afterwards = () -> assertEquals(count(function, other), Array.get(probe.value, 0));
            }
        }
        if (function.computesFrom(parameter.name()) && (type == int.class || type == long.class)) {
            probe.byValue(Values.number(type, smallValue(function, parameter)));
        } else if (function.computesFrom(parameter.name()) && (type == int[].class || type == long[].class)) {
            for (int i = 0; i < count(function, parameter); i++) {
                Array.set(probe.value, i, Values.number(type.getComponentType(), smallValue(function, parameter) + i));
            }
        }
        if (type == curandGenerator.class && function.name().startsWith("curandGenerate")) {
            // Only a host generator writes to a Java array.
            curandGenerator generator = (curandGenerator) probe.value;
            Handles.created(generator, type, Handles.value(generator), null);
            HandleState.attach(generator, MemoryPlace.HOST);
        }
        return probe;
    }

    /** Counts are small, and still distinct. */
    private static int smallValue(Row function, Row parameter) {
        return SMALLEST_COUNT + function.cells.indexOf(parameter);
    }

    /** At least one element is passed wherever the count is not plain to see. */
    private static int count(Row function, Row parameter) {
        Matcher extent = SIMPLE.matcher(parameter.get("extent"));
        if (!extent.matches()) {
            return 1;
        }
        int base = function.cells.stream().filter(it -> it.name().equals(extent.group(1))).findFirst()
                .map(it -> smallValue(function, it)).orElseGet(() -> Integer.parseInt(extent.group(1)));
        return base - (extent.group(2) == null ? 0 : Integer.parseInt(extent.group(2)));
    }

    private static Method find(Row function, List<Row> visible) {
        List<String> types = visible.stream().map(it -> it.get("java")).collect(Collectors.toList());
        return Arrays.stream(function.loaded("class").getMethods())
                .filter(method -> method.getName().equals(function.name()) && types.equals(
                        Arrays.stream(method.getParameterTypes()).map(Class::getSimpleName)
                        .collect(Collectors.toList())))
                .findFirst().orElseThrow(() -> new AssertionError("no public method " + function.name() + types));
    }
}
