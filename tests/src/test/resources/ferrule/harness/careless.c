/* A native method that breaks a rule of JNI on purpose: it calls on without checking for an exception. */
#include <jni.h>

JNIEXPORT void JNICALL Java_ferrule_harness_Specimens_callCarelessly(JNIEnv *env, jclass specimens) {
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");
    (*env)->CallStaticVoidMethod(env, thread, (*env)->GetStaticMethodID(env, thread, "yield", "()V"));
    (*env)->GetSuperclass(env, specimens);
}
