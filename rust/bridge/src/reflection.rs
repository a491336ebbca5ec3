//! The natives of `ferrule.internal.translate.ReflectionNative`: reading what a kernel has captured, in any module.

use jni::sys::{JNIEnv, jboolean, jchar, jclass, jfieldID, jint, jlong, jobject, jvalue};

/// Calls a function of the JNI table. An exception stays pending for the Java caller.
macro_rules! jni {
    ($env:expr, $function:ident, $($argument:expr),*) => {
        ((**$env).$function.unwrap_unchecked())($env, $($argument),*)
    };
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_translate_ReflectionNative_idOf(
    env: *mut JNIEnv,
    _: jclass,
    field: jobject,
) -> jlong {
    // SAFETY: `env` is the calling thread's, its table is complete, and Java passes a `Field`.
    unsafe { jni!(env, FromReflectedField, field) as usize as jlong }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_translate_ReflectionNative_reference(
    env: *mut JNIEnv,
    _: jclass,
    holder: jobject,
    field: jlong,
    is_static: jboolean,
) -> jobject {
    let field = field as usize as jfieldID;
    // SAFETY: as above, and Java has checked that the holder has this field, and that it is a reference.
    unsafe {
        if is_static == 0 {
            jni!(env, GetObjectField, holder, field)
        } else {
            jni!(env, GetStaticObjectField, holder, field)
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_translate_ReflectionNative_bits(
    env: *mut JNIEnv,
    _: jclass,
    holder: jobject,
    field: jlong,
    is_static: jboolean,
    letter: jchar,
) -> jlong {
    let field = field as usize as jfieldID;
    macro_rules! read {
        ($of_instance:ident, $of_class:ident) => {
            if is_static == 0 { jni!(env, $of_instance, holder, field) } else { jni!(env, $of_class, holder, field) }
        };
    }
    // SAFETY: as above, and Java has checked that the holder has this field, and that it is of this type.
    unsafe {
        match letter as u8 {
            b'Z' => read!(GetBooleanField, GetStaticBooleanField).into(),
            b'B' => read!(GetByteField, GetStaticByteField).into(),
            b'C' => read!(GetCharField, GetStaticCharField).into(),
            b'S' => read!(GetShortField, GetStaticShortField).into(),
            b'I' => read!(GetIntField, GetStaticIntField).into(),
            b'F' => (read!(GetFloatField, GetStaticFloatField).to_bits() as i32).into(),
            b'D' => read!(GetDoubleField, GetStaticDoubleField).to_bits() as jlong,
            _ => read!(GetLongField, GetStaticLongField),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_ferrule_internal_translate_ReflectionNative_call(
    env: *mut JNIEnv,
    _: jclass,
    receiver: jobject,
    method: jobject,
    argument: jint,
) -> jobject {
    // SAFETY: as above, and Java passes a method of the receiver that takes at most an `int` and returns an object.
    unsafe {
        let method = jni!(env, FromReflectedMethod, method);
        if method.is_null() {
            return std::ptr::null_mut();
        }
        let result = jni!(env, CallObjectMethodA, receiver, method, &jvalue { i: argument });
        // Java 8's -Xcheck:jni asks for this even when the caller is about to get the exception.
        if jni!(env, ExceptionCheck,) == 0 { result } else { std::ptr::null_mut() }
    }
}
