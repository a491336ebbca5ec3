// std::numeric_limits for the built-in types.
#ifndef FERRULE_STD_NUMERIC_LIMITS
#define FERRULE_STD_NUMERIC_LIMITS

#include <ferrule-std/basics.h>
#include <ferrule-std/ranges.h>

#define FERRULE_VALUE(name, value) __device__ static constexpr T name() noexcept { return value; }

namespace ferrule_std {
template <class T> struct IntegerLimits {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_signed = T(-1) < T(1);
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
    static constexpr int radix = 2, digits = T(2) == T(1) ? 1 : 8 * sizeof(T) - is_signed, digits10 = digits * 3 / 10;
    FERRULE_VALUE(max, T(~0ULL >> (64 - digits)))
    FERRULE_VALUE(min, T(is_signed ? ~0ULL << (digits & 63) : 0))
    FERRULE_VALUE(lowest, min())
    FERRULE_VALUE(epsilon, 0)
    FERRULE_VALUE(infinity, 0)
    FERRULE_VALUE(quiet_NaN, 0)
};
}

namespace std {
template <class T> struct numeric_limits { static constexpr bool is_specialized = false; };
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define FERRULE_INTEGER(type) template <> struct numeric_limits<type> : ferrule_std::IntegerLimits<type> {};
FERRULE_INTEGER(bool) FERRULE_INTEGER(char) FERRULE_INTEGER(signed char) FERRULE_INTEGER(unsigned char)
FERRULE_INTEGER(short) FERRULE_INTEGER(unsigned short) FERRULE_INTEGER(int) FERRULE_INTEGER(unsigned)
FERRULE_INTEGER(long) FERRULE_INTEGER(unsigned long) FERRULE_INTEGER(long long) FERRULE_INTEGER(unsigned long long)

#define FERRULE_FLOATING(type, prefix, decimals) \
    template <> struct numeric_limits<type> { \
        typedef type T; \
        static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true; \
        static constexpr int radix = 2, digits = prefix##_MANT_DIG, digits10 = prefix##_DIG, max_digits10 = decimals; \
        static constexpr int min_exponent = prefix##_MIN_EXP, max_exponent = prefix##_MAX_EXP; \
        FERRULE_VALUE(max, prefix##_MAX) \
        FERRULE_VALUE(min, prefix##_MIN) \
        FERRULE_VALUE(lowest, -prefix##_MAX) \
        FERRULE_VALUE(epsilon, prefix##_EPSILON) \
        FERRULE_VALUE(denorm_min, prefix##_TRUE_MIN) \
        FERRULE_VALUE(infinity, __INFINITY__) \
        FERRULE_VALUE(quiet_NaN, __NAN__) \
    };
FERRULE_FLOATING(float, FLT, 9)
FERRULE_FLOATING(double, DBL, 17)
}

#undef FERRULE_VALUE
#undef FERRULE_INTEGER
#undef FERRULE_FLOATING
#endif
