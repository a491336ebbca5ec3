package ferrule.cusolver;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Precision;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.jcusolver.cusolverStatus;

/**
 * A call whose arguments go by the names of {@link Signatures}. Leading dimensions and data types follow from the
 * operands; the workspace comes from the function's size query; an {@code info} that is not given must end as 0.
 */
final class Routine {
    /** Stands for the answer to a size query, which the echo does not give. */
    private static final int ECHOED_SIZE = 48;

    /** Whether each workspace that is passed with its size has only one element. */
    static boolean skimps;

    private final String function;
    private final Precision precision;
    private final Map<String, Object> given = new HashMap<>();
    private final Set<String> unchecked = new TreeSet<>();

    Routine(String function, Precision precision, Object handle) {
        this.function = function;
        this.precision = precision;
        given.put("handle", handle);
    }

    /** Takes names and values in turn. A value is an {@link Operand}, an array of them, or the argument itself. */
    Routine with(Object... namesAndValues) {
        for (int i = 0; i < namesAndValues.length; i += 2) {
            given.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return this;
    }

    /** For operands whose size the other arguments do not tell. */
    Routine unchecked(String... names) {
        unchecked.addAll(Arrays.asList(names));
        return this;
    }

    void run() {
        boolean checksInfo = Signatures.namesOf(function).contains("info") && !given.containsKey("info");
        if (checksInfo) {
            int infos = function.endsWith("Batched") ? (Integer) given.get("batchsize") : 1;
            given.put("info", isMultiGpu() ? Operand.hostIntOutput(1) : Operand.intOutput(infos));
        }
        int status = status();
        int[] info = checksInfo ? ((Operand) given.get("info")).ints() : new int[0];
        assertEquals(0, status, () -> function + ": " + cusolverStatus.stringFor(status) + Arrays.toString(info));
        Solvers.verify(() -> assertArrayEquals(new int[info.length], info, function + "'s info"));
    }

    /** For a call that may fail. */
    int status() {
        List<String> names = Signatures.namesOf(function);
        if (Signatures.exists(function + "_bufferSize")) {
            allocateWorkspaces(names);
        }
        if (Solvers.isEchoed()) {
            names.stream().filter(name -> !unchecked.contains(name)).forEach(this::assertExactFit);
        }
        return call(function, Operand::pointer);
    }

    private void allocateWorkspaces(List<String> names) {
        // JCuda's forms of the multi-GPU queries have Java arrays of pivots and a narrow size.
        Class<?> type = given.get("ipiv") instanceof int[][] ? int[].class
                : Signatures.typeOf(function + "_bufferSize", "lwork");
        Object size = Array.newInstance(type.getComponentType(), 1);
        long[] onHost = {0};
        with("lwork", size, "lhostwork", onHost, "work", new Pointer());
        int status = call(function + "_bufferSize", Operand::pointer);
        assertEquals(0, status, () -> function + "_bufferSize: " + cusolverStatus.stringFor(status));
        int count = Solvers.isEchoed() ? ECHOED_SIZE : (int) Array.getLong(size, 0);
        long hostBytes = Solvers.isEchoed() ? ECHOED_SIZE : onHost[0];
        if (skimps && names.contains("lwork")) {
            giveWorkspaces(Math.min(count, 1), Math.min(hostBytes, 1), type);
        } else {
            giveWorkspaces(count, hostBytes, type);
        }
        if (!names.contains("lwork")) {
            unchecked("work");
        }
    }

    private void giveWorkspaces(int count, long hostBytes, Class<?> type) {
        with("lwork", count, "lhostwork", hostBytes, "hostwork", Operand.hostBytes(hostBytes));
        if (isMultiGpu()) {
            with("work", Stream.of((Operand[]) given.get("a")).map(share -> Operand.output(precision, count))
                    .toArray(Operand[]::new));
        } else if (count > 0) {
            with("work", type == int[].class ? Operand.output(precision, count) : Operand.hostBytes(count).onDevice());
        }
    }

    private void assertExactFit(String name) {
        Object value = given.get(name);
        Operand[] operands = value instanceof Operand ? new Operand[] {(Operand) value}
                : value instanceof Operand[] ? (Operand[]) value : new Operand[0];
        Stream.of(operands).filter(operand -> operand.bytes > 0).forEach(operand -> {
            String what = function + " with a short " + name + " of " + operand.bytes + " bytes";
            String message = assertThrows(IllegalArgumentException.class,
                    () -> call(function, it -> it == operand ? it.shortened() : it.pointer()), what).getMessage();
            assertTrue(message.matches(function + ": \\S+ needs " + operand.bytes + " bytes but has "
                    + (operand.bytes - operand.elementBytes) + "\\b.*"), what + ": " + message);
        });
    }

    /** Takes the overload that fits the arguments. A size query that has no such overload gets null. */
    private int call(String name, Function<Operand, Pointer> pointers) {
        List<String> names = Signatures.namesOf(name);
        Object[] values = names.stream().map(this::valueOf).toArray();
        Method method = Signatures.overloads(name).min((a, b) -> Long.compare(misfits(a, values), misfits(b, values)))
                .orElseThrow(AssertionError::new);
        Class<?>[] types = method.getParameterTypes();
        Arrays.setAll(values, i -> fits(types[i], values[i]) ? lowered(values[i], types[i], pointers) : null);
        return Signatures.invoke(method, values);
    }

    private Object valueOf(String name) {
        if (given.containsKey(name)) {
            return given.get(name);
        }
        if (name.equals("computetype")) {
            return precision.dataType;
        }
        Object owner = given.get(name.replaceFirst("^(ld|datatype)", ""));
        assertTrue(owner != null, function + " needs " + name);
        Operand operand = owner instanceof Operand[] ? ((Operand[]) owner)[0] : (Operand) owner;
        return name.startsWith("ld") ? operand.leading : operand.precision.dataType;
    }

    private static long misfits(Method method, Object[] values) {
        return IntStream.range(0, values.length).filter(i -> !fits(method.getParameterTypes()[i], values[i])).count();
    }

    private static boolean fits(Class<?> type, Object value) {
        if (value instanceof Operand || value instanceof Operand[]) {
            return type == Pointer.class || type == Pointer[].class;
        }
        return value == null || type.isPrimitive() || type.isInstance(value);
    }

    private static Object lowered(Object value, Class<?> type, Function<Operand, Pointer> pointers) {
        if (value instanceof Operand[]) {
            Pointer[] members = Stream.of((Operand[]) value).map(pointers).toArray(Pointer[]::new);
            return type == Pointer.class ? Pointer.to(members) : members;
        }
        return value instanceof Operand ? pointers.apply((Operand) value)
                : type == float.class ? (Object) ((Number) value).floatValue() : value;
    }

    private boolean isMultiGpu() {
        return function.startsWith("cusolverMg");
    }
}
