// The native half of CriticalRegions.
#include <jni.h>
#include <unistd.h>

static volatile jboolean held;

JNIEXPORT void JNICALL Java_CriticalRegions_increment(JNIEnv *env, jclass self, jintArray array) {
    jsize length = (*env)->GetArrayLength(env, array);
    jint *data = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    usleep(100);
    for (jsize i = 0; i < length; i++) data[i]++;
    (*env)->ReleasePrimitiveArrayCritical(env, array, data, 0);
}

JNIEXPORT void JNICALL Java_CriticalRegions_holdForever(JNIEnv *env, jclass self, jintArray array) {
    (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    held = JNI_TRUE;
    for (;;) pause();
}

JNIEXPORT jboolean JNICALL Java_CriticalRegions_isHeld(JNIEnv *env, jclass self) {
    return held;
}
