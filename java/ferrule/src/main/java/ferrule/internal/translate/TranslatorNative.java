package ferrule.internal.translate;

/** The entry of the bridge's translator. */
final class TranslatorNative {
    private TranslatorNative() {
    }

    /** Calls {@code byte[] answer(byte[] question)} on the host, on this thread. What that throws is passed on. */
    static native byte[] translate(byte[] request, Object host);
}
