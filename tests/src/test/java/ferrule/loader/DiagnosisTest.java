package ferrule.loader;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Diagnosis;
import ferrule.internal.doctor.Main;
import ferrule.internal.loader.CudaLibrary;
import ferrule.testing.BoundLibrary;
import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import jcuda.driver.CUcontext;
import org.junit.jupiter.api.Test;

/** The doctor on whichever device the suite runs on. */
class DiagnosisTest {
    @Test
    @WithContext
    void theReportAgreesWithTheDriverAndKeepsTheCallersContext() {
        Diagnosis diagnosis = Diagnosis.ofCuda();
        String report = diagnosis.toString();
        assertTrue(diagnosis.isUsable(), report);
        assertFalse(diagnosis.cause().isPresent());

        CUcontext current = new CUcontext();
        cuCtxGetCurrent(current);
        assertEquals(TestDevice.context(), current);

        byte[] name = new byte[256];
        int[] version = new int[1];
        cuDeviceGetName(name, name.length, TestDevice.device());
        cuDriverGetVersion(version);
        assertTrue(report.contains(new String(name, StandardCharsets.UTF_8).trim() + ", compute capability"), report);
        assertTrue(report.contains("CUDA " + version[0] / 1000 + "." + version[0] % 1000 / 10 + ", "), report);
        assertTrue(report.contains("a small kernel ran"), report);
        assertEquals(!TestDevice.isGpu(), report.contains("on the simulator"), report);
    }

    @Test
    @NeedsGpu("NVIDIA's own libraries")
    void nvidiasLibrariesAreFoundAndPassTheFileCheck() {
        for (BoundLibrary bound : BoundLibrary.all().filter(it -> it.facade != null).toArray(BoundLibrary[]::new)) {
            CudaLibrary library = bound.binary();
            library.require();
            assertTrue(!bound.tellsVersion || library.version() >= 9_000, library + " has " + library.version());
            assertTrue(new File(library.path()).isAbsolute(), library.path());
            Diagnosis diagnosis = Diagnosis.ofLibrary(Paths.get(library.path()));
            assertTrue(diagnosis.isUsable(), diagnosis.toString());
        }
    }

    @Test
    @NeedsGpu("a driver that reads CUDA_VISIBLE_DEVICES")
    void hiddenDevicesAreExplained() {
        Child.Result result = ChildJvm.of(Main.class, "doctor").environment("CUDA_VISIBLE_DEVICES", "").run();
        assertEquals(1, result.exitCode, result.output);
        assertTrue(result.output.contains("No CUDA device is visible: CUDA_VISIBLE_DEVICES is \"\""), result.output);
    }
}
