// Lets a C++ compiler compare what the generator believes of a function with its declaration in NVIDIA's header.

// A number, a handle or an address of N bytes, which travels in integer registers.
template <int N> struct Bits;
// The same, as wide as a pointer.
using Word = Bits<sizeof(void *)>;
// A struct of N bytes that is passed by value.
template <int N> struct Aggregate;
// A pointer to elements of N bytes, or of any size for 0. One that Ferrule reads results from must not be const.
template <int N, bool Written> struct To;

template <class T> constexpr int size_of = sizeof(T);
template <> constexpr int size_of<void> = 1;
template <> constexpr int size_of<const void> = 1;

template <class T> constexpr bool is_const = false;
template <class T> constexpr bool is_const<const T> = true;

template <class T> constexpr bool is_real = false;
template <> constexpr bool is_real<float> = true;
template <> constexpr bool is_real<double> = true;

template <class Expected, class Declared> constexpr bool fits = false;
template <> constexpr bool fits<void, void> = true;
template <> constexpr bool fits<float, float> = true;
template <> constexpr bool fits<double, double> = true;
template <int N, class T> constexpr bool fits<Bits<N>, T> = size_of<T> == N && !is_real<T> && !__is_class(T);
template <int N, class T> constexpr bool fits<Aggregate<N>, T> = size_of<T> == N && __is_class(T);
template <int N, bool Written, class T>
constexpr bool fits<To<N, Written>, T *> = size_of<T> == N && !(Written && is_const<T>);
template <bool Written, class T> constexpr bool fits<To<0, Written>, T *> = !(Written && is_const<T>);

template <class Result, class... Expected> struct Signature {
    template <class R, class... Declared> static constexpr bool of(R (*)(Declared...)) {
        if constexpr (sizeof...(Declared) == sizeof...(Expected)) {
            return fits<Result, R> && (fits<Expected, Declared> && ...);
        }
        return false;
    }
};

#define FUNCTION(name, ...) static_assert(Signature<__VA_ARGS__>::of(name), "signature of " #name)

// The comparison itself must notice each kind of difference.
int specimen(const float *, long long);
FUNCTION(specimen, Bits<4>, To<4, false>, Bits<8>);
static_assert(!Signature<Bits<4>, To<4, true>, Bits<8>>::of(specimen), "const");
static_assert(!Signature<Bits<4>, To<8, false>, Bits<8>>::of(specimen), "element");
static_assert(!Signature<Bits<4>, To<4, false>, Bits<4>>::of(specimen), "width");
static_assert(!Signature<Bits<4>, To<4, false>, double>::of(specimen), "register");
static_assert(!Signature<Bits<4>, To<4, false>>::of(specimen), "count");
static_assert(!Signature<void, To<4, false>, Bits<8>>::of(specimen), "result");

// NVIDIA's headers are read as C, because for C++ they add overloads. Those of the system must come before that.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma GCC diagnostic ignored "-Wbuiltin-macro-redefined"
#undef __cplusplus
// It is built into C++, so stddef.h must not define it.
#define _WCHAR_T
