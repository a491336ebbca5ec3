/** Instantiates Ferrule's own CUDA C++, which the array operations are made of, and launches it. */
package ferrule.internal.templates;
