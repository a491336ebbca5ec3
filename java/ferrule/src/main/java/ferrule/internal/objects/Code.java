package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;
import static jcuda.driver.CUresult.*;

import ferrule.internal.compile.Compiled;
import ferrule.internal.compile.Ptx;
import ferrule.internal.core.Causes;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.code.ModuleCalls;
import ferrule.internal.driver.code.Modules;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Usage;
import ferrule.internal.ordering.Waiter;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.CudaException;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** A loaded module, and the way from a name in the source to a kernel or variable in it. */
public final class Code {
    public final Resource resource;

    /** The work that may use the program's variables. Launches count only once a variable has been asked for. */
    final Usage variables = new Usage((Point) null);
    volatile boolean hasVariables;

    private final CUmodule module;
    /** Null for a binary. */
    private final Ptx ptx;
    private final Map<String, String> loweredNames;
    private final Map<String, Launcher> launchers = new ConcurrentHashMap<>();

    private Code(Resource device, CUmodule module, boolean owned, Ptx ptx, Map<String, String> loweredNames) {
        this.module = module;
        this.ptx = ptx;
        this.loweredNames = loweredNames;
        Context context = device.context;
        resource = device.adopt("program", () -> {
            if (owned && !context.life.hasEnded()) {
                context.await(context.streams.everywhere(), Waiter.PATIENT);
                context.blocking(Resource.returningNull(
                        () -> context.destroy(module, "cuModuleUnload", () -> ModuleCalls.cuModuleUnload(module))));
            }
        });
    }

    public static Code wrap(Resource device, CUmodule given) {
        Handles.required(given, "Device.wrap", "module");
        return device.call(() -> new Code(device, Handles.copy(given, new CUmodule()), false, null,
                Collections.emptyMap()));
    }

    public static Code load(Resource device, byte[] image) {
        return device.callBlocking(() -> {
            CUmodule module = new CUmodule();
            Ptx ptx = Ptx.ofImage(image);
            check(load(module, ptx, image, ptx != null), "cuModuleLoadData");
            return new Code(device, module, true, ptx, Collections.emptyMap());
        });
    }

    /** Takes the cubin if the driver does, and otherwise the PTX, under the newest version that the driver knows. */
    public static Code load(Resource device, Compiled compiled) {
        return device.callBlocking(() -> {
            CUmodule module = new CUmodule();
            Ptx ptx = new Ptx(compiled.ptx);
            int status = compiled.cubin.length == 0 ? CUDA_ERROR_NO_BINARY_FOR_GPU
                    : load(module, ptx, compiled.cubin, false);
            if (status == CUDA_ERROR_NO_BINARY_FOR_GPU || status == CUDA_ERROR_NOT_SUPPORTED
                    || status == CUDA_ERROR_INVALID_IMAGE) {
                Causes.forget();
                status = load(module, ptx, ptx.text.getBytes(StandardCharsets.UTF_8), true);
                for (Ptx older = ptx.older(); status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION && older != null;
                        older = older.older()) {
                    Causes.forget();
                    status = load(module, ptx, older.text.getBytes(StandardCharsets.UTF_8), true);
                }
            }
            if (status != 0 && compiled.recording != null) {
                String cause = Causes.take(status);
                Causes.note(status, () -> (cause == null ? "" : cause + "\n") + "The code is " + compiled.recording
                        + ". If this driver is too old for it, record with the NVRTC of the driver's CUDA.");
            }
            check(status, "cuModuleLoadData");
            return new Code(device, module, true, ptx, compiled.loweredNames);
        });
    }

    /** For a translator's kernels, which have plain names and launch none, so that no image need be examined. */
    public static Code loadTranslated(Resource device, Compiled compiled) {
        Code code = compiled.cubin.length == 0 ? null : device.callBlocking(() -> {
            try (Frame frame = Frame.open("cuModuleLoadData")) {
                long at = frame.slot();
                long image = frame.reserve(compiled.cubin.length);
                NativeMemory.fromArray(image, compiled.cubin, 0, compiled.cubin.length);
                if (DriverNative.cuModuleLoadDataEx(at, image, 0, 0, 0) != 0) {
                    return null;
                }
                CUmodule module = new CUmodule();
                Handles.createdUnlisted(module, frame.getWord(at), device.context.life);
                return new Code(device, module, true, null, Collections.emptyMap());
            }
        });
        return code != null ? code : load(device, compiled);
    }

