// The counterparts of Algorithms.java: the same arithmetic in the same order, and no checks.
#define KERNEL extern "C" __global__ void
#define IN(type) const type *__restrict__
#define OUT(type) type *__restrict__
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

KERNEL saxpy(int n, float a, IN(float) x, OUT(float) y)
{
    int i = X;
    if (i < n) y[i] = y[i] + a * x[i];
}

KERNEL stencil(int side, IN(float) in, OUT(float) out)
{
    int x = X, y = Y;
    if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
        int at = y * side + x;
        out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - side] + in[at + side]);
    }
}

KERNEL mandelbrot(int side, int limit, OUT(int) steps)
{
    int x = X, y = Y;
    if (x >= side || y >= side) return;
    float c_re = 3.0f * x / side - 2, c_im = 3.0f * y / side - 1.5f;
    float re = 0, im = 0;
    int step = 0;
    while (step < limit && re * re + im * im <= 4) {
        float next = re * re - im * im + c_re;
        im = 2 * re * im + c_im;
        re = next;
        step++;
    }
    steps[y * side + x] = step;
}

__device__ double normal(double d)
{
    double k = 1 / (1 + 0.2316419 * fabs(d));
    double tail = 0.3989422804014327 * exp(-0.5 * d * d)
        * k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    return d > 0 ? 1 - tail : tail;
}

KERNEL black_scholes(int n, double rate, double volatility, IN(double) spot, IN(double) strike, IN(double) years,
                     OUT(double) call)
{
    int i = X;
    if (i >= n) return;
    double spread = volatility * sqrt(years[i]);
    double d = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    call[i] = spot[i] * normal(d) - strike[i] * exp(-rate * years[i]) * normal(d - spread);
}

KERNEL n_body(int n, IN(float) bodies, OUT(float) pull)
{
    int i = X;
    if (i >= n) return;
    float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
        float squared = dx * dx + dy * dy + dz * dz + 0.01f;
        float scale = bodies[4 * j + 3] / (squared * sqrtf(squared));
        ax += dx * scale;
        ay += dy * scale;
        az += dz * scale;
    }
    pull[3 * i] = ax;
    pull[3 * i + 1] = ay;
    pull[3 * i + 2] = az;
}

#define TILE 16

KERNEL product(int n, IN(float) a, IN(float) b, OUT(float) c)
{
    __shared__ float tile_a[TILE * TILE], tile_b[TILE * TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile_a[y * TILE + x] = a[row * n + start + x];
        tile_b[y * TILE + x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += tile_a[y * TILE + k] * tile_b[k * TILE + x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL histogram(int n, IN(int) keys, OUT(int) counts)
{
    __shared__ int local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (int i = X; i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[keys[i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

KERNEL sparse(int rows, IN(int) starts, IN(int) columns, IN(float) values, IN(float) x, OUT(float) y)
{
    int row = X;
    if (row >= rows) return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}
