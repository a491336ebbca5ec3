//! A wait that the JVM does not see, for `ferrule.internal.core.BriefLock`.

use std::time::Duration;

use jni::JNIEnv;
use jni::objects::JClass;

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_core_BriefLock_pause(_: JNIEnv, _: JClass) {
    std::thread::sleep(Duration::from_micros(20));
}
