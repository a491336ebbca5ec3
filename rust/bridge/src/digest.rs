//! The native of `ferrule.internal.compile.SelfContained`.

use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JString};
use sha2::{Digest, Sha256};

use crate::boundary::guard;

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_compile_SelfContained_sha256<'local>(
    mut env: JNIEnv<'local>,
    _: JClass,
    bytes: JByteArray,
) -> JString<'local> {
    guard(&mut env, |env| {
        let digest = Sha256::digest(env.convert_byte_array(&bytes)?);
        Ok(env.new_string(format!("{digest:x}"))?)
    })
}
