package ferrule.internal.core;

/** How this JVM's C compiler lays out data. */
public final class Abi {
    /** The size of a pointer and of {@code size_t}. */
    public static final int WORD = System.getProperty("os.arch").contains("64") ? 8 : 4;

    private static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

    private Abi() {
    }

    public static int choose(int wide, int linux32, int windows32) {
        return WORD == 8 ? wide : WINDOWS ? windows32 : linux32;
    }
}
