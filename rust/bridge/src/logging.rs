//! Hands `log` records to Java. Nothing may be logged while a Java array is pinned.

use jni::JNIEnv;
use jni::objects::{JClass, JValue};
use jni::signature::{Primitive, ReturnType};
use jni::sys::jint;
use log::{LevelFilter, Log, Metadata, Record};

use crate::boundary::{self, Error, guard};
use crate::upcall::Upcall;

struct JavaLogger(Upcall);

static LOGGER: JavaLogger = JavaLogger(Upcall::new());

/// Sends records up to `level` (0 is off, 1 errors, ... 5 trace) to the static method `log` of `class`.
fn forward_to(env: &mut JNIEnv, class: &JClass, level: i32) -> Result<(), Error> {
    LOGGER.0.aim(env, class, "log", "(ILjava/lang/String;)V")?;
    // Fails only when this same logger is installed already.
    let _ = log::set_logger(&LOGGER);
    log::set_max_level(LevelFilter::iter().nth(level as usize).unwrap_or(LevelFilter::Trace));
    Ok(())
}

impl JavaLogger {
    fn deliver(&self, record: &Record) -> jni::errors::Result<()> {
        let mut env = boundary::java_vm().attach_current_thread()?;
        env.with_local_frame(4, |env| {
            // Java cannot be called with an exception pending, and logging must not replace it.
            let pending = env.exception_occurred()?;
            env.exception_clear()?;
            let delivered = env.new_string(record.args().to_string()).and_then(|message| {
                let arguments = [JValue::Int(record.level() as i32).as_jni(), JValue::Object(&message).as_jni()];
                // SAFETY: these are the types of the signature above.
                unsafe { self.0.call(env, ReturnType::Primitive(Primitive::Void), &arguments) }.map(drop)
            });
            env.exception_clear()?;
            if !pending.is_null() {
                env.throw(pending)?;
            }
            delivered
        })
    }
}

impl Log for JavaLogger {
    /// Leaves out the `jni` crate, which logs each step of delivering a record.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("ferrule")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            // There is nowhere left to report a failure to log.
            let _ = self.deliver(record);
        }
    }

    fn flush(&self) {}
}

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_system_Logging_setBridgeLevel(mut env: JNIEnv, class: JClass, level: jint) {
    guard(&mut env, |env| forward_to(env, &class, level));
}
