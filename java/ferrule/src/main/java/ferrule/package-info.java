/**
 * CUDA for new programs. Start with {@link ferrule.Device}.
 *
 * <p>Every object here can be used from any thread, and leaves that thread's current context as it was. A failure of
 * CUDA throws {@link jcuda.CudaException}, whatever {@code setExceptionsEnabled} says. Closing twice is harmless, and
 * use after closing throws {@link java.lang.IllegalStateException}.
 */
package ferrule;
