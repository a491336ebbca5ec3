package ferrule.internal.objects;

import static jcuda.driver.CUjitInputType.*;

import ferrule.internal.compile.Installation;
import ferrule.internal.core.Causes;
import ferrule.internal.driver.code.Linker;
import ferrule.internal.driver.code.ModuleCalls;
import ferrule.internal.driver.code.Modules;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.Wheels;
import java.io.File;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;

/** Links code whose kernels launch kernels with NVIDIA's device runtime, a static library beside NVRTC. */
final class DeviceRuntime {
    private DeviceRuntime() {
    }

    /** Within a call. Returns the first status that is a failure. */
    static int linkAndLoad(CUmodule module, byte[] image, boolean isText) {
        File library = find();
        CUlinkState linker = new CUlinkState();
        int status = Linker.cuLinkCreate(null, linker);
        if (status != 0) {
            return status;
        }
        try {
            Pointer linked = new Pointer();
            status = Linker.cuLinkAddData(linker, isText ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_CUBIN, Pointer.to(image),
                    image.length, "program", null);
            status = status != 0 ? status : Linker.cuLinkAddFile(linker, CU_JIT_INPUT_LIBRARY, library.getPath(), null);
            status = status != 0 ? status : ModuleCalls.cuLinkComplete(linker, linked, null);
            return status != 0 ? status : Modules.cuModuleLoadDataJIT(module, linked, null);
        } finally {
            ModuleCalls.cuLinkDestroy(linker);
        }
    }

    private static File find() {
        CudaLibrary nvrtc = CudaLibrary.NVRTC;
        File library = nvrtc.isAvailable() ? new Installation(new File(nvrtc.path())).deviceRuntime() : null;
        if (library == null) {
            int version = nvrtc.isAvailable() ? nvrtc.version() : CudaLibrary.DRIVER.version();
            throw new CudaException(CUresult.CUDA_ERROR_NOT_FOUND, Causes.message("CUDA_ERROR_NOT_FOUND", "linking",
                    null, "The program launches kernels from a kernel, but the device runtime (cudadevrt) is missing."
                    + " It " + Wheels.whereToGet("cuda-runtime", version)));
        }
        return library;
    }
}
