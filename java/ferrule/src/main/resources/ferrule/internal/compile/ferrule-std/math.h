// NVRTC has the functions of <math.h> built in, but not its constants, its namespace or its overloads for integers.
#ifndef FERRULE_STD_MATH
#define FERRULE_STD_MATH

#include <ferrule-std/basics.h>

#ifndef INFINITY
#define INFINITY __INFINITY__
#endif
#ifndef NAN
#define NAN __NAN__
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double) __INFINITY__)
#endif
#ifndef HUGE_VALF
#define HUGE_VALF __INFINITY__
#endif
#ifndef M_PI
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#endif

// As in C++11, an integer or a mix of types is computed as a double. An exact overload wins over these templates.
namespace ferrule_std {
template <class T> struct Number {};
#define FERRULE_NUMBER(type) template <> struct Number<type> { typedef double Result; };
FERRULE_NUMBER(bool) FERRULE_NUMBER(char) FERRULE_NUMBER(signed char) FERRULE_NUMBER(unsigned char)
FERRULE_NUMBER(short) FERRULE_NUMBER(unsigned short) FERRULE_NUMBER(int) FERRULE_NUMBER(unsigned) FERRULE_NUMBER(long)
FERRULE_NUMBER(unsigned long) FERRULE_NUMBER(long long) FERRULE_NUMBER(unsigned long long) FERRULE_NUMBER(float)
FERRULE_NUMBER(double)
template <class A, class B> struct Second { typedef B Result; };
}

#define FERRULE_NAMED(name) namespace std { using ::name; using ::name##f; }
#define FERRULE_UNARY(name) \
    template <class A> __device__ inline typename ferrule_std::Number<A>::Result name(A a) { \
        return name((double) a); \
    } \
    FERRULE_NAMED(name)
#define FERRULE_BINARY(name) \
    template <class A, class B> __device__ inline typename ferrule_std::Second< \
            typename ferrule_std::Number<A>::Result, typename ferrule_std::Number<B>::Result>::Result name(A a, B b) { \
        return name((double) a, (double) b); \
    } \
    FERRULE_NAMED(name)
FERRULE_UNARY(acos) FERRULE_UNARY(acosh) FERRULE_UNARY(asin) FERRULE_UNARY(asinh) FERRULE_UNARY(atan)
FERRULE_UNARY(atanh) FERRULE_UNARY(cbrt) FERRULE_UNARY(ceil) FERRULE_UNARY(cos) FERRULE_UNARY(cosh) FERRULE_UNARY(erf)
FERRULE_UNARY(erfc) FERRULE_UNARY(exp) FERRULE_UNARY(exp2) FERRULE_UNARY(expm1) FERRULE_UNARY(fabs)
FERRULE_UNARY(floor) FERRULE_UNARY(lgamma) FERRULE_UNARY(log) FERRULE_UNARY(log10) FERRULE_UNARY(log1p)
FERRULE_UNARY(log2) FERRULE_UNARY(logb) FERRULE_UNARY(nearbyint) FERRULE_UNARY(rint) FERRULE_UNARY(round)
FERRULE_UNARY(sin) FERRULE_UNARY(sinh) FERRULE_UNARY(sqrt) FERRULE_UNARY(tan) FERRULE_UNARY(tanh)
FERRULE_UNARY(tgamma) FERRULE_UNARY(trunc)
FERRULE_BINARY(atan2) FERRULE_BINARY(copysign) FERRULE_BINARY(fdim) FERRULE_BINARY(fmax) FERRULE_BINARY(fmin)
FERRULE_BINARY(fmod) FERRULE_BINARY(hypot) FERRULE_BINARY(nextafter) FERRULE_BINARY(pow) FERRULE_BINARY(remainder)
FERRULE_NAMED(fma) FERRULE_NAMED(frexp) FERRULE_NAMED(ilogb) FERRULE_NAMED(ldexp) FERRULE_NAMED(llrint)
FERRULE_NAMED(llround) FERRULE_NAMED(lrint) FERRULE_NAMED(lround) FERRULE_NAMED(modf) FERRULE_NAMED(remquo)
FERRULE_NAMED(scalbln) FERRULE_NAMED(scalbn) FERRULE_NAMED(nan)
#undef FERRULE_NUMBER
#undef FERRULE_NAMED
#undef FERRULE_UNARY
#undef FERRULE_BINARY

namespace std { using ::isfinite; using ::isinf; using ::isnan; using ::signbit; }
#endif
