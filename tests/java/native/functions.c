/* The native side of JniFunctions.java. */
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define J(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define NATIVE(type, name, ...) JNIEXPORT type Java_JniFunctions_##name(JNIEnv *env, jclass self __VA_OPT__(,) __VA_ARGS__)

static JavaVM *vm;
static jclass main_class, base;

static void show(JNIEnv *env, const char *label, jobject value) {
    jmethodID method = J(GetStaticMethodID, main_class, "show", "(Ljava/lang/String;Ljava/lang/Object;)V");
    J(CallStaticVoidMethod, main_class, method, J(NewStringUTF, label), value);
}

static void say(JNIEnv *env, const char *label, const char *format, ...) {
    char text[500];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    show(env, label, J(NewStringUTF, text));
}

static void collect(JNIEnv *env) { J(CallStaticVoidMethod, main_class, J(GetStaticMethodID, main_class, "collect", "()V")); }

/* Shows the pending exception, or only its class, and clears it. */
static void caught(JNIEnv *env, const char *label, int with_message) {
    jthrowable exception = J(ExceptionOccurred);
    J(ExceptionClear);
    show(env, label, exception && !with_message ? J(GetObjectClass, exception) : exception);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loaded, void *reserved) {
    JNIEnv *env;
    vm = loaded;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6);
    main_class = J(NewGlobalRef, J(FindClass, "JniFunctions"));
    base = J(NewGlobalRef, J(FindClass, "JniFunctions$Base"));
    say(env, "version", "%x", J(GetVersion));
    return JNI_VERSION_10;
}

/* C++ libraries often release their references this late. */
__attribute__((destructor)) static void at_exit(void) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) == JNI_OK) J(DeleteGlobalRef, base);
}

#define PRIMITIVES(X)                                                                                      \
    X(Boolean, jboolean, z, "Z", 1) X(Byte, jbyte, b, "B", -100) X(Char, jchar, c, "C", 65000)             \
    X(Short, jshort, s, "S", -30000) X(Int, jint, i, "I", -2000000000) X(Long, jlong, j, "J", -(1L << 40)) \
    X(Float, jfloat, f, "F", 1.5f) X(Double, jdouble, d, "D", 1e100)

