// Run with every device hidden.
NEW(int, n);
NEW(Pointer, memory, none);
NEW(cudaDeviceProp, p);
KEEP(cudaPeekAtLastError());
KEEP(cudaDriverGetVersion(&n));
SET(n, 7);
KEEP(cudaGetDeviceCount(&n));
SHOW(n);
KEEP(cudaGetLastError());
KEEP(cudaGetLastError());
CALL(cudaGetDevice(&n));
CALL(cudaSetDevice(0));
CALL(cudaGetDeviceProperties(&p, 0));
CALL(cudaMalloc(&memory, 64));
CALL(cudaFree(none));
CALL(cudaDeviceSynchronize());
CALL(cudaDeviceReset());
