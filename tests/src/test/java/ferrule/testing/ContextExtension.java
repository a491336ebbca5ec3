package ferrule.testing;

import static jcuda.driver.JCudaDriver.*;

import jcuda.driver.CUcontext;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The extension behind {@link WithContext}. */
final class ContextExtension implements BeforeEachCallback, AfterEachCallback {
    @Override
    public void beforeEach(ExtensionContext test) {
        JCudaDriver.setExceptionsEnabled(true);
        cuInit(0);
        popAll();
        cuCtxSetCurrent(TestDevice.context());
    }

    @Override
    public void afterEach(ExtensionContext test) {
        JCudaDriver.setExceptionsEnabled(true);
        try {
            cuCtxSetCurrent(TestDevice.context());
            Cleanup.runAll();
        } finally {
            JCudaDriver.setExceptionsEnabled(false);
            if (cuCtxSynchronize() != CUresult.CUDA_SUCCESS) {
                TestDevice.discardContext();
            }
            popAll();
        }
    }

    private static void popAll() {
        CUcontext none = new CUcontext();
        CUcontext current = new CUcontext();
        while (cuCtxGetCurrent(current) == CUresult.CUDA_SUCCESS && !current.equals(none)) {
            if (cuCtxSetCurrent(none) != CUresult.CUDA_SUCCESS) {
                return;
            }
        }
    }
}