#define LIST_FORMS(Type, type, ...)                                                               \
    static void Type##_lists(JNIEnv *env, jobject object, jmethodID method, jmethodID other, ...) { \
        va_list a, b, c;                                                                          \
        va_start(a, other), va_start(b, other), va_start(c, other);                               \
        say(env, #Type " V", "%.15g %.15g %.15g", (double)J(Call##Type##MethodV, object, method, a), \
            (double)J(CallNonvirtual##Type##MethodV, object, base, method, b),                    \
            (double)J(CallStatic##Type##MethodV, base, other, c));                                \
        va_end(a), va_end(b), va_end(c);                                                          \
    }
PRIMITIVES(LIST_FORMS)

#define MEMBERS(Type, type, name, tag, sample) {                                                           \
    jmethodID method = J(GetMethodID, base, #name, "(" tag ")" tag);                                       \
    jmethodID other = J(GetStaticMethodID, base, "s" #name, "(" tag ")" tag);                              \
    jvalue value = {.j = 0x5555555555555555};                                                              \
    value.name = sample;                                                                                   \
    say(env, #Type, "%.15g %.15g %.15g", (double)J(Call##Type##Method, object, method, value.name),        \
        (double)J(CallNonvirtual##Type##Method, object, base, method, value.name),                         \
        (double)J(CallStatic##Type##Method, base, other, value.name));                                     \
    say(env, #Type " A", "%.15g %.15g %.15g", (double)J(Call##Type##MethodA, object, method, &value),      \
        (double)J(CallNonvirtual##Type##MethodA, object, base, method, &value),                            \
        (double)J(CallStatic##Type##MethodA, base, other, &value));                                        \
    Type##_lists(env, object, method, other, value.name);                                                  \
    jfieldID field = J(GetFieldID, J(GetObjectClass, object), #name, tag);                                 \
    jfieldID shared = J(GetStaticFieldID, base, "s" #name, tag);                                           \
    J(Set##Type##Field, object, field, sample);                                                            \
    J(SetStatic##Type##Field, base, shared, sample);                                                       \
    say(env, #Type " fields", "%.15g %.15g", (double)J(Get##Type##Field, object, field),                   \
        (double)J(GetStatic##Type##Field, base, shared));                                                  \
}

NATIVE(void, members, jobject object) {
    PRIMITIVES(MEMBERS)
    const char *unary = "(Ljava/lang/Object;)Ljava/lang/Object;";
    jvalue text = {.l = J(NewStringUTF, "text")};
    jmethodID method = J(GetMethodID, base, "l", unary);
    show(env, "virtual", J(CallObjectMethod, object, method, text.l));
    show(env, "nonvirtual", J(CallNonvirtualObjectMethodA, object, base, method, &text));
    show(env, "static", J(CallStaticObjectMethod, base, J(GetStaticMethodID, base, "sl", unary), NULL));
    show(env, "default", J(CallObjectMethod, object, J(GetMethodID, base, "greet", "()Ljava/lang/String;")));
    jfieldID field = J(GetFieldID, base, "l", "Ljava/lang/Object;"), shared = J(GetStaticFieldID, base, "sl", "Ljava/lang/Object;");
    J(SetObjectField, object, field, J(NewStringUTF, "young"));
    J(SetStaticObjectField, base, shared, J(NewStringUTF, "shared"));
    collect(env);
    show(env, "field", J(GetObjectField, object, field));
    show(env, "static field", J(GetStaticObjectField, base, shared));

    jmethodID constructor = J(GetMethodID, base, "<init>", "(ZBCSIJFDLjava/lang/Object;)V");
    jvalue values[] = {{.z = 0}, {.b = -1}, {.c = 2}, {.s = -3}, {.i = 4}, {.j = -5}, {.f = 6}, {.d = 7}, text};
    J(NewObject, base, constructor, 1, -1, 65535, -3, 4, (jlong)5, 6.5f, 7.5, text.l);
    J(NewObjectA, base, constructor, values);
    J(CallNonvirtualVoidMethodA, J(AllocObject, J(GetObjectClass, object)), base, constructor, values);

    jobject reflected[] = {J(ToReflectedMethod, base, method, 0), J(ToReflectedMethod, base, constructor, 0), J(ToReflectedField, base, shared, 1)};
    for (int i = 0; i < 3; i++) show(env, "reflected", reflected[i]);
    say(env, "same IDs", "%d %d %d", J(FromReflectedMethod, reflected[0]) == method,
        J(FromReflectedMethod, reflected[1]) == constructor, J(FromReflectedField, reflected[2]) == shared);
}

#define ARRAYS(Type, type, name, tag, sample) {                                      \
    jarray array = J(New##Type##Array, 4);                                           \
    type values[4] = {sample, sample};                                               \
    J(Set##Type##ArrayRegion, array, 1, 1, values);                                  \
    type *elements = J(Get##Type##ArrayElements, array, NULL);                       \
    collect(env);                                                                    \
    elements[2] = elements[1];                                                       \
    J(Release##Type##ArrayElements, array, elements, JNI_COMMIT);                    \
    elements[3] = sample;                                                            \
    J(Release##Type##ArrayElements, array, elements, JNI_ABORT);                     \
    elements = J(GetPrimitiveArrayCritical, array, NULL);                            \
    elements[0] = 1;                                                                 \
    J(ReleasePrimitiveArrayCritical, array, elements, 0);                            \
    J(Get##Type##ArrayRegion, array, 0, 4, values);                                  \
    show(env, #Type " array", J(GetObjectClass, array));                             \
    say(env, "holds", "%d: %g %g %g %g", J(GetArrayLength, array), (double)values[0], (double)values[1], (double)values[2], (double)values[3]); \
}

NATIVE(void, arrays) {
    PRIMITIVES(ARRAYS)
    jobjectArray array = J(NewObjectArray, 2, J(FindClass, "java/lang/String"), J(NewStringUTF, "first"));
    J(SetObjectArrayElement, array, 1, J(NewStringUTF, "second"));
    for (int i = 0; i < 2; i++) show(env, "element", J(GetObjectArrayElement, array, i));
    J(GetObjectArrayElement, array, 2), caught(env, "index", 1);
    J(SetObjectArrayElement, array, 0, array), caught(env, "store", 0);
    J(NewIntArray, -1), caught(env, "length", 1);
    J(GetIntArrayRegion, J(NewIntArray, 3), 2, 0x7fffffff, NULL), caught(env, "region", 1);
    J(SetIntArrayRegion, J(NewIntArray, 3), 0, -1, NULL), caught(env, "region", 1);
    J(GetIntArrayRegion, J(NewIntArray, 3), 3, 0, NULL), caught(env, "empty region", 1);
}

NATIVE(void, strings, jstring text) {
    jmethodID equals = J(GetMethodID, J(GetObjectClass, text), "equals", "(Ljava/lang/Object;)Z");
    jsize length = J(GetStringLength, text);
    const jchar *chars = J(GetStringChars, text, NULL);
    const char *utf = J(GetStringUTFChars, text, NULL);
    jchar units[16] = {0};
    char bytes[64];
    memset(bytes, 'x', sizeof bytes);
    J(GetStringRegion, text, length / 2, length - length / 2, units);
    J(GetStringUTFRegion, text, 0, length, bytes);
    const jchar *critical = J(GetStringCritical, text, NULL);
    int same = !memcmp(critical, chars, 2 * length);
    J(ReleaseStringCritical, text, critical);
    say(env, "string", "%d %d %zu %x %d %d %d %d", length, J(GetStringUTFLength, text), strlen(utf), units[0], same, !strcmp(bytes, utf),
        J(CallBooleanMethod, text, equals, J(NewString, chars, length)), J(CallBooleanMethod, text, equals, J(NewStringUTF, utf)));
    J(ReleaseStringChars, text, chars);
    J(ReleaseStringUTFChars, text, utf);
    J(GetStringRegion, text, 1, length, units), caught(env, "past the end", 1);
}

NATIVE(void, references, jobject strong) {
    jobject local = J(NewStringUTF, "doomed"), global = J(NewGlobalRef, strong);
    jweak dying = J(NewWeakGlobalRef, local), living = J(NewWeakGlobalRef, strong);
    say(env, "kinds", "%d %d %d %d %d", J(GetObjectRefType, NULL), J(GetObjectRefType, strong), J(GetObjectRefType, local),
        J(GetObjectRefType, global), J(GetObjectRefType, dying));
    J(DeleteLocalRef, local);
    J(PushLocalFrame, 2);
    jweak scoped = J(NewWeakGlobalRef, J(NewStringUTF, "scoped"));
    jobject kept = J(PopLocalFrame, J(NewStringUTF, "kept"));
    for (int i = 0; i < 20000; i++) J(NewLocalRef, kept);
    for (int i = 0; i < 20000; i++) J(DeleteLocalRef, J(NewByteArray, 1000));
    collect(env);
    show(env, "popped", kept);
    say(env, "alive", "%d %d %d %d", !J(IsSameObject, dying, NULL), !!J(NewLocalRef, scoped), J(IsSameObject, living, global), J(EnsureLocalCapacity, 99));
    J(DeleteWeakGlobalRef, dying), J(DeleteWeakGlobalRef, living), J(DeleteGlobalRef, global), J(DeleteGlobalRef, NULL);
}

NATIVE(void, failures) {
    jclass error = J(FindClass, "java/io/IOException");
    J(ThrowNew, error, "message");
    int pending = J(ExceptionCheck);
    caught(env, "new", 1);
    say(env, "pending", "%d %d", pending, J(ExceptionCheck));
    J(ThrowNew, error, NULL), caught(env, "no message", 1);
    J(ThrowNew, error, "described"), J(ExceptionDescribe), caught(env, "described", 1);
    J(FindClass, "no/Such"), caught(env, "class", 1);
    J(FindClass, "java.lang.String"), caught(env, "dotted", 1);
    J(GetMethodID, base, "si", "(I)I"), caught(env, "method", 1);
    J(GetStaticMethodID, base, "i", "(I)I"), caught(env, "static method", 1);
    J(GetFieldID, base, "si", "I"), caught(env, "field", 0);
    J(GetStaticFieldID, base, "i", "I"), caught(env, "static field", 1);
    J(AllocObject, J(FindClass, "java/util/List")), caught(env, "interface", 1);
    J(CallIntMethod, NULL, J(GetMethodID, base, "i", "(I)I"), 1), caught(env, "null receiver", 0);
    say(env, "monitor", "%d", J(MonitorEnter, error) + J(MonitorExit, error));
    J(MonitorExit, error), caught(env, "not owner", 0);
    J(RegisterNatives, self, &(JNINativeMethod){"collect", "()V", collect}, 1), caught(env, "not native", 1);
    J(RegisterNatives, self, &(JNINativeMethod){"collect", "(I)V", collect}, 1), caught(env, "not there", 1);
}

NATIVE(void, classes, jobject loader, jbyteArray file) {
    jbyte *bytes = J(GetByteArrayElements, file, NULL);
    jclass defined = J(DefineClass, NULL, loader, bytes, J(GetArrayLength, file));
    J(DefineClass, "Short", loader, bytes, 20), caught(env, "truncated", 0);
    J(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
    show(env, "instance", J(AllocObject, defined));
    jclass list = J(FindClass, "java/util/List"), ints = J(FindClass, "[[I"), objects = J(FindClass, "[Ljava/lang/Object;");
    show(env, "module", J(GetModule, list));
    show(env, "superclass", J(GetSuperclass, list));
    show(env, "superclass", J(GetSuperclass, ints));
    say(env, "subtypes", "%d %d %d %d %d", J(IsAssignableFrom, ints, objects), J(IsAssignableFrom, objects, ints),
        J(IsAssignableFrom, defined, J(FindClass, "JniFunctions$Defined")), J(IsInstanceOf, NULL, list), J(IsInstanceOf, file, list));
}

NATIVE(void, buffers, jobject direct, jobject heap) {
    static char memory[3];
    jobject made = J(NewDirectByteBuffer, memory, sizeof memory);
    show(env, "buffer", made);
    say(env, "buffers", "%d %d %ld %d %ld", J(GetDirectBufferAddress, made) == memory, *(char *)J(GetDirectBufferAddress, direct),
        (long)J(GetDirectBufferCapacity, direct), !J(GetDirectBufferAddress, heap), (long)J(GetDirectBufferCapacity, heap));
}

static void *visit(void *name) {
    JNIEnv *env, *again;
    int before = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_2);
    if (name) (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_1_2, name, NULL});
    else (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    (*vm)->AttachCurrentThread(vm, (void **)&again, NULL);
    collect(env);
    jclass found = J(FindClass, "JniFunctions");
    J(CallStaticVoidMethod, found, J(GetStaticMethodID, found, "fromThread", "()V"));
    say(env, "env", "%d %d", before, env == again);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

NATIVE(void, threads) {
    char *names[] = {"visitor", NULL, NULL};
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, visit, names[i]);
        pthread_join(thread, NULL);
    }
    JavaVM *own, *created;
    jsize count;
    void *other;
    J(GetJavaVM, &own);
    JNI_GetCreatedJavaVMs(&created, 1, &count);
    say(env, "vm", "%d %d %d %d %d", own == vm, created == vm, count, (*vm)->DetachCurrentThread(vm), (*vm)->GetEnv(vm, &other, 0x7777));
}

static jint twice(JNIEnv *env, jclass self, jint value) { return 2 * value; }

NATIVE(void, register, jboolean on) {
    if (on) J(RegisterNatives, self, &(JNINativeMethod){"registered", "(I)I", twice}, 1);
    else J(UnregisterNatives, self);
}

NATIVE(jstring, overloaded___3ILjava_lang_String_2) { return J(NewStringUTF, "two"); }
NATIVE(jstring, overloaded__J) { return J(NewStringUTF, "one"); }
NATIVE(jint, _000fcnder_1score_00024) { return 3; }
NATIVE(jlong, wideBoolean) { return 0x1202; }
NATIVE(jlong, wideByte) { return 0x12345680; }
NATIVE(jlong, wideChar) { return 0x12348000; }
NATIVE(jlong, wideShort) { return 0x12348000; }
NATIVE(jobject, thrower, jthrowable exception) { return J(Throw, exception), exception; }

static jboolean holds(JNIEnv *env, jobject object) {
    jclass thread = J(FindClass, "java/lang/Thread");
    collect(env);
    return J(CallStaticBooleanMethod, thread, J(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"), object);
}

NATIVE(jboolean, holdsClass) { return holds(env, self); }
NATIVE(jboolean, holdsThis) { return holds(env, self); }
NATIVE(jfloat, few, jint a, jfloat b, jobject c, jdouble d, jlong e) { return a + 2 * b + 3 * !c + 4 * d + e; }

NATIVE(jdouble, many, jbyte a, jfloat b, jchar c, jdouble d, jshort e, jfloat f, jlong g, jdouble h, jstring i, jfloat j, jint k,
       jdouble l, jboolean m, jfloat n, jint o, jdouble p, jfloat q, jlong r, jdouble s, jstring t, jint u, jfloat v) {
    double all[] = {a, b, c, d, e, f, g, h, J(GetStringLength, i), j, k, l, m, n, o, p, q, r, s, J(GetStringLength, t), u, v}, sum = 0;
    for (int index = 0; index < 22; index++) sum += (index + 1) * all[index];
    return sum;
}
