package ferrule.internal.compile;

import ferrule.internal.core.Texts;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/** Reads sources and images from files and from the class path. */
public final class Inputs {
    private Inputs() {
    }

    public static byte[] file(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + file.toAbsolutePath() + ": " + e, e);
        }
    }

    public static byte[] resource(Class<?> anchor, String name) {
        byte[] content = find(anchor, absolute(anchor, name));
        if (content == null) {
            String message = "The class path of " + anchor.getName() + " has no resource " + absolute(anchor, name);
            throw new UncheckedIOException(message, new FileNotFoundException(name));
        }
        return content;
    }

    /** A source with the resources that it includes as its headers, since NVRTC cannot look into a jar. */
    public static Unit resourceWithHeaders(Class<?> anchor, String name) {
        String path = absolute(anchor, name);
        Unit unit = new Unit(path.substring(path.lastIndexOf('/') + 1), text(resource(anchor, name)));
        unit.loader = anchor.getClassLoader();
        addHeaders(unit, anchor, path, path, unit.text, new HashSet<>());
        return unit;
    }

    private static void addHeaders(Unit unit, Class<?> anchor, String root, String includer, String text,
            Set<String> visited) {
        for (String name : new Directives(text).names) {
            String path = beside(includer, name);
            byte[] content = find(anchor, path);
            if (content == null) {
                path = beside(root, name);
                content = find(anchor, path);
            }
            if (content != null) {
                String header = text(content);
                String other = unit.headers.put(name, header);
                if (other != null && !other.equals(header)) {
                    throw new IllegalArgumentException(root + " includes two different resources as \"" + name
                            + "\", which NVRTC cannot tell apart; include " + path + " by a longer path");
                }
                if (visited.add(path)) {
                    addHeaders(unit, anchor, root, path, header, visited);
                }
            }
        }
    }

    public static String text(byte[] content) {
        return Texts.withLineFeeds(new String(content, StandardCharsets.UTF_8));
    }

    private static String absolute(Class<?> anchor, String name) {
        return beside("/" + anchor.getName().replace('.', '/'), name);
    }

    /** Resolves ".." here, because a jar does not. */
    private static String beside(String path, String name) {
        String joined = name.startsWith("/") ? name : path.substring(0, path.lastIndexOf('/') + 1) + name;
        Deque<String> parts = new ArrayDeque<>();
        for (String part : joined.split("/")) {
            if (part.equals("..")) {
                parts.pollLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        return "/" + String.join("/", parts);
    }

    private static byte[] find(Class<?> anchor, String path) {
        try (InputStream in = anchor.getResourceAsStream(path)) {
            return in == null ? null : readAll(in, Integer.MAX_VALUE);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the resource " + path, e);
        }
    }

    /** Throws with a clause if there is more than {@code mostBytes}. */
    static byte[] readAll(InputStream in, int mostBytes) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        byte[] chunk = new byte[8192];
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
            if (count > mostBytes - content.size()) {
                throw new IOException("it is larger than " + (mostBytes >> 20) + " MiB");
            }
            content.write(chunk, 0, count);
        }
        return content.toByteArray();
    }
}
