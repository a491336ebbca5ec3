//! What each generated entry is made of: Java's numbers in, one C call, a number out.

use jni::sys::{jbyte, jint, jlong, jshort};

/// A C parameter or result, and the Java primitive that carries it.
pub trait Carried: Sized {
    type Java: Default;

    /// # Safety
    /// For a struct, `value` must be the address of one.
    unsafe fn from_java(value: Self::Java) -> Self;
}

pub trait Returned: Carried {
    fn into_java(self) -> Self::Java;
}

macro_rules! scalars {
    ($($c:ty: $java:ty),*) => {$(
        impl Carried for $c {
            type Java = $java;

            #[inline]
            unsafe fn from_java(value: $java) -> Self {
                value as Self
            }
        }

        impl Returned for $c {
            #[inline]
            fn into_java(self) -> $java {
                self as $java
            }
        }
    )*};
}

scalars!(u8: jbyte, u16: jshort, i32: jint, i64: jlong, usize: jlong, f32: f32, f64: f64);

impl Carried for () {
    type Java = ();

    unsafe fn from_java((): ()) {}
}

impl Returned for () {
    fn into_java(self) {}
}

/// A struct that C takes by value, and Java gives by address.
#[repr(C)]
pub struct ByValue<Fields>(Fields);

#[repr(C, align(16))]
pub struct DoubleComplex([f64; 2]);

impl<Fields> Carried for ByValue<Fields> {
    type Java = jlong;

    unsafe fn from_java(address: jlong) -> Self {
        // SAFETY: the caller's promise.
        unsafe { (address as usize as *const Self).read_unaligned() }
    }
}

/// Defines the JNI function `$entry`, which calls the export `$name`. Nothing in it can panic, so it needs no guard.
macro_rules! entry {
    ($entry:ident, $library:ident, $name:literal, $since:literal, ($($parameter:ident: $c:ty),*) -> $result:ty) => {
        #[unsafe(no_mangle)]
        #[allow(non_snake_case)]
        unsafe extern "system" fn $entry(
            env: *mut jni::sys::JNIEnv,
            _class: jni::sys::jclass,
            $($parameter: <$c as $crate::entry::Carried>::Java),*
        ) -> <$result as $crate::entry::Carried>::Java {
            use $crate::library::{Library, Symbol};
            static SYMBOL: Symbol = Symbol::new(Library::$library, $name, $since);
            // SAFETY: `env` is the calling thread's. The export has the signature that its header declares, and the
            // Java caller has checked every pointer that it passes.
            unsafe {
                let Some(address) = SYMBOL.require(env) else { return Default::default() };
                let function: unsafe extern "system" fn($($c),*) -> $result = std::mem::transmute(address);
                $crate::entry::Returned::into_java(function($($crate::entry::Carried::from_java($parameter)),*))
            }
        }
    };
}

/// Defines the JNI function `$entry`, which calls any function of this signature by its address.
/// A result after `=>` is a struct, and goes to an address that Java passes last.
macro_rules! shared_entry {
    ($entry:ident, ($($parameter:ident: $c:ty),*) => $result:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $entry(
            _env: *mut jni::sys::JNIEnv,
            _class: jni::sys::jclass,
            address: jni::sys::jlong,
            $($parameter: <$c as $crate::entry::Carried>::Java,)*
            result_at: jni::sys::jlong,
        ) {
            // SAFETY: as below, and the Java caller has made room for the result.
            unsafe {
                let function: unsafe extern "system" fn($($c),*) -> $result = std::mem::transmute(address as usize);
                let result = function($($crate::entry::Carried::from_java($parameter)),*);
                (result_at as usize as *mut $result).write_unaligned(result);
            }
        }
    };
    ($entry:ident, ($($parameter:ident: $c:ty),*) -> $result:ty) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $entry(
            _env: *mut jni::sys::JNIEnv,
            _class: jni::sys::jclass,
            address: jni::sys::jlong,
            $($parameter: <$c as $crate::entry::Carried>::Java),*
        ) -> <$result as $crate::entry::Carried>::Java {
            // SAFETY: the generated Java caller has resolved an export whose header declares this signature, in a
            // library that stays open, and has checked every pointer that it passes.
            unsafe {
                let function: unsafe extern "system" fn($($c),*) -> $result = std::mem::transmute(address as usize);
                $crate::entry::Returned::into_java(function($($crate::entry::Carried::from_java($parameter)),*))
            }
        }
    };
}
