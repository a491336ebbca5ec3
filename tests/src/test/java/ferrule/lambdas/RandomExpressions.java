package ferrule.lambdas;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Writes random Java expressions whose every bit the language defines, but for those of a NaN. */
final class RandomExpressions {
    /** The primitive types. */
    enum Type {
        BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A name that is in scope. */
    static final class Variable {
        final Type type;
        final String name;
        final boolean assignable;

        Variable(Type type, String name, boolean assignable) {
            this.type = type;
            this.name = name;
            this.assignable = assignable;
        }
    }

    static final long[] EDGE_INTEGERS = {0, 1, -1, 2, 3, 7, 31, 32, 33, 63, 64, 127, 128, -128, 255, 32767, 65535,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] EDGE_REALS = {0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, 0.1, 0.49999999999999994, 16777217,
        2147483648.0, -2147483649.0, 9.3e18, 1e-40, Float.MIN_VALUE, Float.MAX_VALUE, Double.MIN_VALUE,
        Double.MAX_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    // In a form, #i, #l, #f, #d and #z stand for an expression of that type, #n for any number, and #t for this type.
    private static final String[] WHOLE = {"#t + #t", "#t - #t", "#t * #t", "#t & #t", "#t | #t", "#t ^ #t", "~#t",
        "- #t", "#t << #i", "#t >> #i", "#t >>> #i", "#t << #l", "#t / (#t | 1)", "#t % (#t | 1)", "#t / 7", "#t % -8",
        "#t / -1", "#t >> 3", "#t & 15", "Math.abs(#t)", "Math.min(#t, #t)", "Math.max(#t, #t)",
        "Math.floorMod(#t, #t | 1)", "Math.floorDiv(#t, #t | 1)"};
    private static final String[] INT = {"Integer.bitCount(#i)", "Long.bitCount(#l)", "Integer.reverse(#i)",
        "Integer.numberOfLeadingZeros(#i)", "Long.numberOfTrailingZeros(#l)", "Integer.rotateLeft(#i, #i)",
        "Integer.highestOneBit(#i)", "Integer.reverseBytes(#i)", "Integer.compareUnsigned(#i, #i)", "Long.signum(#l)",
        "Long.compare(#l, #l)", "Float.compare(#f, #f)", "Double.compare(#d, #d)", "Float.floatToIntBits(#f)",
        "Math.round(#f)", "Math.getExponent(#d)", "table[#i & 15]", "table[(#i >>> 1) % table.length]",
        "PRIMES[#i & 7]", "table.length", "(byte) #n", "(short) #n", "(char) #n"};
    private static final String[] LONG = {"Double.doubleToLongBits(#d)", "Math.round(#d)", "Long.reverse(#l)",
        "Long.rotateRight(#l, #i)", "Integer.toUnsignedLong(#i)", "#i * #l", "Long.lowestOneBit(#l)"};
    private static final String[] REAL = {"#t + #t", "#t - #t", "#t * #t", "#t / #t", "#t * #t + #t", "#t - #t * #t",
        "- #t", "#t + #i", "#t * #l", "#t / 3", "#t * 0", "#t + 0", "0 - #t", "Math.abs(#t)", "Math.min(#t, #t)",
        "Math.max(#t, #t)", "Math.signum(#t)"};
    private static final String[] FLOAT = {"Float.intBitsToFloat(#i)", "(float) Math.sqrt(#f)", "#f % #f",
        "Math.nextUp(#f)", "(float) (#f * 0.1)"};
    private static final String[] DOUBLE = {"Double.longBitsToDouble(#l)", "Math.sqrt(#d)", "Math.floor(#d)",
        "Math.ceil(#d)", "Math.rint(#d)", "#f * #d", "#d % 2.5", "Math.copySign(#d, (double) #i)"};
    private static final String[] BOOLEAN = {"#n < #n", "#n <= #n", "#n > #n", "#n >= #n", "#n == #n", "#n != #n",
        "#i < #i", "#i >= 0", "(#i & 1) == 0", "!(#f < #f)", "!(#d >= #d)", "#z && #z", "#z || #z", "#z ^ #z",
        "#z & #z", "#z == #z", "!#z", "Float.isNaN(#f)", "Double.isInfinite(#d)"};

    final List<Variable> variables = new ArrayList<>();
    private final Random random;

    RandomExpressions(Random random) {
        this.random = random;
    }

    Type number() {
        return Type.values()[random.nextInt(4) == 0 ? 1 + random.nextInt(3) : 4 + random.nextInt(4)];
    }

    /** An expression of exactly this type, which needs no parentheses around it. */
    String of(Type type, int depth) {
        if (depth <= 0 || random.nextInt(8) == 0) {
            Variable variable = variable(type, false);
            return variable == null || random.nextInt(5) == 0 ? literal(type) : variable.name;
        }
        return "((" + type + ") (" + fill(form(type), type, depth - 1) + "))";
    }

    private String form(Type type) {
        int choice = random.nextInt(20);
        Variable changed = variable(type, true);
        if (choice == 0) {
            return "#z ? #t : #t";
        } else if (choice == 1 && changed != null) {
            return changed.name + (type == Type.BOOLEAN ? " ^= #z" : pick("++", "--", " += #n", " = #t"));
        } else if (type != Type.BOOLEAN && choice < 4) {
            return "#n";
        }
        boolean special = choice < 9;
        switch (type) {
            case BOOLEAN:
                return pick(BOOLEAN);
            case INT:
                return pick(special ? INT : WHOLE);
            case LONG:
                return pick(special ? LONG : WHOLE);
            case FLOAT:
                return pick(special ? FLOAT : REAL);
            case DOUBLE:
                return pick(special ? DOUBLE : REAL);
            default:
                return pick(WHOLE);
        }
    }

    /** Replaces the marks of a form. */
    String fill(String form, Type own, int depth) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < form.length(); i++) {
            if (form.charAt(i) != '#') {
                text.append(form.charAt(i));
                continue;
            }
            char mark = form.charAt(++i);
            text.append(of(mark == 't' ? own : mark == 'n' ? number() : Type.values()["z___ilfd".indexOf(mark)],
                    depth));
        }
        return text.toString();
    }

    /** Null if there is none. */
    Variable variable(Type type, boolean toAssign) {
        return pickOrNull(variables.stream().filter(each -> each.type == type && (each.assignable || !toAssign))
                .toArray(Variable[]::new));
    }

    private Variable pickOrNull(Variable[] choices) {
        return choices.length == 0 ? null : choices[random.nextInt(choices.length)];
    }

    String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    static long integer(Random random) {
        int kind = random.nextInt(4);
        return kind == 0 ? EDGE_INTEGERS[random.nextInt(EDGE_INTEGERS.length)]
                : kind == 1 ? random.nextLong() : random.nextInt(24) - 4;
    }

    static double real(Random random) {
        int kind = random.nextInt(4);
        return kind == 0 ? EDGE_REALS[random.nextInt(EDGE_REALS.length)]
                : Math.scalb(random.nextDouble() - 0.5, kind == 1 ? random.nextInt(280) - 140 : 6);
    }

    private String literal(Type type) {
        switch (type) {
            case BOOLEAN:
                return String.valueOf(random.nextBoolean());
            case FLOAT:
            case DOUBLE:
                double value = real(random);
                return "((" + type + ") " + (Double.isFinite(value) ? Double.toHexString(value)
                        : "(" + (Double.isNaN(value) ? 0 : Math.signum(value)) + " / 0.0)") + ")";
            default:
                return "((" + type + ") " + integer(random) + "L)";
        }
    }
}
