// Run with every device hidden.
NEW(int, n, count);
NEW(Pointer, memory, none);
NEW(cudaDeviceProp, p);
KEEP(cudaPeekAtLastError());
KEEP(cudaDriverGetVersion(&n));
KEEP(cudaGetDeviceCount(&count));
SHOW(count);
KEEP(cudaGetLastError());
KEEP(cudaGetLastError());
CALL(cudaGetDevice(&n));
CALL(cudaSetDevice(0));
CALL(cudaGetDeviceProperties(&p, 0));
CALL(cudaMalloc(&memory, 64));
CALL(cudaFree(none));
CALL(cudaDeviceSynchronize());
CALL(cudaDeviceReset());
