// Integers of known width. The types are those of <cuda/std/cstdint>, so that the two can be mixed.
#ifndef FERRULE_STD_INTEGERS
#define FERRULE_STD_INTEGERS

#include <ferrule-std/basics.h>

#define FERRULE_INTEGERS(name, type) \
    typedef signed type name##_t; typedef unsigned type u##name##_t; \
    namespace std { using ::name##_t; using ::u##name##_t; }
#define FERRULE_WIDTH(bits, type) \
    FERRULE_INTEGERS(int##bits, type) FERRULE_INTEGERS(int_least##bits, type) FERRULE_INTEGERS(int_fast##bits, type)
FERRULE_WIDTH(8, char)
FERRULE_WIDTH(16, short)
FERRULE_WIDTH(32, int)
FERRULE_WIDTH(64, long long)
FERRULE_INTEGERS(intptr, long long)
FERRULE_INTEGERS(intmax, long long)
#undef FERRULE_WIDTH
#undef FERRULE_INTEGERS

#ifndef INT32_MAX
#define INT8_MIN (-INT8_MAX - 1)
#define INT8_MAX 0x7f
#define UINT8_MAX 0xff
#define INT16_MIN (-INT16_MAX - 1)
#define INT16_MAX 0x7fff
#define UINT16_MAX 0xffff
#define INT32_MIN (-INT32_MAX - 1)
#define INT32_MAX 0x7fffffff
#define UINT32_MAX 0xffffffffU
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 0x7fffffffffffffffLL
#define UINT64_MAX 0xffffffffffffffffULL
#define INTPTR_MIN INT64_MIN
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define INTMAX_MIN INT64_MIN
#define INTMAX_MAX INT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define PTRDIFF_MAX INT64_MAX
#define SIZE_MAX UINT64_MAX
#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#define INTMAX_C(value) value##LL
#define UINTMAX_C(value) value##ULL
#endif

#define PRId32 "d"
#define PRId64 "lld"
#define PRIi32 "i"
#define PRIi64 "lli"
#define PRIu32 "u"
#define PRIu64 "llu"
#define PRIx32 "x"
#define PRIx64 "llx"
#define PRIX32 "X"
#define PRIX64 "llX"
#endif
