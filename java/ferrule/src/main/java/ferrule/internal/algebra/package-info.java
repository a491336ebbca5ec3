/** A scope's products, linear systems and Fourier transforms, with the library handles and plans that they share. */
package ferrule.internal.algebra;
