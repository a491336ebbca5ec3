//! A static Java method that native threads call, held so that its class loader can still be collected.

use std::sync::{PoisonError, RwLock};

use jni::JNIEnv;
use jni::errors::Result;
use jni::objects::{JClass, JStaticMethodID, JValueOwned, WeakRef};
use jni::signature::ReturnType;
use jni::sys::jvalue;

/// A driver thread could not find the class by name. The library may outlive one class loader and serve the next.
pub struct Upcall(RwLock<Option<(WeakRef, JStaticMethodID)>>);

impl Upcall {
    pub const fn new() -> Self {
        Self(RwLock::new(None))
    }

    fn target(&self) -> Option<(WeakRef, JStaticMethodID)> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn aim(&self, env: &mut JNIEnv, class: &JClass, name: &str, signature: &str) -> Result<()> {
        if !self.target().map_or(Ok(false), |(known, _)| known.is_same_object(env, class))? {
            let method = env.get_static_method_id(class, name, signature)?;
            let target = env.new_weak_ref(class)?.map(|class| (class, method));
            *self.0.write().unwrap_or_else(PoisonError::into_inner) = target;
        }
        Ok(())
    }

    /// `None` if the class is gone.
    ///
    /// # Safety
    /// The types must be those of the signature that was given to [`Self::aim`].
    pub unsafe fn call<'local>(
        &self,
        env: &mut JNIEnv<'local>,
        returns: ReturnType,
        arguments: &[jvalue],
    ) -> Result<Option<JValueOwned<'local>>> {
        let Some((class, method)) = self.target() else { return Ok(None) };
        let Some(class) = class.upgrade_local(env)? else { return Ok(None) };
        let class = env.auto_local(JClass::from(class));
        // SAFETY: the method was looked up in this class, which the local reference keeps; and the caller's promise.
        unsafe { env.call_static_method_unchecked(&class, method, returns, arguments) }.map(Some)
    }
}
