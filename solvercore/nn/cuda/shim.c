//go:build cgo

#include "shim.h"

#include <dlfcn.h>

#define X(name, symbol, parameters, arguments) \
  static CUresult(*found_##name) parameters; \
  CUresult esp_##name parameters { return found_##name arguments; }
ESP_CUDA_FUNCTIONS(X)
#undef X

// Returns the loader's complaint, or NULL once every function is found.
const char* esp_cuda_load(void) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (driver == NULL) return dlerror();
#define X(name, symbol, parameters, arguments) \
  if ((found_##name = (CUresult(*) parameters)dlsym(driver, #symbol)) == NULL) return dlerror();
  ESP_CUDA_FUNCTIONS(X)
#undef X
  return NULL;
}

// The copies wait for their stream, since C may not keep Go's memory after a call.

CUresult esp_cuda_copy_in(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  CUresult result = esp_cuMemcpyHtoDAsync(to, from, bytes, stream);
  return result != ESP_CUDA_SUCCESS ? result : esp_cuStreamSynchronize(stream);
}

CUresult esp_cuda_copy_out(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  CUresult result = esp_cuMemcpyDtoHAsync(to, from, bytes, stream);
  return result != ESP_CUDA_SUCCESS ? result : esp_cuStreamSynchronize(stream);
}

// Each kernel has one argument, which the driver copies before it returns.
CUresult esp_cuda_launch(CUfunction function, unsigned blocks, void* argument, CUstream stream) {
  return esp_cuLaunchKernel(function, blocks, 1, 1, SIDE, SIDE, 1, 0, stream, &argument, NULL);
}
