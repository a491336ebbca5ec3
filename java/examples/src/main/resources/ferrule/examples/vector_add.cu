// vector_add.ptx is this file as NVRTC 11.8 compiles it with -arch=compute_52, which every supported driver loads.
extern "C" __global__ void vector_add(int n, const float *a, const float *b, float *sum)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        sum[i] = a[i] + b[i];
    }
}
