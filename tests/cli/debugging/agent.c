// An agent that uses what a debugger does not, and prints only what any VM should agree on.

#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jvmtiEnv *ti;
static jrawMonitorID lock;
static int collections, freed, has_worked;

#define CHECK(call) do { jvmtiError fault = (*ti)->call; if (fault) say("%s failed: %d", #call, fault); } while (0)
#define say(...) (printf(__VA_ARGS__), puts(""), fflush(stdout))

static void say_error(const char *what, jvmtiError error) {
    char *name;
    CHECK(GetErrorName(ti, error, &name));
    say("%s: %s", what, name);
}

static void say_phase(const char *when) {
    jvmtiPhase phase;
    CHECK(GetPhase(ti, &phase));
    say("%s in phase %d", when, phase);
}

static void JNICALL work(jvmtiEnv *env, JNIEnv *jni, void *argument) {
    jvmtiThreadInfo info;
    CHECK(GetThreadInfo(ti, NULL, &info));
    CHECK(RawMonitorEnter(ti, lock));
    say("%s with priority %d, daemon %d", (char *)argument, info.priority, info.is_daemon);
    has_worked = 1;
    CHECK(RawMonitorNotifyAll(ti, lock));
    CHECK(RawMonitorExit(ti, lock));
}

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni) { say_phase("start"); }
static void JNICALL on_collection(jvmtiEnv *env) { collections++; }
static void JNICALL on_collected(jvmtiEnv *env) { collections += 1000; }
static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) { say_phase("death"); }

static void JNICALL on_free(jvmtiEnv *env, jlong tag) {
    CHECK(RawMonitorEnter(ti, lock));
    freed += tag == 99;
    CHECK(RawMonitorNotifyAll(ti, lock));
    CHECK(RawMonitorExit(ti, lock));
}

static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
    say_phase("init");
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");
    jobject worker = (*jni)->NewObject(jni, class, (*jni)->GetMethodID(jni, class, "<init>", "()V"));
    CHECK(RawMonitorEnter(ti, lock));
    CHECK(RunAgentThread(ti, worker, work, "working", 7));
    while (!has_worked) CHECK(RawMonitorWait(ti, lock, 0));
    CHECK(RawMonitorExit(ti, lock));
    say_error("exit again", (*ti)->RawMonitorExit(ti, lock));
}

static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader, const char *name,
                                  jobject domain, jint len, const unsigned char *bytes, jint *new_len,
                                  unsigned char **new_bytes) {
    if (!name || strcmp(name, "Profiled$Greeting")) return;
    CHECK(Allocate(ti, *new_len = len, new_bytes));
    memcpy(*new_bytes, bytes, len);
    for (int at = 0; at + 5 <= len; at++) {
        if (!memcmp(bytes + at, "hello", 5)) memcpy(*new_bytes + at, redefined ? "again" : "howdy", 5);
    }
}

static void JNICALL on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class) {
    char *signature;
    jint status;
    CHECK(GetClassSignature(ti, class, &signature, NULL));
    CHECK(GetClassStatus(ti, class, &status));
    if (!strncmp(signature, "LProfiled", 9)) say("prepared %s with status %d", signature, status);
    CHECK(Deallocate(ti, (unsigned char *)signature));
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *count) {
    ++*(int *)count;
    *tag = 5;
    return 0;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                                 void *data) {
    if (kind == JVMTI_HEAP_REFERENCE_FIELD && *tag == 5) say("field %d leads to a node", info->field.index);
    return kind == JVMTI_HEAP_REFERENCE_FIELD ? JVMTI_VISIT_OBJECTS : 0;
}

static jint JNICALL on_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag, jlong *tag,
                             jvalue value, jvmtiPrimitiveType type, void *sum) {
    *(int *)sum += value.i * info->field.index + type;
    return 0;
}

static jvmtiIterationControl JNICALL on_instance(jlong class_tag, jlong size, jlong *tag, void *count) {
    ++*(int *)count;
    return JVMTI_ITERATION_CONTINUE;
}

