// The native half of AttachedThreads.
#define _GNU_SOURCE
#include <jni.h>
#include <pthread.h>

static JavaVM *vm;

static void *call_back(void *depth) {
    JNIEnv *env;
    // A thread may attach again after it has detached.
    for (int round = 0; round < 2; round++) {
        (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
        jclass class = (*env)->FindClass(env, "AttachedThreads");
        (*env)->CallStaticVoidMethod(env, class, (*env)->GetStaticMethodID(env, class, "callback", "(I)V"), *(jint *)depth);
        (*vm)->DetachCurrentThread(vm);
    }
    return NULL;
}

JNIEXPORT void JNICALL Java_AttachedThreads_runOnNewThread(JNIEnv *env, jclass self, jint kilobytes, jint depth) {
    pthread_attr_t attributes;
    pthread_t thread;
    (*env)->GetJavaVM(env, &vm);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)kilobytes << 10);
    pthread_create(&thread, &attributes, call_back, &depth);
    pthread_join(thread, NULL);
}

JNIEXPORT jboolean JNICALL Java_AttachedThreads_isOnOwnStack(JNIEnv *env, jclass self) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return (size_t)((char *)&size - (char *)low) < size;
}

JNIEXPORT void JNICALL Java_AttachedThreads_throughC(JNIEnv *env, jclass self) {
    jmethodID again = (*env)->GetStaticMethodID(env, self, "throughC", "()V");
    if (again) (*env)->CallStaticVoidMethod(env, self, again);
}
