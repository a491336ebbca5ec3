package ferrule.safety;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JITOptions;

/** Seeded arguments of any type: plausible ones, so that a call gets far, and mistaken ones. */
final class Arguments {
    private static final long[] SMALL = {0, 0, 1, 1, 1, 2, 3, 4, 8};
    private static final long[] NEGATIVE = {-1, -7, Integer.MIN_VALUE, Long.MIN_VALUE};
    private static final long[] HUGE = {World.BYTES + 1, 70_000, Integer.MAX_VALUE, 1L << 40, Long.MAX_VALUE};
    /** So that the arguments of a struct do not all go wrong at once. */
    private static final int ONE_IN = 6;

    private final Random random;
    private final World live;
    private final World stale;
    /** A huge grid is no mistake; it would only keep the simulator busy for hours. */
    private final boolean launches;

    Arguments(Random random, World live, World stale, boolean launches) {
        this.random = random;
        this.live = live;
        this.stale = stale;
        this.launches = launches;
    }

    Object of(Class<?> type, boolean mistaken) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            return number(type, mistaken);
        }
        if (mistaken && random.nextInt(4) == 0) {
            return null;
        }
        if (type == Pointer.class) {
            return mistaken ? wrongPointer() : copy(pick(live.memory), new Pointer());
        }
        if (NativePointerObject.class.isAssignableFrom(type)) {
            return handle(type, mistaken);
        }
        if (type.isArray()) {
            return array(type.getComponentType(), mistaken);
        }
        if (type == String.class) {
            return mistaken ? pick("", "\0x", "\u00e9", new String(new char[5000]).replace('\0', 'n'))
                    : pick("k", "k_data", World.PTX);
        }
        if (type.isInterface()) {
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) ->
                    method.getReturnType() == long.class ? (Object) 0L : method.getName().equals("toString")
                    ? "callback" : null);
        }
        return type == JITOptions.class ? options() : type == Object.class ? "user data" : struct(type, mistaken);
    }

    private Object number(Class<?> type, boolean mistaken) {
        long[] pool = !mistaken ? SMALL : launches && type == int.class || random.nextBoolean() ? NEGATIVE : HUGE;
        long value = pool[random.nextInt(pool.length)];
        Object[] forms = {value, (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, value)), (short) value,
            (byte) value, (float) value, (double) value, (char) value, value != 0};
        Class<?>[] types = {long.class, int.class, short.class, byte.class, float.class, double.class, char.class,
            boolean.class};
        return forms[Arrays.asList(types).indexOf(type)];
    }

    private Pointer wrongPointer() {
        Pointer known = pick(live.memory.subList(1, live.memory.size()));
        return pick(new Pointer(), Pointer.to(new byte[0]), Pointer.to(new byte[3]),
                Pointer.to(ByteBuffer.allocateDirect(1)),
                Pointer.to(ByteBuffer.allocateDirect(World.BYTES).asReadOnlyBuffer()), known.withByteOffset(-4),
                known.withByteOffset(World.BYTES - 1), known.withByteOffset(1L << 40),
                copy(pick(stale.memory), new Pointer()),
                Pointer.to(new NativePointerObject[0]), Pointer.to(new NativePointerObject[2]),
                Pointer.to(Pointer.to(new byte[1]), Pointer.to(stale.memory.get(1))));
    }

    /** A copy, since a call may write its result into it. */
    private Object handle(Class<?> type, boolean mistaken) throws ReflectiveOperationException {
        NativePointerObject handle = (NativePointerObject) type.getConstructor().newInstance();
        List<NativePointerObject> known = (mistaken ? stale : live).handles.stream().filter(type::isInstance)
                .collect(Collectors.toList());
        if (known.isEmpty() || mistaken && random.nextInt(3) == 0) {
            return handle;
        }
        if (type == CUdeviceptr.class && mistaken && random.nextBoolean()) {
            return live.memory.get(0).withByteOffset(World.BYTES - 1);
        }
        return Handles.copy(pick(known), handle);
    }

    private static Pointer copy(Pointer from, Pointer to) {
        Internals.OF.copy(from, to);
        return to;
    }

    private Object array(Class<?> element, boolean mistaken) throws ReflectiveOperationException {
        if (element == byte.class && !mistaken) {
            return World.PTX.getBytes(StandardCharsets.US_ASCII);
        }
        Object array = Array.newInstance(element, mistaken ? random.nextInt(3) : 8);
        for (int i = 0; i < Array.getLength(array); i++) {
            Array.set(array, i, of(element, mistaken));
        }
        return array;
    }

    private JITOptions options() {
        JITOptions options = new JITOptions();
        for (int i = random.nextInt(4); i > 0; i--) {
            if (random.nextBoolean()) {
                options.putInt(random.nextInt(36), (Integer) number(int.class, random.nextBoolean()));
            } else {
                options.putBytes(3 + random.nextInt(3), new byte[random.nextInt(9)]);
            }
        }
        return options;
    }

    private Object struct(Class<?> type, boolean mistaken) throws ReflectiveOperationException {
        Object struct = type.getConstructor().newInstance();
        for (Field field : type.getFields()) {
            boolean wrong = mistaken && random.nextInt(ONE_IN) == 0;
            if (!Modifier.isFinal(field.getModifiers())
                    && (wrong || !field.getType().isArray() || field.get(struct) == null)) {
                boolean isExtra = field.getName().equals("extra") && !wrong;
                field.set(struct, isExtra ? null : of(field.getType(), wrong || mistaken && isStruct(field.getType())));
            }
        }
        return struct;
    }

    private static boolean isStruct(Class<?> type) {
        return type.getSuperclass() == Object.class && type.getName().startsWith("jcuda.");
    }

    @SafeVarargs
    private final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
