package ferrule.bench;

import java.math.BigDecimal;

/** What Ferrule's time must satisfy, given the reference's. */
final class Target {
    enum Kind { TIMES, PLUS, RATE, UNDER, NONE }

    final Kind kind;
    final double limit;

    Target(Kind kind, double limit) {
        this.kind = kind;
        this.limit = limit;
    }

    /** At most {@code factor} times the reference. */
    static Target times(double factor) {
        return new Target(Kind.TIMES, factor);
    }

    /** At most the reference plus {@code nanos}. */
    static Target plus(double nanos) {
        return new Target(Kind.PLUS, nanos);
    }

    /** At least {@code factor} times the reference's rate. */
    static Target rate(double factor) {
        return new Target(Kind.RATE, factor);
    }

    /** Under {@code nanos}, with no reference. */
    static Target under(double nanos) {
        return new Target(Kind.UNDER, nanos);
    }

    /** For a comparison that only informs. */
    static Target none() {
        return new Target(Kind.NONE, 0);
    }

    boolean isMet(double time, double reference) {
        switch (kind) {
            case TIMES:
                return time <= limit * reference;
            case PLUS:
                return time <= reference + limit;
            case RATE:
                return reference >= limit * time;
            default:
                return time < limit;
        }
    }

    /** A time against the reference, in the terms of this target. */
    String compare(double time, double reference) {
        switch (kind) {
            case PLUS:
                return (time < reference ? "-" : "+") + Units.time(Math.abs(time - reference));
            case RATE:
                return Units.ratio(reference / time) + " rate";
            case UNDER:
                return "";
            default:
                return Units.ratio(time / reference);
        }
    }

    @Override
    public String toString() {
        String factor = BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
        switch (kind) {
            case TIMES:
                return "<= " + factor + "x";
            case PLUS:
                return "<= +" + Units.time(limit);
            case RATE:
                return ">= " + factor + "x rate";
            case NONE:
                return "";
            default:
                return "< " + Units.time(limit);
        }
    }
}
