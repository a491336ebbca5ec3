// julia.ptx is this file as NVRTC 11.8 compiles it with -arch=compute_52 -fmad=false.
// Without fused multiply-adds the kernel rounds as Java does, so a test can compare every pixel.

// Counts the steps of z = z * z + c that each pixel takes to leave the circle of radius 2.
extern "C" __global__ void julia(int *steps, int width, int height, float scale, float c_re, float c_im, int limit)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    float re = (x - width / 2) * scale;
    float im = (height / 2 - y) * scale;
    int step = 0;
    while (step < limit && re * re + im * im <= 4.0f) {
        float next_re = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next_re;
        step++;
    }
    steps[y * width + x] = step;
}
