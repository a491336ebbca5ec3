/** Runs kernels written in Java: loads their translations, copies their plain arrays, and launches them. */
package ferrule.internal.lambdas;
