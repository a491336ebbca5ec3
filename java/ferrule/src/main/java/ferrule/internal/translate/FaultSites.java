package ferrule.internal.translate;

import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;

/** The places where one kernel can fault. It keeps none of the user's classes loaded. */
public final class FaultSites {
    public static final int RECORD_BYTES = 64;
    private static final AtomicInteger TAGS = new AtomicInteger();

    /** What the kernel puts at the start of a record. */
    public final int tag = TAGS.incrementAndGet();

    private final Site[] sites;

    private static final class Site {
        String exception;
        WeakReference<Class<?>> type;
        String constructor;
        Part[][] arguments;
        StackTraceElement[] stack;
    }

    /** Text, or one of the record's values with its format. */
    private static final class Part {
        final boolean isText;
        final char type;
        final int index;
        final String text;

        Part(ByteBuffer in) {
            isText = in.get() == 0;
            type = isText ? 'L' : (char) in.get();
            index = isText ? 0 : in.getInt();
            text = Wire.text(in);
        }

        Object value(ByteBuffer record) {
            return isText ? text : boxed(type, record.getLong(8 + 8 * index));
        }

        String toText(ByteBuffer record) {
            return isText || text.isEmpty() ? String.valueOf(value(record))
                    : String.format(Locale.getDefault(Locale.Category.FORMAT), text, value(record));
        }
    }

    FaultSites(ByteBuffer in, ClassFiles classes) {
        sites = new Site[in.getInt()];
        for (int i = 0; i < sites.length; i++) {
            Site site = new Site();
            site.exception = Wire.text(in);
            try {
                site.type = new WeakReference<>(classes.find(site.exception));
            } catch (Unavailable e) {
                site.type = new WeakReference<>(null);
            }
            site.constructor = Wire.text(in);
            site.arguments = new Part[in.getInt()][];
            for (int argument = 0; argument < site.arguments.length; argument++) {
                site.arguments[argument] = new Part[in.getInt()];
                for (int part = 0; part < site.arguments[argument].length; part++) {
                    site.arguments[argument][part] = new Part(in);
                }
            }
            site.stack = Wire.stack(in);
            sites[i] = site;
        }
    }

    /** Makes the exception for a record. Its stack has the kernel's frames, and then the calling thread's. */
    public Throwable exception(ByteBuffer record) {
        Site site = sites[record.getInt(4)];
        Throwable thrown;
        try {
            thrown = construct(site, record);
        } catch (ReflectiveOperationException | RuntimeException e) {
            thrown = new IllegalStateException("The kernel threw a " + site.exception.replace('/', '.')
                    + ", which cannot be made on the host", e);
        }
        List<StackTraceElement> stack = new ArrayList<>(Arrays.asList(site.stack));
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (stack.size() > site.stack.length || !frame.getClassName().startsWith("ferrule.internal.")) {
                stack.add(frame);
            }
        }
        thrown.setStackTrace(stack.toArray(new StackTraceElement[0]));
        return thrown;
    }

    private static Throwable construct(Site site, ByteBuffer record) throws ReflectiveOperationException {
        Class<?> type = site.type.get();
        for (Constructor<?> constructor : type == null ? new Constructor<?>[0] : type.getDeclaredConstructors()) {
            Class<?>[] parameters = constructor.getParameterTypes();
            if (Wire.descriptor(parameters, void.class).equals(site.constructor)) {
                Object[] arguments = new Object[parameters.length];
                for (int i = 0; i < arguments.length; i++) {
                    arguments[i] = argument(parameters[i], site.arguments[i], record);
                }
                if (type.getClassLoader() != null) {
                    constructor.setAccessible(true);
                }
                return (Throwable) constructor.newInstance(arguments);
            }
        }
        throw new NoSuchMethodException(site.exception + site.constructor);
    }

    private static Object argument(Class<?> type, Part[] parts, ByteBuffer record) {
        if (type.isPrimitive()) {
            return boxed(Wire.letter(type), record.getLong(8 + 8 * parts[0].index));
        }
        StringBuilder text = new StringBuilder();
        for (Part part : parts) {
            text.append(part.toText(record));
        }
        return parts.length == 0 ? null : text.toString();
    }

    private static Object boxed(char type, long bits) {
        switch (type) {
            case 'Z':
                return (int) bits != 0;
            case 'B':
                return (byte) bits;
            case 'C':
                return (char) bits;
            case 'S':
                return (short) bits;
            case 'I':
                return (int) bits;
            case 'F':
                return Float.intBitsToFloat((int) bits);
            case 'D':
                return Double.longBitsToDouble(bits);
            default:
                return bits;
        }
    }
}
