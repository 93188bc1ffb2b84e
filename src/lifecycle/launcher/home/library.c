/* A home's lib/server/libjvm.so. It loads rvm's executable, which is also a shared library, and forwards the three
 * functions of the invocation API to it. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#include "own_home.h"

enum { JNI_OK = 0, JNI_ERR = -1 };

static char home[PATH_MAX];

/* The host may have named this library by a relative path, and may change its folder later. */
__attribute__((constructor)) static void find_home(void) {
    Dl_info self;
    if (!dladdr(home, &self) || !realpath(self.dli_fname, home) || !ascend(home, 3)) home[0] = '\0';
}

/* `mode` is added to the flags of `dlopen`. rvm is global, as the JDK's libraries import from it. */
static void *find_in_rvm(const char *name, int mode) {
    char link[PATH_MAX];
    void *rvm = link_to_rvm(home, link) ? dlopen(link, RTLD_NOW | RTLD_GLOBAL | mode) : NULL;
    return rvm ? dlsym(rvm, name) : NULL;
}

static int32_t refuse(void) {
    const char *cause = dlerror();
    report_missing_rvm(home, cause ? cause : "its path is too long");
    return JNI_ERR;
}

int32_t JNI_CreateJavaVM(void **vm, void **env, void *arguments) {
    int32_t (*create)(void **, void **, void *, const char *) = find_in_rvm("RVM_CreateJavaVMInHome", 0);
    return create ? create(vm, env, arguments, home) : refuse();
}

int32_t JNI_GetDefaultJavaVMInitArgs(void *arguments) {
    int32_t (*get)(void *) = find_in_rvm("JNI_GetDefaultJavaVMInitArgs", 0);
    return get ? get(arguments) : refuse();
}

int32_t JNI_GetCreatedJavaVMs(void **vms, int32_t capacity, int32_t *count) {
    int32_t (*get)(void **, int32_t, int32_t *) = find_in_rvm("JNI_GetCreatedJavaVMs", RTLD_NOLOAD);
    if (get) return get(vms, capacity, count);
    if (count) *count = 0;
    return JNI_OK;
}
