//! The natives of `ferrule.internal.driver.ShortcutNative`: driver calls so frequent that one more crossing from Java,
//! or a slot for their result, would show.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;

use jni::sys::{JNIEnv, jclass, jint, jlong};

use crate::library::{Library, Symbol};

type Status = i32;
type Launch = unsafe extern "system" fn(usize, i32, i32, i32, i32, i32, i32, i32, usize, usize, *mut c_void) -> Status;

/// A driver function, or an early return with the exception for a missing one pending.
macro_rules! function {
    ($env:expr, $name:literal as $type:ty) => {{
        static SYMBOL: Symbol = Symbol::new(Library::Driver, $name, 0);
        let Some(address) = SYMBOL.require($env) else { return 0 };
        transmute::<*mut c_void, $type>(address.as_ptr())
    }};
}

/// The current context, or the negated status of a failure.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_driver_ShortcutNative_currentContext(
    env: *mut JNIEnv,
    _: jclass,
) -> jlong {
    let mut context = 0;
    // SAFETY: `env` is the calling thread's, and the output is a local.
    match unsafe { function!(env, c"cuCtxGetCurrent" as unsafe extern "system" fn(*mut usize) -> Status)(&mut context) }
    {
        0 => context as jlong,
        status => -jlong::from(status),
    }
}

/// `cuLaunchKernel` between a push and a pop of `context`.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_driver_ShortcutNative_launchIn(
    env: *mut JNIEnv,
    _: jclass,
    context: jlong,
    kernel: jlong,
    x: jint,
    y: jint,
    z: jint,
    threads_x: jint,
    threads_y: jint,
    threads_z: jint,
    shared: jint,
    stream: jlong,
    table: jlong,
) -> Status {
    let [context, kernel, stream, table] = [context, kernel, stream, table].map(|word| word as usize);
    // SAFETY: `env` is the calling thread's, the types are the header's, and Java has checked handles and arguments.
    unsafe {
        let push = function!(env, c"cuCtxPushCurrent_v2" as unsafe extern "system" fn(usize) -> Status);
        let pop = function!(env, c"cuCtxPopCurrent_v2" as unsafe extern "system" fn(*mut usize) -> Status);
        let launch = function!(env, c"cuLaunchKernel" as Launch);
        match push(context) {
            0 => {
                let status =
                    launch(kernel, x, y, z, threads_x, threads_y, threads_z, shared, stream, table, null_mut());
                pop(null_mut());
                status
            }
            status => status,
        }
    }
}
