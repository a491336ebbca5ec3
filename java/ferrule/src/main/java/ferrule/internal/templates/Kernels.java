package ferrule.internal.templates;

import ferrule.internal.objects.Code;
import ferrule.internal.objects.Launcher;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One loaded program's {@code extern "C"} kernels. */
public final class Kernels {
    private final Code code;
    private final Map<String, Launcher> byName = new ConcurrentHashMap<>();

    public Kernels(Code code) {
        this.code = code;
    }

    public Launcher get(String name) {
        Launcher kernel = byName.get(name);
        if (kernel == null) {
            kernel = code.translatedKernel(name);
            byName.put(name, kernel);
        }
        return kernel;
    }
}
