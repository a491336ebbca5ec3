// CUB as a contender. Contender.java describes the requests and answers. Allocations are not timed.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

typedef long long i64;

constexpr i64 SAMPLES = 500;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(cudaGetErrorName(status));
    }
}

__device__ unsigned hash(int index, unsigned column) {
    unsigned x = index + column * 0x9e3779b9u;
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
}

struct Ints {
    __device__ int operator()(int i) const { return hash(i, 1); }
};

struct Longs {
    __device__ i64 operator()(int i) const { return (unsigned long long) hash(i, 1) << 32 | hash(i, 2); }
};

struct Floats {
    __device__ float operator()(int i) const { return (hash(i, 2) >> 8) * 0x1p-24f; }
};

struct Below {
    unsigned limit;
    __device__ int operator()(int i) const { return (hash(i, 3) >> 1) % limit; }
};

struct Indexes {
    __device__ i64 operator()(int i) const { return i; }
};

struct IsKept {
    __host__ __device__ bool operator()(float x) const { return x < 0.5f; }
};

struct KeptSquare {
    __host__ __device__ double operator()(float x) const { return x < 0.5f ? x * x : 0; }
};

struct Plus {
    __host__ __device__ double operator()(double a, double b) const { return a + b; }
};

template <class T, class Formula> __global__ void generate(T* array, int length, Formula formula) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length) {
        array[i] = formula(i);
    }
}

class Request {
public:
    Request(cudaStream_t stream, int length, int calls) : stream(stream), n(length), calls(calls) {}

    ~Request() {
        for (void* memory : allocated) {
            cudaFreeAsync(memory, stream);
        }
        cudaStreamSynchronize(stream);
    }

    std::string answer(const std::string& operation);

private:
    cudaStream_t stream;
    int n;
    int calls;
    std::vector<void*> allocated;

    template <class T> T* allocate(size_t count) {
        void* memory;
        check(cudaMallocAsync(&memory, std::max<size_t>(count, 1) * sizeof(T), stream));
        allocated.push_back(memory);
        return (T*) memory;
    }

    template <class T, class Formula> const T* input(Formula formula) {
        T* array = allocate<T>(n);
        generate<<<(n + 255) / 256, 256, 0, stream>>>(array, n, formula);
        check(cudaGetLastError());
        return array;
    }

    template <class T> T read(const T* element) {
        T value;
        check(cudaMemcpyAsync(&value, element, sizeof(T), cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
        return value;
    }

    // `call` is given CUB's temporary storage. If the result's length is on the device, it is at `counted`.
    template <class T> std::string run(const T* result, i64 length, std::function<cudaError_t(void*, size_t&)> call,
            const int* counted = nullptr) {
        size_t bytes = 0;
        check(call(nullptr, bytes));
        void* storage = allocate<char>(bytes);
        check(call(storage, bytes));
        check(cudaStreamSynchronize(stream));
        if (calls == 0) {
            return samples(result, counted ? read(counted) : length);
        }
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; i++) {
            check(call(storage, bytes));
        }
        check(cudaStreamSynchronize(stream));
        return std::to_string(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
    }

    template <class T> std::string samples(const T* result, i64 length) {
        std::string text = std::to_string(length);
        i64 count = std::min(length, SAMPLES);
        for (i64 i = 0; i < count; i++) {
            i64 at = i * (length - 1) / std::max(1LL, count - 1);
            char number[32];
            snprintf(number, sizeof number, " %.17g", (double) read(result + at));
            text += number;
        }
        return text;
    }

    template <class Sum, class T> std::string sum(const T* x) {
        Sum* total = allocate<Sum>(1);
        return run(total, 1, [&](void* storage, size_t& bytes) {
            return cub::DeviceReduce::Sum(storage, bytes, x, total, n, stream);
        });
    }

    template <class T> std::string scan(const T* x) {
        T* sums = allocate<T>(n);
        return run(sums, n, [&](void* storage, size_t& bytes) {
            return cub::DeviceScan::InclusiveSum(storage, bytes, x, sums, n, stream);
        });
    }

    template <class T> std::string histogram(const T* x, T high) {
        int* counts = allocate<int>(256);
        return run(counts, 256, [&](void* storage, size_t& bytes) {
            return cub::DeviceHistogram::HistogramEven(storage, bytes, x, counts, 257, (T) 0, high, n, stream);
        });
    }

    template <class T> std::string sort(const T* keys) {
        T* sorted = allocate<T>(n);
        return run(sorted, n, [&](void* storage, size_t& bytes) {
            return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, sorted, n, 0, (int) sizeof(T) * 8, stream);
        });
    }

    template <class T> std::string sortByInts(const T* values) {
        const int* keys = input<int>(Ints());
        int* sortedKeys = allocate<int>(n);
        T* sorted = allocate<T>(n);
        return run(sorted, n, [&](void* storage, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sortedKeys, values, sorted, n, 0, 32, stream);
        });
    }
};

