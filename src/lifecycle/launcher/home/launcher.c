/* Each launcher in a home's `bin`. It runs `rvm --home-launcher OWN_PATH ARGUMENT...`.
 *
 * A link to rvm would not do, as tools resolve `bin/java` to find the home. Nor would a script: shells drop variables
 * with dots in their names, and add others. */

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "own_home.h"

int main(int count, char **given) {
    static char self[PATH_MAX], home[PATH_MAX], rvm[PATH_MAX];
    /* The program's name, two more words, the arguments and a null. */
    char **arguments = calloc(count + 4, sizeof *arguments);
    if (!arguments || readlink("/proc/self/exe", self, sizeof self - 1) < 0 || !ascend(strcpy(home, self), 2) ||
        !link_to_rvm(home, rvm)) {
        fputs("Error: this launcher of rvm cannot find its own file; is /proc mounted?\n", stderr);
        return 1;
    }
    arguments[0] = count > 0 ? given[0] : self;
    arguments[1] = "--home-launcher";
    arguments[2] = self;
    for (int i = 1; i < count; i++) arguments[i + 2] = given[i];
    execv(rvm, arguments);
    report_missing_rvm(home, strerror(errno));
    return 1;
}
