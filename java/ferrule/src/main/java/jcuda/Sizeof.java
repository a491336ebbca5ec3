package jcuda;

import ferrule.internal.core.Abi;

/** Sizes in bytes. */
public class Sizeof {
    public static final int BYTE = 1;
    public static final int CHAR = 2;
    public static final int SHORT = 2;
    public static final int INT = 4;
    public static final int FLOAT = 4;
    public static final int LONG = 8;
    public static final int DOUBLE = 8;
    /** 4 on a 32-bit JVM, otherwise 8. */
    public static final int POINTER = Abi.WORD;

    private Sizeof() {
    }
}
