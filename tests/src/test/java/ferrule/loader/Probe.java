package ferrule.loader;

import ferrule.internal.loader.Bridge;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.Outcome;
import java.util.Arrays;
import jcuda.LibUtils;

/** The main class of most child JVMs. Each argument is an action, which prints its result or its error's message. */
public final class Probe {
    private Probe() {
    }

    public static void main(String[] actions) throws InterruptedException {
        for (String action : actions) {
            if (action.equals("wait")) {
                System.out.println("waiting");
                Thread.sleep(120_000);
            }
            String first = attempt(action);
            String second = attempt(action);
            if (!first.equals(second)) {
                throw new AssertionError("the second attempt differs:\n" + first + "\n" + second);
            }
            System.out.println(first);
        }
    }

    private static String attempt(String action) {
        try {
            return run(action.split(":"));
        } catch (UnsatisfiedLinkError e) {
            return e.getMessage();
        }
    }

    private static String run(String[] words) {
        if (words[0].equals("bridge")) {
            Bridge.outcome().require();
            return describe(Bridge.outcome());
        }
        if (words[0].equals("client")) {
            LibUtils.loadLibrary(words[1], Arrays.copyOfRange(words, 2, words.length));
            return "loaded " + words[1];
        }
        CudaLibrary library = CudaLibrary.valueOf(words[0]);
        library.require();
        return describe(library.outcome());
    }

    private static String describe(Outcome outcome) {
        return "loaded " + outcome.path() + " by " + outcome.foundBy() + " with " + outcome.companions() + " past "
                + outcome.skipped();
    }
}
