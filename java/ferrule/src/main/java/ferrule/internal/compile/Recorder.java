package ferrule.internal.compile;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Logging;
import ferrule.internal.system.Settings;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jcuda.CudaException;

/** Compiles a program for the GPUs of production, and writes it to a folder that becomes part of the user's jar. */
final class Recorder {
    static final String FOLDER = "ferrule.record";
    static final String CAPABILITIES = "ferrule.record.capabilities";
    /** The oldest that the NVRTC of both CUDA 12 and CUDA 13 compiles for. */
    private static final String DEFAULT_CAPABILITY = "7.5";
    private static final Pattern TARGET = Pattern.compile("(?m)^\\.target sm_(\\d+)");

    private Recorder() {
    }

    /**
     * Returns the code that was recorded, so that tests run what is shipped. It never takes an earlier recording, which
     * may be for other capabilities. {@code files} is null for a translator's source.
     */
    static Compiled record(Unit source, HeaderFiles files, int capability,
            BiFunction<Integer, String, CudaException> rejected) {
        Toolkit toolkit = Toolkit.get();
        if (files != null) {
            requireCoveredByKey(source, files, toolkit);
        }
        String key = RecordingKey.of(source, files);
        Recording recording = new Recording(RecordingKey.fileName(source) + ", compiled by NVRTC "
                + CudaLibrary.versionText(toolkit.version));
        Compiled last = null;
        if (Compiler.namesArchitecture(source)) {
            last = add(recording, source, Compiler.withCurrentHeaders(source, capability, rejected));
        } else {
            for (int target : capabilities(toolkit)) {
                last = add(recording, source, compileFor(target, source, rejected));
            }
        }
        if (files != null && !key.equals(RecordingKey.of(source, new HeaderFiles(source)))) {
            throw refusal(source, "one of its headers changed while it was compiled");
        }
        Path file = Paths.get(Settings.get(FOLDER), Recording.resource(key)).toAbsolutePath();
        write(source, file, recording.encode(key));
        try {
            return RecordingSearch.choose(recording, source, capability, file, last.log, last.fromCache);
        } catch (IOException e) {
            throw new IllegalStateException("The recording " + file + " cannot run here: " + e.getMessage(), e);
        }
    }

    /** Returns {@code 7.5} for 75. */
    static String text(int capability) {
        return capability / 10 + "." + capability % 10;
    }

    /** A real architecture has NVRTC assemble the PTX too, and so refuse what the driver would refuse in production. */
    private static Compiled compileFor(int target, Unit source, BiFunction<Integer, String, CudaException> rejected) {
        Unit unit = source.copy();
        unit.options.add("--gpu-architecture=sm_" + target);
        return Compiler.withCurrentHeaders(unit, target, (status, log) -> rejected.apply(status, log
                + "\nIt was compiled for a recording, for compute capability " + text(target)
                + ". If it needs a later one, set -D" + CAPABILITIES + "."));
    }

    private static Compiled add(Recording recording, Unit source, Compiled compiled) {
        Matcher target = TARGET.matcher(compiled.ptx);
        if (!target.find()) {
            throw refusal(source, "NVRTC gives no PTX with its options");
        }
        recording.targets.put(Integer.valueOf(target.group(1)), new Recording.Target(
                source.nameExpressions.stream().map(compiled.loweredNames::get).collect(Collectors.toList()),
                compiled.ptx));
        return compiled;
    }

    private static Set<Integer> capabilities(Toolkit toolkit) {
        String given = Settings.get(CAPABILITIES);
        List<String> known = Arrays.stream(toolkit.architectures).mapToObj(Recorder::text).collect(Collectors.toList());
        Set<Integer> capabilities = new TreeSet<>();
        for (String word : (given == null ? DEFAULT_CAPABILITY : given).split("\\s*,\\s*", -1)) {
            if (!known.contains(word)) {
                throw new IllegalArgumentException(Settings.source(CAPABILITIES) + " has \"" + word + "\", but takes"
                        + " compute capabilities with commas between them, and NVRTC "
                        + CudaLibrary.versionText(toolkit.version) + " compiles for " + String.join(", ", known));
            }
            capabilities.add(toolkit.architectures[known.indexOf(word)]);
        }
        return capabilities;
    }

    /** Production has no toolkit, so no key covers a file of the user's that only the toolkit's headers include. */
    private static void requireCoveredByKey(Unit source, HeaderFiles own, Toolkit toolkit) {
        if (own.doubt() != null) {
            throw refusal(source, own.doubt());
        }
        List<File> folders = toolkit.installation.headerFolders();
        Unit unit = source.copy();
        folders.forEach(folder -> unit.options.add("--include-path=" + folder));
        List<Path> foreign = folders.stream().map(folder -> FileCheck.realFile(folder).toPath())
                .collect(Collectors.toList());
        for (File file : new HeaderFiles(unit).contents.keySet()) {
            if (!own.contents.containsKey(file) && foreign.stream().noneMatch(file.toPath()::startsWith)) {
                throw refusal(source, "the toolkit's headers may include " + file
                        + "; include that file from the source too, or move it away");
            }
        }
    }

    /** Test JVMs may write the same program at once, so it appears by a rename. */
    private static void write(Unit source, Path file, byte[] content) {
        if (content.length > Recording.MOST_BYTES) {
            throw refusal(source, "its PTX is larger than " + (Recording.MOST_BYTES >> 20) + " MiB");
        }
        if (holds(file, content)) {
            return;
        }
        try {
            Files.createDirectories(file.getParent());
            Path partial = file.resolveSibling(UUID.randomUUID() + ".partial");
            try {
                Files.move(Files.write(partial, content), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
            Logging.info("Recorded " + source.name + " in " + file);
        } catch (IOException e) {
            // Windows refuses to replace a file that another JVM is reading.
            if (!holds(file, content)) {
                throw new UncheckedIOException("Cannot record " + source.name + " in " + file + " (" + e + "). Set "
                        + Settings.source(FOLDER) + " to a writable folder", e);
            }
        }
    }

    private static boolean holds(Path file, byte[] content) {
        try {
            return Files.size(file) == content.length && Arrays.equals(Files.readAllBytes(file), content);
        } catch (IOException e) {
            return false;
        }
    }

    private static IllegalArgumentException refusal(Unit source, String reason) {
        return new IllegalArgumentException("Cannot record " + source.name + ", because " + reason);
    }
}
