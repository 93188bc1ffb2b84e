#include <jni.h>

static jint twice(JNIEnv *env, jclass class, jint x) {
    return 2 * x;
}

JNIEXPORT jint JNICALL Java_NativeA_found(JNIEnv *env, jclass class, jint x) {
    JNINativeMethod method = {"registered", "(I)I", twice};
    return x + (*env)->RegisterNatives(env, class, &method, 1);
}
