package ferrule.marshalling;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Callbacks;
import ferrule.internal.loader.CudaLibrary;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.driver.CUresult;

/** Puts {@code rust/echo} in the place of every NVIDIA library, and lets a test play the C side of a call. */
public final class Echo extends Callback {
    /** The body of a C function. Arguments are zero-extended; a struct passed by value comes by address. */
    public interface Body {
        long run(long[] arguments) throws Exception;
    }

    private static final Echo LISTENER = new Echo();
    private static final Map<String, Body> EXPECTED = new HashMap<>();
    private static final Map<String, Body> STANDING = new HashMap<>();
    private static final List<Throwable> FAILURES = new ArrayList<>();
    private static final AtomicInteger LAST_HANDLE = new AtomicInteger();

    private Echo() {
    }

    private static native void install(long trampoline, int id);

    /** Must come before the JVM's first CUDA call. */
    public static void start() {
        startAs(CudaLibrary.values());
    }

    /** Leaves the other libraries as they are, and so the simulator as the driver unless it is named. */
    @SuppressWarnings("restricted")
    public static void startAs(CudaLibrary... libraries) {
        String library = System.getProperty("ferrule.test.echo");
        for (CudaLibrary each : libraries) {
            System.setProperty(each.setting(), library);
            if (each.isAvailable() && !each.path().endsWith(new File(library).getName())) {
                throw new IllegalStateException(each + " is already open, as " + each.path()
                        + "; a test on the echo needs a JVM of its own");
            }
        }
        CudaLibrary.DRIVER.require();
        System.load(library);
        install(Callbacks.Kind.LOG.address(), LISTENER.id());
        always("cuFuncGetParamInfo", arguments -> CUresult.CUDA_ERROR_INVALID_HANDLE);
        always("cuKernelGetParamInfo", arguments -> CUresult.CUDA_ERROR_INVALID_HANDLE);
    }

    /** For a function that the bindings call on their own. Any other succeeds and does nothing. */
    public static void always(String export, Body body) {
        STANDING.put(export, body);
    }

    /** Has each function that creates an object of this library yield a new value. */
    public static void handOutHandles(CudaLibrary library) {
        Row.of(Tables.FUNCTIONS).filter(function -> function.get("binary").equals(library.name())).forEach(function ->
                function.cells.stream().filter(parameter -> parameter.has("new")).forEach(parameter ->
                        always(function.get("export"), c -> {
                            Memory.put(c[function.cells.indexOf(parameter)], parameter.width(),
                                    LAST_HANDLE.incrementAndGet());
                            return 0;
                        })));
    }

    /** Runs {@code call}, which must reach {@code export}; {@code body} answers the first time it does. */
    public static <T> T expect(String export, Body body, Callable<T> call) throws Exception {
        EXPECTED.put(export, body);
        try {
            T result = call.call();
            if (!FAILURES.isEmpty()) {
                throw new AssertionError("in " + export + ": " + FAILURES.get(0).getMessage(), FAILURES.get(0));
            }
            assertTrue(!EXPECTED.containsKey(export), export + " was not called");
            return result;
        } finally {
            EXPECTED.remove(export);
            FAILURES.clear();
        }
    }

    @Override
    protected long run(long count, long wordsAt, long nameAt) {
        String export = Strings.read(nameAt);
        Body body = EXPECTED.containsKey(export) ? EXPECTED.remove(export) : STANDING.get(export);
        ByteBuffer words = NativeMemory.view(wordsAt, 8 * (int) count);
        long[] arguments = new long[(int) count - 1];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = words.getLong(8 * (i + 1));
        }
        try {
            words.putLong(0, body == null ? 0 : body.run(arguments));
        } catch (Throwable failure) {
            FAILURES.add(failure);
        }
        return 0;
    }
}
