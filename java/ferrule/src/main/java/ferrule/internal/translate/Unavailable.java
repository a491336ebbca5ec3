package ferrule.internal.translate;

/** A class or a value cannot be given to the translator. The message is a clause that says why. */
final class Unavailable extends Exception {
    private static final long serialVersionUID = 1L;

    Unavailable(String why) {
        super(why, null, false, false);
    }
}
