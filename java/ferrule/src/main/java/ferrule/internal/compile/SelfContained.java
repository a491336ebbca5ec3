package ferrule.internal.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.observe.FlightEvent;
import ferrule.internal.system.Settings;
import java.io.File;
import java.util.Collections;
import java.util.Map;
import java.util.function.BiFunction;
import jcuda.CudaException;

/**
 * Compiles a translator's source, which includes no file. A hit in the cache does not load NVRTC, which would take
 * longer than all the rest: the entry names the NVRTC that made it, and is good while that file is unchanged.
 */
public final class SelfContained {
    /** Any change to what is hashed, or to how an entry names its NVRTC, needs a new one. */
    private static final String VERSION = "self-contained 1";

    private SelfContained() {
    }

    /** In hexadecimal. Starting the JDK's providers of digests takes tens of milliseconds. */
    static native String sha256(byte[] bytes);

    /** As {@link Compiler#compile}. */
    public static Compiled compile(Unit source, int capability, BiFunction<Integer, String, CudaException> rejected) {
        Object event = FlightEvent.COMPILE.begin();
        Compiled compiled = null;
        try {
            compiled = Settings.get(Recorder.FOLDER) != null
                    ? Recorder.record(RecordingKey.withoutLines(source), null, capability, rejected)
                    : findOrCompile(source, capability, rejected);
            return compiled;
        } finally {
            FlightEvent.COMPILE.end(event, source.name, compiled != null && compiled.fromCache);
        }
    }

    /** The cache comes before the recordings, since it is quicker to ask and its code behaves the same. */
    private static Compiled findOrCompile(Unit source, int capability,
            BiFunction<Integer, String, CudaException> rejected) {
        ProgramCache cache = ProgramCache.configured();
        String key = key(source, capability);
        Compiled compiled = cache == null ? null : cache.read(key);
        if (compiled != null && isOfPresentCompiler(compiled)) {
            return compiled;
        }
        compiled = new RecordingSearch(source, null, capability).findOrRequireNvrtc();
        if (compiled == null) {
            compiled = run(source, capability, rejected);
            if (cache != null) {
                cache.write(key, compiled);
            }
        }
        return compiled;
    }

    private static String key(Unit source, int capability) {
        StringBuilder all = new StringBuilder(VERSION);
        for (Object part : new Object[] {CacheEntry.VERSION, capability, CudaLibrary.DRIVER.version(),
            Settings.get("ferrule.cuda.home"), Settings.get(CudaLibrary.NVRTC.setting()), System.getenv("CUDA_HOME"),
            System.getenv("CUDA_PATH"), System.getenv("CONDA_PREFIX"), source.effectiveOptions(), source.name,
            source.text}) {
            all.append('\0').append(part);
        }
        return sha256(all.toString().getBytes(UTF_8));
    }

    private static Compiled run(Unit source, int capability, BiFunction<Integer, String, CudaException> rejected) {
        Toolkit toolkit = Toolkit.get();
        Unit unit = source.copy();
        unit.options.add("--gpu-architecture="
                + Compiler.target(capability, toolkit.architectures, toolkit.version, CudaLibrary.DRIVER.version()));
        Compiled compiled = Compiler.run(unit, rejected);
        String path = CudaLibrary.NVRTC.path();
        return new Compiled(compiled.cubin, compiled.ptx, Collections.singletonMap(path, stamp(path)), compiled.log,
                false);
    }

    private static boolean isOfPresentCompiler(Compiled compiled) {
        for (Map.Entry<String, String> nvrtc : compiled.loweredNames.entrySet()) {
            if (stamp(nvrtc.getKey()).equals(nvrtc.getValue())) {
                return true;
            }
        }
        return false;
    }

    private static String stamp(String path) {
        File file = new File(path);
        return file.length() + " " + file.lastModified();
    }
}
