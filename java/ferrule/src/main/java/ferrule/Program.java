package ferrule;

import ferrule.internal.objects.Code;
import ferrule.internal.objects.Elements;
import ferrule.internal.objects.Memory;
import java.util.Objects;
import jcuda.driver.CUmodule;

/** Kernels and their variables, loaded on a device by {@link Device#compile} or {@link Device#load}. */
public final class Program implements AutoCloseable {
    private final DeviceStream defaultStream;
    private final Code code;
    private final String log;
    private final boolean fromCache;

    Program(Device device, Code code, String log, boolean fromCache) {
        this.defaultStream = device.defaultStream();
        this.code = code;
        this.log = log;
        this.fromCache = fromCache;
    }

    /**
     * Returns a kernel by its name in the source, such as {@code saxpy} or {@code blas::saxpy}, or by a text given to
     * {@link Source#instantiate}. In a cubin, a fat binary or a wrapped module, only the symbol itself is found.
     *
     * @throws jcuda.CudaException if there is no such kernel; the message lists those there are
     */
    public Kernel kernel(String name) {
        return new Kernel(code.kernel(Objects.requireNonNull(name, "name")), defaultStream);
    }

    /**
     * Returns a {@code __device__} or {@code __constant__} variable as an array, which closes with this program. It is
     * named as for {@link #kernel}.
     */
    public <A> DeviceArray<A> variable(String name, Class<A> type) {
        int size = Elements.size(type);
        Memory memory = code.variable(Objects.requireNonNull(name, "name"), defaultStream.queue);
        if (memory.bytes % size != 0 || memory.address % size != 0) {
            throw new IllegalArgumentException("Variable " + name + " of " + memory.bytes + " bytes does not have the"
                    + " size and alignment of a " + type.getSimpleName());
        }
        return new DeviceArray<>(type, memory);
    }

    /** Returns the compiler's warnings; empty if it had none, or did not run here or for the cache. */
    public String log() {
        return log;
    }

    /** Returns whether the code came from the disk cache or a recording, and not from running the compiler. */
    public boolean isFromCache() {
        return fromCache;
    }

    /** Returns the module, for {@code jcuda.*} calls. It stays this program's to unload. */
    public CUmodule handle() {
        return code.handle();
    }

    /** Waits for work in flight and unloads the program. If a {@link Graph} uses it, that happens with the graph. */
    @Override
    public void close() {
        code.resource.close();
    }
}
