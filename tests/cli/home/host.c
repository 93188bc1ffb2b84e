/* A program with a VM inside. Its first argument names a scenario, and the rest are the VM's options. */

#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static JavaVM *vm;
static JNIEnv *env;

static void call(JNIEnv *env, const char *method) {
    jclass guest = (*env)->FindClass(env, "Guest");
    if (guest) (*env)->CallStaticVoidMethod(env, guest, (*env)->GetStaticMethodID(env, guest, method, "()V"));
    if ((*env)->ExceptionCheck(env)) (*env)->ExceptionDescribe(env);
}

static void count_vms(void) {
    JavaVM *found = NULL;
    jsize count = -1;
    jint status = JNI_GetCreatedJavaVMs(&found, 1, &count);
    printf("VMs: %d %d %d\n", status, count, count == 1 && found == vm);
}

static jint create_another(jint version, char *option) {
    JavaVM *other_vm;
    void *other_env;
    JavaVMOption options[] = {{option}};
    JavaVMInitArgs arguments = {version, option != NULL, options, JNI_FALSE};
    return JNI_CreateJavaVM(&other_vm, &other_env, &arguments);
}

static void *visit(void *unused) {
    JNIEnv *own;
    JavaVMAttachArgs arguments = {JNI_VERSION_10, "visitor", NULL};
    printf("attach: %d\n", (*vm)->AttachCurrentThread(vm, (void **)&own, &arguments));
    call(own, "describe");
    printf("detach: %d\n", (*vm)->DetachCurrentThread(vm));
    return unused;
}

static void *destroy(void *unused) {
    printf("destroy: %d\n", (*vm)->DestroyJavaVM(vm));
    return unused;
}

static void on_another_thread(void *(*body)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    pthread_join(thread, NULL);
}

static void on_exit_of_vm(jint status) { printf("exit hook: %d\n", status); }

static void on_abort_of_vm(void) {
    puts("abort hook");
    _exit(9);
}

static void take(size_t address) {
    mmap((void *)address, 3 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

int main(int count, char **words) {
    const char *scenario = words[1];
    setvbuf(stdout, NULL, _IONBF, 0);
    if (!strcmp(scenario, "crowded")) {
        take(0x10400000);
        take(0x40100000);
    } else if (!strcmp(scenario, "taken")) {
        take(0x100000000);
    } else if (!strcmp(scenario, "retry")) {
        printf("old version: %d\n", create_another(JNI_VERSION_1_1, NULL));
        printf("bad option: %d\n", create_another(JNI_VERSION_10, "-Xbad"));
        printf("no option: %d\n", create_another(JNI_VERSION_10, "Guest"));
    }

    JavaVMOption options[16] = {{"exit", on_exit_of_vm}, {"abort", on_abort_of_vm}, {"-Djava.class.path=out"}};
    JavaVMInitArgs arguments = {JNI_VERSION_10};
    printf("defaults: %d\n", JNI_GetDefaultJavaVMInitArgs(&arguments));
    arguments = (JavaVMInitArgs){JNI_VERSION_10, 3, options, !strcmp(scenario, "lenient")};
    for (int i = 2; i < count; i++) options[arguments.nOptions++].optionString = words[i];
    count_vms();
    jint status = JNI_CreateJavaVM(&vm, (void **)&env, &arguments);
    printf("create: %d\n", status);
    count_vms();
    if (status != JNI_OK) return 1;

    if (!strcmp(scenario, "identify") || !strcmp(scenario, "exit") || !strcmp(scenario, "exhaust")) {
        call(env, scenario);
        return 0;
    }
    call(env, "describe");
    on_another_thread(visit);
    call(env, "leaveWork");
    if (!strcmp(scenario, "detached")) {
        printf("detach: %d\n", (*vm)->DetachCurrentThread(vm));
        on_another_thread(destroy);
    } else {
        destroy(NULL);
    }
    count_vms();
    printf("env: %d\n", (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10));
    printf("attach: %d\n", (*vm)->AttachCurrentThread(vm, (void **)&env, NULL));
    printf("again: %d\n", create_another(JNI_VERSION_10, NULL));
    return 0;
}
