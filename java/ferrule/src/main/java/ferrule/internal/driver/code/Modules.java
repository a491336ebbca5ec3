package ferrule.internal.driver.code;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.lifetime.Handles;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.driver.CUmodule;
import jcuda.driver.JITOptions;

/** Every way to load a module. All go through {@code cuModuleLoadDataEx}, so that a failure has its JIT log. */
public final class Modules {
    private Modules() {
    }

    static int cuModuleLoad(CUmodule module, String path) {
        String function = "cuModuleLoad";
        Check.required(module, function, "module");
        byte[] content = NativeMemory.readFile(Check.required(path, function, "fname"));
        if (content != null) {
            return load(function, module, Image.of(content, function, path));
        }
        // The driver says what is wrong first: the file, or the thread's context.
        try (Frame frame = Frame.open(function)) {
            long at = frame.slot();
            int status = DriverNative.cuModuleLoad(at, Strings.lower(frame, path, "fname"));
            DriverErrors.noteUnreadable(status, path);
            return loaded(status, module, frame.getWord(at));
        }
    }

    static int cuModuleLoadFatBinary(CUmodule module, byte[] fatCubin) {
        String function = "cuModuleLoadFatBinary";
        Check.required(module, function, "module");
        Image image = Image.of(fatCubin, function, "fatCubin");
        try (Frame frame = Frame.open(function)) {
            long at = frame.slot();
            long imageAt = image.lower(frame);
            int status = Jit.load(image, () -> DriverNative.cuModuleLoadFatBinary(at, imageAt));
            return loaded(status, module, frame.getWord(at));
        }
    }

    public static int cuModuleLoadData(CUmodule module, byte[] image) {
        String function = "cuModuleLoadData";
        return load(function, module, Image.of(image, function, "image"));
    }

    public static int cuModuleLoadData(CUmodule module, String ptx) {
        String function = "cuModuleLoadData";
        return load(function, module, Image.of(ptx, function, "string"));
    }

    public static int cuModuleLoadDataEx(CUmodule module, String ptx, int count, int[] keys, Pointer values) {
        String function = "cuModuleLoadDataEx";
        return load(function, module, Image.of(ptx, function, "string"),
                frame -> JitArguments.of(frame, count, keys, values));
    }

    public static int cuModuleLoadDataEx(CUmodule module, Pointer image, int count, int[] keys, Pointer values) {
        String function = "cuModuleLoadDataEx";
        return load(function, module, Image.of(image, function, "p"),
                frame -> JitArguments.of(frame, count, keys, values));
    }

    public static int cuModuleLoadDataJIT(CUmodule module, Pointer image, JITOptions options) {
        String function = "cuModuleLoadDataJIT";
        return load(function, module, Image.of(image, function, "pointer"),
                frame -> JitArguments.of(frame, options, true));
    }

    private static int load(String function, CUmodule module, Image image) {
        return load(function, module, image, frame -> JitArguments.of(frame, null, true));
    }

    private static int load(String function, CUmodule module, Image image, Function<Frame, JitArguments> options) {
        Check.required(module, function, "module");
        try (Frame frame = Frame.open(function)) {
            JitArguments jit = options.apply(frame);
            long at = frame.slot();
            long imageAt = image.lower(frame);
            int status = Jit.load(image,
                    () -> DriverNative.cuModuleLoadDataEx(at, imageAt, jit.count(), jit.keys(), jit.values()));
            jit.writeBack();
            JitErrors.note(status, image, jit);
            return loaded(status, module, frame.getWord(at));
        }
    }

    private static int loaded(int status, CUmodule module, long value) {
        if (status == 0) {
            Handles.created(module, CUmodule.class, value, Contexts.current());
        }
        return status;
    }
}
