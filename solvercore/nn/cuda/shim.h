// The C side of the package: calls through the driver's function pointers.
#pragma once

#include "declarations.h"
#include "program.h"

#define X(name, value) ESP_##name = value,
enum { ESP_CUDA_CONSTANTS(X) };
#undef X

#define X(name, symbol, parameters, arguments) CUresult esp_##name parameters;
ESP_CUDA_FUNCTIONS(X)
#undef X

const char* esp_cuda_load(void);
CUresult esp_cuda_copy_in(CUdeviceptr to, const void* from, size_t bytes, CUstream stream);
CUresult esp_cuda_copy_out(void* to, CUdeviceptr from, size_t bytes, CUstream stream);
CUresult esp_cuda_launch(CUfunction function, unsigned blocks, void* argument, CUstream stream);
