package ferrule.internal.compile;

import static ferrule.internal.nvrtc.NvrtcErrors.check;

import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.nvrtc.CompilerCalls;
import ferrule.internal.nvrtc.ProgramOutputs;
import ferrule.internal.observe.FlightEvent;
import ferrule.internal.system.Settings;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import jcuda.CudaException;
import jcuda.nvrtc.nvrtcProgram;

/** Runs NVRTC for one device, unless a recording or the cache has the result. */
public final class Compiler {
    private static final Pattern ARCHITECTURE_OPTION = Pattern.compile("(?s)--?(arch|gpu-architecture)\\b.*");

    private Compiler() {
    }

    /** {@code capability} is 90 for 9.0. {@code rejected} makes the exception from NVRTC's status and log. */
    public static Compiled compile(Unit source, int capability, BiFunction<Integer, String, CudaException> rejected) {
        Object event = FlightEvent.COMPILE.begin();
        Compiled compiled = null;
        try {
            HeaderFiles files = new HeaderFiles(source);
            compiled = Settings.get(Recorder.FOLDER) != null ? Recorder.record(source, files, capability, rejected)
                    : new RecordingSearch(source, files, capability).findOrRequireNvrtc();
            compiled = compiled != null ? compiled : withCurrentHeaders(source, capability, rejected);
            return compiled;
        } finally {
            FlightEvent.COMPILE.end(event, source.name, compiled != null && compiled.fromCache);
        }
    }

    /** The user may just have installed the package that an error named. */
    static Compiled withCurrentHeaders(Unit source, int capability,
            BiFunction<Integer, String, CudaException> rejected) {
        Installation installation = Toolkit.get().installation;
        List<File> folders = installation.headerFolders();
        try {
            return findOrCompile(source, capability, rejected);
        } catch (CudaException e) {
            if (installation.searchHeaders().equals(folders)) {
                throw e;
            }
            return findOrCompile(source, capability, rejected);
        }
    }

    private static Compiled findOrCompile(Unit source, int capability,
            BiFunction<Integer, String, CudaException> rejected) {
        Toolkit toolkit = Toolkit.get();
        Unit unit = source.copy();
        if (!namesArchitecture(unit)) {
            unit.options.add("--gpu-architecture="
                    + target(capability, toolkit.architectures, toolkit.version, CudaLibrary.DRIVER.version()));
        }
        List<File> toolkitFolders = toolkit.installation.headerFolders();
        toolkitFolders.forEach(folder -> unit.options.add("--include-path=" + folder));

        ProgramCache cache = ProgramCache.configured();
        HeaderFiles files = new HeaderFiles(unit);
        String key = cache == null ? null : CacheKey.of(toolkit.identity, unit, files);
        Compiled compiled = key == null ? null : cache.read(key);
        if (compiled != null) {
            return compiled;
        }
        // Ferrule's headers come second, so that they change nothing for a source that can do without them.
        Unit supplied = StandardHeaders.addedTo(unit, files, toolkitFolders);
        String suppliedKey = key == null || supplied == null ? null : CacheKey.of(toolkit.identity, supplied, files);
        compiled = suppliedKey == null ? null : cache.read(suppliedKey);
        if (compiled != null) {
            return compiled;
        }
        BiFunction<Integer, String, CudaException> explained =
                (status, log) -> rejected.apply(status, log + MissingHeaders.remedy(log, toolkit.version));
        compiled = run(files.withCleanHeaders(unit), (status, log) ->
                supplied != null && StandardHeaders.mayMend(log, toolkitFolders) ? null : explained.apply(status, log));
        boolean needsOurs = compiled == null;
        if (needsOurs) {
            compiled = run(files.withCleanHeaders(supplied), explained);
        }
        // A header that was saved meanwhile would put one version's code under the other's key.
        if (key != null && key.equals(CacheKey.of(toolkit.identity, unit))) {
            cache.write(needsOurs ? suppliedKey : key, compiled);
        }
        return compiled;
    }

    static boolean namesArchitecture(Unit unit) {
        return unit.options.stream().anyMatch(option -> ARCHITECTURE_OPTION.matcher(option.trim()).matches());
    }

    /**
     * A real architecture gives a cubin, which any driver of NVRTC's major version or later takes. A virtual one gives
     * only PTX: for a device that NVRTC does not know yet, or a driver of an earlier major version.
     */
    public static String target(int capability, int[] supported, int nvrtcVersion, int driverVersion) {
        int best = 0;
        for (int known : supported) {
            best = known <= capability ? Math.max(best, known) : best;
        }
        if (best == 0) {
            throw new UnsupportedOperationException("NVRTC " + CudaLibrary.versionText(nvrtcVersion)
                    + " cannot compile for this device of compute capability " + capability / 10 + "."
                    + capability % 10 + ". Point -Dferrule.cuda.home at a toolkit of CUDA 12");
        }
        return (best == capability && nvrtcVersion / 1000 <= driverVersion / 1000 ? "sm_" : "compute_") + best;
    }

    /** Returns null for a failure of which {@code rejected} makes no exception. */
    static Compiled run(Unit unit, BiFunction<Integer, String, CudaException> rejected) {
        nvrtcProgram program = new nvrtcProgram();
        check(CompilerCalls.nvrtcCreateProgram(program, unit.text, unit.name, unit.headers.size(),
                unit.headers.values().toArray(new String[0]), unit.headers.keySet().toArray(new String[0])),
                "nvrtcCreateProgram");
        try {
            for (String expression : unit.nameExpressions) {
                check(CompilerCalls.nvrtcAddNameExpression(program, expression), "nvrtcAddNameExpression");
            }
            int status = CompilerCalls.nvrtcCompileProgram(program, unit.options.size(),
                    unit.options.toArray(new String[0]));
            Causes.forget();
            String[] log = new String[1];
            check(ProgramOutputs.nvrtcGetProgramLog(program, log), "nvrtcGetProgramLog");
            if (status != 0) {
                CudaException failure = rejected.apply(status, log[0].trim());
                if (failure == null) {
                    return null;
                }
                throw failure;
            }
            return outputs(program, unit, log[0].trim());
        } finally {
            CompilerCalls.nvrtcDestroyProgram(program);
        }
    }

    private static Compiled outputs(nvrtcProgram program, Unit unit, String log) {
        String[] text = new String[1];
        Map<String, String> loweredNames = new LinkedHashMap<>();
        for (String expression : unit.nameExpressions) {
            check(CompilerCalls.nvrtcGetLoweredName(program, expression, text), "nvrtcGetLoweredName");
            loweredNames.put(expression, text[0]);
        }
        long[] size = new long[1];
        check(CompilerCalls.nvrtcGetCUBINSize(program, size), "nvrtcGetCUBINSize");
        byte[] cubin = new byte[Math.toIntExact(size[0])];
        if (cubin.length > 0) {
            check(ProgramOutputs.nvrtcGetCUBIN(program, cubin), "nvrtcGetCUBIN");
        }
        check(ProgramOutputs.nvrtcGetPTX(program, text), "nvrtcGetPTX");
        return new Compiled(cubin, text[0], loweredNames, log, false);
    }
}
