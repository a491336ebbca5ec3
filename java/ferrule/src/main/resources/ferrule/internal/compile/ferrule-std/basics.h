// What device code can use of the C library. NVRTC has printf, malloc, free, memcpy, memset, assert and clock built in.
#ifndef FERRULE_STD_BASICS
#define FERRULE_STD_BASICS

#ifndef offsetof
#define offsetof(type, member) ((size_t) __INTADDR__(&((type *) 0)->member))
#endif
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

__device__ inline size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

__device__ inline int strncmp(const char *a, const char *b, size_t most) {
    for (; most > 0; most--, a++, b++) {
        if (*a != *b || !*a) return (unsigned char) *a - (unsigned char) *b;
    }
    return 0;
}

__device__ inline int strcmp(const char *a, const char *b) { return strncmp(a, b, (size_t) -1); }

__device__ inline int memcmp(const void *a, const void *b, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        int difference = ((const unsigned char *) a)[i] - ((const unsigned char *) b)[i];
        if (difference) return difference;
    }
    return 0;
}

namespace std {
using ::size_t; using ::ptrdiff_t; using ::clock_t; using ::clock;
using ::printf; using ::malloc; using ::free; using ::abs; using ::labs; using ::llabs;
using ::memcpy; using ::memset; using ::memcmp; using ::strlen; using ::strcmp; using ::strncmp;
#if __cplusplus >= 201103L
typedef decltype(nullptr) nullptr_t;
#endif
}
#endif
