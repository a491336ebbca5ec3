package ferrule.internal.system;

import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSource;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A file that came with the program, in whatever kind of jar or module. */
public final class Resource extends FilterInputStream {
    private final ZipFile jar;

    private Resource(ZipFile jar, ZipEntry entry) throws IOException {
        super(jar.getInputStream(entry));
        this.jar = jar;
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }

    /** Returns the resource's content, or null if there is no such resource. */
    public static InputStream open(String name) throws IOException {
        InputStream in = openInOwnJar(name);
        ClassLoader own = Resource.class.getClassLoader();
        if (in == null) {
            in = own != null ? own.getResourceAsStream(name) : ClassLoader.getSystemResourceAsStream(name);
        }
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        if (in == null && context != null && context != own) {
            in = context.getResourceAsStream(name);
        }
        return in;
    }

    public static boolean exists(String name) {
        try (InputStream in = open(name)) {
            return in != null;
        } catch (IOException e) {
            return false;
        }
    }

    /**
     * A class loader first searches every module of the JDK, which is slow, and then may answer with the file of
     * another Ferrule version that is earlier on the class path.
     */
    private static InputStream openInOwnJar(String name) throws IOException {
        CodeSource source = Resource.class.getProtectionDomain().getCodeSource();
        URL location = source == null ? null : source.getLocation();
        if (location == null || !location.getProtocol().equals("file")) {
            return null;
        }
        // A path that the URL had to escape is not found here, and is left to the class loader.
        File file = new File(location.getPath());
        if (!file.isFile()) {
            return null;
        }
        ZipFile jar = new ZipFile(file);
        ZipEntry entry = jar.getEntry(name);
        if (entry == null) {
            jar.close();
            return null;
        }
        return new Resource(jar, entry);
    }
}
