/* What a home's launchers and its libjvm.so share. Both are copied into the home, where they must work with every later
 * rvm, so they only find it and hand over. */

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Cuts the last `levels` names off a path, in place. Returns whether it had that many. */
static int ascend(char *path, int levels) {
    while (levels-- > 0) {
        char *slash = strrchr(path, '/');
        if (!slash) return 0;
        *slash = '\0';
    }
    return 1;
}

/* Writes the path of the home's link to rvm. Returns whether it fits. */
static int link_to_rvm(const char *home, char link[PATH_MAX]) {
    return snprintf(link, PATH_MAX, "%s/.rvm-home/rvm", home) < PATH_MAX;
}

static void report_missing_rvm(const char *home, const char *cause) {
    fprintf(stderr,
            "Error: cannot start the rvm that the home %s links to: %s.\n"
            "Install rvm and run `rvm --create-home %s` again, or set JAVA_HOME to a JDK.\n",
            home, cause, home);
}
