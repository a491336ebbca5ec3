//! Copies between the device and Java arrays or pageable memory: the natives of `ferrule.internal.staging`.
//!
//! The driver stages pageable memory through pinned memory on one thread, at a fraction of what the bus carries. Here
//! several threads do it. They are Java's, so the JVM knows them and they keep this library loaded while they live.

mod driver;
mod pipeline;
mod plan;
mod pool;
mod routes;
mod rows;
mod single_block;
mod transfer;

use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{JClass, JObject, JValue};
use jni::sys::{jboolean, jint, jlong};

use self::driver::Stream;
use self::pipeline::Job;
use self::rows::Rows;
use self::transfer::Transfer;
use crate::arrays::{Access, Direction, Element, Host};
use crate::boundary::guard;

/// `StagedCopy.NOT_STAGED`.
const NOT_STAGED: jint = -1;

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_staging_StagingNative_setPoolLimit(mut env: JNIEnv, _: JClass, bytes: jlong) {
    guard(&mut env, |_| {
        pool::set_limit(bytes as u64);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_staging_StagingNative_poolSize(mut env: JNIEnv, _: JClass) -> jlong {
    guard(&mut env, |_| Ok(pool::size() as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_staging_StagingNative_contextEnding(
    mut env: JNIEnv,
    _: JClass,
    context: jlong,
) {
    guard(&mut env, |_| {
        pool::context_ending(context as usize);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_staging_StagingNative_releaseIdleBlocks(
    mut env: JNIEnv,
    _: JClass,
    also_of_current_context: jboolean,
) {
    guard(&mut env, |_| {
        pool::release_idle_blocks((also_of_current_context != 0).then(driver::Context::current).and_then(Result::ok));
        Ok(())
    });
}

/// `start` is a byte offset into `array`, or an address if that is null.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_staging_StagingNative_copy(
    mut env: JNIEnv,
    class: JClass,
    to_device: jboolean,
    device: jlong,
    array: JObject,
    element: jint,
    start: jlong,
    bytes: jlong,
    threads: jint,
) -> jint {
    guard(&mut env, |env| {
        let transfer = transfer(to_device, device, &array, element, start, bytes);
        let access = Access { env: env.get_raw(), array: array.as_raw() };
        // SAFETY: `StagedCopy` has checked the array's type and the range, and the bindings have a buffer's.
        let result = unsafe { transfer.run(access, threads as usize, &mut |job| recruit(env, &class, &array, job)) };
        Ok(result.err().unwrap_or(0))
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_staging_StagingNative_copyInStream(
    mut env: JNIEnv,
    class: JClass,
    to_device: jboolean,
    device: jlong,
    array: JObject,
    element: jint,
    start: jlong,
    bytes: jlong,
    threads: jint,
    stream: jlong,
) -> jint {
    guard(&mut env, |env| {
        let transfer = transfer(to_device, device, &array, element, start, bytes);
        let access = Access { env: env.get_raw(), array: array.as_raw() };
        let recruit = &mut |job| recruit(env, &class, &array, job);
        // SAFETY: as in `copy`, and the bindings refuse a destroyed stream.
        let result = unsafe { transfer.run_in(Stream(stream as usize), access, threads as usize, recruit) };
        Ok(result.map_or(NOT_STAGED, |result| result.err().unwrap_or(0)))
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_staging_StagingNative_copyRows(
    mut env: JNIEnv,
    class: JClass,
    to_device: jboolean,
    device: jlong,
    array: JObject,
    element: jint,
    start: jlong,
    bytes: jlong,
    threads: jint,
    width: jint,
    pitch: jint,
) -> jint {
    guard(&mut env, |env| {
        let rows = (pitch != width).then_some(Rows { width: width as usize, pitch: pitch as usize });
        let transfer = Transfer { rows, ..transfer(to_device, device, &array, element, start, bytes) };
        let access = Access { env: env.get_raw(), array: array.as_raw() };
        let recruit = &mut |job| recruit(env, &class, &array, job);
        // SAFETY: as in `copy`, and `StagedCopy` has checked that the rows split no element.
        let result = unsafe { transfer.run_in_rows(access, threads as usize, recruit) };
        Ok(result.map_or(NOT_STAGED, |result| result.err().unwrap_or(0)))
    })
}

fn transfer(
    to_device: jboolean,
    device: jlong,
    array: &JObject,
    element: jint,
    start: jlong,
    bytes: jlong,
) -> Transfer {
    let way = if to_device != 0 { Direction::ToDevice } else { Direction::FromDevice };
    let host = if array.is_null() {
        Host::Native { address: start as usize }
    } else {
        Host::Array { element: Element::from_ordinal(element), offset: start as usize }
    };
    Transfer { way, device: device as usize, host, bytes: bytes as usize, rows: None }
}

/// Hands a reference to `job` to a Java thread, which gives it to `help`.
fn recruit(env: &mut JNIEnv, class: &JClass, array: &JObject, job: Arc<Job>) -> bool {
    let job = Arc::into_raw(job);
    let arguments = [JValue::Long(job as usize as jlong), JValue::Object(array)];
    match env.call_static_method(class, "recruit", "(JLjava/lang/Object;)Z", &arguments).and_then(|value| value.z()) {
        Ok(true) => true,
        Ok(false) => {
            // SAFETY: no thread took the reference.
            drop(unsafe { Arc::from_raw(job) });
            false
        }
        Err(_) => {
            // The JVM is out of memory or threads, and the copy goes on without. The task may have been queued all
            // the same, so the reference stays with it.
            let _ = env.exception_clear();
            false
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_staging_StagingNative_help(
    mut env: JNIEnv,
    _: JClass,
    job: jlong,
    array: JObject,
) {
    guard(&mut env, |env| {
        // SAFETY: the arguments are those that `recruit` passed, and each such pair arrives once.
        unsafe { Arc::from_raw(job as usize as *const Job).help(Access { env: env.get_raw(), array: array.as_raw() }) };
        Ok(())
    });
}