    /** Returns a new launcher that takes its arguments unchecked. */
    public Launcher translatedKernel(String symbol) {
        return resource.callBlocking(() -> {
            CUfunction function = new CUfunction();
            check(ModuleCalls.cuModuleGetFunction(function, module, symbol), "cuModuleGetFunction");
            return new Launcher(this, symbol, function);
        });
    }

    /** {@code ptx} is the same code as the image, or null. */
    private static int load(CUmodule module, Ptx ptx, byte[] image, boolean isText) {
        return ptx != null && ptx.needsDeviceRuntime() ? DeviceRuntime.linkAndLoad(module, image, isText)
                : Modules.cuModuleLoadData(module, image);
    }

    public CUmodule handle() {
        Capture.exposed(resource);
        return Handles.copy(module, new CUmodule());
    }

    public Launcher kernel(String name) {
        resource.requireOpen();
        Launcher known = launchers.get(name);
        if (known != null) {
            return known;
        }
        String symbol = symbol(name);
        // Two names for one kernel share a launcher, which remembers the kernel's limit on shared memory.
        Launcher found = resource.callBlocking(() -> launchers.computeIfAbsent(symbol, key -> {
            CUfunction function = new CUfunction();
            check(ModuleCalls.cuModuleGetFunction(function, module, symbol), "cuModuleGetFunction");
            return new Launcher(this, name, function, ptx, symbol);
        }));
        launchers.put(name, found);
        return found;
    }

    private String symbol(String name) {
        if (loweredNames.containsKey(name) || ptx == null) {
            return loweredNames.getOrDefault(name, name);
        }
        List<String> matches = ptx.kernelsCalled(name);
        if (matches.size() == 1) {
            return matches.get(0);
        }
        TreeSet<String> names = new TreeSet<>(ptx.kernels());
        names.removeAll(loweredNames.values());
        names.addAll(loweredNames.keySet());
        throw new CudaException(CUDA_ERROR_NOT_FOUND, Causes.message("CUDA_ERROR_NOT_FOUND", "Program.kernel", null,
                (matches.isEmpty() ? "The program has no kernel \"" + name + "\"; it has " + names
                : "The program has several kernels \"" + name + "\": " + matches)
                + ". Name a template instance or an overload with Source.instantiate before compiling."));
    }

    /** {@code home} is the default queue. */
    public Memory variable(String name, Queue home) {
        return resource.callBlocking(() -> {
            CUdeviceptr address = new CUdeviceptr();
            long[] bytes = new long[1];
            String symbol = loweredNames.getOrDefault(name, loweredNames.getOrDefault("&" + name, name));
            int status = ModuleCalls.cuModuleGetGlobal(address, bytes, module, symbol);
            List<String> matches = status == CUDA_ERROR_NOT_FOUND && ptx != null ? ptx.variablesCalled(name)
                    : Collections.emptyList();
            if (matches.size() == 1) {
                status = ModuleCalls.cuModuleGetGlobal(address, bytes, module, matches.get(0));
            }
            if (status == CUDA_ERROR_NOT_FOUND) {
                Causes.note(status, () -> "The program has no variable \"" + name + "\". Name an instance of a"
                        + " template with Source.instantiate(\"&name\") before compiling.");
            }
            check(status, "cuModuleGetGlobal");
            if (!hasVariables) {
                hasVariables = true;
                variables.assumeWritten(resource.context.streams.inLanes());
            }
            return new Memory(resource.view("array"),
                    Allocation.variable(resource.context, Handles.value(address), bytes[0], variables), home);
        });
    }
}
