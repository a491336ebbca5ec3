// Threads that work together: reductions, scans, sorts, atomics and warp operations.
#define KERNEL extern "C" __global__ void
#define FULL_WARP 0xffffffffu

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL treeSum(const int *in, int n, long long *total) {
    extern __shared__ long long partial[];
    long long sum = 0;
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) sum += in[i];
    partial[threadIdx.x] = sum;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    }
    if (threadIdx.x == 0) atomicAdd((unsigned long long *) total, (unsigned long long) partial[0]);
}

// The block that finishes last combines the results of all.
KERNEL maximum(const int *in, volatile int *partial, unsigned *finished, int *result) {
    __shared__ int best;
    if (threadIdx.x == 0) best = in[globalIndex()];
    __syncthreads();
    int value = in[globalIndex()];
    for (int flip = 16; flip > 0; flip /= 2) value = max(value, __shfl_xor_sync(FULL_WARP, value, flip));
    if (threadIdx.x % warpSize == 0) atomicMax(&best, value);
    __syncthreads();
    if (threadIdx.x != 0) return;
    partial[blockIdx.x] = best;
    __threadfence();
    if (atomicInc(finished, gridDim.x) != gridDim.x - 1) return;
    for (int block = 0; block < gridDim.x; block++) value = max(value, partial[block]);
    *result = value;
}

// Each block waits for the total of those that started before it.
KERNEL chainedScan(const int *in, int *out, int *tickets, volatile int *ready, volatile int *totals) {
    __shared__ int ticket, before, warpTotals[32];
    if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
    __syncthreads();
    int i = ticket * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned sum = in[i];
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned lower = __shfl_up_sync(FULL_WARP, sum, distance);
        if (lane >= distance) sum += lower;
    }
    if (lane == 31) warpTotals[warp] = sum;
    __syncthreads();
    for (int w = 0; w < warp; w++) sum += warpTotals[w];
    if (threadIdx.x == blockDim.x - 1) {
        while (ticket > 0 && !ready[ticket - 1]) {}
        __threadfence();
        before = ticket > 0 ? totals[ticket - 1] : 0;
        totals[ticket] = before + sum;
        __threadfence();
        ready[ticket] = 1;
    }
    __syncthreads();
    out[i] = before + sum;
}

KERNEL bitonicSort(long long *keys) {
    __shared__ long long tile[512];
    unsigned t = threadIdx.x;
    tile[t] = keys[t];
    for (unsigned size = 2; size <= blockDim.x; size *= 2) {
        for (unsigned stride = size / 2; stride > 0; stride /= 2) {
            __syncthreads();
            unsigned partner = t ^ stride;
            if (partner > t && (tile[t] > tile[partner]) == ((t & size) == 0)) {
                long long kept = tile[t];
                tile[t] = tile[partner];
                tile[partner] = kept;
            }
        }
    }
    __syncthreads();
    keys[t] = tile[t];
}

KERNEL radixSort(unsigned *keys) {
    __shared__ unsigned moved[128], ballots[4];
    unsigned t = threadIdx.x, key = keys[t];
    for (int bit = 0; bit < 32; bit++) {
        bool clear = (key >> bit & 1) == 0;
        unsigned ballot = __ballot_sync(FULL_WARP, clear);
        if (t % 32 == 0) ballots[t / 32] = ballot;
        int zeros = __syncthreads_count(clear), rank = __popc(ballot & ((1u << t % 32) - 1));
        for (int warp = 0; warp < t / 32; warp++) rank += __popc(ballots[warp]);
        moved[clear ? rank : zeros + t - rank] = key;
        __syncthreads();
        key = moved[t];
    }
    keys[t] = key;
}

KERNEL histogram(const uchar4 *pixels, int n, int *bins) {
    __shared__ int own[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x) own[i] = 0;
    __syncthreads();
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) {
        uchar4 pixel = pixels[i];
        unsigned char channels[] = {pixel.x, pixel.y, pixel.z, pixel.w};
        for (unsigned char channel : channels) atomicAdd(&own[channel], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}

// One atomic for all lanes of a warp that have the same key.
KERNEL countKeys(const int *keys, int *counts) {
    int key = keys[globalIndex()] & 15;
    unsigned peers = __match_any_sync(FULL_WARP, key);
    if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&counts[key], __popc(peers));
}

KERNEL keepMultiplesOfThree(const int *in, int n, int *out, int *count) {
    int i = globalIndex();
    if (i >= n || in[i] % 3 != 0) return;
    unsigned active = __activemask();
    int lane = threadIdx.x % 32, leader = __ffs(active) - 1, first = 0;
    if (lane == leader) first = atomicAdd(count, __popc(active));
    out[__shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1))] = in[i];
}

KERNEL insertIntoSet(const unsigned long long *keys, unsigned long long *table, int slots) {
    unsigned long long key = keys[globalIndex()];
    for (int slot = key % slots;; slot = (slot + 1) % slots) {
        unsigned long long found = atomicCAS(&table[slot], 0, key);
        if (found == 0 || found == key) return;
    }
}

KERNEL addUnderLock(const int *in, int *lock, volatile int *total) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + in[globalIndex()] % 1000;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL transpose(const int *in, int *out, int width, int height) {
    __shared__ int tile[16][17];
    int x = blockIdx.x * 16, y = blockIdx.y * 16;
    if (x + threadIdx.x < width && y + threadIdx.y < height)
        tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * width + x + threadIdx.x];
    __syncthreads();
    if (y + threadIdx.x < height && x + threadIdx.y < width)
        out[(x + threadIdx.y) * height + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

// One block; its threads relax their edges until no distance changes.
KERNEL shortestPaths(const int2 *edges, int *distances) {
    int2 edge = edges[threadIdx.x];
    bool changed;
    do {
        int through = atomicAdd(&distances[edge.x], 0) + 1;
        changed = atomicMin(&distances[edge.y], through) > through;
    } while (__syncthreads_or(changed));
}
