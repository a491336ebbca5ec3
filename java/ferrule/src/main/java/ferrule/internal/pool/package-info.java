/** The object API's device and pinned memory, which is kept for the next array once no work uses it. */
package ferrule.internal.pool;
