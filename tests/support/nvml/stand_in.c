/* A stand-in for libnvidia-ml.so.1, for tests. It computes nothing and touches no GPU.
 *
 * Processes are the files in the folder that `machine` names (see pretend.py). Each lives for as
 * long as someone holds a lock on it, so a process leaves the "GPU" when it dies, however it dies.
 *
 * From NVIDIA's nvml.h and open-gpu-kernel-modules:
 * - The driver keeps a ring of 72 samples. Each holds the whole GPU's load over one period, and
 *   credits it to one process (ctrl2080perf.h). A period is 1/6 s to 1 s (nvmlUtilization_t).
 * - A query gives one entry for each process in the samples after a time stamp, or NOT_FOUND
 *   (nvmlDeviceGetProcessUtilization). So the dead stay, and an old time stamp repeats entries.
 * - From 535.113.01 the process list uses the caller's PID namespace, and leaves out the processes
 *   of others (gpu_rmapi.c). From 570 the samples use it too, but a process of another namespace
 *   stays in, under the host's number (kern_perf_ctrl.c).
 * Assumed, as the harder case: samples can be read only after a delay, and those of a dead process
 * have the host's number.
 */
#include "machine.h"

#include <dirent.h>

enum { OK = 0, INVALID = 2, NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_FOUND = 6, TOO_SMALL = 7, LOST = 15 };
enum { MOST = 100, INSTANCE = 1000, RING = 72, HOST_OFFSET = 1000000, MIB = 1 << 20 };

typedef struct {
    unsigned listed_as, active_as, memory;
    int alive;
    double busy[RING], last[RING]; /* in each period of the ring: seconds of work, and its end */
} Process;
typedef struct { long long first; double period; unsigned count; Process process[MOST]; } Ring;

typedef struct { unsigned pid; unsigned long long memory; } EntryV1;
typedef struct { unsigned pid; unsigned long long memory; unsigned gpu_instance, compute_instance; } Entry;
typedef struct { unsigned pid; unsigned long long time; unsigned sm, memory, encoder, decoder; } Sample;

/* A handle is the card's index plus one, plus INSTANCE for the card's one MIG instance. */
static unsigned index_of(uintptr_t handle) { return handle % INSTANCE - 1; }
static Card card(uintptr_t handle) { return machine().card[index_of(handle)]; }

static int driver_from(const Machine *m, int branch, int release) {
    int major = 0, minor = 0;
    c99_sscanf(m->driver, "%d.%d", &major, &minor);
    return major > branch || (major == branch && minor >= release);
}

/* A killed process cannot say when its work ended, so that is when it was last seen alive. */
static double last_seen(const char *name, int alive) {
    static struct { char name[256]; double at; } seen[MOST];
    static unsigned next;
    unsigned n = 0;
    while (n < MOST && strcmp(seen[n].name, name)) n++;
    if (n == MOST && !alive) return 0;
    if (n == MOST) strcpy(seen[n = next++ % MOST].name, name);
    return alive ? seen[n].at = now() : seen[n].at;
}

static void add_work(const Ring *ring, Process *p, double start, double end, double load) {
    for (int n = 0; n < RING; n++) {
        double to = (ring->first + n) * ring->period, from = to - ring->period;
        if (start > from) from = start;
        if (end < to) to = end;
        if (to > from && load) p->busy[n] += (to - from) * load / 100, p->last[n] = to;
    }
}

static int read_process(const Machine *m, Ring *ring, unsigned wanted, FILE *file, const char *name) {
    Process *p = &ring->process[ring->count];
    unsigned gpu, pid;
    unsigned long home, caller = pid_namespace();
    int listed_as, active_as;
    *p = (Process){.alive = flock(fileno(file), LOCK_SH | LOCK_NB) != 0};
    if (c99_fscanf(file, "%u %u %lu %d %d %u", &gpu, &pid, &home, &listed_as, &active_as, &p->memory) != 6 ||
        gpu != wanted)
        return 0;
    unsigned on_host = home == m->host ? pid : pid + HOST_OFFSET;
    if (listed_as == AS_THE_DRIVER_WOULD)
        listed_as = caller == m->host || !driver_from(m, 535, 113) ? on_host : home == caller ? pid : 0;
    if (active_as == AS_THE_DRIVER_WOULD)
        active_as = driver_from(m, 570, 0) && home == caller && p->alive ? pid : on_host;
    p->listed_as = listed_as, p->active_as = active_as;
    double start, end, load, until = last_seen(name, p->alive), busy = 0;
    while (c99_fscanf(file, "%lf %lf %lf", &start, &end, &load) == 3)
        add_work(ring, p, start, end ? end : until, load);
    for (int n = 0; n < RING; n++) busy += p->busy[n];
    return p->alive || busy > 0;
}

