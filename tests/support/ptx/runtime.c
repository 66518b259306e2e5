/* The calls of the driver, the runtime, cuBLAS and cuRAND that DyNet and ocrfix make. */
#include <dlfcn.h>
#include <string.h>

#include "machine.h"

char *memory;
u64 allocated;

#define NOTHING(name) int name() { return 0; }
NOTHING(cuInit) NOTHING(cuDeviceGet) NOTHING(cuCtxSetCurrent)
NOTHING(cuDevicePrimaryCtxRetain) NOTHING(cuDevicePrimaryCtxRelease)
NOTHING(cudaSetDevice) NOTHING(cudaDeviceReset) NOTHING(cudaFree) NOTHING(cudaGetLastError)
NOTHING(cudaDriverGetVersion) NOTHING(cudaRuntimeGetVersion)
NOTHING(cublasCreate_v2) NOTHING(cublasSetPointerMode_v2)
NOTHING(curandCreateGenerator) NOTHING(curandSetPseudoRandomGeneratorSeed)

int cudaGetDevice(int *device) { return *device = 0; }
int cudaGetDeviceCount(int *count) {
    enum { NO_DEVICE = 100 };
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return (*count = !visible || *visible) ? 0 : NO_DEVICE;
}

int cudaMemGetInfo(size_t *free, size_t *total) {
    return *total = DEVICE_BYTES, *free = DEVICE_BYTES - allocated, 0;
}
int cuMemGetInfo_v2() __attribute__((alias("cudaMemGetInfo")));

/* The places of cudaDeviceProp's fields, in ints. CUDA 13 took some fields out. */
static int describe(int *fields, int processors, int threads, int unified) {
    enum { WARP = 77, BLOCK = 80 };
    memset(fields, 0, 4 * (threads + 1));
    strcpy((char *)fields, "stand-in");
    fields[WARP] = 32, fields[BLOCK] = 1024, fields[processors] = 4, fields[threads] = 1536;
    return fields[unified] = 1, 0;
}

int cudaGetDeviceProperties(int *fields) {
    int is_13 = dlopen("libcudart.so.13", RTLD_LAZY | RTLD_NOLOAD) != NULL;
    return is_13 ? describe(fields, 96, 151, 147) : describe(fields, 97, 156, 151);
}
int cudaGetDeviceProperties_v2() __attribute__((alias("cudaGetDeviceProperties")));

int cudaMalloc(u64 *address, size_t size) {
    if (!memory) memory = malloc(DEVICE_BYTES);
    if (allocated + size > DEVICE_BYTES) return 2;
    memset(memory + allocated, 0xff, size); /* NaN, which shows whatever reads it unwritten */
    *address = DEVICE + allocated;
    allocated += (size + 255) / 256 * 256;
    return 0;
}

int cudaMemcpy(char *to, char *from, size_t size, int kind) {
    enum { TO_DEVICE = 1, FROM_DEVICE = 2 };
    if (kind & TO_DEVICE) to = on_device((u64)to, size);
    if (kind & FROM_DEVICE) from = on_device((u64)from, size);
    return memmove(to, from, size), 0;
}
int cudaMemcpyAsync() __attribute__((alias("cudaMemcpy")));

int cudaMemsetAsync(u64 to, int byte, size_t size) {
    return memset(on_device(to, size), byte, size), 0;
}

int cublasSgemmStridedBatched(void *handle, int flip_a, int flip_b, int m, int n, int k, u64 alpha,
                              u64 A, int lda, s64 step_a, u64 B, int ldb, s64 step_b, u64 beta,
                              u64 C, int ldc, s64 step_c, int batches) {
    if (lda < (flip_a ? k : m) || ldb < (flip_b ? n : k) || ldc < m) return 7;
    if (batches > 1 && !step_c) fail("batches race for one result");
    f32 scale = *(f32 *)on_device(alpha, 4), keep = *(f32 *)on_device(beta, 4);
    for (; batches--; A += 4 * step_a, B += 4 * step_b, C += 4 * step_c) {
        f32 *a = on_device(A, 4), *b = on_device(B, 4), *c = on_device(C, 4 * m * n);
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++) {
                f32 sum = 0;
                for (int l = 0; l < k; l++)
                    sum += a[flip_a ? i * lda + l : l * lda + i] * b[flip_b ? l * ldb + j : j * ldb + l];
                c[j * ldc + i] = scale * sum + (keep ? keep * c[j * ldc + i] : 0);
            }
    }
    return 0;
}

int cublasSgemm_v2(void *handle, int flip_a, int flip_b, int m, int n, int k, u64 alpha, u64 A,
                   int lda, u64 B, int ldb, u64 beta, u64 C, int ldc) {
    return cublasSgemmStridedBatched(handle, flip_a, flip_b, m, n, k, alpha, A, lda, 0, B, ldb, 0,
                                     beta, C, ldc, 0, 1);
}

int curandGenerateUniform(void *generator, u64 to, size_t count) {
    f32 *values = on_device(to, 4 * count);
    while (count--) values[count] = 1 - drand48();
    return 0;
}

int curandGenerateNormal(void *generator, u64 to, size_t count, f32 mean, f32 deviation) {
    if (count % 2) return 105; /* as cuRAND does */
    f32 *values = on_device(to, 4 * count);
    while (count--)
        values[count] = mean + deviation * sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
    return 0;
}
