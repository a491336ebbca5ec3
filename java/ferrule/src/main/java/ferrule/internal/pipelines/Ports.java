package ferrule.internal.pipelines;

/** How translated code meets the kernel that calls it. The translator knows these by name; on the CPU they throw. */
public final class Ports {
    private Ports() {
    }

    /** Whether the call is for the user's operator, and not for an element. */
    static boolean isCombining() {
        throw onTheCpu();
    }

    static int key() {
        throw onTheCpu();
    }

    /** Port 0 has the source's element or the operator's left operand, and port 1 its right one. */
    public static int takeInt(int port) {
        throw onTheCpu();
    }

    public static long takeLong(int port) {
        throw onTheCpu();
    }

    public static float takeFloat(int port) {
        throw onTheCpu();
    }

    public static double takeDouble(int port) {
        throw onTheCpu();
    }

    public static void give(int value) {
        throw onTheCpu();
    }

    public static void give(long value) {
        throw onTheCpu();
    }

    public static void give(float value) {
        throw onTheCpu();
    }

    public static void give(double value) {
        throw onTheCpu();
    }

    private static RuntimeException onTheCpu() {
        return new IllegalStateException("A pipeline's steps run only on a GPU");
    }
}
