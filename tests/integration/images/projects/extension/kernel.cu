#include <c10/util/complex.h>  // which brings Thrust, as most extensions do

__global__ void double_each(float *values, int count) {
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n < count) values[n] *= 2;
}

void launch(float *values, int count) { double_each<<<count / 256 + 1, 256>>>(values, count); }
