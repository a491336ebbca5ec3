package ferrule.lambdas;

import ferrule.lambdas.RandomExpressions.Type;
import ferrule.lambdas.RandomExpressions.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Writes the source of a {@link Methods} from a seed. Every loop ends, and every statement has a line of its own. */
final class RandomClass {
    static final String PACKAGE = "generated";
    static final int METHODS = 16;

    private static final String PARAMETERS = "int a, int b, long c, float e, double g, int[] table";
    private static final int DEPTH = 2;

    private final Random random;
    private final RandomExpressions expressions;
    private final StringBuilder source = new StringBuilder();
    private final List<String> loops = new ArrayList<>();
    private int names;
    /** Whether this method may index out of bounds or divide by zero. */
    private boolean risky;
    private boolean hasHelper;

    private RandomClass(int seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        expressions = new RandomExpressions(random);
    }

    static String name(int seed) {
        return "Seed" + seed;
    }

    static String source(int seed) {
        RandomClass writer = new RandomClass(seed);
        writer.type(name(seed));
        return writer.source.toString();
    }

    private void type(String name) {
        line("package " + PACKAGE + ";");
        line("public final strictfp class " + name + " implements " + Methods.class.getName() + " {");
        line("static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19};");
        line("static final class Pair { int n; double x; Pair(int n, double x) { this.n = n; this.x = x; }");
        line("Pair plus(int m) { return new Pair(n + m, x * 0.5); } }");
        method("helper", 1);
        hasHelper = true;
        for (int i = 0; i < METHODS; i++) {
            risky = i % 4 == 3;
            method("m" + i, 3);
        }
        line("public long call(int method, " + PARAMETERS + ") { switch (method) {");
        for (int i = 0; i < METHODS; i++) {
            line("case " + i + ": return m" + i + "(a, b, c, e, g, table);");
        }
        line("default: return 0; } } }");
    }

    private void method(String name, int statements) {
        line("static long " + name + "(" + PARAMETERS + ") {");
        line("long hash = 0;");
        expressions.variables.clear();
        Type[] types = {Type.INT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE};
        for (int i = 0; i < types.length; i++) {
            expressions.variables.add(new Variable(types[i], "abceg".substring(i, i + 1), true));
        }
        if (risky) {
            riskyStatement();
        }
        for (int i = 0; i < statements; i++) {
            statement(DEPTH);
        }
        leaveScope(0);
        line("return hash; }");
    }

    private void block(int depth) {
        int outer = expressions.variables.size();
        for (int i = random.nextInt(2); i >= 0; i--) {
            statement(depth);
        }
        leaveScope(outer);
    }

    /** Every variable goes into the result, so that no compiler can drop its code. */
    private void leaveScope(int outer) {
        List<Variable> inner = expressions.variables.subList(outer, expressions.variables.size());
        for (Variable variable : inner) {
            String name = variable.name;
            line("hash = hash * 31 + " + (variable.type == Type.BOOLEAN ? "(" + name + " ? 1 : 0)"
                    : variable.type == Type.FLOAT ? "Float.floatToIntBits(" + name + ")"
                    : variable.type == Type.DOUBLE ? "Double.doubleToLongBits(" + name + ")" : name) + ";");
        }
        inner.clear();
    }

    private void statement(int depth) {
        switch (random.nextInt(depth > 0 ? 14 : 8)) {
            case 0:
            case 1:
            case 2:
                declare(random.nextInt(8) == 0 ? Type.BOOLEAN : expressions.number(), "#t");
                break;
            case 3:
            case 4:
            case 5:
                assign();
                break;
            case 6:
                form("if (#z) " + (loops.isEmpty() ? "return hash ^ #l;" : expressions.pick("break ", "continue ")
                        + loops.get(random.nextInt(loops.size())) + ";"));
                break;
            case 7:
                aggregate();
                break;
            case 8:
            case 9:
                form("if (#z) {");
                block(depth - 1);
                line("} else {");
                block(random.nextInt(depth));
                line("}");
                break;
            case 10:
                cases(depth - 1);
                break;
            default:
                loop(depth - 1);
        }
    }

    private void declare(Type type, String form) {
        String name = "v" + names++;
        line(type + " " + name + " = " + expressions.fill(form, type, DEPTH) + ";");
        expressions.variables.add(new Variable(type, name, true));
    }

