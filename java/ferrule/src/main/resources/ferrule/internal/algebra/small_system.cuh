// Solves a system in one block's shared memory, by Gaussian elimination with row exchanges. The host defines ELEMENT,
// THREADS, and ROOM, the most elements that both sides have together.

typedef ELEMENT Element;

constexpr int WARPS = THREADS / 32;
// No square matrix within ROOM has more.
constexpr int MOST_ROWS = 128;
static_assert(MOST_ROWS * MOST_ROWS >= ROOM);

// An element is at row * down + column * across.
struct View {
    const Element* elements;
    int down, across;

    INLINE Element at(int row, int column) const { return elements[row * down + column * across]; }
};

// Rises with the magnitude, and puts NaN above all, so that it reaches the solution.
INLINE u32 magnitude(float x) { return bits_as<u32>(x) << 1; }
INLINE u64 magnitude(double x) { return bits_as<u64>(x) << 1; }

// For a whole warp: the first row from `step` on with the greatest element in that column.
INLINE int pivot_row(const Element* table, int pitch, int rows, int step) {
    auto greatest = magnitude(Element());
    int row = step;
    for (int i = step + lane(); i < rows; i += 32) {
        const auto own = magnitude(table[i * pitch + step]);
        row = own > greatest ? i : row;
        greatest = max(greatest, own);
    }
#pragma unroll
    for (int by = 16; by != 0; by /= 2) {
        const auto other = __shfl_xor_sync(ALL_LANES, greatest, by);
        const int other_row = __shfl_xor_sync(ALL_LANES, row, by);
        row = other > greatest || (other == greatest && other_row < row) ? other_row : row;
        greatest = max(greatest, other);
    }
    return row;
}

// `x` is by rows. `zero_pivot` gets 0, or the number from 1 of the pivot at which the elimination stopped.
extern "C" __global__ void __launch_bounds__(THREADS) solve(const Element* a, int a_down, int a_across,
        const Element* b, int b_down, int b_across, int rows, int sides, Element* x, int* zero_pivot) {
    // Both sides, next to each other. With an odd pitch, a column's elements lie in different banks.
    __shared__ Element table[ROOM + MOST_ROWS];
    __shared__ Element pivots[MOST_ROWS];
    const int columns = rows + sides, pitch = columns | 1;
    const View left = {a, a_down, a_across}, right = {b, b_down, b_across};
#pragma unroll 4
    for (int at = threadIdx.x; at < rows * columns; at += THREADS) {
        const int i = at / columns, j = at % columns;
        table[i * pitch + j] = j < rows ? left.at(i, j) : right.at(i, j - rows);
    }
    __syncthreads();

    // A step only reads its own column, and changes those to the right of it.
    for (int step = 0; step < rows; step++) {
        const int chosen = pivot_row(table, pitch, rows, step);
        const Element pivot = table[chosen * pitch + step];
        if (pivot == 0) {
            if (threadIdx.x == 0) *zero_pivot = step + 1;
            return;
        }
        Element* top = table + step * pitch;
        if (threadIdx.x == 0) pivots[step] = pivot;
        for (int j = step + 1 + threadIdx.x; chosen != step && j < columns; j += THREADS) {
            const Element was = top[j];
            top[j] = table[chosen * pitch + j];
            table[chosen * pitch + j] = was;
        }
        // A warp takes every WARPS-th row, and each of its lanes works out the factor for one of them.
        const int own_row = step + 1 + warp() + lane() * WARPS;
        const Element own_factor = own_row < rows ? table[(own_row == chosen ? step : own_row) * pitch + step] / pivot
                : 0;
        __syncthreads();
        for (int i = step + 1 + warp(), nth = 0; i < rows; i += WARPS, nth++) {
            const Element factor = from_lane(own_factor, nth);
            Element* row = table + i * pitch;
#pragma unroll 1
            for (int j = step + 1 + lane(); j < columns; j += 32) row[j] = fma(-factor, top[j], row[j]);
        }
        __syncthreads();
    }

    // Each right-hand side belongs to one warp.
    for (int side = warp(); side < sides; side += WARPS) {
        Element* rest = table + rows + side;
        for (int step = rows - 1; step >= 0; step--) {
            const Element unknown = rest[step * pitch] / pivots[step];
            if (lane() == 0) x[step * sides + side] = unknown;
#pragma unroll 1
            for (int i = lane(); i < step; i += 32) {
                rest[i * pitch] = fma(-unknown, table[i * pitch + step], rest[i * pitch]);
            }
            __syncwarp();
        }
    }
    if (threadIdx.x == 0) *zero_pivot = 0;
}
