package ferrule.testing;

import static ferrule.testing.Deadlines.assertPrompt;

import ferrule.Device;

/** Measures what a device's arrays hold. */
public final class Pools {
    private Pools() {
    }

    /** The bytes of open arrays. Synchronizing is not enough: another thread may still be counting closed ones out. */
    public static long settledUse(Device gpu) {
        assertPrompt(gpu::trimMemory);
        return gpu.memoryUsage().inUse();
    }
}
