package ferrule.internal.translate;

import java.nio.ByteBuffer;

/** The translator's reasons against a body, as one message. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    Refusal(ByteBuffer in) {
        super(message(in), null, false, false);
    }

    private static String message(ByteBuffer in) {
        StringBuilder text = new StringBuilder("This kernel cannot run on a GPU.");
        for (int left = in.getInt(); left > 0; left--) {
            text.append("\n  ").append(sentence(Wire.text(in))).append(' ').append(sentence(Wire.text(in)));
            for (StackTraceElement frame : Wire.stack(in)) {
                text.append("\n      at ").append(frame);
            }
        }
        return text.toString();
    }

    private static String sentence(String text) {
        return text.isEmpty() || text.endsWith(".") ? text : text + ".";
    }
}
