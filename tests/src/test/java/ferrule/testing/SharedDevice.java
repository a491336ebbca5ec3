package ferrule.testing;

import ferrule.Device;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Gives a class's tests one device, so that each program is loaded once. Closing it fails for an unreported fault. */
public abstract class SharedDevice {
    protected static Device gpu;

    @BeforeAll
    protected static void openDevice() {
        gpu = Device.open();
    }

    @AfterAll
    protected static void closeDevice() {
        gpu.close();
    }
}
