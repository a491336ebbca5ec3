/**
 * What the classes of package {@code ferrule} run on. A {@code Resource} says what is open and who closes it, a
 * {@code Queue} is a stream that orders its work by the {@code Memory} that this uses, and a {@code Context} has what
 * all devices of one GPU share.
 */
package ferrule.internal.objects;
