//! The natives of `ferrule.internal.driver.ShortcutNative`: driver calls so frequent that one more crossing from Java,
//! or a slot for their result, would show.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;

use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong};

use crate::library::{Library, Symbol};

type Status = i32;
type Launch = unsafe extern "system" fn(*const LaunchConfig, usize, usize, *mut c_void) -> Status;

/// `CUlaunchConfig`.
#[repr(C)]
struct LaunchConfig {
    grid: [i32; 3],
    block: [i32; 3],
    shared_bytes: i32,
    stream: usize,
    attributes: *const LaunchAttribute,
    attribute_count: u32,
}

/// `CUlaunchAttribute`, with a value that is an `int`.
#[repr(C, align(8))]
struct LaunchAttribute {
    id: i32,
    padding: i32,
    value: i32,
    rest_of_union: [u8; 60],
}

static COOPERATIVE: LaunchAttribute = LaunchAttribute { id: 2, padding: 0, value: 1, rest_of_union: [0; 60] };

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

/// The driver's version, or the negated status of a failure.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_driver_ShortcutNative_driverVersion(
    env: *mut JNIEnv,
    _: jclass,
) -> jlong {
    let mut version = 0;
    // SAFETY: `env` is the calling thread's, and the output is a local.
    let status =
        unsafe { function!(env, c"cuDriverGetVersion" as unsafe extern "system" fn(*mut u32) -> Status)(&mut version) };
    if status == 0 { version.into() } else { -jlong::from(status) }
}

/// A launch between a push and a pop of `context`. `cuLaunchKernelEx` saves about what those two cost.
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
    shared_bytes: jint,
    cooperative: jboolean,
    stream: jlong,
    table: jlong,
) -> Status {
    let [context, kernel, stream, table] = [context, kernel, stream, table].map(|word| word as usize);
    let config = LaunchConfig {
        grid: [x, y, z],
        block: [threads_x, threads_y, threads_z],
        shared_bytes,
        stream,
        attributes: &COOPERATIVE,
        attribute_count: (cooperative != 0).into(),
    };
    // SAFETY: `env` is the calling thread's, the types are the header's, and Java has checked handles and arguments.
    unsafe {
        let push = function!(env, c"cuCtxPushCurrent_v2" as unsafe extern "system" fn(usize) -> Status);
        let pop = function!(env, c"cuCtxPopCurrent_v2" as unsafe extern "system" fn(*mut usize) -> Status);
        let launch = function!(env, c"cuLaunchKernelEx" as Launch);
        match push(context) {
            0 => {
                let status = launch(&config, kernel, table, null_mut());
                pop(null_mut());
                status
            }
            status => status,
        }
    }
}

type Exchange = unsafe extern "system" fn(*mut i32) -> Status;

/// Pushes `context` and relaxes the thread's capture mode. Returns the former mode, or the negated status of a failure.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_driver_ShortcutNative_enter(
    env: *mut JNIEnv,
    _: jclass,
    context: jlong,
) -> jint {
    const CAPTURE_MODE_RELAXED: i32 = 2;
    let mut mode = CAPTURE_MODE_RELAXED;
    // SAFETY: `env` is the calling thread's, the types are the header's, and Java knows that the context lives.
    unsafe {
        let push = function!(env, c"cuCtxPushCurrent_v2" as unsafe extern "system" fn(usize) -> Status);
        let exchange = function!(env, c"cuThreadExchangeStreamCaptureMode" as Exchange);
        match push(context as usize) {
            0 => {
                exchange(&mut mode);
                mode
            }
            status => -status,
        }
    }
}

/// Undoes `enter`, which returned `mode`.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_driver_ShortcutNative_leave(
    env: *mut JNIEnv,
    _: jclass,
    mut mode: jint,
) -> Status {
    // SAFETY: `env` is the calling thread's, and the types are the header's.
    unsafe {
        function!(env, c"cuThreadExchangeStreamCaptureMode" as Exchange)(&mut mode);
        function!(env, c"cuCtxPopCurrent_v2" as unsafe extern "system" fn(*mut usize) -> Status)(null_mut())
    }
}

/// Only the simulator has this function.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_driver_ShortcutNative_forgetSimulatedFaults(
    env: *mut JNIEnv,
    _: jclass,
) -> Status {
    // SAFETY: `env` is the calling thread's, and the type is that of the simulator's export.
    unsafe { function!(env, c"ferruleSimForgetFaults" as unsafe extern "C" fn() -> Status)() }
}
