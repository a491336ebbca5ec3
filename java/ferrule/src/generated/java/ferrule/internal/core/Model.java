package ferrule.internal.core;

/** Written by {@code cargo xtask codegen}. */
public final class Model {
    /** Identifies the model that both halves of Ferrule were generated from. */
    public static final long HASH = 0L;

    private Model() {
    }
}
