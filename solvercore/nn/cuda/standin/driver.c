// A stand-in for libcuda.so.1, for tests on machines without a GPU. It holds its callers to what cuda.h documents.
//
// Work waits in its stream until something waits for it, which is the latest that a card may do it. New memory holds
// NaNs, and each allocation is the C library's, so that the address sanitizer sees a kernel leave it.
//
// STANDIN_MEMORY is the card's memory in bytes. STANDIN_FAULT is one of the names that faulty() is called with.
#include <pthread.h>

#include "declarations.h"
#include "threads.h"

#define X(name, symbol, parameters, arguments) CUresult symbol parameters;
ESP_CUDA_FUNCTIONS(X)
#undef X

#define X(name, value) name = value,
enum { ESP_CUDA_CONSTANTS(X) CUDA_ERROR_NO_DEVICE = 100, CUDA_ERROR_NOT_FOUND = 500, CUDA_ERROR_LAUNCH_FAILED = 719 };
#undef X

typedef struct Task {
  struct Task* next;
  void (*kernel)(void); // NULL for a copy
  unsigned blocks;
  union {
    Program program;
    Adam adam;
    struct { void* to; const void* from; size_t bytes; } copy;
  };
} Task;

typedef struct Allocation {
  struct Allocation* next;
  char* memory;
  size_t bytes;
} Allocation;

struct CUctx_st { int references, handles; CUresult fault; };
struct CUmod_st { char* ptx; };
struct CUfunc_st { const char* name; void (*body)(void); size_t argument_bytes; };
struct CUstream_st { Task* first; long queued, done; };
struct CUevent_st { CUstream stream; long after; };

static bool initialized;
static struct CUctx_st primary;
static __thread CUcontext current;
static Allocation* allocations;
static size_t allocated;
static Task* task; // the one that is running

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void unlock(int* unused) { pthread_mutex_unlock(&mutex); }
#define LOCKED __attribute__((cleanup(unlock))) int locked = pthread_mutex_lock(&mutex)
#define IN_CONTEXT LOCKED; REQUIRE(current == &primary && primary.references > 0)

