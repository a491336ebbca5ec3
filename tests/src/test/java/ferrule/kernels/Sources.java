package ferrule.kernels;

import java.io.InputStream;
import java.util.Objects;
import java.util.Scanner;

/** The text resources of this package. */
final class Sources {
    private Sources() {
    }

    static String read(String name) {
        InputStream stream = Objects.requireNonNull(Sources.class.getResourceAsStream(name), name);
        try (Scanner scanner = new Scanner(stream, "UTF-8")) {
            return scanner.useDelimiter("\\A").next();
        }
    }
}
