//! The one place where a Rust error or panic becomes a Java exception.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::{JNIEnv, JavaVM};
use once_cell::sync::OnceCell;

static JAVA_VM: OnceCell<JavaVM> = OnceCell::new();

pub(crate) fn remember_java_vm(vm: JavaVM) {
    JAVA_VM.get_or_init(|| vm);
}

/// The JVM that loaded this library.
pub fn java_vm() -> &'static JavaVM {
    JAVA_VM.get().expect("the JVM calls JNI_OnLoad before any other entry")
}

/// Why a native method gives up.
#[derive(Debug)]
pub enum Error {
    /// A Java exception is already pending, and the caller gets that one.
    Pending,
    /// A new exception of a class named as JNI does (`java/lang/IllegalArgumentException`).
    Throw { class: &'static str, message: String },
}

impl Error {
    pub fn illegal_argument(message: impl Into<String>) -> Self {
        Self::Throw { class: "java/lang/IllegalArgumentException", message: message.into() }
    }

    pub fn illegal_state(message: impl Into<String>) -> Self {
        Self::Throw { class: "java/lang/IllegalStateException", message: message.into() }
    }

    pub fn out_of_memory(message: impl Into<String>) -> Self {
        Self::Throw { class: "java/lang/OutOfMemoryError", message: message.into() }
    }

    fn bug(detail: &str) -> Self {
        let message = format!("Ferrule's native library failed, which is a bug in Ferrule: {detail}");
        Self::Throw { class: "java/lang/RuntimeException", message }
    }

    fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::bug(text.unwrap_or("a panic without a message"))
    }

    #[cold]
    fn throw(self, env: &mut JNIEnv) {
        // An exception that is already pending is the root cause, and JNI forbids throwing over it.
        if let Self::Throw { class, message } = self
            && !env.exception_check().unwrap_or(true)
        {
            // If this fails the JVM has left its own error pending, such as OutOfMemoryError.
            let _ = env.throw_new(class, message);
        }
    }
}

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        match error {
            jni::errors::Error::JavaException => Self::Pending,
            other => Self::bug(&other.to_string()),
        }
    }
}

/// Runs the body of a native method. After an error or a panic a Java exception is pending, and the JVM ignores the
/// default value that is returned.
#[inline]
pub fn guard<'local, T: Default>(
    env: &mut JNIEnv<'local>,
    body: impl FnOnce(&mut JNIEnv<'local>) -> Result<T, Error>,
) -> T {
    let error = match catch_unwind(AssertUnwindSafe(|| body(env))) {
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => error,
        Err(payload) => Error::from_panic(payload.as_ref()),
    };
    error.throw(env);
    T::default()
}
