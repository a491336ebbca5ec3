//! The native half of Ferrule. It links no NVIDIA library, so it loads on any machine and Java can always say what
//! is missing.

mod arrays;
mod boundary;
mod callbacks;
mod digest;
mod shortcuts;
#[macro_use]
mod entry;
mod generated;
mod library;
mod loader;
mod logging;
mod memory;
mod pages;
mod reflection;
mod residence;
mod staging;
mod translate;
mod upcall;
mod version;
mod waiting;

use std::ffi::c_void;

use jni::JavaVM;
use jni::sys::{JNI_VERSION_1_8, jint};

/// Touches no Java class: Java has yet to check that both halves come from one build.
#[unsafe(no_mangle)]
extern "system" fn JNI_OnLoad(vm: JavaVM, _reserved: *mut c_void) -> jint {
    boundary::remember_java_vm(vm);
    JNI_VERSION_1_8
}
