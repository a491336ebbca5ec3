//! The pointer utilities behind `ferrule.internal.core.NativeMemory`. Java checks every extent before it calls these.

use std::alloc::{self, Layout};
use std::ffi::CStr;
use std::ptr;

use jni::JNIEnv;
use jni::objects::{JByteArray, JByteBuffer, JClass, JString};
use jni::sys::{jarray, jboolean, jint, jlong};

use crate::arrays::{Access, Direction, Element, Host, Stores};
use crate::boundary::{Error, guard};
use crate::pages::advise_huge_pages;

/// How much of an array one JNI call moves; the collector waits for that long.
const PIECE: usize = 1 << 20;

fn layout(bytes: jlong) -> Option<Layout> {
    // An alignment that `calloc` gives by itself leaves the pages of a large block untouched.
    Layout::from_size_align(usize::try_from(bytes).ok()?.max(1), 8).ok()
}

fn pointer(address: jlong) -> *mut u8 {
    address as usize as *mut u8
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_core_NativeMemory_allocate(mut env: JNIEnv, _: JClass, bytes: jlong) -> jlong {
    guard(&mut env, |_| {
        // SAFETY: the layout is never empty.
        let block = layout(bytes).map_or(ptr::null_mut(), |layout| unsafe { alloc::alloc_zeroed(layout) });
        if block.is_null() {
            return Err(Error::out_of_memory(format!("no native memory for {bytes} bytes of a call's arguments")));
        }
        advise_huge_pages(block, bytes as usize);
        Ok(block as usize as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_core_NativeMemory_free(
    _: JNIEnv,
    _: JClass,
    address: jlong,
    bytes: jlong,
) {
    if let Some(layout) = layout(bytes) {
        // SAFETY: Java passes, once, what `allocate` took and returned.
        unsafe { alloc::dealloc(pointer(address), layout) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_core_NativeMemory_freeForeign(_: JNIEnv, _: JClass, address: jlong) {
    unsafe extern "C" {
        fn free(block: *mut std::ffi::c_void);
    }
    if cfg!(unix) {
        // SAFETY: Java passes, once, what a library allocated for its caller, and a Unix process has one `malloc`.
        unsafe { free(pointer(address).cast()) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_core_NativeMemory_copy(
    _: JNIEnv,
    _: JClass,
    to: jlong,
    from: jlong,
    bytes: jlong,
) {
    if bytes > 0 {
        // SAFETY: Java has checked both ranges.
        unsafe { ptr::copy(pointer(from), pointer(to), bytes as usize) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_core_NativeMemory_stringLength(
    _: JNIEnv,
    _: JClass,
    address: jlong,
) -> jlong {
    // SAFETY: Java passes a string that CUDA returned, or a buffer of its own that ends in NUL.
    unsafe { CStr::from_ptr(pointer(address).cast()) }.count_bytes() as jlong
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_core_NativeMemory_addressOf(
    env: JNIEnv,
    _: JClass,
    buffer: JByteBuffer,
) -> jlong {
    // An empty buffer may have no address.
    env.get_direct_buffer_address(&buffer).map_or(0, |address| address as usize as jlong)
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_core_NativeMemory_wrap<'local>(
    mut env: JNIEnv<'local>,
    _: JClass,
    address: jlong,
    bytes: jint,
) -> JByteBuffer<'local> {
    // SAFETY: Java passes a range of a live allocation.
    guard(&mut env, |env| Ok(unsafe { env.new_direct_byte_buffer(pointer(address), bytes as usize) }?))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_core_NativeMemory_transfer(
    mut env: JNIEnv,
    _: JClass,
    into_array: jboolean,
    array: jarray,
    element: jint,
    offset: jlong,
    address: jlong,
    bytes: jlong,
) {
    guard(&mut env, |env| {
        let host = Host::Array { element: Element::from_ordinal(element), offset: offset as usize };
        let way = if into_array == 0 { Direction::ToDevice } else { Direction::FromDevice };
        let (access, bytes) = (Access { env: env.get_raw(), array }, bytes as usize);
        let stores = Stores::for_size(bytes);
        for start in (0..bytes).step_by(PIECE) {
            // SAFETY: the array is this thread's argument and of the type named; Java has checked both ranges.
            unsafe { host.transfer(access, way, start..bytes.min(start + PIECE), pointer(address).add(start), stores) }
        }
        Ok(())
    })
}

/// Java cannot open a path with letters outside its locale's character set, and the driver cannot on Windows.
#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_core_NativeMemory_readFile<'local>(
    mut env: JNIEnv<'local>,
    _: JClass,
    path: JString,
) -> JByteArray<'local> {
    guard(&mut env, |env| {
        let path: String = env.get_string(&path)?.into();
        if std::fs::metadata(&path).is_ok_and(|file| file.len() > jint::MAX as u64 - 8) {
            return Err(Error::illegal_argument(format!("{path} is larger than 2 GiB, the limit for a module")));
        }
        match std::fs::read(&path) {
            Ok(content) => Ok(env.byte_array_from_slice(&content)?),
            Err(_) => Ok(JByteArray::default()),
        }
    })
}
