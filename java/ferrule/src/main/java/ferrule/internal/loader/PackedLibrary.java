package ferrule.internal.loader;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.CRC32;
import java.util.zip.ZipException;

/** One of NVIDIA's libraries in a jar, with the files that it needs in its own folder. */
final class PackedLibrary implements AutoCloseable {
    /** The name of the library's own file. */
    final String name;

    private final JarFile jar;
    private final Map<String, JarEntry> files = new TreeMap<>();

    /** Takes the library's file, and how the names of the others start, or null. */
    PackedLibrary(URL url, String others) throws IOException {
        URLConnection connection = url.openConnection();
        if (!(connection instanceof JarURLConnection)) {
            throw new IOException("Ferrule cannot list what is behind a " + url.getProtocol() + ": URL");
        }
        // A cached jar is shared with the rest of the program, and could not be closed.
        connection.setUseCaches(false);
        String path = ((JarURLConnection) connection).getEntryName();
        String folder = path.substring(0, path.lastIndexOf('/') + 1);
        name = path.substring(folder.length());
        jar = ((JarURLConnection) connection).getJarFile();
        for (JarEntry entry : Collections.list(jar.entries())) {
            if (entry.getName().equals(path) || others != null && entry.getName().startsWith(folder + others)) {
                String file = entry.getName().substring(folder.length());
                if (file.indexOf('/') < 0 && file.indexOf('\\') < 0) {
                    files.put(file, entry);
                }
            }
        }
    }

    /** Differs between two jars whose files differ, and comes from the jar's index alone. */
    String fingerprint() {
        long hash = 0;
        for (Map.Entry<String, JarEntry> file : files.entrySet()) {
            hash = hash * 1_000_003 + file.getKey().hashCode();
            hash = hash * 1_000_003 + (file.getValue().getSize() << 32 ^ file.getValue().getCrc());
        }
        return Long.toHexString(hash);
    }

    long size() {
        long size = 0;
        for (JarEntry entry : files.values()) {
            size += entry.getSize();
        }
        return size;
    }

    /** A cleaner of temporary files may have taken some. */
    boolean isWholeIn(File folder) {
        for (Map.Entry<String, JarEntry> file : files.entrySet()) {
            File copy = new File(folder, file.getKey());
            if (!copy.isFile() || copy.length() != file.getValue().getSize()) {
                return false;
            }
        }
        return true;
    }

    /** Returns once the files are on the disk. A {@link ZipException} blames the jar, and any other the folder. */
    void writeTo(File folder) throws IOException {
        byte[] buffer = new byte[1 << 16];
        for (Map.Entry<String, JarEntry> file : files.entrySet()) {
            File copy = new File(folder, file.getKey());
            CRC32 crc = new CRC32();
            try (InputStream in = jar.getInputStream(file.getValue());
                    FileOutputStream out = new FileOutputStream(copy)) {
                for (int count = read(in, buffer); count >= 0; count = read(in, buffer)) {
                    crc.update(buffer, 0, count);
                    out.write(buffer, 0, count);
                }
                out.getFD().sync();
            }
            if (crc.getValue() != file.getValue().getCrc()) {
                throw new ZipException(file.getKey() + " does not match its checksum");
            }
            // The program cache knows NVRTC by its time, which must not change when it is unpacked again.
            copy.setLastModified(Math.max(0, file.getValue().getTime()));
        }
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }

    private static int read(InputStream in, byte[] buffer) throws ZipException {
        try {
            return in.read(buffer);
        } catch (IOException e) {
            throw (ZipException) new ZipException(e.getMessage()).initCause(e);
        }
    }
}
