package ferrule.internal.templates;

/** The elements of a typed array. */
public enum NumberType {
    BYTE("signed char", 1), SHORT("short", 2), INT("int", 4), LONG("long long", 8), FLOAT("float", 4),
    DOUBLE("double", 8), FLOAT16("Float16", 2), BFLOAT16("BFloat16", 2);

    /** As {@code numbers.cuh} has it. */
    public final String inCuda;
    public final int bytes;

    NumberType(String inCuda, int bytes) {
        this.inCuda = inCuda;
        this.bytes = bytes;
    }

    public boolean isFloatingPoint() {
        return compareTo(FLOAT) >= 0;
    }
}
