package ferrule.internal.compile;

import java.util.Map;

/** What NVRTC made of one source. */
public final class Compiled {
    /** Empty if the target was a virtual architecture. */
    public final byte[] cubin;
    public final String ptx;
    /** From each name expression to its symbol. */
    public final Map<String, String> loweredNames;
    public final String log;
    public final boolean fromCache;

    public Compiled(byte[] cubin, String ptx, Map<String, String> loweredNames, String log, boolean fromCache) {
        this.cubin = cubin;
        this.ptx = ptx;
        this.loweredNames = loweredNames;
        this.log = log;
        this.fromCache = fromCache;
    }
}
