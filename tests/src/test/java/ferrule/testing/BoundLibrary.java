package ferrule.testing;

import ferrule.internal.loader.CudaLibrary;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;

/** One folder of {@code rust/codegen/libraries}. A test that is about every library takes its list from here. */
public final class BoundLibrary {
    /** Also names its package in {@code ferrule.internal}. */
    public final String name;
    /** The public class with its functions, or null. */
    public final String facade;
    public final boolean hasListing;
    /** Whether it runs kernels of its own, which the simulator cannot. */
    public final boolean needsGpu;
    public final boolean tellsVersion;

    private final String binary;

    BoundLibrary(String name, String facade, String binary, boolean hasListing, boolean needsGpu,
            boolean tellsVersion) {
        this.name = name;
        this.facade = facade;
        this.binary = binary;
        this.hasListing = hasListing;
        this.needsGpu = needsGpu;
        this.tellsVersion = tellsVersion;
    }

    public static Stream<BoundLibrary> all() {
        return Arrays.stream(Manifests.ALL);
    }

    public static Stream<BoundLibrary> needingGpu() {
        return all().filter(library -> library.needsGpu);
    }

    public static Stream<String> facades(Stream<BoundLibrary> libraries) {
        return libraries.map(library -> library.facade).filter(Objects::nonNull);
    }

    /** Reads what JCuda has in the library's package. */
    public static BufferedReader listing(String name) {
        return new BufferedReader(new InputStreamReader(
                BoundLibrary.class.getResourceAsStream("/libraries/" + name + "/listing.txt"), StandardCharsets.UTF_8));
    }

    /** Null if it has no functions. */
    public CudaLibrary binary() {
        return binary == null ? null : CudaLibrary.valueOf(binary);
    }

    @Override
    public String toString() {
        return name;
    }
}
