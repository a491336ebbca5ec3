//! Waits during which a virtual thread keeps its carrier, for `BriefLock` and `Waits`.

use std::time::Duration;

use jni::JNIEnv;
use jni::objects::{JClass, JObject};

use crate::boundary::guard;

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_core_BriefLock_pause(_: JNIEnv, _: JClass) {
    std::thread::sleep(Duration::from_micros(20));
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_core_Waits_onThisCarrier(mut env: JNIEnv, _: JClass, action: JObject) {
    guard(&mut env, |env| Ok(env.call_method(&action, "run", "()V", &[])?.v()?));
}
