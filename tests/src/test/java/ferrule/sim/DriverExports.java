package ferrule.sim;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that a driver exports, and a simulator that lacks some. */
final class DriverExports {
    private static final int SECTION_DYNAMIC_SYMBOLS = 11;

    private DriverExports() {
    }

    /**
     * Each export with the CUDA version that brought it, from NVIDIA's header of function types. That declares one type
     * for each version of a function, and the exports of those versions end in nothing, {@code _v2}, {@code _v3}.
     */
    static Map<String, Integer> versions() throws IOException {
        Path file = Paths.get(System.getProperty("ferrule.cuda.home"), "include", "cudaTypedefs.h");
        String header = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        Matcher type = Pattern.compile("\\*PFN_(cu\\w+)_v(\\d+)\\)").matcher(header);
        Map<String, SortedSet<Integer>> functions = new HashMap<>();
        while (type.find()) {
            functions.computeIfAbsent(type.group(1), unused -> new TreeSet<>()).add(Integer.valueOf(type.group(2)));
        }
        Map<String, Integer> exports = new HashMap<>();
        functions.forEach((name, versions) -> {
            for (int version : versions) {
                int number = versions.headSet(version).size() + 1;
                exports.put(number == 1 ? name : name + "_v" + number, version);
            }
        });
        return exports;
    }

    /** Writes the simulator for Linux to {@code driver} without the unwanted exports, and gives their names. */
    static Set<String> writeSimulatorWithout(Predicate<String> unwanted, Path driver) throws IOException {
        String architecture = System.getProperty("os.arch").replace("amd64", "x86_64").replace("i386", "x86");
        String resource = "/ferrule/native/libferrule-sim-linux-" + architecture + ".so";
        try (InputStream simulator = DriverExports.class.getResourceAsStream(resource)) {
            Files.copy(simulator, driver);
        }
        byte[] library = Files.readAllBytes(driver);
        Set<String> hidden = hide(library, unwanted);
        Files.write(driver, library);
        return hidden;
    }

    /** Makes the matching dynamic symbols of a little-endian ELF file local, and gives their names. */
    private static Set<String> hide(byte[] library, Predicate<String> unwanted) {
        ByteBuffer elf = ByteBuffer.wrap(library).order(ByteOrder.LITTLE_ENDIAN);
        // The file is small, so the low half of each word-sized field is enough.
        int word = library[4] == 2 ? 8 : 4;
        int sections = elf.getInt(24 + 2 * word);
        int sectionSize = elf.getShort(34 + 3 * word);
        int section = sections;
        while (elf.getInt(section + 4) != SECTION_DYNAMIC_SYMBOLS) {
            section += sectionSize;
        }
        int first = elf.getInt(section + 8 + 2 * word);
        int end = first + elf.getInt(section + 8 + 3 * word);
        int names = elf.getInt(sections + elf.getInt(section + 8 + 4 * word) * sectionSize + 8 + 2 * word);

        Set<String> hidden = new TreeSet<>();
        for (int symbol = first; symbol < end; symbol += 8 + 2 * word) {
            StringBuilder name = new StringBuilder();
            for (int at = names + elf.getInt(symbol); library[at] != 0; at++) {
                name.append((char) library[at]);
            }
            if (unwanted.test(name.toString())) {
                hidden.add(name.toString());
                // The upper half of st_info is the binding, and 0 is local.
                library[symbol + (word == 8 ? 4 : 12)] &= 0x0f;
            }
        }
        return hidden;
    }
}
