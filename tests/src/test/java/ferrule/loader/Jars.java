package ferrule.loader;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.ChildJvm;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Takes jars apart and puts them together as packaging tools do. */
public final class Jars {
    private Jars() {
    }

    /** Returns the files of the jars by name; the first of each name wins. */
    public static Map<String, byte[]> read(Path... jars) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        for (Path jar : jars) {
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    if (!entry.isDirectory()) {
                        byte[] bytes = new byte[(int) entry.getSize()];
                        new DataInputStream(zip.getInputStream(entry)).readFully(bytes);
                        files.putIfAbsent(entry.getName(), bytes);
                    }
                }
            }
        }
        return files;
    }

    /** Adds {@link Probe} under a folder, which is empty for the root. */
    static Map<String, byte[]> withProbe(Map<String, byte[]> files, String folder) throws IOException {
        String name = Probe.class.getName().replace('.', '/') + ".class";
        files.put(folder + name, Files.readAllBytes(ChildJvm.TESTS.resolve(name)));
        return files;
    }

    /** Returns the files of a Spring Boot jar that starts {@link Probe}. Skips the test on a JVM too old for it. */
    static Map<String, byte[]> springBoot(Path... libraries) throws IOException {
        assumeTrue(ChildJvm.javaVersion() >= 17, "Spring Boot 3 needs Java 17");
        Map<String, byte[]> files = read(Paths.get(System.getProperty("ferrule.test.springLoader.jar")));
        files.put("BOOT-INF/classes/", new byte[0]);
        withProbe(files, "BOOT-INF/classes/");
        for (Path library : libraries) {
            files.put("BOOT-INF/lib/" + library.getFileName(), Files.readAllBytes(library));
        }
        return withManifest(files, "Main-Class: org.springframework.boot.loader.launch.JarLauncher",
                "Start-Class: " + Probe.class.getName());
    }

    public static Map<String, byte[]> withManifest(Map<String, byte[]> files, String... lines) {
        String text = "Manifest-Version: 1.0\n" + String.join("\n", lines) + "\n";
        files.put("META-INF/MANIFEST.MF", text.getBytes(StandardCharsets.UTF_8));
        return files;
    }

    /** Stores without compression, which is quick and what Spring Boot needs of nested jars. */
    public static Path write(Path jar, Map<String, byte[]> files) throws IOException {
        Files.createDirectories(jar.getParent());
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                CRC32 crc = new CRC32();
                crc.update(file.getValue());
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(file.getValue().length);
                entry.setCrc(crc.getValue());
                zip.putNextEntry(entry);
                zip.write(file.getValue());
            }
        }
        return jar;
    }
}
