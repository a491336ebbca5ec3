package ferrule.internal.translate;

/** The values of one body, by node, and the translation that fits them. */
public final class Captured {
    public final Translation translation;
    public final Object[] references;
    /** The bits of primitives, and the ordinals of enums. */
    public final long[] numbers;

    Captured(Translation translation, Object[] references, long[] numbers) {
        this.translation = translation;
        this.references = references;
        this.numbers = numbers;
    }
}
