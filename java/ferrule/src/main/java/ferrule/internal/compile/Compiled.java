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
    /** Also true of a recording from the class path. */
    public final boolean fromCache;
    /** Where the code was read from and what made it, if it is a recording; else null. */
    public final String recording;

    public Compiled(byte[] cubin, String ptx, Map<String, String> loweredNames, String log, boolean fromCache) {
        this(cubin, ptx, loweredNames, log, fromCache, null);
    }

    Compiled(byte[] cubin, String ptx, Map<String, String> loweredNames, String log, boolean fromCache,
            String recording) {
        this.cubin = cubin;
        this.ptx = ptx;
        this.loweredNames = loweredNames;
        this.log = log;
        this.fromCache = fromCache;
        this.recording = recording;
    }
}