std::string Request::answer(const std::string& operation) {
    const float* x = input<float>(Floats());
    if (operation == "sum_ints") {
        return sum<i64>(input<int>(Below{16}));
    } else if (operation == "sum_floats") {
        return sum<double>(x);
    } else if (operation == "chain") {
        double* total = allocate<double>(1);
        return run(total, 1, [&](void* storage, size_t& bytes) {
            return cub::DeviceReduce::TransformReduce(storage, bytes, x, total, n, Plus(), KeptSquare(), 0.0, stream);
        });
    } else if (operation == "min") {
        float* least = allocate<float>(1);
        return run(least, 1, [&](void* storage, size_t& bytes) {
            return cub::DeviceReduce::Min(storage, bytes, x, least, n, stream);
        });
    } else if (operation == "index_of_min") {
        float* least = allocate<float>(1);
        i64* index = allocate<i64>(1);
        return run(index, 1, [&](void* storage, size_t& bytes) {
            return cub::DeviceReduce::ArgMin(storage, bytes, x, least, index, n, stream);
        });
    } else if (operation == "scan_ints") {
        return scan(input<int>(Below{16}));
    } else if (operation == "scan_floats") {
        return scan(x);
    } else if (operation == "filter") {
        float* kept = allocate<float>(n);
        int* count = allocate<int>(1);
        return run(kept, n, [&](void* storage, size_t& bytes) {
            return cub::DeviceSelect::If(storage, bytes, x, kept, count, n, IsKept(), stream);
        }, count);
    } else if (operation == "histogram_ints") {
        return histogram(input<int>(Below{256}), 256);
    } else if (operation == "histogram_floats") {
        return histogram(x, 1.0f);
    } else if (operation == "sort_ints") {
        return sort(input<int>(Ints()));
    } else if (operation == "sort_floats") {
        return sort(x);
    } else if (operation == "sort_longs") {
        return sort(input<i64>(Longs()));
    } else if (operation == "sort_pairs") {
        return sortByInts(x);
    } else if (operation == "sorted_indexes") {
        return sortByInts(input<i64>(Indexes()));
    }
    throw std::invalid_argument("CUB has no turn for " + operation);
}

int main() {
    try {
        cudaStream_t stream;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        // The pool keeps its memory from one request to the next.
        cudaMemPool_t pool;
        unsigned long long all = ~0ULL;
        check(cudaDeviceGetDefaultMemPool(&pool, 0));
        check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
        std::cout << "ok" << std::endl;
        std::string operation;
        for (int length, calls; std::cin >> operation >> length >> calls;) {
            std::string answer = Request(stream, length, calls).answer(operation);
            std::cout << "ok " << answer << std::endl;
        }
    } catch (const std::exception& error) {
        std::cout << "failed " << error.what() << std::endl;
        return 1;
    }
}
