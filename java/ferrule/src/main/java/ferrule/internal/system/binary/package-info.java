/** Reads ELF files, PE files and glibc's cache of libraries as data. Any content is safe to pass in. */
package ferrule.internal.system.binary;
