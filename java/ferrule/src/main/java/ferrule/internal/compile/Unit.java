package ferrule.internal.compile;

import ferrule.internal.core.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Everything that is handed to NVRTC. Whoever wants to change one changes a copy. */
public final class Unit {
    /** What messages call the source. NVRTC also looks for headers beside it. */
    public final String name;
    public final String text;
    public final Map<String, String> headers = new TreeMap<>();
    public final List<String> options = new ArrayList<>();
    public final List<String> nameExpressions = new ArrayList<>();
    /** Of the code that the source comes from, and so the first to ask for its recording. May be null. */
    public ClassLoader loader;

    public Unit(String name, String text) {
        this.name = name;
        this.text = Texts.withLineFeeds(text);
    }

    /** The options with those that NVRTC takes from the environment. */
    List<String> effectiveOptions() {
        List<String> all = new ArrayList<>(options);
        String appended = System.getenv("NVRTC_APPEND_FLAGS");
        if (appended != null) {
            all.addAll(Arrays.asList(appended.trim().split("\\s+")));
        }
        return all;
    }

    public Unit copy() {
        Unit copy = new Unit(name, text);
        copy.headers.putAll(headers);
        copy.options.addAll(options);
        copy.nameExpressions.addAll(nameExpressions);
        copy.loader = loader;
        return copy;
    }
}
