// Each kernel gets a buffer of 100 ints and runs as two blocks of 64 threads.
#define KERNEL extern "C" __global__ void

__device__ bool chosen() { return blockIdx.x == 1 && threadIdx.x == 5; }

KERNEL wildWrite(int *data) {
    if (chosen()) data[1LL << 40] = 1;
}

KERNEL misalignedRead(int *data) {
    if (chosen()) data[0] = *(volatile int *) ((char *) data + 2 + data[1]);
}

KERNEL sharedOverrun(int *data) {
    __shared__ volatile int tile[64];
    tile[chosen() ? 1000000 + data[0] : threadIdx.x] = 1;
}

KERNEL trapping(int *data) {
    if (chosen()) __trap();
}

KERNEL asserting(int *data) {
    assert(!chosen());
}

KERNEL offByOne(int *data) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= 100) data[i] = i;
}

KERNEL printing(int *data) {
    if (chosen()) {
        printf("[%d|%5u|%-4x|%lld|%c|%s|%.2f|%10.3e|%g|%+05d|%%]\n", data[0] - 1, threadIdx.x, 255, 1LL << 40, 'z',
            "text", 2.5f, 12345.678, 1e-5, 42);
    }
}