static const Ring *read_ring(uintptr_t handle) {
    static __thread Ring ring;
    Machine m = machine();
    ring.count = 0, ring.period = m.period;
    ring.first = (long long)((now() - m.delay) / m.period) - RING + 1;
    DIR *folder = opendir(beside(m.processes));
    for (struct dirent *entry; folder && ring.count < MOST && (entry = readdir(folder));) {
        int descriptor = entry->d_name[0] == '.' ? -1 : openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0) continue;
        FILE *file = fdopen(descriptor, "r");
        ring.count += read_process(&m, &ring, index_of(handle), file, entry->d_name);
        fclose(file);
    }
    if (folder) closedir(folder);
    return &ring;
}

static unsigned load_of(const Ring *ring, int n) {
    double busy = 0;
    for (unsigned p = 0; p < ring->count; p++) busy += ring->process[p].busy[n];
    return busy > ring->period ? 100 : (unsigned)(100 * busy / ring->period + 0.5);
}

/* The process that ran last in a period. Those that ran to its end take turns. */
static const Process *credited(const Ring *ring, int n) {
    const Process *found = NULL;
    for (unsigned turn = 0; turn < ring->count; turn++) {
        const Process *p = &ring->process[(ring->first + n + turn) % ring->count];
        if (p->last[n] > (found ? found->last[n] : 0)) found = p;
    }
    return found;
}

static int text(char *out, unsigned size, const char *value) {
    return (unsigned)snprintf(out, size, "%s", value) < size ? OK : TOO_SMALL;
}

int nvmlInitWithFlags(unsigned flags) {
    static FILE *device; /* the real library keeps /dev/nvidiactl open */
    if (!device) device = fopen(beside("nvidiactl"), "re");
    return machine().init_error;
}
int nvmlShutdown(void) { return OK; }
const char *nvmlErrorString(int code) { return "stand-in error"; }

int nvmlSystemGetDriverVersion(char *out, unsigned size) {
    Machine m = machine();
    return text(out, size, m.driver);
}
int nvmlSystemGetCudaDriverVersion(int *out) { *out = machine().cuda; return OK; }
int nvmlSystemGetCudaDriverVersion_v2(int *out) { return nvmlSystemGetCudaDriverVersion(out); }
int nvmlDeviceGetCount_v2(unsigned *out) { *out = machine().cards; return OK; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t *out) {
    if (index >= (unsigned)machine().cards) return INVALID;
    *out = index + 1;
    return card(*out).lost ? LOST : card(*out).closed ? NO_PERMISSION : OK;
}

int nvmlDeviceGetName(uintptr_t handle, char *out, unsigned size) {
    Card c = card(handle);
    return text(out, size, c.name);
}

int nvmlDeviceGetUUID(uintptr_t handle, char *out, unsigned size) {
    snprintf(out, size, "%s-%08u-stand-in", handle > INSTANCE ? "MIG" : "GPU", index_of(handle));
    return OK;
}

int nvmlDeviceGetCudaComputeCapability(uintptr_t handle, int *major, int *minor) {
    *major = card(handle).major;
    *minor = card(handle).minor;
    return OK;
}

