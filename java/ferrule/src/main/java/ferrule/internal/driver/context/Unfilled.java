package ferrule.internal.driver.context;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import jcuda.driver.CUdevResource;
import jcuda.driver.CUdevResourceType;
import jcuda.driver.CUexternalSemaphore;

/** Refuses array elements that no call has filled yet, where the driver would dereference them unchecked. */
public final class Unfilled {
    private Unfilled() {
    }

    /** The array must have been lowered, which checks its length. */
    public static void refuse(Frame frame, CUexternalSemaphore[] semaphores, int count) {
        for (int i = 0; i < count; i++) {
            if (Handles.value(semaphores[i]) == 0) {
                throw Check.wrong(frame.function(), "semaphore " + i,
                        "is the null handle; fill it with cuImportExternalSemaphore");
            }
        }
    }

    /** The array must have been lowered, which checks its length. */
    public static void refuse(Frame frame, CUdevResource[] resources, int count) {
        Check.positive(count, frame.function(), "nbResources");
        for (int i = 0; i < count; i++) {
            if (resources[i].type == CUdevResourceType.CU_DEV_RESOURCE_TYPE_INVALID) {
                throw Check.wrong(frame.function(), "resource " + i,
                        "is blank; fill it with cuDeviceGetDevResource or cuDevSmResourceSplitByCount");
            }
        }
    }
}
