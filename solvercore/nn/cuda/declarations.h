// The part of NVIDIA's driver interface that we use, declared here so that building needs no toolkit.
// go generate includes this file after NVIDIA's cuda.h and has the compiler compare the two.
#pragma once

#include <stddef.h>

#ifndef CUDA_VERSION
typedef unsigned CUresult;
typedef unsigned CUdevice_attribute;
#endif
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st* CUcontext;
typedef struct CUmod_st* CUmodule;
typedef struct CUfunc_st* CUfunction;
typedef struct CUstream_st* CUstream;
typedef struct CUevent_st* CUevent;

// Each X(NAME, value) becomes ESP_NAME.
#define ESP_CUDA_CONSTANTS(X) \
  X(CUDA_SUCCESS, 0) X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CU_STREAM_NON_BLOCKING, 1) X(CU_EVENT_DISABLE_TIMING, 2) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)

// Each X(name, symbol, parameters, arguments) is a function that returns a CUresult.
// The symbol is what cuda.h turns the name into. Under the plain name, the driver may keep an obsolete version.
#define ESP_CUDA_FUNCTIONS(X) \
  X(cuGetErrorString, cuGetErrorString, (CUresult error, const char** text), (error, text)) \
  X(cuDriverGetVersion, cuDriverGetVersion, (int* version), (version)) \
  X(cuInit, cuInit, (unsigned flags), (flags)) \
  X(cuDeviceGet, cuDeviceGet, (CUdevice* device, int ordinal), (device, ordinal)) \
  X(cuDeviceGetName, cuDeviceGetName, (char* name, int size, CUdevice device), (name, size, device)) \
  X(cuDeviceGetAttribute, cuDeviceGetAttribute, (int* value, CUdevice_attribute which, CUdevice device), (value, which, device)) \
  X(cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain, (CUcontext* context, CUdevice device), (context, device)) \
  X(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2, (CUdevice device), (device)) \
  X(cuCtxSetCurrent, cuCtxSetCurrent, (CUcontext context), (context)) \
  X(cuModuleLoadData, cuModuleLoadData, (CUmodule* module, const void* image), (module, image)) \
  X(cuModuleGetFunction, cuModuleGetFunction, (CUfunction* function, CUmodule module, const char* name), (function, module, name)) \
  X(cuModuleUnload, cuModuleUnload, (CUmodule module), (module)) \
  X(cuStreamCreate, cuStreamCreate, (CUstream* stream, unsigned flags), (stream, flags)) \
  X(cuStreamSynchronize, cuStreamSynchronize, (CUstream stream), (stream)) \
  X(cuStreamDestroy, cuStreamDestroy_v2, (CUstream stream), (stream)) \
  X(cuEventCreate, cuEventCreate, (CUevent* event, unsigned flags), (event, flags)) \
  X(cuEventRecord, cuEventRecord, (CUevent event, CUstream stream), (event, stream)) \
  X(cuEventSynchronize, cuEventSynchronize, (CUevent event), (event)) \
  X(cuEventDestroy, cuEventDestroy_v2, (CUevent event), (event)) \
  X(cuMemAlloc, cuMemAlloc_v2, (CUdeviceptr* address, size_t bytes), (address, bytes)) \
  X(cuMemFree, cuMemFree_v2, (CUdeviceptr address), (address)) \
  X(cuMemAllocHost, cuMemAllocHost_v2, (void** memory, size_t bytes), (memory, bytes)) \
  X(cuMemFreeHost, cuMemFreeHost, (void* memory), (memory)) \
  X(cuMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void* from, size_t bytes, CUstream stream), \
    (to, from, bytes, stream)) \
  X(cuMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, (void* to, CUdeviceptr from, size_t bytes, CUstream stream), \
    (to, from, bytes, stream)) \
  X(cuLaunchKernel, cuLaunchKernel, \
    (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, \
     unsigned shared_bytes, CUstream stream, void** arguments, void** extra), \
    (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, arguments, extra))
