package ferrule.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The command line of a child JVM, which gets this one's Ferrule settings. */
final class Jvm {
    private final List<String> command = new ArrayList<>();

    Jvm(Path java) {
        command.add(java.toString());
        // Java 8 does not know the second option.
        options("-XX:+IgnoreUnrecognizedVMOptions", "--enable-native-access=ALL-UNNAMED");
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("ferrule.")) {
                options("-D" + name + "=" + System.getProperty(name));
            }
        }
    }

    Jvm options(String... options) {
        command.addAll(Arrays.asList(options));
        return this;
    }

    Jvm classPath(String classPath) {
        return options("-cp", classPath);
    }

    /** Needs Linux, unless the machine has no more. */
    Jvm onTwoCores() {
        if (Runtime.getRuntime().availableProcessors() > 2) {
            command.addAll(0, Arrays.asList("taskset", "--cpu-list", "0,1"));
        }
        return this;
    }

    ProcessBuilder process(Class<?> main, String... arguments) {
        options(main.getName()).options(arguments);
        return new ProcessBuilder(command).inheritIO();
    }
}
