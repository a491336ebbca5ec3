package ferrule.internal.loader;

import ferrule.internal.system.Logging;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** How the search for one library went: each place tried, and the file that was loaded or the reason why none was. */
public final class Outcome {
    private final List<String> tried = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private final List<String> companions = new ArrayList<>();
    private String path;
    private String foundBy;
    private String packedAt;
    private Problem problem;
    private String message;

    Outcome() {
    }

    void note(String place, String step, String result) {
        String line = place + " (" + step + "): " + result;
        tried.add(line);
        Logging.debug(line);
    }

    /** Notes a file or folder that is there but cannot be used. */
    void skip(String place, String step, Problem reason) {
        String cause = reason.cause();
        skipped.add(cause);
        note(place, step, cause.startsWith(place + " ") ? cause.substring(place.length() + 1) : cause);
    }

    void addCompanion(String companion) {
        if (!companions.contains(companion)) {
            companions.add(companion);
        }
    }

    void succeed(String loaded, String step) {
        path = loaded;
        foundBy = step;
        note(loaded, step, "loaded");
    }

    void leavePacked(String url) {
        packedAt = url;
        foundBy = Redist.STEP;
        note(url, foundBy, "not unpacked");
    }

    Outcome fail(Problem reason) {
        problem = reason;
        StringBuilder text = new StringBuilder().append(reason).append("\nPlatform: ").append(Platform.describe());
        if (!tried.isEmpty()) {
            text.append("\nTried:");
        }
        for (String line : tried) {
            text.append("\n  ").append(line);
        }
        message = text.toString();
        return this;
    }

    public boolean isLoaded() {
        return path != null;
    }

    /** Returns the file or resource that was loaded, or null. */
    public String path() {
        return path;
    }

    /** Returns where in a jar {@link CudaLibrary#outcomeWithoutUnpacking} found the library, or null. */
    public String packedAt() {
        return packedAt;
    }

    /** Returns the step of the search that found the library, or null. */
    public String foundBy() {
        return foundBy;
    }

    /** Returns why nothing was loaded, or null. */
    public Problem problem() {
        return problem;
    }

    public List<String> tried() {
        return Collections.unmodifiableList(tried);
    }

    /** Returns why each candidate that was present could not be used. */
    public List<String> skipped() {
        return Collections.unmodifiableList(skipped);
    }

    public List<String> companions() {
        return Collections.unmodifiableList(companions);
    }

    /** Returns the cause, the remedy and each place tried; null if the library was loaded. */
    public String diagnosis() {
        return message;
    }

    /** Throws unless the library was loaded: a new error each time, so that its stack trace is the caller's. */
    public void require() {
        if (!isLoaded()) {
            throw new UnsatisfiedLinkError(message);
        }
    }
}
