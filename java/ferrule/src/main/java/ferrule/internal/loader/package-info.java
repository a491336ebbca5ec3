/**
 * Finds and loads Ferrule's native library and NVIDIA's libraries, and explains every failure.
 *
 * <p>What a successful load runs is part of each program's start. It avoids lambdas, streams, regular expressions,
 * {@code String.format} and the logging framework, each of which costs milliseconds at its first use.
 */
package ferrule.internal.loader;
