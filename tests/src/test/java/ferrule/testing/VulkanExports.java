package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;

/** Just enough Vulkan to give CUDA memory and timeline semaphores to import. They last as long as the JVM. */
public final class VulkanExports {
    private VulkanExports() {
    }

    /** Opens the first NVIDIA device. Call it once, before the rest. */
    public static void start() throws IOException, InterruptedException {
        NativeHelper.load("vulkan_exports.c", "libvulkan-dev and libvulkan1", "-l:libvulkan.so.1");
        assertEquals(0, createDevice(), "Vulkan's status when asked for a device on the GPU");
    }

    public static native long allocateMemory(long bytes);

    /** A new file descriptor, or -1. */
    public static native int exportMemory(long memory);

    /** A timeline semaphore that stands at 0. */
    public static native long createTimeline();

    /** A new file descriptor, or -1. */
    public static native int exportTimeline(long timeline);

    public static native long timelineValue(long timeline);

    public static native void signalTimeline(long timeline, long value);

    private static native int createDevice();
}
