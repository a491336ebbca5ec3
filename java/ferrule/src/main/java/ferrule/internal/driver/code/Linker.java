package ferrule.internal.driver.code;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.memory.HostMemory;
import ferrule.internal.memory.HostPointers;
import java.util.function.IntSupplier;
import jcuda.Pointer;
import jcuda.driver.CUjitInputType;
import jcuda.driver.CUlinkState;
import jcuda.driver.JITOptions;

/** The driver's linker. */
public final class Linker {
    private Linker() {
    }

    public static int cuLinkCreate(JITOptions options, CUlinkState state) {
        Check.required(state, "cuLinkCreate", "stateOut");
        LinkerThread.retain();
        int status = -1;
        try {
            status = LastingOptions.create("cuLinkCreate", state, CUlinkState.class, options, (frame, jit, at) ->
                    LinkerThread.run(() -> DriverNative.cuLinkCreate_v2(jit.count(), jit.keys(), jit.values(), at)));
            return status;
        } finally {
            if (status != 0 || optionsOf(state) == null) {
                LinkerThread.release();
            }
        }
    }

    static int cuLinkDestroy(CUlinkState state) {
        long value = Handles.required(state, "cuLinkDestroy", "state");
        Lifetime ending = Handles.known(state, CUlinkState.class);
        boolean isOurs = optionsOf(state) != null;
        int status = onItsThread(state, () -> DriverNative.cuLinkDestroy(value));
        if (status == 0) {
            Lifetimes.end(ending, "cuLinkDestroy");
            if (isOurs) {
                LinkerThread.release();
            }
        }
        return status;
    }

    private static int onItsThread(CUlinkState state, IntSupplier call) {
        return optionsOf(state) != null ? LinkerThread.run(call) : call.getAsInt();
    }

    /** Null for a linker that native code has made. */
    private static JitArguments optionsOf(CUlinkState state) {
        Lifetime lifetime = Handles.known(state, CUlinkState.class);
        return lifetime == null ? null : lifetime.attachment(JitArguments.class);
    }

    public static int cuLinkAddData(CUlinkState state, int type, Pointer data, long size, String name,
            JITOptions options) {
        String function = "cuLinkAddData";
        Check.required(data, function, "data");
        try (Frame frame = Frame.open(function)) {
            // C programs count the closing NUL of PTX, which a Java array often lacks.
            long present = type == CUjitInputType.CU_JIT_INPUT_PTX && size > 0
                    && HostPointers.remaining(data) == size - 1 ? size - 1 : size;
            long address = HostPointers.source(frame, data, "data", present);
            Check.extent(0, present, Integer.MAX_VALUE - 8, function, "data");
            return add(frame, state, type, NativeMemory.bytesAt(address, (int) present), name, options);
        }
    }

    public static int cuLinkAddFile(CUlinkState state, int type, String path, JITOptions options) {
        String function = "cuLinkAddFile";
        long value = Handles.required(state, function, "state");
        byte[] content = NativeMemory.readFile(Check.required(path, function, "path"));
        try (Frame frame = Frame.open(function)) {
            if (content != null) {
                return add(frame, state, type, content, path, options);
            }
            int status = DriverNative.cuLinkAddFile_v2(value, type, Strings.lower(frame, path, "path"), 0, 0, 0);
            DriverErrors.noteUnreadable(status, path);
            return status;
        }
    }

    private static int add(Frame frame, CUlinkState state, int type, byte[] content, String name, JITOptions options) {
        long value = Handles.required(state, frame.function(), "state");
        boolean isImage = type == CUjitInputType.CU_JIT_INPUT_PTX || type == CUjitInputType.CU_JIT_INPUT_CUBIN
                || type == CUjitInputType.CU_JIT_INPUT_FATBINARY;
        Image image = isImage ? Image.of(content, frame.function(), "data") : null;
        JitArguments jit = JitArguments.of(frame, options, false);
        long dataAt = isImage ? image.lower(frame) : Strings.lowerBytes(frame, content);
        long size = isImage ? image.size() : content.length;
        long nameAt = Strings.lower(frame, name, "name");
        int status = onItsThread(state, () -> DriverNative.cuLinkAddData_v2(value, type, dataAt, size, nameAt,
                jit.count(), jit.keys(), jit.values()));
        jit.writeBack();
        return reported(status, state, image);
    }

    static int cuLinkComplete(CUlinkState state, Pointer cubin, long[] size) {
        String function = "cuLinkComplete";
        long value = Handles.required(state, function, "state");
        Check.required(cubin, function, "cubinOut");
        try (Frame frame = Frame.open(function)) {
            long cubinAt = frame.slot();
            long sizeAt = frame.slotFor(size == null ? 1 : size.length, "sizeOut");
            int status = onItsThread(state, () -> DriverNative.cuLinkComplete(value, cubinAt, sizeAt));
            if (status == 0) {
                Handles.assign(cubin, frame.getWord(cubinAt), null);
                HostMemory.allocated(cubin, frame.getWord(sizeAt), Handles.lifetime(state, CUlinkState.class));
                if (size != null) {
                    size[0] = frame.getWord(sizeAt);
                }
            }
            return reported(status, state, null);
        }
    }

    /** The logs are those of the options that the state was created with. */
    private static int reported(int status, CUlinkState state, Image image) {
        JitArguments options = optionsOf(state);
        if (options != null) {
            options.writeBack();
            JitErrors.note(status, image, options);
        }
        return status;
    }
}
