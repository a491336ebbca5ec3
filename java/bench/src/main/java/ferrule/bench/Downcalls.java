package ferrule.bench;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Optional;

/**
 * Links driver functions with {@code java.lang.foreign}. Reflection only makes the method handles, so that this
 * compiles for Java 8; calling them is as direct as in code compiled for JDK 25.
 */
final class Downcalls {
    private Downcalls() {
    }

    /** A handle that returns {@code int}. Pointers are passed as {@code long}. */
    static MethodHandle link(String function, Class<?>... parameters) {
        try {
            Object arena = type("Arena").getMethod("global").invoke(null);
            String driver = System.getProperty("os.name").startsWith("Windows") ? "nvcuda.dll" : "libcuda.so.1";
            Object library = type("SymbolLookup").getMethod("libraryLookup", String.class, type("Arena"))
                    .invoke(null, driver, arena);
            Optional<?> symbol = (Optional<?>) type("SymbolLookup").getMethod("find", String.class)
                    .invoke(library, function);
            Object layouts = Array.newInstance(type("MemoryLayout"), parameters.length);
            for (int i = 0; i < parameters.length; i++) {
                Array.set(layouts, i, layout(parameters[i]));
            }
            Object descriptor = type("FunctionDescriptor").getMethod("of", type("MemoryLayout"), layouts.getClass())
                    .invoke(null, layout(int.class), layouts);
            Object linker = type("Linker").getMethod("nativeLinker").invoke(null);
            Object options = Array.newInstance(type("Linker$Option"), 0);
            return (MethodHandle) type("Linker")
                    .getMethod("downcallHandle", type("MemorySegment"), type("FunctionDescriptor"), options.getClass())
                    .invoke(linker, symbol.get(), descriptor, options);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static long address(ByteBuffer buffer) {
        try {
            Object segment = type("MemorySegment").getMethod("ofBuffer", Buffer.class).invoke(null, buffer);
            return (Long) type("MemorySegment").getMethod("address").invoke(segment);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Object layout(Class<?> primitive) throws ReflectiveOperationException {
        return type("ValueLayout").getField("JAVA_" + primitive.getName().toUpperCase(Locale.ROOT)).get(null);
    }

    private static Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name);
    }
}
