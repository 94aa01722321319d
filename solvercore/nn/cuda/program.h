// What the host hands to the kernels. Go reads this file through cgo, so both sides share one layout.
#pragma once

enum {
  TILE = 64, // A block works on this many rows, and on this many columns at a time.
  SIDE = 16, // A block is a square of threads.
  THREADS = SIDE * SIDE,
  MAX_OPS = 36, // A launch's arguments may take 4 KiB.
};

// Each kind is the function of that name in nn.Kernels.
enum {
  OP_CLEAR,              // out = 0
  OP_MUL,                // out = act(c + a·b)
  OP_MUL_TRANSPOSED,     // out = c + a·bᵀ
  OP_ADD_TRANSPOSED_MUL, // out += aᵀ·b
  OP_ADD_COLUMN_SUMS,    // out += the sum of a's rows
  OP_ADD,                // out = act(a + b)
  OP_GATE,               // out = 0 where a ≤ 0
  OP_ADD_SCALED,         // out += b·a, for the single number b
  OP_STANDARDIZE,        // out = (a + b)·c, for single rows b and c
  OP_GATHER,             // out[i] = a[index[i]]
  OP_GATHER_BACK,        // out[index[i]] += a[i]
  OP_AGGREGATE,          // out[t] = Σ weight·a[source], over t's edges
  OP_AGGREGATE_BACK,     // out[source] += weight·a[t]
  OP_MESSAGES,           // out[t] = Σ ReLU(a[t] + b[source] + weight·c), for the single row c
  OP_MESSAGES_BACK,      // adds to d_a, d_b and d_c, given the gradient in out
};

typedef unsigned long long Address;

typedef struct {
  int kind;
  int first_block; // Block first_block + i takes the i-th tile of rows.
  int rows, cols;
  int depth;       // the columns of a in a product, or the rows that an index may name
  int edges;       // the length of index and weight in a graph
  int relu;
  int bias;        // c is a single row, which each row of a product starts from
  Address out, a, b, c, d_a, d_b, d_c;
  Address start, index, weight;
} Op;

// Program is one launch. Each block runs, in order, the ops that have a tile for it.
typedef struct {
  int count;
  Op ops[MAX_OPS];
} Program;

// Adam is one step over size weights. The scales undo the moments' bias towards zero.
typedef struct {
  Address weights, gradient, mean, square;
  int size;
  float rate, mean_scale, square_scale;
} Adam;
