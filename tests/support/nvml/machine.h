/* What both stand-in libraries share: the file `machine` beside them (see __init__.py). */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Debian 13's headers pick C23 versions of these, which the images' older glibc lacks. */
int c99_fscanf(FILE *, const char *, ...) __asm__("__isoc99_fscanf");
int c99_sscanf(const char *, const char *, ...) __asm__("__isoc99_sscanf");

/* `./dev gpu-check` looks for this, and then calls its archive a rehearsal. */
const int knowngood_stand_in = 1;

enum { CARDS = 16, PATH = 4096, NO_DRIVER = 9, AS_THE_DRIVER_WOULD = -1 };

typedef struct { int major, minor, lists, attributes, measures, mig, closed, lost; char name[96]; } Card;
typedef struct {
    int init_error, cuda, cuda_error, context_error, cards;
    double period, delay, clock;
    unsigned long host; /* the PID namespace that counts as the host's */
    char driver[80], processes[PATH];
    Card card[CARDS];
} Machine;

static const char *beside(const char *name) {
    static __thread char path[2 * PATH];
    char library[PATH];
    Dl_info self;
    if (name[0] == '/') return name;
    dladdr((void *)beside, &self);
    ssize_t linked = readlink(self.dli_fname, library, sizeof library - 1);
    if (linked > 0 && library[0] == '/') library[linked] = 0;
    else snprintf(library, sizeof library, "%s", self.dli_fname);
    snprintf(path, sizeof path, "%s/%s", dirname(library), name);
    return path;
}

static Machine machine(void) {
    Machine m = {.init_error = NO_DRIVER};
    FILE *file = fopen(beside("machine"), "re");
    if (!file) return m;
    if (c99_fscanf(file, "%d %79s %d %d %d %lf %lf %lf %lu %4095[^\n]", &m.init_error, m.driver, &m.cuda,
                   &m.cuda_error, &m.context_error, &m.period, &m.delay, &m.clock, &m.host, m.processes) == 10)
        for (Card *c = m.card; m.cards < CARDS; c++, m.cards++)
            if (c99_fscanf(file, "%d %d %d %d %d %d %d %d %95[^\n]", &c->major, &c->minor, &c->lists,
                           &c->attributes, &c->measures, &c->mig, &c->closed, &c->lost, c->name) != 9)
                break;
    fclose(file);
    return m;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static unsigned long pid_namespace(void) {
    char link[64] = "";
    unsigned long number = 0;
    if (readlink("/proc/self/ns/pid", link, sizeof link - 1) > 0) c99_sscanf(link, "pid:[%lu]", &number);
    return number;
}
