package ferrule.sim;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

/** The environment variables that shape the simulated machine. */
@HostOnly
class SettingsTest {
    @Test
    void theMachineIsAsTheVariablesSay() {
        String output = ChildJvm.of(Survey.class).environment("FERRULE_SIM_DEVICES", "2")
                .environment("FERRULE_SIM_MEMORY", "3M").environment("FERRULE_SIM_DRIVER_VERSION", "12.4").output();
        assertEquals("init SUCCESS; 2 devices; version 12040; 3145728 bytes; all SUCCESS; one more OUT_OF_MEMORY; "
                + "PTX 8.4 SUCCESS; PTX 8.5 UNSUPPORTED_PTX_VERSION", output.trim());
    }

    @Test
    void aMachineCanHaveNoDevice() {
        assertEquals("init NO_DEVICE", ChildJvm.of(Survey.class).environment("FERRULE_SIM_DEVICES", "0").output());
    }

    @Test
    void aBadValueIsNamed() {
        String output = ChildJvm.of(Survey.class).environment("FERRULE_SIM_MEMORY", "plenty").output();
        assertTrue(output.contains("init INVALID_VALUE"), output);
        assertTrue(output.contains("FERRULE_SIM_MEMORY is \"plenty\", but must be a size"), output);
    }

    static final class Survey {
        private Survey() {
        }

        public static void main(String[] arguments) {
            setExceptionsEnabled(true);
            String init = Scene.statusOf(() -> cuInit(0));
            System.out.print("init " + init);
            if (!init.equals("SUCCESS")) {
                return;
            }
            int[] devices = new int[1];
            int[] version = new int[1];
            long[] total = new long[1];
            cuDeviceGetCount(devices);
            cuDriverGetVersion(version);
            cuDeviceTotalMem(total, TestDevice.device());
            cuCtxSetCurrent(TestDevice.context());
            System.out.print("; " + devices[0] + " devices; version " + version[0] + "; " + total[0] + " bytes");
            System.out.print("; all " + Scene.statusOf(() -> cuMemAlloc(new CUdeviceptr(), total[0])));
            System.out.print("; one more " + Scene.statusOf(() -> cuMemAlloc(new CUdeviceptr(), 1)));
            for (String ptx : new String[] {"8.4", "8.5"}) {
                String status = Scene.statusOf(() -> Kernels.load(Scene.HEADER.replace("8.0", ptx)));
                System.out.print("; PTX " + ptx + " " + status);
            }
        }
    }
}
