// The small parts of <utility>, <algorithm> and <array>. NVRTC has std::move, std::forward and std::initializer_list.
#ifndef FERRULE_STD_UTILITY
#define FERRULE_STD_UTILITY

#include <ferrule-std/type_traits.h>

namespace std {
template <class T> __device__ constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> __device__ constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }

template <class T> __device__ constexpr const T &clamp(const T &value, const T &low, const T &high) {
    return value < low ? low : high < value ? high : value;
}

template <class T> __device__ void swap(T &a, T &b) {
    T former = static_cast<T &&>(a);
    a = static_cast<T &&>(b);
    b = static_cast<T &&>(former);
}

template <class A, class B> struct pair {
    typedef A first_type;
    typedef B second_type;
    A first;
    B second;
    __device__ constexpr pair() : first(), second() {}
    __device__ constexpr pair(const A &a, const B &b) : first(a), second(b) {}
    template <class C, class D> __device__ constexpr pair(const pair<C, D> &it) : first(it.first), second(it.second) {}
    __device__ constexpr bool operator==(const pair &it) const { return first == it.first && second == it.second; }
    __device__ constexpr bool operator!=(const pair &it) const { return !(*this == it); }
    __device__ constexpr bool operator<(const pair &it) const {
        return first < it.first || (!(it.first < first) && second < it.second);
    }
};

template <class A, class B> __device__ constexpr pair<A, B> make_pair(A a, B b) { return pair<A, B>(a, b); }

template <class T, size_t N> struct array {
    typedef T value_type;
    T elements[N > 0 ? N : 1];
    __device__ constexpr size_t size() const { return N; }
    __device__ T &operator[](size_t index) { return elements[index]; }
    __device__ constexpr const T &operator[](size_t index) const { return elements[index]; }
    __device__ T *data() { return elements; }
    __device__ constexpr const T *data() const { return elements; }
    __device__ T *begin() { return elements; }
    __device__ constexpr const T *begin() const { return elements; }
    __device__ T *end() { return elements + N; }
    __device__ constexpr const T *end() const { return elements + N; }
    __device__ void fill(const T &value) { for (T &element : *this) element = value; }
};
}
#endif
