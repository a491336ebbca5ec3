// Uses a little of each header that Ferrule supplies. The answer is the line of the first check that fails, or 0.
#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <limits>
#include <type_traits>
#include <utility>
#include <cuda.h>
#include <cuda_runtime.h>
#include "device_launch_parameters.h"

#define CHECK(...) if (!(__VA_ARGS__)) return __LINE__
#define SAME(...) static_assert(std::is_same<__VA_ARGS__>::value, #__VA_ARGS__)

struct Padded { char a; double b; };
struct Derived : Padded {};
enum class Small : uint8_t {};

static_assert(sizeof(int8_t) == 1 && sizeof(uint16_t) == 2 && sizeof(std::int32_t) == 4 && sizeof(uint64_t) == 8, "");
static_assert(sizeof(uintptr_t) == sizeof(void *) && SIZE_MAX == (size_t) -1, "");
#ifndef CUB_VERSION
static_assert(offsetof(Padded, b) == 8, "CCCL has an offsetof of its own, which is no constant");
#endif
static_assert(INT8_MIN == -128 && UINT16_MAX == 65535 && INT32_MIN == -2147483648LL && UINT64_MAX == ~0ULL, "");
static_assert(INT_MAX == 2147483647 && LLONG_MIN == INT64_MIN && ULONG_MAX == ~0UL && UINT64_C(1) << 63 > 0, "");
static_assert(std::numeric_limits<int>::min() == INT_MIN && std::numeric_limits<uint64_t>::max() == UINT64_MAX, "");
static_assert(std::numeric_limits<int8_t>::lowest() == -128 && std::numeric_limits<bool>::max(), "");
static_assert(std::numeric_limits<long long>::digits10 == 18 && std::numeric_limits<unsigned>::digits == 32, "");
static_assert(std::is_integral<const long>::value && !std::is_integral<float>::value, "");
static_assert(std::is_signed<float>::value && std::is_unsigned<bool>::value && !std::is_signed<Padded>::value, "");
static_assert(std::is_pointer<int *const>::value && !std::is_const<const int *>::value, "");
static_assert(std::is_convertible<Derived *, Padded *>::value && !std::is_convertible<Small, int>::value, "");
static_assert(std::is_base_of<Padded, Derived>::value && std::is_enum<Small>::value, "");
SAME(std::decay_t<const int (&)[3]>, const int *);
SAME(std::make_unsigned_t<char>, unsigned char);
SAME(std::common_type_t<int, float, char>, float);
SAME(std::conditional_t<false, int, std::underlying_type_t<Small>>, uint8_t);

__device__ int check(int one) {
    CHECK(__float_as_int(FLT_MAX) == 0x7f7fffff && __float_as_int(FLT_MIN) == 0x00800000);
    CHECK(__float_as_int(FLT_EPSILON) == 0x34000000 && __float_as_int(INFINITY) == 0x7f800000);
    CHECK(__double_as_longlong(DBL_MAX) == 0x7fefffffffffffffLL && __double_as_longlong(DBL_MIN) == 1LL << 52);
    CHECK(DBL_EPSILON == 1.0 / (1LL << 52) && __double_as_longlong(std::numeric_limits<double>::denorm_min()) == 1);
    CHECK(std::isnan(NAN * one) && std::isinf(std::numeric_limits<double>::infinity() * one) && HUGE_VAL > DBL_MAX);
    CHECK(__double_as_longlong(M_PI) == 0x400921fb54442d18LL && fabs(M_SQRT2 * M_SQRT1_2 * M_LN2 * M_LOG2E - 1) < 1e-15);
    CHECK(fabs(M_LN10 * M_LOG10E * M_PI_2 * M_2_PI * M_PI * M_1_PI * M_2_SQRTPI * M_2_SQRTPI * M_PI_4 - 1) < 1e-14);
    CHECK(std::sqrt(9 * one) == 3 && std::fmin(2.f * one, 1.5) == 1.5 && std::abs(-2.5f * one) == 2.5f);
    CHECK(fabs(pow(2 * one, 3) - 8) < 1e-12 && sizeof(std::sqrt(2.f)) == 4 && sizeof(std::floor(one)) == 8);
    char text[4] = {'a', 'b', char('b' + one), 0};
    CHECK(strlen(text) == 3 && std::strcmp(text, "abc") == 0 && strcmp(text, "ab") > 0 && memcmp(text, "abd", 3) < 0);
    std::array<int, 3> three = {{3, one, 2}};
    std::swap(three[0], three[1]);
    CHECK(three.size() == 3 && *three.begin() == 1 && std::make_pair(one, 2) < std::make_pair(1, three[1]));
    CHECK(std::min(one, 2) == 1 && std::max(one, 2) == 2 && std::clamp(5, 0, one) == 1 && min(one, 0) == 0);
    return 0;
}

extern "C" __global__ void answer(int *out) { *out = check(blockDim.x); }
