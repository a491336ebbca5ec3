//! Runs the translator of Java kernels, with a Java object as its host.

use ferrule_translator::{HostFailed, wire};
use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JObject};

use crate::boundary::{Error, guard};

#[unsafe(no_mangle)]
extern "system" fn Java_ferrule_internal_translate_TranslatorNative_translate<'local>(
    mut env: JNIEnv<'local>,
    _class: JClass<'local>,
    request: JByteArray<'local>,
    host: JObject<'local>,
) -> JByteArray<'local> {
    guard(&mut env, |env| {
        let request = env.convert_byte_array(&request)?;
        let reply = std::thread::scope(|scope| {
            let (questions, asked) = std::sync::mpsc::channel::<Vec<u8>>();
            let (answers, answered) = std::sync::mpsc::channel();
            // The translator recurses for each inlined call, and a Java thread may have little stack left.
            let translator = std::thread::Builder::new().stack_size(wire::STACK_BYTES).spawn_scoped(scope, move || {
                wire::translate(&request, &mut |question| {
                    questions.send(question.to_vec()).ok().and_then(|()| answered.recv().ok()).ok_or(HostFailed)
                })
            });
            let translator =
                translator.map_err(|why| Error::out_of_memory(format!("No thread to translate on: {why}")))?;
            for question in asked {
                // The translator waits for this answer, so it is there to take it.
                let _ = answers.send(ask(env, &host, &question)?);
            }
            Ok::<_, Error>(translator.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        let reply = reply.map_err(|_| Error::illegal_argument("The translator was given a malformed message"))?;
        Ok(env.byte_array_from_slice(&reply)?)
    })
}

fn ask(env: &mut JNIEnv, host: &JObject, question: &[u8]) -> jni::errors::Result<Vec<u8>> {
    env.with_local_frame(4, |env| {
        let question = env.byte_array_from_slice(question)?;
        let answer = env.call_method(host, "answer", "([B)[B", &[(&question).into()])?.l()?;
        env.convert_byte_array(JByteArray::from(answer))
    })
}
