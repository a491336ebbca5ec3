package ferrule.internal.doctor;

import ferrule.internal.loader.CudaLibrary;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The jar's {@code Main-Class}. */
public final class Main {
    private static final int UNUSABLE = 1;
    private static final int BAD_USAGE = 2;
    private static final String USAGE = String.join(System.lineSeparator(),
            "Usage: java -jar ferrule.jar COMMAND [--json]",
            "  doctor       check JVM, driver, devices and toolkit libraries, and run a small kernel",
            "  doctor FILE  say whether this JVM can load an ELF or PE library, without running its code",
            "  devices      list the CUDA devices",
            "Exit status: 0 if usable, 1 if not, 2 for a wrong command line.");

    private Main() {
    }

    public static void main(String[] arguments) {
        System.exit(run(new ArrayList<>(Arrays.asList(arguments))));
    }

    private static int run(List<String> words) {
        if (words.contains("--help") || words.contains("-h")) {
            System.out.println(USAGE);
            return 0;
        }
        boolean json = words.removeAll(Collections.singleton("--json"));
        String mistake = mistakeIn(words);
        if (mistake != null) {
            System.err.println(mistake);
            System.err.println(USAGE);
            return BAD_USAGE;
        }
        offerSimulatorBesideOwnJar();
        Report report;
        if (words.get(0).equals("devices")) {
            report = SystemReport.devices();
        } else {
            report = words.size() == 1 ? SystemReport.doctor() : FileReport.of(words.get(1));
        }
        System.out.println(json ? report.toJson() : report.toText());
        return report.problem() == null ? 0 : UNUSABLE;
    }

    /** {@code java -jar} ignores the class path, so {@code -Dferrule.driver=sim} could not work otherwise. */
    private static void offerSimulatorBesideOwnJar() {
        File own = new File(System.getProperty("java.class.path", ""));
        File jar = new File(own.getParent(), own.getName().replaceFirst("^ferrule", "ferrule-sim"));
        if (CudaLibrary.DRIVER.isSimulated() && jar.isFile()) {
            try {
                Thread.currentThread().setContextClassLoader(new URLClassLoader(new URL[] {jar.toURI().toURL()}));
            } catch (MalformedURLException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static String mistakeIn(List<String> words) {
        for (String word : words) {
            if (word.startsWith("-")) {
                return "Unknown option " + word + (word.startsWith("-D") ? ": settings go before -jar." : ".");
            }
        }
        if (words.isEmpty()) {
            return "No command was given.";
        }
        String command = words.get(0);
        if (!command.equals("doctor") && !command.equals("devices")) {
            return "Unknown command " + command + ".";
        }
        int allowed = command.equals("doctor") ? 2 : 1;
        return words.size() > allowed ? "Unexpected argument " + words.get(allowed) + "." : null;
    }
}
