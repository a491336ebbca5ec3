//! The native methods of `ferrule.internal.loader.LoaderNative`, which documents them.

use std::ffi::{c_int, c_void};
use std::mem::{ManuallyDrop, forget};
use std::ptr::NonNull;

use jni::JNIEnv;
use jni::objects::{JClass, JString};
use jni::sys::{jboolean, jint, jlong};

use crate::boundary::{Error, guard};
use crate::generated::MODEL_HASH;
use crate::generated::libraries::VERSION_QUERIES;
use crate::library::SharedObject;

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

fn version(slot: jint, library: &SharedObject) -> Option<Result<c_int, c_int>> {
    VERSION_QUERIES[slot as usize]?.ask(library)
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
            if refuse_stub != 0 && version(slot, &library) == Some(Err(CUDA_ERROR_STUB_LIBRARY)) {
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
extern "system" fn Java_ferrule_internal_loader_LoaderNative_companionExports(
    mut env: JNIEnv,
    _class: JClass,
    path: JString,
    name: JString,
) -> jboolean {
    guard(&mut env, |env| {
        let (path, name) = (text(env, &path)?, text(env, &name)?);
        Ok(SharedObject::open(&path).is_ok_and(|library| library.address_of(name.as_bytes()).is_some()).into())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_address(
    mut env: JNIEnv,
    _class: JClass,
    slot: jint,
    name: JString,
) -> jlong {
    guard(&mut env, |env| {
        Ok(address_in_slot(slot, &text(env, &name)?).map_or(0, |address| address.as_ptr() as usize as jlong))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_version(
    mut env: JNIEnv,
    _class: JClass,
    slot: jint,
) -> jint {
    let known = || version(slot, SharedObject::in_slot(slot as usize)?)?.ok();
    guard(&mut env, |_| Ok(known().unwrap_or(0)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_loader_LoaderNative_versionOfFile(
    mut env: JNIEnv,
    _class: JClass,
    slot: jint,
    path: JString,
) -> jint {
    guard(&mut env, |env| {
        // NVIDIA's libraries are not made to be closed once they have run.
        let library = SharedObject::open(&text(env, &path)?).ok().map(ManuallyDrop::new);
        Ok(library.and_then(|library| version(slot, &library)?.ok()).unwrap_or(0))
    })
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
