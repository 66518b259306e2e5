#include <torch/extension.h>

void launch(float *values, int count);

torch::Tensor twice(torch::Tensor given) {
#ifdef ON_GPU
    if (given.is_cuda()) {
        auto copy = given.contiguous().clone();
        launch(copy.data_ptr<float>(), copy.numel());
        return copy;
    }
#endif
    return given * 2;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("twice", &twice); }
