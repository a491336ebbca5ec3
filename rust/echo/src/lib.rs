//! Stands in for every NVIDIA library in the marshalling tests. Each export hands its name and arguments to a Java
//! listener, which can read and write the memory behind them while the call lasts.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;

/// The bridge's trampoline for log callbacks, which carries three numbers: here a count, the arguments and the name.
type Listener = extern "system" fn(id: usize, count: c_int, arguments: *mut u64, name: *const u8);

static LISTENER: OnceLock<(Listener, usize)> = OnceLock::new();

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_marshalling_Echo_install(
    _: *mut c_void,
    _: *mut c_void,
    listener: i64,
    id: i32,
) {
    // SAFETY: Java passes the address of the trampoline.
    LISTENER.get_or_init(|| (unsafe { std::mem::transmute::<usize, Listener>(listener as usize) }, id as usize));
}

/// The first word is for the result.
fn report(name: &CStr, words: &mut [u64]) -> u64 {
    if let Some((listener, id)) = LISTENER.get() {
        listener(*id, words.len() as c_int, words.as_mut_ptr(), name.as_ptr().cast());
    }
    words[0]
}

/// A value as one word: a number's bits without sign extension, or a struct's address.
trait Argument {
    fn word(&self) -> u64;
}

trait Outcome {
    fn from_word(word: u64) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $bits:ty),*) => {$(
        impl Argument for $number {
            fn word(&self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()) as u64
            }
        }

        impl Outcome for $number {
            fn from_word(word: u64) -> Self {
                Self::from_ne_bytes((word as $bits).to_ne_bytes())
            }
        }
    )*};
}

numbers!(u8: u8, u16: u16, i32: u32, i64: u64, usize: usize, f32: u32, f64: u64);

impl Outcome for () {
    fn from_word(_: u64) {}
}

mod entry {
    #[repr(C)]
    pub struct ByValue<Fields>(Fields);

    #[repr(C, align(16))]
    pub struct DoubleComplex([f64; 2]);
}

impl<Fields> Argument for entry::ByValue<Fields> {
    fn word(&self) -> u64 {
        std::ptr::from_ref(self) as usize as u64
    }
}

/// The listener gives the address of a struct that is returned.
impl<Fields> Outcome for entry::ByValue<Fields> {
    fn from_word(word: u64) -> Self {
        // SAFETY: the test keeps a struct of plain numbers at that address until the call has returned.
        unsafe { (word as usize as *const Self).as_ref().map_or(std::mem::zeroed(), |it| std::ptr::read(it)) }
    }
}

macro_rules! export {
    ($function:ident, $name:literal, $parameters:tt => $result:ty) => {
        export!($function, $name, $parameters -> $result);
    };
    ($function:ident, $name:literal, ($($parameter:ident: $c:ty),*) -> $result:ty) => {
        #[unsafe(no_mangle)]
        #[allow(non_snake_case, clippy::unused_unit)]
        extern "system" fn $function($($parameter: $c),*) -> $result {
            crate::Outcome::from_word(crate::report($name, &mut [0, $(crate::Argument::word(&$parameter)),*]))
        }
    };
}

#[rustfmt::skip]
#[path = "generated/exports.rs"]
mod exports;