    private void assign() {
        Variable variable = expressions.variable(expressions.number(), true);
        if (variable == null) {
            form("hash += #l;");
        } else {
            line(variable.name + expressions.fill(variable.type.compareTo(Type.FLOAT) >= 0
                    ? expressions.pick(" = #t;", " += #n;", " *= #n;", " /= #n;", " -= #t;")
                    : expressions.pick(" = #t;", " += #n;", " *= #n;", " ^= #l;", " >>>= #i;", " <<= #i;",
                    " %= #i | 1;", "++;"), variable.type, DEPTH));
        }
    }

    private void aggregate() {
        String name = "o" + names++;
        int kind = random.nextInt(hasHelper ? 3 : 2);
        if (kind == 0) {
            Type type = expressions.number();
            line(type + "[] " + name + " = new " + type + "[4];");
            line(expressions.fill(name + "[#i & 3] = #t; " + name + "[#i & 3] += #n;", type, 1));
            declare(type, name + "[#i & 3]");
        } else if (kind == 1) {
            form("Pair " + name + " = new Pair(#i, #d);");
            form(expressions.pick("if (#z) @ = @.plus(#i);", "if (#z) @.n -= #i; else @.x++;",
                    "for (int k = a & 3; k > 0; k--) @ = @.plus(k);").replace("@", name));
            declare(Type.DOUBLE, name + ".x + " + name + ".n");
        } else {
            form("hash ^= helper(#i, b, #l, e, #d, table);");
        }
    }

    private void cases(int depth) {
        int step = random.nextBoolean() ? 1 : 37;
        form("switch (#i % 4 * " + step + ") {");
        for (int i = -1; i < 3; i++) {
            if (random.nextInt(4) > 0) {
                line(i == 1 ? "default: {" : "case " + i * step + ": {");
                block(depth * random.nextInt(2));
                line(random.nextInt(3) > 0 ? "break; }" : "}");
            }
        }
        line("}");
    }

    private void loop(int depth) {
        String counter = "i" + names++;
        String label = "loop" + names++;
        String[] form = expressions.pick(
                "$: for (int @ = 0; @ < (#i & 7); @++) {~}",
                "$: for (int @ = #i & 15; @ >= 0; @ -= 3) {~}",
                "$: for (int @ = Integer.MAX_VALUE - (#i & 3); @ > 0; @++) {~}",
                "$: for (int @ : PRIMES) {~}",
                "int @ = 0; $: while (@++ < 5 && #z) {~}",
                "int @ = #i & 3; $: do {~} while (--@ > 0);",
                "int @ = 0; $: while (true) { if (++@ > 3) break;~}").replace("@", counter).replace("$", label)
                .split("~");
        form(form[0]);
        int outer = expressions.variables.size();
        expressions.variables.add(new Variable(Type.INT, counter, false));
        loops.add(label);
        block(depth);
        loops.remove(label);
        leaveScope(outer);
        line(form[1]);
    }

    /** Loops whose checks a translator is tempted to drop, with bounds that are sometimes wrong. */
    private void riskyStatement() {
        String bound = expressions.pick("table.length", "(b & 31)", "table.length - 1", "Math.min(b, 40)", "16");
        String index = expressions.pick("k", "k", "k + 1", "k - 1", "k + a", "2 * k", "k * b", "table.length - k",
                "k + (a & 3)", "k % 17", "Math.abs(k + a) % 16", "(k + a) >> 1", "k * 0x40000000", "(byte) (k * 16)");
        line(expressions.pick("for (int k = 0; k < @; k++) {", "for (int k = a & 3; k <= @; k++) {",
                "for (int k = Math.max(@, 0); k > 0; k--) {", "for (int k = a % 3; k < @; k += 3) {")
                .replace("@", bound));
        form(expressions.pick("", "", "if (#z) continue;", "if (k > (a & 15)) break;", "if ((b & 1) == 0)"));
        line("hash = hash * 3 + table[" + index + "];");
        line(expressions.pick("}", "}", "hash += c / (k - b); }", "hash += a % (k - 20); }"));
    }

    private void form(String form) {
        line(expressions.fill(form, Type.INT, 1));
    }

    private void line(String text) {
        source.append(text).append('\n');
    }
}
