package ferrule.internal.nvptxcompiler;

import ferrule.internal.driver.code.Image;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The outcome of compiling PTX, and the translation of {@code ptxas} options that leads to it. */
final class Compilation {
    static final Compilation NONE = failed("");

    private static final Pattern TARGET = Pattern.compile("\\.target\\s+(sm_\\w+)");
    private static final Pattern GPU_NAME = Pattern.compile("(?:--gpu-name|-arch)(?:=(.*))?");
    private static final Pattern ARCHITECTURE = Pattern.compile("sm_[1-9]\\d{1,2}[a-z]?");

    /** Null after a failure. */
    final byte[] cubin;
    final String errorLog;
    final String infoLog;

    Compilation(byte[] cubin, String errorLog, String infoLog) {
        this.cubin = cubin;
        this.errorLog = errorLog;
        this.infoLog = infoLog;
    }

    static Compilation failed(String errorLog) {
        return new Compilation(null, errorLog, "");
    }

    /** nvJitLink ends the process over some names of architectures, and 12.0 crashes on what is not PTX. */
    static Compilation of(Image ptx, List<String> options, String function) {
        String text = ptx.text();
        if (text == null || !text.startsWith(".version", afterComments(text))) {
            return failed("The code is not PTX, which begins with a .version directive.");
        }
        Matcher target = TARGET.matcher(text);
        String architecture = target.find(afterComments(text)) ? target.group(1) : "";
        List<String> translated = new ArrayList<>();
        Deque<String> words = new ArrayDeque<>();
        options.forEach(option -> Collections.addAll(words, option.trim().split("\\s+")));
        while (!words.isEmpty()) {
            String word = words.poll();
            Matcher gpuName = GPU_NAME.matcher(word);
            if (gpuName.matches()) {
                architecture = gpuName.group(1) != null ? gpuName.group(1) : words.isEmpty() ? "" : words.poll();
            } else if (word.equals("--compile-only") || word.equals("-c")) {
                return failed(word + " is not available, because nvJitLink always links. To link several inputs, give"
                        + " their PTX to cuLinkAddData.");
            } else if (!word.isEmpty()) {
                translated.add("-Xptxas=" + word);
            }
        }
        if (!ARCHITECTURE.matcher(architecture).matches()) {
            return failed("\"" + architecture + "\" is not the name of a GPU; give one as in --gpu-name=sm_90.");
        }
        translated.add("-arch=" + architecture);
        return JitLink.run(ptx, translated, function);
    }

    private static int afterComments(String text) {
        int at = 0;
        while (at < text.length()) {
            String closing = text.startsWith("//", at) ? "\n" : text.startsWith("/*", at) ? "*/" : null;
            if (closing != null) {
                int end = text.indexOf(closing, at + 2);
                at = end < 0 ? text.length() : end + closing.length();
            } else if (Character.isWhitespace(text.charAt(at))) {
                at++;
            } else {
                break;
            }
        }
        return at;
    }
}
