package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.IntArray;
import ferrule.Kernel;
import ferrule.Scope;
import ferrule.Simulator;
import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import jcuda.CudaException;
import org.junit.jupiter.api.Test;

class SimulatorResetTest {
    @Test
    void afterAFaultTheSimulatorCanStartClean() {
        ChildJvm.of(Faults.class).property("ferrule.driver", "sim").output();
    }

    static final class Faults {
        private Faults() {
        }

        public static void main(String[] args) {
            long free = -1;
            for (int round = 0; round < 3; round++) {
                Device gpu = Device.open();
                assertTrue(free < 0 || free == gpu.freeMemory(), "no memory stays behind");
                free = gpu.freeMemory();
                Kernel add = gpu.compile(OnDevice.SOURCE).kernel("add");
                Scope scope = gpu.scope();
                IntArray counter = scope.ints(1000);
                add.launch(scope, OnDevice.ONE, counter, 5);
                assertEquals(5, counter.get(0));
                add.launch(scope, OnDevice.ONE, 0L, 1);
                assertRefused(CudaException.class, "ILLEGAL_ADDRESS", scope::synchronize);
                if (round == 0) {
                    assertThrows(CudaException.class, gpu::close);
                }
                Simulator.reset();
                assertThrows(IllegalStateException.class, counter::toArray);
                gpu.close();
            }
        }
    }

    @Test
    @NeedsGpu("the refusal is for a real driver")
    void aGpuCannotBeReset() {
        assertRefused(IllegalStateException.class, "Only the simulator", Simulator::reset);
    }
}
