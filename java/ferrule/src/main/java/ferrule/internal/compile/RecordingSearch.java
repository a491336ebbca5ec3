package ferrule.internal.compile;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.system.Logging;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks on the class path for the recording of one program. It keeps nothing, so no class loader is held. */
final class RecordingSearch {
    private final Unit source;
    private final HeaderFiles files;
    private final int capability;
    /** Why each copy that was found cannot be used. */
    private final List<String> unusable = new ArrayList<>();

    /** {@code files} is null for a translator's source. */
    RecordingSearch(Unit source, HeaderFiles files, int capability) {
        this.source = source;
        this.files = files;
        this.capability = capability;
    }

    /** Returns null if NVRTC has to compile the source, and throws if there is none. */
    Compiled findOrRequireNvrtc() {
        String key = files == null ? RecordingKey.of(RecordingKey.withoutLines(source), null)
                : files.doubt() == null ? RecordingKey.of(source, files) : null;
        for (URL copy : key == null ? Collections.<URL>emptyList() : copies(Recording.resource(key))) {
            try {
                Compiled compiled = choose(Recording.decode(key, read(copy)), source, capability, copy, "", true);
                Logging.debug("Using " + compiled.recording);
                return compiled;
            } catch (IOException e) {
                unusable.add("The recording " + copy + " cannot be used: " + e.getMessage() + ".");
            }
        }
        if (!CudaLibrary.NVRTC.isAvailable()) {
            throw new UnsatisfiedLinkError(MissingRecording.explain(source, files, key, unusable));
        }
        for (String reason : unusable) {
            Logging.warning(reason + " NVRTC compiles the program instead.", null);
        }
        return null;
    }

    /** Takes the code for the newest architecture that the device can run, or throws with a clause. */
    static Compiled choose(Recording recording, Unit source, int capability, Object place, String log, boolean wasRead)
            throws IOException {
        Map.Entry<Integer, Recording.Target> best = recording.targets.floorEntry(capability);
        if (best == null) {
            throw new IOException("it has no code for this device's compute capability " + Recorder.text(capability)
                    + " or an earlier one, so add that to -D" + Recorder.CAPABILITIES + " when you record");
        }
        List<String> symbols = best.getValue().symbols;
        if (symbols.size() != source.nameExpressions.size()) {
            throw new IOException("it does not have one symbol for each instantiated name");
        }
        Map<String, String> loweredNames = new LinkedHashMap<>();
        for (int i = 0; i < symbols.size(); i++) {
            loweredNames.put(source.nameExpressions.get(i), symbols.get(i));
        }
        return new Compiled(new byte[0], best.getValue().ptx, loweredNames, log, wasRead,
                "the recording " + place + " (" + recording.note + ")");
    }

    /** In a server or a Spark executor, Ferrule's own loader may be above the application's, and not see its jars. */
    private List<URL> copies(String resource) {
        Set<ClassLoader> loaders = new LinkedHashSet<>();
        Collections.addAll(loaders, source.loader, Thread.currentThread().getContextClassLoader(),
                RecordingSearch.class.getClassLoader());
        loaders.remove(null);
        // By text, since a URL's own equality asks the network.
        Map<String, URL> copies = new LinkedHashMap<>();
        for (ClassLoader loader : loaders) {
            try {
                for (URL copy : Collections.list(loader.getResources(resource))) {
                    copies.putIfAbsent(copy.toString(), copy);
                }
            } catch (IOException | IllegalStateException e) {
                // A pooled thread may still have the loader of an application that has been stopped.
                Logging.debug("Cannot ask " + loader.getClass().getName() + " for " + resource + ": " + e);
            }
        }
        return new ArrayList<>(copies.values());
    }

    private static byte[] read(URL copy) throws IOException {
        URLConnection connection = copy.openConnection();
        // A cached jar would stay open after its application is undeployed.
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            return Inputs.readAll(in, Recording.MOST_BYTES);
        }
    }
}
