package ferrule.internal.nvptxcompiler;

import static jcuda.nvptxcompiler.nvPTXCompileResult.*;

import ferrule.internal.core.Causes;
import ferrule.internal.core.Check;
import ferrule.internal.driver.code.Image;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.loader.CudaLibrary;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;

/** The functions of {@code JNvPTXCompiler}, and what one of its handles stands for. It holds no native memory. */
public final class PtxCompiler {
    private static final int OLDEST_VERSION = 12000;
    private static final AtomicInteger LAST_ID = new AtomicInteger();

    private final Image ptx;
    private volatile Compilation latest = Compilation.NONE;

    private PtxCompiler(Image ptx) {
        this.ptx = ptx;
    }

    public static int nvPTXCompilerGetVersion(int[] major, int[] minor) {
        String function = "nvPTXCompilerGetVersion";
        Check.length(Check.required(major, function, "major").length, 1, function, "major");
        Check.length(Check.required(minor, function, "minor").length, 1, function, "minor");
        int version = Math.max(OLDEST_VERSION, CudaLibrary.NVJITLINK.version());
        major[0] = version / 1000;
        minor[0] = version % 1000 / 10;
        return 0;
    }

    public static int nvPTXCompilerCreate(nvPTXCompilerHandle handle, long length, byte[] code) {
        String function = "nvPTXCompilerCreate";
        Check.required(handle, function, "compiler");
        Check.extent(0, length, Check.required(code, function, "ptxCode").length, function, "ptxCode");
        PtxCompiler compiler = new PtxCompiler(Image.of(Arrays.copyOf(code, (int) length), function, "ptxCode"));
        Handles.createdUnlisted(handle, Integer.toUnsignedLong(LAST_ID.incrementAndGet()), null);
        Handles.known(handle).attach(compiler);
        return 0;
    }

    public static int nvPTXCompilerDestroy(nvPTXCompilerHandle handle) {
        return with(handle, "nvPTXCompilerDestroy", compiler -> {
            Lifetimes.end(Handles.known(handle), "nvPTXCompilerDestroy");
            return 0;
        });
    }

    public static int nvPTXCompilerCompile(nvPTXCompilerHandle handle, int count, String[] options) {
        String function = "nvPTXCompilerCompile";
        List<String> given = new ArrayList<>();
        if (count != 0) {
            Check.length(Check.required(options, function, "compileOptions").length, count, function, "compileOptions");
        }
        for (int i = 0; i < count; i++) {
            given.add(Check.required(options[i], function, "compileOptions[" + i + "]"));
        }
        return with(handle, function, compiler -> {
            Compilation outcome = Compilation.of(compiler.ptx, given, function);
            compiler.latest = outcome;
            if (outcome.cubin != null) {
                return 0;
            }
            int status = outcome.errorLog.contains("Unsupported .version") ? NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION
                    : NVPTXCOMPILE_ERROR_COMPILATION_FAILURE;
            Causes.note(status, outcome.errorLog::trim);
            return status;
        });
    }

    public static int nvPTXCompilerGetCompiledProgramSize(nvPTXCompilerHandle handle, long[] size) {
        return size(handle, "nvPTXCompilerGetCompiledProgramSize", size, "binaryImageSize", it -> it.cubin);
    }

    public static int nvPTXCompilerGetCompiledProgram(nvPTXCompilerHandle handle, byte[] image) {
        return content(handle, "nvPTXCompilerGetCompiledProgram", image, "binaryImage", it -> it.cubin);
    }

    public static int nvPTXCompilerGetErrorLogSize(nvPTXCompilerHandle handle, long[] size) {
        return size(handle, "nvPTXCompilerGetErrorLogSize", size, "errorLogSize", it -> bytes(it.errorLog));
    }

    public static int nvPTXCompilerGetErrorLog(nvPTXCompilerHandle handle, byte[] log) {
        return content(handle, "nvPTXCompilerGetErrorLog", log, "errorLog", it -> bytes(it.errorLog));
    }

    public static int nvPTXCompilerGetInfoLogSize(nvPTXCompilerHandle handle, long[] size) {
        return size(handle, "nvPTXCompilerGetInfoLogSize", size, "infoLogSize", it -> bytes(it.infoLog));
    }

    public static int nvPTXCompilerGetInfoLog(nvPTXCompilerHandle handle, byte[] log) {
        return content(handle, "nvPTXCompilerGetInfoLog", log, "infoLog", it -> bytes(it.infoLog));
    }

    private static byte[] bytes(String log) {
        return log.getBytes(StandardCharsets.UTF_8);
    }

    private static int size(nvPTXCompilerHandle handle, String function, long[] size, String name,
            Function<Compilation, byte[]> part) {
        Check.length(Check.required(size, function, name).length, 1, function, name);
        return read(handle, function, part, bytes -> size[0] = bytes.length);
    }

    private static int content(nvPTXCompilerHandle handle, String function, byte[] into, String name,
            Function<Compilation, byte[]> part) {
        Check.required(into, function, name);
        return read(handle, function, part, bytes -> {
            Check.extent(0, bytes.length, into.length, function, name);
            System.arraycopy(bytes, 0, into, 0, bytes.length);
            if (into.length > bytes.length) {
                into[bytes.length] = 0;
            }
        });
    }

    private static int read(nvPTXCompilerHandle handle, String function, Function<Compilation, byte[]> part,
            Consumer<byte[]> reader) {
        return with(handle, function, compiler -> {
            byte[] bytes = part.apply(compiler.latest);
            if (bytes == null) {
                return NVPTXCOMPILE_ERROR_COMPILER_INVOCATION_INCOMPLETE;
            }
            reader.accept(bytes);
            return 0;
        });
    }

    private static int with(nvPTXCompilerHandle handle, String function, ToIntFunction<PtxCompiler> action) {
        Handles.required(handle, function, "compiler");
        Lifetime lifetime = Handles.known(handle);
        PtxCompiler compiler = lifetime == null ? null : lifetime.attachment(PtxCompiler.class);
        return compiler == null ? NVPTXCOMPILE_ERROR_INVALID_COMPILER_HANDLE : action.applyAsInt(compiler);
    }
}
