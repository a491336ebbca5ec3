/** From CUDA C++ to code for one device: NVRTC, the headers that it reads, and the disk cache of its output. */
package ferrule.internal.compile;
