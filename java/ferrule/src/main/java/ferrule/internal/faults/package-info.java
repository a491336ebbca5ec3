/** Where kernels written in Java note their exceptions, and how those reach a thread that waits. */
package ferrule.internal.faults;