int nvmlDeviceGetMigMode(uintptr_t handle, unsigned *current, unsigned *pending) {
    *current = *pending = card(handle).mig;
    return *current ? OK : NOT_SUPPORTED;
}
int nvmlDeviceGetMaxMigDeviceCount(uintptr_t handle, unsigned *out) { *out = 7; return OK; }
int nvmlDeviceGetMigDeviceHandleByIndex(uintptr_t handle, unsigned slot, uintptr_t *out) {
    *out = handle + INSTANCE;
    return slot == 0 ? OK : NOT_FOUND;
}

static int listed(uintptr_t handle, unsigned *room, Entry *found) {
    Card c = card(handle);
    if (c.lost) return LOST;
    if (c.mig && handle < INSTANCE) return NO_PERMISSION;
    if (!c.lists) return NOT_SUPPORTED;
    const Ring *ring = read_ring(handle);
    unsigned count = 0, had = *room;
    for (const Process *p = ring->process; p < ring->process + ring->count; p++)
        if (p->alive && p->listed_as) found[count++] = (Entry){p->listed_as, 1ULL * p->memory * MIB};
    *room = count;
    return count > had ? TOO_SMALL : OK;
}

int nvmlDeviceGetComputeRunningProcesses(uintptr_t handle, unsigned *count, EntryV1 *out) {
    Entry found[MOST];
    int result = listed(handle, count, found);
    for (unsigned n = 0; result == OK && n < *count; n++) out[n] = (EntryV1){found[n].pid, found[n].memory};
    return result;
}

/* The memory of processes that the caller cannot see counts too. */
int nvmlDeviceGetMemoryInfo(uintptr_t handle, unsigned long long out[3]) {
    if (card(handle).lost) return LOST;
    const Ring *ring = read_ring(handle);
    out[0] = 24576ULL * MIB, out[2] = 4 * MIB;
    for (const Process *p = ring->process; p < ring->process + ring->count; p++)
        if (p->alive) out[2] += 1ULL * p->memory * MIB;
#ifndef OLD_DRIVER
    out[2] += 450 * MIB; /* reserved, which the second version tells apart */
#endif
    out[1] = out[0] - out[2];
    return OK;
}

#ifndef OLD_DRIVER
int nvmlDeviceGetMemoryInfo_v2(uintptr_t handle, unsigned long long out[5]) {
    unsigned long long first[3] = {0};
    int result = nvmlDeviceGetMemoryInfo(handle, first);
    out[1] = first[0], out[2] = 450 * MIB, out[3] = first[1], out[4] = first[2] - out[2];
    return result;
}

int nvmlDeviceGetComputeRunningProcesses_v3(uintptr_t handle, unsigned *count, Entry *out) {
    Entry found[MOST];
    int result = listed(handle, count, found);
    if (result == OK && *count) memcpy(out, found, *count * sizeof *found);
    return result;
}
#endif

int nvmlDeviceGetProcessUtilization(uintptr_t handle, Sample *out, unsigned *room,
                                    unsigned long long since) {
    Card c = card(handle);
    if (c.lost) return LOST;
    if (c.mig || !c.attributes) return NOT_SUPPORTED;
    if (!out) return *room = MOST, TOO_SMALL;
    const Ring *ring = read_ring(handle);
    double clock = machine().clock;
    Sample all[MOST] = {0};
    unsigned periods = 0, count = 0;
    for (int n = 0; n < RING; n++) {
        unsigned long long time = ((ring->first + n) * ring->period + clock) * 1e6;
        const Process *p = credited(ring, n);
        periods += time > since;
        if (time <= since || !p) continue;
        Sample *sample = &all[p - ring->process];
        *sample = (Sample){p->active_as, time, sample->sm + load_of(ring, n)};
    }
    for (unsigned n = 0; n < ring->count && count < *room; n++)
        if (all[n].pid) out[count++] = (Sample){all[n].pid, all[n].time, all[n].sm / periods};
    *room = count;
    return count ? OK : NOT_FOUND;
}

/* The newest sample, again and again until the next. */
int nvmlDeviceGetUtilizationRates(uintptr_t handle, unsigned out[2]) {
    Card c = card(handle);
    if (c.lost) return LOST;
    if (c.mig || !c.measures) return NOT_SUPPORTED;
    out[0] = load_of(read_ring(handle), RING - 1), out[1] = 0;
    return OK;
}
