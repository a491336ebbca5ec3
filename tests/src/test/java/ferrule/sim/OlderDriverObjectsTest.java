package ferrule.sim;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Grid;
import ferrule.Kernel;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The object API on a driver that cannot describe a kernel's parameters. */
@HostOnly
@EnabledOnOs(value = OS.LINUX, architectures = "amd64", disabledReason = "hides an export by editing an ELF file")
class OlderDriverObjectsTest {
    @Test
    void argumentsAreCheckedByThePtxOrElsePadded(@TempDir Path folder) throws IOException {
        Path driver = folder.resolve("libcuda.so.1");
        assertEquals(1, DriverExports.writeSimulatorWithout("cuFuncGetParamInfo"::equals, driver).size());
        ChildJvm.of(getClass()).property("ferrule.driver", driver.toString())
                .property("ferrule.cache.mib", "0").environment("FERRULE_SIM_DRIVER_VERSION", "12.0").output();
    }

    public static void main(String[] arguments) {
        try (Device gpu = Device.open()) {
            Kernel append = gpu.compile("__global__ void append(int *n, int digit) { *n = 10 * *n + digit; }")
                    .kernel("append");
            Grid one = Grid.blocks(1).threads(1);
            DeviceArray<int[]> number = gpu.allocate(int[].class, 1);
            assertThrows(IllegalArgumentException.class, () -> append.launch(one, number));
            Kernel undescribed = gpu.wrap(append.handle());
            undescribed.launch(one, number, 7);
            undescribed.launch(one, number);
            assertArrayEquals(new int[] {70}, number.toArray());
        }
    }
}
