// The type traits that kernels commonly use.
#ifndef FERRULE_STD_TYPE_TRAITS
#define FERRULE_STD_TYPE_TRAITS

#include <ferrule-std/basics.h>

namespace std {
template <class T, T Value> struct integral_constant {
    static constexpr T value = Value;
    typedef T value_type;
    typedef integral_constant type;
    __device__ constexpr operator T() const noexcept { return Value; }
    __device__ constexpr T operator()() const noexcept { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class...> using void_t = void;
template <class T> __device__ T &&declval() noexcept;

template <bool Condition, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Condition, class T = void> using enable_if_t = typename enable_if<Condition, T>::type;
template <bool Condition, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool Condition, class A, class B> using conditional_t = typename conditional<Condition, A, B>::type;

#define FERRULE_CHANGE(name, ...) \
    template <class T> struct name { typedef __VA_ARGS__ type; }; \
    template <class T> using name##_t = typename name<T>::type;
FERRULE_CHANGE(remove_const, T)
template <class T> struct remove_const<const T> { typedef T type; };
FERRULE_CHANGE(remove_volatile, T)
template <class T> struct remove_volatile<volatile T> { typedef T type; };
FERRULE_CHANGE(remove_cv, remove_const_t<remove_volatile_t<T>>)
FERRULE_CHANGE(remove_reference, T)
template <class T> struct remove_reference<T &> { typedef T type; };
template <class T> struct remove_reference<T &&> { typedef T type; };
FERRULE_CHANGE(remove_cvref, remove_cv_t<remove_reference_t<T>>)
FERRULE_CHANGE(remove_pointer, T)
template <class T> struct remove_pointer<T *> { typedef T type; };
template <class T> struct remove_pointer<T *const> { typedef T type; };
FERRULE_CHANGE(add_const, const T)
FERRULE_CHANGE(add_pointer, remove_reference_t<T> *)
FERRULE_CHANGE(underlying_type, __underlying_type(T))
}

namespace ferrule_std {
template <class T> struct Decayed { typedef std::remove_cv_t<T> type; };
template <class T> struct Decayed<T[]> { typedef T *type; };
template <class T, size_t N> struct Decayed<T[N]> { typedef T *type; };
template <class R, class... P> struct Decayed<R(P...)> { typedef R (*type)(P...); };

template <class T, class... Others> struct IsOneOf : std::false_type {};
template <class T, class First, class... Others> struct IsOneOf<T, First, Others...> : IsOneOf<T, Others...> {};
template <class T, class... Others> struct IsOneOf<T, T, Others...> : std::true_type {};

template <class T> struct Signs {};
#define FERRULE_SIGNS(type) \
    template <> struct Signs<signed type> { typedef signed type Signed; typedef unsigned type Unsigned; }; \
    template <> struct Signs<unsigned type> : Signs<signed type> {};
FERRULE_SIGNS(char) FERRULE_SIGNS(short) FERRULE_SIGNS(int) FERRULE_SIGNS(long) FERRULE_SIGNS(long long)
template <> struct Signs<char> : Signs<signed char> {};
template <class T> struct Signs<const T> {
    typedef const typename Signs<T>::Signed Signed;
    typedef const typename Signs<T>::Unsigned Unsigned;
};

template <class T, bool IsNumber> struct IsSigned : std::false_type {};
template <class T> struct IsSigned<T, true> : std::bool_constant<(T(-1) < T(1))> {};

template <class To> __device__ std::true_type takes(To);
template <class To> __device__ std::false_type takes(...);
}

namespace std {
FERRULE_CHANGE(decay, typename ferrule_std::Decayed<remove_reference_t<T>>::type)
FERRULE_CHANGE(make_signed, typename ferrule_std::Signs<T>::Signed)
FERRULE_CHANGE(make_unsigned, typename ferrule_std::Signs<T>::Unsigned)

template <class T, class... Others> struct common_type { typedef decay_t<T> type; };
template <class A, class B, class... Others> struct common_type<A, B, Others...>
        : common_type<decltype(true ? declval<A>() : declval<B>()), Others...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

#if __cplusplus >= 201402L
#define FERRULE_SHORT(name) template <class... T> constexpr bool name##_v = name<T...>::value;
#else
#define FERRULE_SHORT(name)
#endif
#define FERRULE_TEST(name, ...) template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; FERRULE_SHORT(name)
#define FERRULE_RELATION(name, ...) \
    template <class A, class B> struct name : bool_constant<(__VA_ARGS__)> {}; FERRULE_SHORT(name)
FERRULE_RELATION(is_same, ferrule_std::IsOneOf<A, B>::value)
FERRULE_RELATION(is_base_of, __is_base_of(A, B))
FERRULE_RELATION(is_convertible, decltype(ferrule_std::takes<B>(declval<A>()))::value)
FERRULE_TEST(is_void, is_same<remove_cv_t<T>, void>::value)
FERRULE_TEST(is_const, !is_same<remove_const_t<T>, T>::value)
FERRULE_TEST(is_reference, !is_same<remove_reference_t<T>, T>::value)
FERRULE_TEST(is_pointer, !is_same<remove_pointer_t<remove_cv_t<T>>, remove_cv_t<T>>::value)
FERRULE_TEST(is_integral, ferrule_std::IsOneOf<remove_cv_t<T>, bool, char, signed char, unsigned char, wchar_t,
        char16_t, char32_t, short, unsigned short, int, unsigned, long, unsigned long, long long,
        unsigned long long>::value)
FERRULE_TEST(is_floating_point, ferrule_std::IsOneOf<remove_cv_t<T>, float, double, long double>::value)
FERRULE_TEST(is_arithmetic, is_integral<T>::value || is_floating_point<T>::value)
FERRULE_TEST(is_signed, ferrule_std::IsSigned<T, is_arithmetic<T>::value>::value)
FERRULE_TEST(is_unsigned, is_arithmetic<T>::value && !is_signed<T>::value)
FERRULE_TEST(is_enum, __is_enum(T))
FERRULE_TEST(is_class, __is_class(T))
FERRULE_TEST(is_empty, __is_empty(T))
FERRULE_TEST(is_standard_layout, __is_standard_layout(T))
FERRULE_TEST(is_trivially_copyable, __is_trivially_copyable(T))
}

#undef FERRULE_CHANGE
#undef FERRULE_SIGNS
#undef FERRULE_SHORT
#undef FERRULE_TEST
#undef FERRULE_RELATION
#endif
