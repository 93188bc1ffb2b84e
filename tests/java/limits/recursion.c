// The native half of DeepRecursion: a native method that calls itself through JNI.
#include <jni.h>

JNIEXPORT void JNICALL Java_DeepRecursion_throughC(JNIEnv *env, jclass self) {
    jmethodID again = (*env)->GetStaticMethodID(env, self, "throughC", "()V");
    if (again) (*env)->CallStaticVoidMethod(env, self, again);
}
