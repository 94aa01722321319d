// Runs kernels.cu on the host. Each thread of a block is a coroutine, which runs alone from one barrier to the next.
// Threads and blocks take turns in both orders, so a missing barrier or a dependency between blocks changes the result.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

// A use of the driver or of a barrier that CUDA leaves undefined ends the process.
#define REQUIRE(condition) \
  if (!(condition)) fprintf(stderr, "CUDA stand-in: %s: %s does not hold\n", __func__, #condition), abort()

// What CUDA C++ adds to C.
#define __global__ static
#define __device__
#define __shared__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition)
#define __syncthreads() stop_at(__LINE__)
#define __trap() stop_at(TRAPPED)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define atomicAdd(address, value) (*(address) += (value))
// The library's versions differ only in rounding and for NaN, and are calls.
#define fmaf(a, b, c) ((a) * (b) + (c))
#define fmaxf(a, b) ((a) > (b) ? (a) : (b))

static struct { unsigned x, y; } threadIdx, blockIdx;

// Where a thread has stopped, if not at the line of a barrier.
enum { ENDED = 0, TRAPPED = -1 };
static void stop_at(int place);

#include "kernels.cu"

typedef void* Continuation[5];
static Continuation scheduler, threads[THREADS];
static int running, stopped_at;
static void (*kernel)(void);

// The built-in jumps, unlike swapcontext, make no system call. They may not share a function.
__attribute__((noinline, no_sanitize_address)) static void jump(void** to) { __builtin_longjmp(to, 1); }

__attribute__((noinline, no_sanitize_address)) static void switch_to(void** from, void** to) {
  if (__builtin_setjmp(from) == 0) jump(to);
}

static void stop_at(int place) {
  stopped_at = place;
  switch_to(threads[running], scheduler);
}

static void thread_main(void) {
  for (;;) {
    stop_at(ENDED);
    kernel();
  }
}

__attribute__((noinline, no_sanitize_address)) static void start_thread(void) {
  static char stacks[THREADS][128 << 10];
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = stacks[running];
  context.uc_stack.ss_size = sizeof stacks[running];
  makecontext(&context, thread_main, 0);
  if (__builtin_setjmp(scheduler) == 0) setcontext(&context);
}

static void start_threads(void) {
  for (running = 0; running < THREADS; running++) start_thread();
}

// Returns false if a thread trapped, after which the threads must be started again.
static bool run_block(bool backwards) {
  memset(left, 0xff, sizeof left); // NaNs
  memset(right, 0xff, sizeof right);
  int barrier = ENDED;
  do {
    for (int i = 0; i < THREADS; i++) {
      running = backwards ? THREADS - 1 - i : i;
      threadIdx.x = running % SIDE;
      threadIdx.y = running / SIDE;
      switch_to(scheduler, threads[running]);
      if (stopped_at == TRAPPED) return false;
      REQUIRE(i == 0 || stopped_at == barrier);
      barrier = stopped_at;
    }
  } while (barrier != ENDED);
  return true;
}

static bool run_grid(void (*body)(void), unsigned blocks) {
  static unsigned seed = 1;
  kernel = body;
  bool backwards = rand_r(&seed) % 2;
  for (unsigned i = 0; i < blocks; i++) {
    blockIdx.x = backwards ? blocks - 1 - i : i;
    if (!run_block(rand_r(&seed) % 2)) return false;
  }
  return true;
}
