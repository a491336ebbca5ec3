/** From CUDA C++ to code for one device: NVRTC, the headers that it reads, and its cached and recorded output. */
package ferrule.internal.compile;
