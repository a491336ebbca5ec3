/** Fuses a pipeline's lambdas into the operation that ends it, and runs that. */
package ferrule.internal.pipelines;
