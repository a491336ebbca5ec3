package ferrule.internal.nvrtc;

import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.core.Texts;

/** CUDA C++ sources as editors save them: with a byte order mark, or with CR line ends. */
final class Sources {
    private Sources() {
    }

    static long lower(Frame frame, String source) {
        return Strings.lower(frame, clean(source), "src");
    }

    static long lowerAll(Frame frame, String[] headers, int count) {
        String[] cleaned = headers == null ? null : new String[headers.length];
        for (int i = 0; cleaned != null && i < cleaned.length; i++) {
            cleaned[i] = clean(headers[i]);
        }
        return Strings.lowerAll(frame, cleaned, "headers", count);
    }

    private static String clean(String text) {
        return text == null ? null : Texts.withLineFeeds(text.startsWith("\uFEFF") ? text.substring(1) : text);
    }
}
