package ferrule.internal.driver.code;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.code.codecs.CUlibraryHostUniversalFunctionAndDataTableCodec;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.lifetime.Handles;
import jcuda.Pointer;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUlibraryHostUniversalFunctionAndDataTable;
import jcuda.driver.CUlibraryOption;
import jcuda.driver.JITOptions;

/** Loads libraries. The driver may compile one only when a context first uses it, so its options last as it does. */
public final class Libraries {
    private Libraries() {
    }

    public static int cuLibraryLoadData(CUlibrary library, Pointer code, JITOptions options) {
        return cuLibraryLoadData(library, code, options, null);
    }

    public static int cuLibraryLoadData(CUlibrary library, Pointer code, JITOptions options,
            CUlibraryHostUniversalFunctionAndDataTable table) {
        return load("cuLibraryLoadData", library, Image.of(code, "cuLibraryLoadData", "code"), options, table);
    }

    public static int cuLibraryLoadFromFile(CUlibrary library, String path, JITOptions options) {
        String function = "cuLibraryLoadFromFile";
        Check.required(library, function, "library");
        byte[] content = NativeMemory.readFile(Check.required(path, function, "fileName"));
        if (content != null) {
            return load(function, library, Image.of(content, function, path), options, null);
        }
        try (Frame frame = Frame.open(function)) {
            long at = frame.slot();
            int status = DriverNative.cuLibraryLoadFromFile(at, Strings.lower(frame, path, "fileName"), 0, 0, 0, 0, 0,
                    0);
            DriverErrors.noteUnreadable(status, path);
            if (status == 0) {
                Handles.created(library, CUlibrary.class, frame.getWord(at), null);
            }
            return status;
        }
    }

    private static int load(String function, CUlibrary library, Image image, JITOptions options,
            CUlibraryHostUniversalFunctionAndDataTable table) {
        Check.required(library, function, "library");
        return LastingOptions.create(function, library, CUlibrary.class, options, (frame, jit, at) -> {
            long keyAt = frame.slot();
            long valueAt = frame.slot();
            frame.putInt(keyAt, CUlibraryOption.CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE);
            frame.putWord(valueAt, CUlibraryHostUniversalFunctionAndDataTableCodec.lower(frame, table));
            try (Frame now = Frame.open(function)) {
                long imageAt = image.lower(now);
                int status = Jit.load(image, () -> DriverNative.cuLibraryLoadData(at, imageAt, jit.keys(), jit.values(),
                        jit.count(), keyAt, valueAt, table == null ? 0 : 1));
                JitErrors.note(status, image, jit);
                return status;
            }
        });
    }
}
