package ferrule.lambdas;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Writes methods whose loops, conditions and indexes are of the kinds that the translator proves in bounds. */
final class RandomLoops {
    /** Ends loops that have a huge bound. */
    private static final String FUEL = "if (++steps > 200) return ~sum;";

    private final Random random;
    private final List<String> counters = new ArrayList<>(Arrays.asList("x", "y"));
    private int names;

    private RandomLoops(int seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    static String source(int seed) {
        RandomLoops loops = new RandomLoops(seed);
        return "public class Loops" + seed + " implements ferrule.lambdas.ProvenBoundsTest.Loops {\n"
                + "public int at(int x, int y, int m, int n, int[] data, int[] links) {\nint sum = 0, steps = 0;\n"
                + loops.statement(1 + seed % 3) + "return sum;\n}\n"
                + "static boolean same(boolean value) { return value; }\n}\n";
    }

    private String pick(String... options) {
        return options[random.nextInt(options.length)];
    }

    /** In a pattern, C is a counter, K a small number, P a parameter, A any of them and E an expression. */
    private String fill(String pattern, int depth) {
        StringBuilder text = new StringBuilder();
        for (char letter : pattern.toCharArray()) {
            switch (letter) {
                case 'C':
                    int outwards = random.nextInt(1 + random.nextInt(counters.size()));
                    text.append(counters.get(counters.size() - 1 - outwards));
                    break;
                case 'K':
                    text.append(1 + random.nextInt(4));
                    break;
                case 'P':
                    text.append(pick("m", "n"));
                    break;
                case 'A':
                    text.append(fill(pick("C", "C", "K", "P"), 0));
                    break;
                case 'E':
                    text.append('(').append(expression(depth - 1)).append(')');
                    break;
                default:
                    text.append(letter);
            }
        }
        return text.toString();
    }

    private String expression(int depth) {
        return depth <= 0 ? fill(pick("C", "C", "C", "A"), 0) : fill(pick("E + E", "E + A", "E - K", "E - A", "P - E",
                "E * P + C", "E * K", "E * -K + 20", "E * E", "E / K", "E / P", "E % P", "E % K", "E >> K", "E >>> K",
                "E >>> 28", "E << K", "E & 7", "E & P - 1", "Math.min(E, P)", "Math.max(E, 0)", "Math.max(E - K, A)",
                "C < P ? E : A", "C > 0 ? C - 1 : 0", "(int) ((long) E * P)", "data.length - 1 - E", "links[E]", "C",
                "Math.floorMod(E, P)", "Math.abs(E - A)"),
                depth);
    }

    private String statement(int depth) {
        String access = fill("sum = 31 * sum + data[E];\n", 1 + random.nextInt(3));
        if (depth == 0) {
            return access;
        }
        String bound = fill(pick("P", "P", "P", "K", "C", "E", "P - 1", "data.length", "links[C + 1]"), 2);
        if (random.nextInt(4) == 0) {
            String relation = pick(" < ", " <= ", " > ", " >= ", " == ", " != ");
            String test = fill(pick("C", "C", "C + 1", "E"), 2) + relation + pick("0", bound);
            String joined = test + fill(pick(" && C >= 0", " && C > K", " || C < P"), 0);
            return "if (" + pick(test, test, "same(" + joined + ")", "!same(" + joined + ")") + ") {\n"
                    + statement(depth - 1) + "} else {\n" + pick("", access) + "}\n";
        }
        String loop = fill(pick("for (int # = @; # < $; #++) {%}", "for (int # = @; # < $; #++) {%}",
                "for (int # = @; # <= $; # += K) {%}", "for (int # = @; # < $; # += K) {%}",
                "for (int # = @; # < $; # += P) {%}", "for (int # = $; # >= @; #--) {%}",
                "for (int # = $; # > @; # -= K) {%}", "for (int # = $; # > 0; # >>= 1) {%}",
                "for (int # = $; # != 0; # /= K) {%}", "for (int # = K; # < $; # *= 2) {%}",
                "for (int # = @; # < $; # <<= 1) {%}", "for (int # = @; # != $; #++) {%}",
                "{ int # = @; do {%} while (++# < $); }", "{ int # = $; do {%} while (--# >= @); }",
                "for (int # = @; ; #++) {% if (# == $) break; }", "for (int # = $; # != @; #--) {%}",
                "{ int # = $; while (#-- > @) {%} }", "for (long #l = @; #l < $; #l += K) { int # = (int) #l;%}"), 0);
        String name = "i" + names++;
        String start = fill(pick("0", "0", "0", "1", "A", "C + 1", "links[C]"), 0);
        counters.add(name);
        String body = "\n" + FUEL + "\n" + statement(depth - 1) + pick("", "", statement(0));
        counters.remove(name);
        return loop.replace("#", name).replace("%", "\0").replace("@", "(" + start + ")")
                .replace("$", "(" + bound + ")").replace("\0", body) + "\n";
    }
}
