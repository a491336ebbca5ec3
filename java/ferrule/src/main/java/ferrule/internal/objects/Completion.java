package ferrule.internal.objects;

import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.driver.streams.StreamCalls;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;

/**
 * A future for a stream's work. It rests on a stream callback, because a host function never runs after a kernel has
 * failed. The driver's thread may not call CUDA, so the future is completed on another.
 */
final class Completion {
    private final CompletableFuture<Void> future = new CompletableFuture<>();
    private final Lifetime pending;
    /** Stays so if the context ends before the callback runs. */
    private volatile int status = CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED;

    private Completion(Context context) {
        pending = Lifetimes.startUnlisted(0, -1, context.life);
        Lifetimes.onEnd(pending, () -> Threads.COMPLETIONS.execute(this::complete));
    }

    /** Within a call. */
    static CompletableFuture<Void> of(Context context, CUstream stream) {
        Completion completion = new Completion(context);
        int status = StreamCalls.cuStreamAddCallback(stream, (same, result, data) -> completion.end(result), null, 0);
        if (status != 0) {
            completion.end(status);
        }
        return completion.future;
    }

    private void end(int result) {
        status = result;
        Lifetimes.end(pending, "completing");
    }

    private void complete() {
        if (status == 0) {
            future.complete(null);
        } else {
            future.completeExceptionally(DriverErrors.exception(status, "DeviceStream.completion"));
        }
    }
}
