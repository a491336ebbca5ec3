package ferrule.internal.system;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What Linux tells about this process under /proc. Elsewhere every answer is empty. */
public final class ThisProcess {
    private ThisProcess() {
    }

    /** Returns the files that are mapped as code: the launcher and every loaded library. */
    static Set<File> loadedFiles() {
        Set<File> files = new LinkedHashSet<>();
        for (String line : lines("/proc/self/maps")) {
            String[] fields = line.split(" +", 6);
            if (fields.length == 6 && fields[1].contains("x") && fields[5].startsWith("/")) {
                files.add(new File(fields[5]));
            }
        }
        return files;
    }

    static boolean usesMusl() {
        return loadedFiles().stream().anyMatch(file -> file.getName().startsWith("ld-musl-"));
    }

    /** Returns the mount point that holds the file if it is mounted noexec, or else null. */
    public static String noexecMountOf(File file) {
        String path = FileCheck.realFile(file).getPath();
        String mount = "";
        boolean noexec = false;
        for (String line : lines("/proc/self/mounts")) {
            String[] fields = line.split(" ");
            String point = fields.length < 4 ? "?" : fields[1].replace("\\040", " ").replace("\\134", "\\");
            // Of two mounts on one point, the later one counts.
            if ((point.equals("/") || path.startsWith(point + "/")) && point.length() >= mount.length()) {
                mount = point;
                noexec = Arrays.asList(fields[3].split(",")).contains("noexec");
            }
        }
        return noexec ? mount : null;
    }

    /** Returns the user who owns the files that this process makes. A container's user often has no name. */
    public static long userId() throws IOException {
        for (String line : lines("/proc/self/status")) {
            if (line.startsWith("Uid:")) {
                return Long.parseLong(line.substring(line.lastIndexOf('\t') + 1).trim());
            }
        }
        throw new IOException("/proc/self/status does not tell the user");
    }

    public static List<String> lines(String path) {
        try {
            return Arrays.asList(new String(Files.readAllBytes(Paths.get(path)), StandardCharsets.UTF_8).split("\n"));
        } catch (IOException e) {
            return Collections.emptyList();
        }
    }
}
