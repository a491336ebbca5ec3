constexpr int TILE = 16;

// c = a b, for square matrices whose size is a multiple of TILE.
extern "C" __global__ void multiply(int n, const float *a, const float *b, float *c) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            sum += left[y][k] * right[k][x];
        }
        __syncthreads();
    }
    c[row * n + column] = sum;
}