static bool faulty(const char* name) {
  const char* fault = getenv("STANDIN_FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

// Handles are counted, so that one left at the end is noticed.
static void* new_handle(size_t bytes) {
  primary.handles++;
  return calloc(1, bytes);
}

static CUresult free_handle(void* handle) {
  REQUIRE(handle != NULL);
  primary.handles--;
  free(handle);
  return CUDA_SUCCESS;
}

// The card.

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "unspecified launch failure";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = faulty("old-driver") ? 11080 : 12000;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  REQUIRE(flags == 0);
  initialized = !faulty("no-card");
  return initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

enum { CARD = 7 }; // not the ordinal, which a caller might pass in its place

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  REQUIRE(initialized && ordinal == 0);
  *device = CARD;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  REQUIRE(device == CARD);
  snprintf(name, size, "Stand-in");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  REQUIRE(device == CARD && which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  *value = faulty("old-card") ? 6 : 7;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  LOCKED;
  REQUIRE(device == CARD);
  if (primary.references++ == 0) {
    primary.fault = CUDA_SUCCESS;
    start_threads();
  }
  *context = &primary;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  LOCKED;
  REQUIRE(device == CARD && primary.references > 0);
  primary.references--;
  REQUIRE(primary.references > 0 || primary.handles == 0);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

// Kernels.

static void program_body(void) { run_program(task->program); }
static void adam_body(void) { run_adam(task->adam); }
static struct CUfunc_st functions[] = {{"run_program", program_body, sizeof(Program)}, {"run_adam", adam_body, sizeof(Adam)}};

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  IN_CONTEXT;
  *module = new_handle(sizeof **module);
  (*module)->ptx = strdup(image);
  return CUDA_SUCCESS;
}

// The PTX must have the kernel too, with an argument of the size that the host's compiler gives it.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  IN_CONTEXT;
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    char entry[200];
    snprintf(entry, sizeof entry, ".visible .entry %s(\n\t.param .align 8 .b8 %s_param_0[%zu]\n)", name, name, functions[i].argument_bytes);
    if (strcmp(name, functions[i].name) == 0 && strstr(module->ptx, entry) != NULL) {
      *function = &functions[i];
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule module) {
  IN_CONTEXT;
  free(module->ptx);
  return free_handle(module);
}

// Streams and events.

static CUresult enqueue(CUstream stream, const Task* added) {
  Task** end = &stream->first;
  while (*end != NULL) end = &(*end)->next;
  *end = memcpy(malloc(sizeof *added), added, sizeof *added);
  stream->queued++;
  return primary.fault;
}

// A fault in a kernel spoils the context for good.
static CUresult run_until(CUstream stream, long count) {
  for (; stream->done < count; stream->done++) {
    task = stream->first;
    stream->first = task->next;
    if (task->kernel == NULL) {
      memcpy(task->copy.to, task->copy.from, task->copy.bytes);
    } else if (primary.fault == CUDA_SUCCESS && !run_grid(task->kernel, task->blocks)) {
      primary.fault = CUDA_ERROR_LAUNCH_FAILED;
    }
    free(task);
  }
  return primary.fault;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == CU_STREAM_NON_BLOCKING);
  *stream = new_handle(sizeof **stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  IN_CONTEXT;
  return run_until(stream, stream->queued);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  IN_CONTEXT;
  run_until(stream, stream->queued);
  return free_handle(stream);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  IN_CONTEXT;
  REQUIRE(flags == CU_EVENT_DISABLE_TIMING);
  *event = new_handle(sizeof **event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  IN_CONTEXT;
  *event = (struct CUevent_st){stream, stream->queued};
  return primary.fault;
}

CUresult cuEventSynchronize(CUevent event) {
  IN_CONTEXT;
  return event->stream == NULL ? CUDA_SUCCESS : run_until(event->stream, event->after);
}

CUresult cuEventDestroy_v2(CUevent event) {
  IN_CONTEXT;
  return free_handle(event);
}

// Memory.

static bool on_card(CUdeviceptr address, size_t bytes) {
  for (Allocation* a = allocations; a != NULL; a = a->next) {
    if (address >= (CUdeviceptr)a->memory && address + bytes <= (CUdeviceptr)a->memory + a->bytes) return true;
  }
  return false;
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  IN_CONTEXT;
  REQUIRE(bytes > 0);
  const char* limit = getenv("STANDIN_MEMORY");
  if (limit != NULL && allocated + bytes > strtoull(limit, NULL, 10)) return CUDA_ERROR_OUT_OF_MEMORY;
  Allocation* a = new_handle(sizeof *a);
  *a = (Allocation){allocations, memset(malloc(bytes), 0xff, bytes), bytes};
  allocations = a;
  allocated += bytes;
  *address = (CUdeviceptr)a->memory;
  return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  IN_CONTEXT;
  Allocation** link = &allocations;
  while (*link != NULL && (CUdeviceptr)(*link)->memory != address) link = &(*link)->next;
  Allocation* a = *link;
  REQUIRE(a != NULL);
  *link = a->next;
  allocated -= a->bytes;
  free(a->memory);
  return free_handle(a);
}

CUresult cuMemAllocHost_v2(void** memory, size_t bytes) {
  IN_CONTEXT;
  REQUIRE(bytes > 0);
  if (faulty("no-locked-memory")) return CUDA_ERROR_OUT_OF_MEMORY;
  *memory = memset(new_handle(bytes), 0xff, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* memory) {
  IN_CONTEXT;
  return free_handle(memory);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  IN_CONTEXT;
  REQUIRE(on_card(to, bytes) && !on_card((CUdeviceptr)from, 1));
  return enqueue(stream, &(Task){.copy = {(void*)to, from, bytes}});
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  IN_CONTEXT;
  REQUIRE(on_card(from, bytes) && !on_card((CUdeviceptr)to, 1));
  return enqueue(stream, &(Task){.copy = {to, (const void*)from, bytes}});
}

// Launches.

// Checks that an op's addresses are the card's, and plants the fault of a kernel that computes wrongly.
static void inspect(Op* op) {
  Address addresses[] = {op->out, op->a, op->b, op->c, op->d_a, op->d_b, op->d_c, op->start, op->index, op->weight};
  for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) REQUIRE(addresses[i] == 0 || on_card(addresses[i], 1));
  if (op->kind == OP_MESSAGES && faulty("wrong-output")) op->kind = OP_CLEAR;
  if (op->kind == OP_GATHER_BACK && faulty("wrong-gradient")) op->rows = 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments, void** extra) {
  IN_CONTEXT;
  REQUIRE(grid_x > 0 && grid_y == 1 && grid_z == 1);
  REQUIRE(block_x == SIDE && block_y == SIDE && block_z == 1 && shared_bytes == 0 && extra == NULL);
  Task launch = {.kernel = function->body, .blocks = grid_x};
  memcpy(&launch.program, arguments[0], function->argument_bytes);
  if (launch.kernel == program_body) {
    for (int i = 0; i < launch.program.count; i++) inspect(&launch.program.ops[i]);
  } else if (faulty("wrong-step")) {
    launch.adam.rate = -launch.adam.rate;
  }
  return enqueue(stream, &launch);
}
