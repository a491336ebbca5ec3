/**
 * Orders work between streams, and tells when it is done, without blocking in the driver. A {@code Timeline} counts a
 * stream's work in ticks, a {@code Usage} knows the ticks that touch an allocation, and the {@code Watcher} polls.
 */
package ferrule.internal.ordering;
