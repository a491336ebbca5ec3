package ferrule.bench;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Optional;
import java.util.concurrent.Callable;

/** The other bindings. One that cannot run is left out, and the results say why. */
final class Peers {
    private static ClassLoader jcudaLoader;

    private Peers() {
    }

    static Optional<Calls.WithArrays> jcuda(Results results, long bytes) {
        return attempt(results, Row.JCUDA, () -> (Calls.WithArrays) jcudaLoader()
                .loadClass(JCudaApiCalls.class.getName())
                .getConstructor(String.class, long.class)
                .newInstance(Gpu.ptx(), bytes));
    }

    static Optional<Calls> javaCpp(Results results, Handles handles) {
        return attempt(results, Row.JAVACPP, () -> new JavaCppCalls(handles));
    }

    static Optional<Calls> foreign(Results results, Handles handles) {
        return attempt(results, Row.FOREIGN, () -> new ForeignCalls(handles));
    }

    private static <T> Optional<T> attempt(Results results, String peer, Callable<T> load) {
        try {
            return Optional.of(load.call());
        } catch (Exception | LinkageError e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            results.notRun(peer, cause.toString().split("\n")[0]);
            return Optional.empty();
        }
    }

    /** Takes JCuda's classes, and {@link JCudaApiCalls} to link against them, before asking its parent. */
    private static ClassLoader jcudaLoader() throws IOException {
        if (jcudaLoader == null) {
            URL[] path = {Layout.folder().resolve("jcuda").toUri().toURL(), Layout.jarOf(Peers.class).toUri().toURL()};
            jcudaLoader = new URLClassLoader(path, Peers.class.getClassLoader()) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    if (!name.startsWith("jcuda.") && !name.equals(JCudaApiCalls.class.getName())) {
                        return super.loadClass(name, resolve);
                    }
                    Class<?> loaded = findLoadedClass(name);
                    return loaded != null ? loaded : findClass(name);
                }
            };
        }
        return jcudaLoader;
    }
}
