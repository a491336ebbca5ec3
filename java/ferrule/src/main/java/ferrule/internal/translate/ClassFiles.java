package ferrule.internal.translate;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Finds the classes of one kernel, through the loaders of the objects that it has captured. */
final class ClassFiles {
    private static final int MOST_BYTES = 8 << 20;

    private final Map<String, Class<?>> known = new HashMap<>();
    private final Set<ClassLoader> loaders = new LinkedHashSet<>();

    /** The translator goes by names, so two classes cannot share one. */
    void add(Class<?> type) throws Unavailable {
        Class<?> other = known.putIfAbsent(type.getName(), type);
        if (other != null && other != type) {
            throw new Unavailable("the kernel uses two classes " + type.getName() + " from different class loaders");
        }
        if (type.getClassLoader() != null) {
            loaders.add(type.getClassLoader());
        }
    }

    /** The body's class is the first that is added. */
    ClassLoader loaderOfBody() {
        return loaders.isEmpty() ? null : loaders.iterator().next();
    }

    Class<?> find(String internalName) throws Unavailable {
        String name = internalName.replace('/', '.');
        if (!known.containsKey(name)) {
            add(load(name));
        }
        return known.get(name);
    }

    private Class<?> load(String name) throws Unavailable {
        loaders.add(ClassFiles.class.getClassLoader());
        Throwable failure = null;
        for (ClassLoader loader : loaders) {
            try {
                return Class.forName(name, false, loader);
            } catch (ClassNotFoundException | LinkageError e) {
                failure = failure == null ? e : failure;
            }
        }
        throw new Unavailable("it cannot be loaded (" + failure + ")");
    }

    /** The file as it was compiled: what an agent adds while the class is loaded is not in it. */
    byte[] read(String internalName) throws Unavailable {
        Class<?> type = find(internalName);
        try (InputStream in = type.getResourceAsStream("/" + internalName + ".class")) {
            if (in == null) {
                throw new Unavailable("its class loader does not give " + internalName + ".class as a resource, as"
                        + " with a class that is made at run time");
            }
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            byte[] piece = new byte[16 << 10];
            for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
                file.write(piece, 0, count);
                if (file.size() > MOST_BYTES) {
                    throw new Unavailable("its class file is larger than " + (MOST_BYTES >> 20) + " MiB");
                }
            }
            return file.toByteArray();
        } catch (IOException e) {
            throw new Unavailable("its class file cannot be read (" + e + ")");
        }
    }
}
