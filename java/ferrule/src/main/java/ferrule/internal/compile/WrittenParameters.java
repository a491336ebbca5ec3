package ferrule.internal.compile;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the parameters through which a kernel may write, so that kernels which only read an array need not wait for
 * each other. A pointer counts as written unless all that is computed from it is only ever loaded from or compared.
 */
final class WrittenParameters {
    /** These pass their sources' addresses on to their first operand. */
    private static final Set<String> COMPUTING = words("mov cvta cvt add addc sub subc mad madc mul shl shr shf and or"
            + " xor"
            + " not neg min max selp slct bfi bfe prmt lop3 shfl");
    /** What these yield, if anything, is no address that was given to them. */
    private static final Set<String> READING = words("ld ldu prefetch prefetchu setp isspacep");

    private static final Pattern START = Pattern.compile("[\\s{}]+|[\\w$%]+\\s*:(?!:)|@!?[\\w$%]+|\\.loc\\b[^\\n]*");
    private static final Pattern NAME = Pattern.compile("(?<![\\w$%.])[A-Za-z_$%][\\w$.:]*");
    private static final Pattern RESULTS = Pattern.compile("\\s*(?:\\{[^}]*}|[^,]*)");

    /** What each register is computed from. */
    private final Map<String, List<String>> sources = new HashMap<>();
    private final Deque<String> escaping = new ArrayDeque<>();
    private final Set<String> addressed = new HashSet<>();

    private WrittenParameters() {
    }

    private static Set<String> words(String text) {
        return new HashSet<>(Arrays.asList(text.split(" ")));
    }

    /** For each of a kernel's parameters, given the text of their list and of its body, without comments. */
    static boolean[] of(String declarations, String body) {
        WrittenParameters flow = new WrittenParameters();
        for (String statement : body.split(";")) {
            flow.read(statement);
        }
        Set<String> written = flow.reachingAnEscape();
        String[] parameters = declarations.trim().isEmpty() ? new String[0] : declarations.split(",");
        boolean[] result = new boolean[parameters.length];
        for (int i = 0; i < result.length; i++) {
            result[i] = tokens(parameters[i]).stream().anyMatch(written::contains);
        }
        return result;
    }

    private void read(String statement) {
        // Labels, guards and the directives that end with their line come before the instruction.
        Matcher start = START.matcher(statement);
        int at = 0;
        while (start.region(at, statement.length()).lookingAt()) {
            at = start.end();
        }
        String text = statement.substring(at);
        List<String> tokens = tokens(text);
        if (tokens.isEmpty() || text.startsWith(".")) {
            return;
        }
        String opcode = tokens.remove(0);
        // A part of a vector register stands for the whole.
        tokens.replaceAll(WrittenParameters::stem);
        String name = stem(opcode);
        if (COMPUTING.contains(name) || name.equals("ld") && opcode.contains(".param")) {
            Matcher first = RESULTS.matcher(text).region(text.indexOf(opcode) + opcode.length(), text.length());
            int count = first.lookingAt() ? Math.min(tokens(first.group()).size(), tokens.size()) : 0;
            List<String> results = tokens.subList(0, count);
            List<String> operands = tokens.subList(results.size(), tokens.size());
            results.forEach(result -> sources.computeIfAbsent(result, key -> new ArrayList<>()).addAll(operands));
            if (!name.equals("ld")) {
                // A parameter whose own address is taken can be read in ways that are not followed here.
                addressed.addAll(operands);
            }
        } else if (opcode.startsWith("cp.async.c") && tokens.size() > 1) {
            // From global to shared memory.
            escaping.add(tokens.get(0));
        } else if (!READING.contains(name)) {
            escaping.addAll(tokens);
        }
    }

    private static String stem(String token) {
        return token.indexOf('.') < 0 ? token : token.substring(0, token.indexOf('.'));
    }

    private Set<String> reachingAnEscape() {
        Set<String> reached = new HashSet<>();
        while (!escaping.isEmpty()) {
            String name = escaping.remove();
            if (reached.add(name)) {
                escaping.addAll(sources.getOrDefault(name, Collections.emptyList()));
            }
        }
        reached.addAll(addressed);
        return reached;
    }

    /** The opcode with its suffixes, and the names among the operands. */
    private static List<String> tokens(String text) {
        List<String> tokens = new ArrayList<>();
        for (Matcher name = NAME.matcher(text); name.find();) {
            tokens.add(name.group());
        }
        return tokens;
    }
}
