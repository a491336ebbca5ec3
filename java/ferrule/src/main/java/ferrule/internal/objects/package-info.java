/**
 * What the classes of package {@code ferrule} run on.
 *
 * <p>Two rules hold throughout. CUDA is called inside {@link ferrule.internal.objects.Context#call}, which checks in at
 * the context's gate and makes the context current. A resource is checked for being open inside that call, and is
 * closed only outside it, because closing waits for the gate to empty.
 */
package ferrule.internal.objects;
