//! The native methods of `ferrule.internal.loader.LoaderNative`, which documents them.

use std::ffi::{c_int, c_void};
use std::mem::{ManuallyDrop, forget, transmute};
use std::ptr::NonNull;

use jni::JNIEnv;
use jni::objects::{JClass, JString};
use jni::sys::{jboolean, jint, jlong};

use crate::boundary::{Error, guard};
use crate::generated::MODEL_HASH;
use crate::library::SharedObject;
use crate::logging;

const CUDA_ERROR_STUB_LIBRARY: c_int = 34;

fn text(env: &mut JNIEnv, string: &JString) -> Result<String, Error> {
    Ok(env.get_string(string)?.into())
}

fn null_or_reason<'local>(env: &mut JNIEnv<'local>, outcome: Result<(), String>) -> Result<JString<'local>, Error> {
    match outcome {
        Ok(()) => Ok(JString::default()),
        Err(reason) => Ok(env.new_string(reason)?),
    }
}

fn address_in_slot(slot: jint, name: &str) -> Option<NonNull<c_void>> {
    SharedObject::in_slot(slot as usize)?.address_of(name.as_bytes())
}

/// The status and the result of `cuDriverGetVersion`, which needs no `cuInit`.
fn driver_version(driver: &SharedObject) -> Option<(c_int, c_int)> {
    let address = driver.address_of(b"cuDriverGetVersion\0")?;
    let mut version = 0;
    // SAFETY: this is the function's signature in cuda.h.
    let status =
        unsafe { transmute::<NonNull<c_void>, extern "system" fn(&mut c_int) -> c_int>(address)(&mut version) };
    Some((status, version))
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_modelHash(_env: JNIEnv, _class: JClass) -> jlong {
    MODEL_HASH
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_open<'local>(
    mut env: JNIEnv<'local>,
    _class: JClass,
    slot: jint,
    path: JString,
    marker: JString,
    refuse_stub: jboolean,
) -> JString<'local> {
    guard(&mut env, |env| {
        let (path, marker) = (text(env, &path)?, text(env, &marker)?);
        let outcome = SharedObject::open(&path).and_then(|library| {
            if marker.split('|').all(|name| library.address_of(name.as_bytes()).is_none()) {
                return Err("no marker".to_owned());
            }
            if refuse_stub != 0 && matches!(driver_version(&library), Some((CUDA_ERROR_STUB_LIBRARY, _))) {
                return Err("stub".to_owned());
            }
            library.keep_in_slot(slot as usize);
            log::debug!("opened {path}");
            Ok(())
        });
        null_or_reason(env, outcome)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_openCompanion<'local>(
    mut env: JNIEnv<'local>,
    _class: JClass,
    path: JString,
) -> JString<'local> {
    guard(&mut env, |env| {
        let outcome = SharedObject::open(&text(env, &path)?).map(forget);
        null_or_reason(env, outcome)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_hasSymbol(
    mut env: JNIEnv,
    _class: JClass,
    slot: jint,
    name: JString,
) -> jboolean {
    guard(&mut env, |env| Ok(address_in_slot(slot, &text(env, &name)?).is_some().into()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_version(
    mut env: JNIEnv,
    _class: JClass,
    slot: jint,
    function: JString,
) -> jint {
    guard(&mut env, |env| {
        let function = text(env, &function)?;
        Ok(SharedObject::in_slot(slot as usize).map_or(0, |library| version(library, &function)))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_versionOfFile(
    mut env: JNIEnv,
    _class: JClass,
    path: JString,
    function: JString,
) -> jint {
    guard(&mut env, |env| {
        let (path, function) = (text(env, &path)?, text(env, &function)?);
        // NVIDIA's libraries are not made to be closed once they have run.
        Ok(SharedObject::open(&path).map_or(0, |library| version(&ManuallyDrop::new(library), &function)))
    })
}

/// 12040 for 12.4, or 0 if the function is missing or fails.
fn version(library: &SharedObject, function: &str) -> jint {
    let Some(address) = library.address_of(function.as_bytes()) else { return 0 };
    if function == "cuDriverGetVersion" {
        return driver_version(library).filter(|&(status, _)| status == 0).map_or(0, |(_, version)| version);
    }
    let (mut major, mut minor) = (0, 0);
    let succeeded = if function.ends_with("GetProperty") {
        type GetProperty = extern "system" fn(c_int, &mut c_int) -> c_int;
        // SAFETY: the signature that cuBLAS, cuRAND and cuFFT share; properties 0 and 1 are major and minor.
        let property = unsafe { transmute::<NonNull<c_void>, GetProperty>(address) };
        property(0, &mut major) == 0 && property(1, &mut minor) == 0
    } else {
        type Version = extern "C" fn(&mut c_int, &mut c_int) -> c_int;
        // SAFETY: the signature of nvrtcVersion and nvJitLinkVersion, the only other names in Java's table.
        let version = unsafe { transmute::<NonNull<c_void>, Version>(address) };
        version(&mut major, &mut minor) == 0
    };
    if succeeded { major.saturating_mul(1000).saturating_add(minor.saturating_mul(10)) } else { 0 }
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_setLogLevel(mut env: JNIEnv, class: JClass, level: jint) {
    guard(&mut env, |env| logging::forward_to(env, &class, level));
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_panicOnPurpose(
    mut env: JNIEnv,
    _class: JClass,
    message: JString,
) {
    guard(&mut env, |env| panic!("{}", text(env, &message)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_warnFromNativeThread(
    mut env: JNIEnv,
    _class: JClass,
    message: JString,
) {
    guard(&mut env, |env| {
        let message = text(env, &message)?;
        std::thread::spawn(move || log::warn!("{message}")).join().map_err(|_| Error::illegal_state("logging panicked"))
    });
}
