/* A stand-in for the calls of libcuda.so.1 that the supervisor and `./dev gpu-check` make.
 *
 * It runs no kernel. A context appears in the stand-in NVML with a moment of load, as does each
 * launch, which moves the one float of "device memory" towards 3. Which code loads follows the
 * CUDA Programming Guide's "Binary Compatibility" and "PTX Compatibility".
 */
#include "machine.h"

#include <stdlib.h>

enum { OK = 0, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_IMAGE = 200, NO_BINARY_FOR_GPU = 209,
       INVALID_PTX = 218, UNSUPPORTED_PTX = 222, NOT_FOUND = 500, ILLEGAL_ADDRESS = 700 };
static int visible[CARDS], count, current, context = -1;
static float memory;

static void work(double seconds, int load) {
    double start = now();
    dprintf(context, "%f %f %d\n", start, start + seconds, load);
    usleep(seconds * 1e6);
}

int cuInit(unsigned flags) {
    Machine m = machine();
    int usable[CARDS], cards = 0, n;
    const char *wanted = getenv("CUDA_VISIBLE_DEVICES");
    open(beside("nvidiactl"), O_RDONLY | O_CLOEXEC);
    if (m.cuda_error) return m.cuda_error;
    for (n = 0; n < m.cards; n++)
        if (!m.card[n].closed && !m.card[n].lost) usable[cards++] = n;
    for (count = 0; !wanted && count < cards; count++) visible[count] = usable[count];
    for (; wanted && count < CARDS; wanted = strchr(wanted, ','), wanted += !!wanted)
        if (c99_sscanf(wanted, "%d", &n) == 1 && n >= 0 && n < cards) visible[count++] = usable[n];
        else if (c99_sscanf(wanted, "%*3[GPUMI]-%d", &n) == 1) visible[count++] = n;
        else break;
    return count ? OK : NO_DEVICE;
}

int cuDriverGetVersion(int *version) { *version = machine().cuda; return OK; }
int cuDeviceGetCount(int *out) { *out = count; return OK; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return ordinal < count ? OK : NO_DEVICE; }
int cuGetExportTable(void) { return NOT_FOUND; } /* NVRTC 13 asks for the driver's cache */
int cuCtxSetCurrent(void *handle) { return OK; }
int cuCtxSynchronize(void) { return OK; }

/* Where it cannot write, as in a read-only mount, the context is made but NVML does not list it. */
int cuDevicePrimaryCtxRetain(void **handle, int device) {
    Machine m = machine();
    char name[64];
    if (m.context_error) return m.context_error;
    int folder = open(beside(m.processes), O_DIRECTORY | O_CLOEXEC);
    snprintf(name, sizeof name, ".%d-%f", getpid(), now());
    context = openat(folder, name, O_CREAT | O_WRONLY | O_CLOEXEC, 0644);
    flock(context, LOCK_EX);
    dprintf(context, "%d %d %lu %d %d 300\n", current = visible[device], getpid(), pid_namespace(),
            AS_THE_DRIVER_WOULD, AS_THE_DRIVER_WOULD);
    renameat(folder, name, folder, name + 1);
    work(0.15, 40);
    return OK;
}

static int load_ptx(const char *text, int device, int cuda) {
    int major = 0, minor = 0, sm = 0;
    char suffix = 0;
    c99_sscanf(strstr(text, ".version"), ".version %d.%d", &major, &minor);
    c99_sscanf(strstr(text, ".target"), ".target sm_%d%c", &sm, &suffix);
    /* PTX 7 came with CUDA 11, and 8.0 with 12.0. From 12.6 the minor version falls behind. */
    if ((major + 4) * 1000 + minor * 10 > cuda) return UNSUPPORTED_PTX;
    if (sm > device || (suffix == 'a' && sm != device) || (suffix == 'f' && sm / 10 != device / 10))
        return INVALID_PTX;
    return OK;
}

int cuModuleLoadData(void **module, const unsigned char *code) {
    Machine m = machine();
    int device = 10 * m.card[current].major + m.card[current].minor;
    if (memcmp(code, "\177ELF", 4))
        return strstr((const char *)code, ".target") ? load_ptx((const char *)code, device, m.cuda) : INVALID_IMAGE;
    int sm = code[8] == 7 ? code[48] : code[49]; /* in e_flags, at a place that depends on the ABI */
    if (code[8] > 7 && m.cuda < 12080) return INVALID_IMAGE;
    return sm / 10 == device / 10 && sm <= device ? OK : NO_BINARY_FOR_GPU;
}

int cuModuleGetFunction(void **kernel, void *module, const char *name) {
    return strcmp(name, "descend") ? NOT_FOUND : OK;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
    *address = (uintptr_t)&memory;
    return size > 24ULL << 30 ? OUT_OF_MEMORY : OK;
}
int cuMemcpyHtoD_v2(void *to, void *from, size_t size) { memcpy(to, from, size); return OK; }
int cuMemcpyDtoH_v2(void *to, void *from, size_t size) { memcpy(to, from, size); return OK; }

int cuLaunchKernel(void *kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned shared, void *stream, float ***parameters, void **extra) {
    if (*parameters[0] != &memory) return ILLEGAL_ADDRESS;
    memory += (3 - memory) / 10;
    work(0.02, 90);
    return OK;
}

int cuGetErrorString(int error, const char **text) {
    switch (error) {
    case OUT_OF_MEMORY: *text = "out of memory"; break;
    case 46: *text = "CUDA-capable device(s) is/are busy or unavailable"; break;
    case NO_DEVICE: *text = "no CUDA-capable device is detected"; break;
    case INVALID_IMAGE: *text = "device kernel image is invalid"; break;
    case NO_BINARY_FOR_GPU: *text = "no kernel image is available for execution on the device"; break;
    case INVALID_PTX: *text = "a PTX JIT compilation failed"; break;
    case UNSUPPORTED_PTX: *text = "the provided PTX was compiled with an unsupported toolchain."; break;
    case ILLEGAL_ADDRESS: *text = "an illegal memory access was encountered"; break;
    case 802: *text = "system not yet initialized"; break;
    default: *text = "unknown error";
    }
    return OK;
}
