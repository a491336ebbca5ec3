package ferrule.internal.nvrtc;

import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;

/** CUDA C++ sources as editors save them: Java's decoders leave a byte order mark in the text. */
final class Sources {
    private Sources() {
    }

    static long lower(Frame frame, String source) {
        return Strings.lower(frame, withoutMark(source), "src");
    }

    static long lowerAll(Frame frame, String[] headers, int count) {
        String[] cleaned = headers == null ? null : new String[headers.length];
        for (int i = 0; cleaned != null && i < cleaned.length; i++) {
            cleaned[i] = withoutMark(headers[i]);
        }
        return Strings.lowerAll(frame, cleaned, "headers", count);
    }

    private static String withoutMark(String text) {
        return text != null && text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
