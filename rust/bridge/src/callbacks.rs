//! The C functions that CUDA calls back. Each hands its numbers to `ferrule.internal.lifetime.Callbacks.dispatch`.

use std::cell::Cell;
use std::ffi::c_int;
use std::panic::catch_unwind;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use jni::JNIEnv;
use jni::objects::JClass;
use jni::signature::{Primitive, ReturnType};
use jni::sys::{jint, jlong, jvalue};

use crate::boundary::{guard, java_vm};
use crate::residence;
use crate::upcall::Upcall;

static DISPATCH: Upcall = Upcall::new();
/// Once the JVM has halted, a thread that enters it blocks for ever, and a driver that joins the thread would too.
static EXITING: AtomicBool = AtomicBool::new(false);

/// The id under which Java keeps the callback of the calling thread.
const OF_CALLING_THREAD: usize = 0;
/// The id of cuBLAS's log callback, which takes no user data and belongs to the process.
const CUBLAS_LOG: usize = usize::MAX;

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

extern "C" fn note_exit() {
    EXITING.store(true, Ordering::Release);
}

/// Detaches a driver thread from the JVM when the thread ends.
struct Attachment(Cell<bool>);

impl Drop for Attachment {
    fn drop(&mut self) {
        if self.0.get() && !EXITING.load(Ordering::Acquire) {
            let vm = java_vm().get_java_vm_pointer();
            // SAFETY: this thread was attached by `attached`, and is ending, so it has no Java frames.
            unsafe { (**vm).DetachCurrentThread.map(|detach| detach(vm)) };
        }
    }
}

thread_local!(static ATTACHMENT: Attachment = const { Attachment(Cell::new(false)) });

/// The `jni` crate's own attachment detaches even while the process exits.
fn attached() -> Option<JNIEnv<'static>> {
    if let Ok(env) = java_vm().get_env() {
        return Some(env);
    }
    let (vm, mut env) = (java_vm().get_java_vm_pointer(), std::ptr::null_mut());
    let name = c"CUDA callback".as_ptr().cast_mut();
    let mut arguments =
        jni::sys::JavaVMAttachArgs { version: jni::sys::JNI_VERSION_1_8, name, group: std::ptr::null_mut() };
    // SAFETY: `vm` is the running JVM, and both pointers are valid for the call.
    unsafe { (**vm).AttachCurrentThreadAsDaemon?(vm, &mut env, (&raw mut arguments).cast()) };
    let env = java_vm().get_env().ok()?;
    ATTACHMENT.with(|attachment| attachment.0.set(true));
    Some(env)
}

fn dispatch(id: usize, first: jlong, second: jlong, third: jlong) -> jlong {
    let call = || {
        let mut env = (!EXITING.load(Ordering::Acquire)).then(attached)??;
        let arguments = [jvalue { i: id as jint }, jvalue { j: first }, jvalue { j: second }, jvalue { j: third }];
        // SAFETY: these are the types of the signature below.
        let result = unsafe { DISPATCH.call(&mut env, ReturnType::Primitive(Primitive::Long), &arguments) };
        // Java reports what a callback throws, so this is only a failure to run Java at all.
        if result.is_err() {
            env.exception_describe().and(env.exception_clear()).ok()?;
        }
        result.ok()??.j().ok()
    };
    catch_unwind(call).ok().flatten().unwrap_or(0)
}

extern "system" fn host_function(id: usize) {
    dispatch(id, 0, 0, 0);
}

extern "system" fn stream_callback(_stream: usize, status: c_int, id: usize) {
    dispatch(id, status.into(), 0, 0);
}

extern "system" fn occupancy(block_size: c_int) -> usize {
    dispatch(OF_CALLING_THREAD, block_size.into(), 0, 0) as usize
}

extern "system" fn async_notification(info: usize, id: usize, handle: usize) {
    dispatch(id, info as jlong, handle as jlong, 0);
}

extern "system" fn log(id: usize, level: c_int, message: usize, length: usize) {
    dispatch(id, level.into(), message as jlong, length as jlong);
}

extern "C" fn cublas_log(message: usize) {
    dispatch(CUBLAS_LOG, message as jlong, 0, 0);
}

extern "C" fn cudnn_log(severity: c_int, id: usize, details: usize, message: usize) {
    dispatch(id, severity.into(), details as jlong, message as jlong);
}

/// `kind` is an ordinal of `Callbacks.Kind`.
#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_lifetime_Callbacks_trampoline(
    mut env: JNIEnv,
    class: JClass,
    kind: jint,
) -> jlong {
    guard(&mut env, |env| {
        static FIRST_USE: Once = Once::new();
        FIRST_USE.call_once(|| {
            residence::stay_loaded();
            // Handlers run last to first, so this one runs before those of the driver, which is loaded by now.
            atexit(note_exit);
        });
        DISPATCH.aim(env, &class, "dispatch", "(IJJJ)J")?;
        let trampolines: [*const (); 7] = [
            host_function as _,
            stream_callback as _,
            occupancy as _,
            async_notification as _,
            log as _,
            cublas_log as _,
            cudnn_log as _,
        ];
        Ok(trampolines[kind as usize] as usize as jlong)
    })
}
