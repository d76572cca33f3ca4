/* Preloaded by faults.py: adds the seconds in OFFSET_FILE to the wall clock. File times are left as they are.
   It stands in for libfaketime, under which Python 3.11 cannot sleep. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    static int (*real)(clockid_t, struct timespec *);
    if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
    int failed = real(clock, now), file;
    if (!failed && clock == CLOCK_REALTIME && (file = open(OFFSET_FILE, O_RDONLY | O_CLOEXEC)) >= 0) {
        char text[32] = "";
        if (read(file, text, sizeof text - 1) > 0) now->tv_sec += atol(text);
        close(file);
    }
    return failed;
}
