package ferrule.testing;

import static jcuda.driver.JCudaDriver.*;
import static jcuda.nvrtc.JNvrtc.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;

/** Compiles, loads and launches the kernels of tests. */
public final class Kernels {
    /** The oldest architecture that NVRTC 13 knows. The simulator and every later GPU accept its PTX. */
    public static final String ARCHITECTURE = "--gpu-architecture=compute_75";

    private static final Map<List<String>, String> COMPILED = new ConcurrentHashMap<>();

    private Kernels() {
    }

    /** Compiles CUDA C++ once per JVM, for {@link #ARCHITECTURE} unless an option names another. */
    public static String ptx(String source, String... options) {
        List<String> key = new ArrayList<>(Arrays.asList(options));
        key.add(source);
        return COMPILED.computeIfAbsent(key, unused -> compile(source, options));
    }

    /** Compiles and loads a module, which is unloaded after the test. Needs {@link WithContext}. */
    public static CUmodule module(String source, String... options) {
        return load(ptx(source, options));
    }

    /** Loads PTX as a module, which is unloaded after the test. Needs {@link WithContext}. */
    public static CUmodule load(String ptx) {
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, ptx);
        Cleanup.afterTest(() -> cuModuleUnload(module));
        return module;
    }

    /** The {@code extern "C"} kernel of that name, from a module of its own. */
    public static CUfunction function(String source, String name, String... options) {
        return function(module(source, options), name);
    }

    public static CUfunction function(CUmodule module, String name) {
        CUfunction function = new CUfunction();
        cuModuleGetFunction(function, module, name);
        return function;
    }

    /** Launches a one-dimensional grid on the default stream and waits for it. */
    public static void run(CUfunction kernel, int blocks, int threads, Object... arguments) {
        cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, null, arguments(arguments), null);
        cuCtxSynchronize();
    }

    /** A {@code kernelParams} list from ints, longs, floats, doubles, handles, and structs given as {@code byte[]}. */
    public static Pointer arguments(Object... values) {
        return Pointer.to(Arrays.stream(values).map(Kernels::argument).toArray(Pointer[]::new));
    }

    private static Pointer argument(Object value) {
        if (value instanceof Integer) {
            return Pointer.to(new int[] {(Integer) value});
        } else if (value instanceof Long) {
            return Pointer.to(new long[] {(Long) value});
        } else if (value instanceof Float) {
            return Pointer.to(new float[] {(Float) value});
        } else if (value instanceof Double) {
            return Pointer.to(new double[] {(Double) value});
        } else if (value instanceof byte[]) {
            return Pointer.to((byte[]) value);
        }
        return Pointer.to((NativePointerObject) value);
    }

    private static String compile(String source, String[] options) {
        List<String> all = new ArrayList<>(Arrays.asList(options));
        if (all.stream().noneMatch(option -> option.startsWith("--gpu-architecture") || option.startsWith("-arch"))) {
            all.add(ARCHITECTURE);
        }
        nvrtcProgram program = new nvrtcProgram();
        assertEquals(nvrtcResult.NVRTC_SUCCESS, nvrtcCreateProgram(program, source, "test.cu", 0, null, null));
        try {
            int status = nvrtcCompileProgram(program, all.size(), all.toArray(new String[0]));
            assertEquals(nvrtcResult.NVRTC_SUCCESS, status, () -> log(program));
            String[] ptx = new String[1];
            nvrtcGetPTX(program, ptx);
            return ptx[0];
        } catch (CudaException e) {
            throw new AssertionError(log(program), e);
        } finally {
            nvrtcDestroyProgram(program);
        }
    }

    private static String log(nvrtcProgram program) {
        String[] log = new String[1];
        nvrtcGetProgramLog(program, log);
        return log[0];
    }
}