JNIEXPORT void JNICALL Java_Profiled_inspect(JNIEnv *jni, jclass class, jobject node, jclass greeting) {
    jvmtiFrameInfo frames[8];
    jint count;
    CHECK(GetStackTrace(ti, NULL, 0, 8, frames, &count));
    for (int i = 0; i < count; i++) {
        char *name, *descriptor;
        CHECK(GetMethodName(ti, frames[i].method, &name, &descriptor, NULL));
        say("at %s%s %ld", name, descriptor, (long)frames[i].location);
    }

    jobject garbage = (*jni)->NewIntArray(jni, 1);
    CHECK(SetTag(ti, garbage, 99));
    (*jni)->DeleteLocalRef(jni, garbage);
    collections = 0;
    CHECK(ForceGarbageCollection(ti));
    CHECK(RawMonitorEnter(ti, lock));
    while (!freed) CHECK(RawMonitorWait(ti, lock, 0));
    CHECK(RawMonitorExit(ti, lock));
    say("collections begin and end: %d", collections > 0 && collections % 1001 == 0);

    int nodes = 0, sum = 0, tagged = 0;
    jclass node_class = (*jni)->GetObjectClass(jni, node);
    jvmtiHeapCallbacks counting = {.heap_iteration_callback = on_object};
    jvmtiHeapCallbacks following = {.heap_reference_callback = on_reference};
    jvmtiHeapCallbacks summing = {.primitive_field_callback = on_field};
    CHECK(IterateThroughHeap(ti, 0, node_class, &counting, &nodes));
    CHECK(IterateThroughHeap(ti, JVMTI_HEAP_FILTER_UNTAGGED, NULL, &summing, &sum));
    CHECK(FollowReferences(ti, 0, NULL, node, &following, NULL));
    CHECK(IterateOverHeap(ti, JVMTI_HEAP_OBJECT_TAGGED, on_instance, &tagged));
    CHECK(GetObjectsWithTags(ti, 1, &(jlong){5}, &count, NULL, NULL));
    say("%d nodes with sum %d, %d and %d tagged", nodes, sum, tagged, count);

    CHECK(RetransformClasses(ti, 1, &greeting));
    char *text;
    say_error("no class", (*ti)->GetClassSignature(ti, node, &text, NULL));
    say_error("no method", (*ti)->GetMethodName(ti, NULL, &text, NULL, NULL));
    say_error("no thread", (*ti)->GetFrameCount(ti, node, &count));
    say_error("no frame", (*ti)->GetFrameLocation(ti, NULL, 9, &frames->method, &frames->location));
    say_error("no capability", (*ti)->SetBreakpoint(ti, frames->method, 0));
    say_error("too late", (*ti)->AddCapabilities(ti, &(jvmtiCapabilities){.can_generate_breakpoint_events = 1}));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    if ((*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_1_2) != JNI_OK || !strcmp(options, "fail")) return JNI_ERR;
    say_phase(options);
    char *value;
    CHECK(GetSystemProperty(ti, "given", &value));
    CHECK(SetSystemProperty(ti, "given", strcat(strcpy(malloc(100), value), " and changed")));
    CHECK(CreateRawMonitor(ti, "lock", &lock));
    jvmtiCapabilities wanted = {
        .can_tag_objects = 1,
        .can_generate_object_free_events = 1,
        .can_generate_garbage_collection_events = 1,
        .can_retransform_classes = 1,
    };
    CHECK(AddCapabilities(ti, &wanted));
    jvmtiEventCallbacks callbacks = {
        .VMStart = on_start,
        .VMInit = on_init,
        .VMDeath = on_death,
        .ClassFileLoadHook = on_class_file,
        .ClassPrepare = on_prepare,
        .GarbageCollectionStart = on_collection,
        .GarbageCollectionFinish = on_collected,
        .ObjectFree = on_free,
    };
    CHECK(SetEventCallbacks(ti, &callbacks, sizeof callbacks));
    jvmtiEvent events[] = {
        JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
        JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
        JVMTI_EVENT_OBJECT_FREE,
    };
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        CHECK(SetEventNotificationMode(ti, JVMTI_ENABLE, events[i], NULL));
    }
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
    jint count;
    jclass *classes;
    if ((*vm)->GetEnv(vm, (void **)&ti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
    say_phase(options);
    CHECK(GetLoadedClasses(ti, &count, &classes));
    say("sees classes: %d", count > 100);
    return JNI_OK;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm) { say("unloaded"); }
