/*
 * Runs one scenario against NVIDIA's libcudart and prints a line for each statement that observes something.
 * ferrule.runtime.Scenario runs the same text against Ferrule. Build with -DSCENARIO='"name.inc"'.
 */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>

typedef void *Pointer;
typedef unsigned char Bytes[4096];
typedef struct cudaChannelFormatDesc cudaChannelFormatDesc;
typedef struct cudaDeviceProp cudaDeviceProp;
typedef struct cudaExtent cudaExtent;
typedef struct cudaMemcpy3DParms cudaMemcpy3DParms;
typedef struct cudaMemcpy3DPeerParms cudaMemcpy3DPeerParms;
typedef struct cudaPitchedPtr cudaPitchedPtr;
typedef struct cudaPointerAttributes cudaPointerAttributes;
typedef struct cudaResourceDesc cudaResourceDesc;
typedef struct cudaResourceViewDesc cudaResourceViewDesc;
typedef struct cudaTextureDesc cudaTextureDesc;
typedef struct cudaArrayMemoryRequirements cudaArrayMemoryRequirements;
typedef struct cudaArraySparseProperties cudaArraySparseProperties;

/* JCuda has CUDA 12's forms of these two. */
#if CUDART_VERSION >= 13000
static struct cudaMemLocation location(int device) {
    struct cudaMemLocation place = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice};
    place.id = device == cudaCpuDeviceId ? 0 : device;
    return place;
}
#define cudaMemAdvise(pointer, count, advice, device) cudaMemAdvise(pointer, count, advice, location(device))
#define cudaMemPrefetchAsync(pointer, count, device, stream) \
    cudaMemPrefetchAsync(pointer, count, location(device), 0, stream)
#endif

static const char TRAP_PTX[] = ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry fail() { trap; }";

static void report(const char *text, int status, int forget) {
    CUcontext context = NULL;
    cuCtxGetCurrent(&context);
    int last = forget ? cudaGetLastError() : cudaPeekAtLastError();
    int device = -1;
    if (forget) {
        cudaGetDevice(&device);
        cudaGetLastError();
    }
    printf("%s: %d last=%d device=%d context=%d\n", text, status, last, device, context != NULL);
}

static int digest(const void *bytes, size_t count) {
    unsigned hash = 1;
    for (size_t i = 0; i < count; i++) {
        hash = 31 * hash + ((const signed char *) bytes)[i];
    }
    return hash;
}

static int attribute(int which) {
    int value = -1;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

/* Declares variables, all zero. */
#define NEW(type, ...) static type __VA_ARGS__
#define SET(place, value) place = value
#define FILL(bytes, step) for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (i + i / 256) * step
/* Prints the status, the last error (which it clears), the device, and whether a context is current. */
#define CALL(call) report(#call, call, 1)
/* The same, but it leaves the last error. */
#define KEEP(call) report(#call, call, 0)
#define ON_NEW_THREAD(call) { \
    void *run(void *unused) { report(#call, call, 0); return NULL; } \
    pthread_t thread; \
    pthread_create(&thread, NULL, run, NULL); \
    pthread_join(thread, NULL); \
}
#define SHOW(value) printf("%s: %lld\n", #value, (long long) (value))
#define SAME(a, b) printf("%s is %s: %d\n", #a, #b, (void *) (a) == (void *) (b))
#define TEXT(text) printf("%s: %s\n", #text, text)
#define DIGEST(bytes) printf("%s: %d\n", #bytes, digest(bytes, sizeof bytes))
/* A field that CUDA 13 dropped from cudaDeviceProp, and the attribute that took its place. */
#define DROPPED(field, which) printf("%s: %d\n", #field, attribute(which))

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
#include SCENARIO
    return 0;
}
