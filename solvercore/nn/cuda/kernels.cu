// The kernels. They keep to what C and CUDA C++ share, so that the tests can compile them for the host.
//
// The layers are narrow, so a launch for each would spend longer starting than working. Instead, a block takes a tile
// of 64 rows through a whole chain of ops, while the tile stays in cache. schedule.go decides what a launch may hold.
//
// A block's threads form a 16×16 grid. Thread (y, x) has rows y, y+16, y+32 and y+48 of the tile, and likewise
// the columns from x, so that neighbouring threads touch neighbouring addresses.
#include "program.h"

#define INLINE static __device__ __forceinline__
#define EACH(i) _Pragma("unroll") for (int i = 0; i < 4; i++)

enum { ABSENT = -1 };

// Quad is a thread's four columns of a row, and Patch is four such rows.
typedef struct __align__(16) { float at[4]; } Quad;
typedef struct { Quad row[4]; } Patch;

// Rows are four row numbers, any of which may be ABSENT. Columns are the 64 from first, of a matrix that has count.
typedef struct { int at[4]; } Rows;
typedef struct { int first, count; } Columns;

// The factors of a product. Entry [k][t] holds elements t, t+16, t+32 and t+48 of the k-th term of the sum.
// The spare entry spreads a column over all memory banks.
typedef Quad Factor[TILE][SIDE + 1];
static __shared__ Factor left, right;

INLINE int thread_x(void) { return threadIdx.x; }
INLINE int thread_y(void) { return threadIdx.y; }

// Knowing that the memory is global lets the compiler use its cheaper instructions, above all for atomic additions.
INLINE float* floats(Address address) {
  float* pointer = (float*)address;
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

INLINE const int* ints(Address address) { return (const int*)floats(address); }

INLINE Columns columns_from(int first, int count) {
  Columns columns = {first, count};
  return columns;
}

// The thread's rows of the tile from first, in a matrix that has count.
INLINE Rows rows_from(int first, int count) {
  Rows rows;
  EACH(i) {
    int row = first + thread_y() + SIDE * i;
    rows.at[i] = row < count ? row : ABSENT;
  }
  return rows;
}

// Loading and storing. What lies outside the matrix is read as zero, and is not written.

INLINE bool inside(int row, Columns columns, int j) { return row != ABSENT && columns.first + thread_x() + SIDE * j < columns.count; }

INLINE float* element(Address matrix, int row, Columns columns, int j) {
  return floats(matrix) + ((long long)row * columns.count + (columns.first + thread_x())) + SIDE * j;
}

INLINE Quad load_row(Address matrix, int row, Columns columns) {
  Quad quad;
  EACH(j) quad.at[j] = inside(row, columns, j) ? *element(matrix, row, columns, j) : 0.0f;
  return quad;
}

INLINE void store_row(Address matrix, int row, Columns columns, Quad quad) {
  EACH(j) if (inside(row, columns, j)) *element(matrix, row, columns, j) = quad.at[j];
}

INLINE Patch load(Address matrix, Rows rows, Columns columns) {
  Patch patch;
  EACH(i) patch.row[i] = load_row(matrix, rows.at[i], columns);
  return patch;
}

INLINE void store(Address matrix, Rows rows, Columns columns, Patch patch) {
  EACH(i) store_row(matrix, rows.at[i], columns, patch.row[i]);
}

// Adds to rows that other threads add to as well. Half of what follows a ReLU is zero, and is skipped.
INLINE void accumulate(Address matrix, Rows rows, Columns columns, Patch patch) {
  EACH(i) EACH(j) {
    float value = patch.row[i].at[j];
    if (inside(rows.at[i], columns, j) && value != 0.0f) atomicAdd(element(matrix, rows.at[i], columns, j), value);
  }
}

// Adds all threads' quads to a matrix of one row, with one atomic addition for each column.
INLINE void accumulate_row(Address matrix, Columns columns, Quad quad) {
  left[thread_y()][thread_x()] = quad;
  __syncthreads();
  int j = thread_y();
  if (j < 4 && inside(0, columns, j)) {
    float sum = 0.0f;
    for (int y = 0; y < SIDE; y++) sum += left[y][thread_x()].at[j];
    atomicAdd(element(matrix, 0, columns, j), sum);
  }
}

INLINE Quad zero_row(void) {
  Quad quad = {{0.0f, 0.0f, 0.0f, 0.0f}};
  return quad;
}

INLINE Patch repeated(Quad quad) {
  Patch patch;
  EACH(i) patch.row[i] = quad;
  return patch;
}

INLINE Patch activated(const Op* op, Patch patch) {
  if (op->relu) EACH(i) EACH(j) patch.row[i].at[j] = fmaxf(patch.row[i].at[j], 0.0f);
  return patch;
}

// Products.

// Shares a tile whose rows are the terms of the sum.
INLINE void share_rows(Factor factor, Patch patch) {
  EACH(i) factor[thread_y() + SIDE * i][thread_x()] = patch.row[i];
}

// Shares a tile whose columns are the terms of the sum.
INLINE void share_columns(Factor factor, Patch patch) {
  EACH(j) {
    Quad column;
    EACH(i) column.at[i] = patch.row[i].at[j];
    factor[thread_x() + SIDE * j][thread_y()] = column;
  }
}

// Adds the product of the shared factors to sum, which stands for the given rows.
INLINE Patch add_product(Patch sum, Rows rows, int terms) {
  __syncthreads();
  if (rows.at[0] != ABSENT) {
#pragma unroll 8
    for (int k = 0; k < terms; k++) {
      Quad a = left[k][thread_y()], b = right[k][thread_x()];
      EACH(i) EACH(j) sum.row[i].at[j] = fmaf(a.at[i], b.at[j], sum.row[i].at[j]);
    }
  }
  __syncthreads();
  return sum;
}

INLINE void mul(const Op* op, Rows rows, Columns columns) {
  Patch sum = repeated(zero_row());
  if (op->c != 0) sum = op->bias ? repeated(load_row(op->c, 0, columns)) : load(op->c, rows, columns);
  for (int k = 0; k < op->depth; k += TILE) {
    Columns terms = columns_from(k, op->depth);
    share_columns(left, load(op->a, rows, terms));
    if (op->kind == OP_MUL) {
      share_rows(right, load(op->b, rows_from(k, op->depth), columns));
    } else {
      share_columns(right, load(op->b, rows_from(columns.first, op->cols), terms));
    }
    sum = add_product(sum, rows, min(op->depth - k, TILE));
  }
  store(op->out, rows, columns, activated(op, sum));
}

INLINE void add_transposed_mul(const Op* op, Rows rows, Columns columns, int terms) {
  share_rows(right, load(op->b, rows, columns));
  for (int k = 0; k < op->depth; k += TILE) {
    share_rows(left, load(op->a, rows, columns_from(k, op->depth)));
    Rows out = rows_from(k, op->depth);
    accumulate(op->out, out, columns, add_product(repeated(zero_row()), out, terms));
  }
}

INLINE void add_column_sums(const Op* op, Rows rows, Columns columns) {
  Patch a = load(op->a, rows, columns);
  Quad sum = zero_row();
  EACH(i) EACH(j) sum.at[j] += a.row[i].at[j];
  accumulate_row(op->out, columns, sum);
}

// Element by element.

INLINE void add(const Op* op, Rows rows, Columns columns) {
  Patch a = load(op->a, rows, columns), b = load(op->b, rows, columns);
  EACH(i) EACH(j) a.row[i].at[j] += b.row[i].at[j];
  store(op->out, rows, columns, activated(op, a));
}

INLINE void gate(const Op* op, Rows rows, Columns columns) {
  Patch out = load(op->out, rows, columns), a = load(op->a, rows, columns);
  EACH(i) EACH(j) if (a.row[i].at[j] <= 0.0f) out.row[i].at[j] = 0.0f;
  store(op->out, rows, columns, out);
}

INLINE void add_scaled(const Op* op, Rows rows, Columns columns) {
  Patch out = load(op->out, rows, columns), a = load(op->a, rows, columns);
  float factor = *floats(op->b);
  EACH(i) EACH(j) out.row[i].at[j] += factor * a.row[i].at[j];
  store(op->out, rows, columns, out);
}

INLINE void standardize(const Op* op, Rows rows, Columns columns) {
  Patch a = load(op->a, rows, columns);
  Quad shift = load_row(op->b, 0, columns), scale = load_row(op->c, 0, columns);
  EACH(i) EACH(j) a.row[i].at[j] = (a.row[i].at[j] + shift.at[j]) * scale.at[j];
  store(op->out, rows, columns, a);
}

// Graphs. An index out of range stops the launch with an error, where the CPU's kernels would panic.

// The rows that op's index has at the given places.
INLINE Rows indexed(const Op* op, Rows places) {
  Rows rows;
  bool valid = true;
  EACH(i) {
    rows.at[i] = places.at[i] == ABSENT ? ABSENT : ints(op->index)[places.at[i]];
    valid &= places.at[i] == ABSENT || (unsigned)rows.at[i] < (unsigned)op->depth;
  }
  if (!valid) __trap();
  return rows;
}

typedef struct { int first, end; } Span;

INLINE Span edges_of(const Op* op, int target) {
  Span span = {ints(op->start)[target], ints(op->start)[target + 1]};
  if (span.first < 0 || span.end > op->edges) __trap();
  return span;
}

// Edges are taken four at a time, so that their loads are in flight together.
typedef struct {
  Rows sources;
  float weight[4];
} Edges;

INLINE Edges next_edges(const Op* op, Span span) {
  Edges edges;
  Rows places;
  EACH(i) {
    places.at[i] = span.first + i < span.end ? span.first + i : ABSENT;
    edges.weight[i] = places.at[i] == ABSENT ? 0.0f : floats(op->weight)[places.at[i]];
  }
  edges.sources = indexed(op, places);
  return edges;
}

INLINE void aggregate(const Op* op, int target, Columns columns) {
  Quad sum = zero_row();
  for (Span span = edges_of(op, target); span.first < span.end; span.first += 4) {
    Edges edges = next_edges(op, span);
    Patch sources = load(op->a, edges.sources, columns);
    EACH(i) EACH(j) sum.at[j] += edges.weight[i] * sources.row[i].at[j];
  }
  store_row(op->out, target, columns, sum);
}

INLINE void aggregate_back(const Op* op, int target, Columns columns) {
  Quad gradient = load_row(op->a, target, columns);
  for (Span span = edges_of(op, target); span.first < span.end; span.first += 4) {
    Edges edges = next_edges(op, span);
    Patch shares;
    EACH(i) EACH(j) shares.row[i].at[j] = edges.weight[i] * gradient.at[j];
    accumulate(op->out, edges.sources, columns, shares);
  }
}

// The messages of four edges, after their ReLU.
INLINE Patch messages_of(const Op* op, Edges edges, Columns columns, Quad own, Quad edge) {
  Patch messages = load(op->b, edges.sources, columns);
  EACH(i) EACH(j) {
    float message = fmaf(edges.weight[i], edge.at[j], own.at[j] + messages.row[i].at[j]);
    messages.row[i].at[j] = edges.sources.at[i] == ABSENT ? 0.0f : fmaxf(message, 0.0f);
  }
  return messages;
}

INLINE void messages(const Op* op, int target, Columns columns) {
  Quad own = load_row(op->a, target, columns), edge = load_row(op->c, 0, columns), sum = zero_row();
  for (Span span = edges_of(op, target); span.first < span.end; span.first += 4) {
    Patch messages = messages_of(op, next_edges(op, span), columns, own, edge);
    EACH(i) EACH(j) sum.at[j] += messages.row[i].at[j];
  }
  store_row(op->out, target, columns, sum);
}

// Returns d_edge with this target's terms added.
INLINE Quad messages_back(const Op* op, int target, Columns columns, Quad d_edge) {
  Quad own = load_row(op->a, target, columns), edge = load_row(op->c, 0, columns);
  Quad gradient = load_row(op->out, target, columns), d_own = load_row(op->d_a, target, columns);
  for (Span span = edges_of(op, target); span.first < span.end; span.first += 4) {
    Edges edges = next_edges(op, span);
    Patch passed = messages_of(op, edges, columns, own, edge);
    EACH(i) EACH(j) {
      float value = passed.row[i].at[j] > 0.0f ? gradient.at[j] : 0.0f;
      passed.row[i].at[j] = value;
      d_own.at[j] += value;
      d_edge.at[j] += edges.weight[i] * value;
    }
    accumulate(op->d_b, edges.sources, columns, passed);
  }
  store_row(op->d_a, target, columns, d_own);
  return d_edge;
}

INLINE void over_edges(const Op* op, int first, int end, Columns columns) {
  Quad d_edge = zero_row();
  for (int target = first + thread_y(); target < end; target += SIDE) {
    switch (op->kind) {
    case OP_AGGREGATE: aggregate(op, target, columns); break;
    case OP_AGGREGATE_BACK: aggregate_back(op, target, columns); break;
    case OP_MESSAGES: messages(op, target, columns); break;
    case OP_MESSAGES_BACK: d_edge = messages_back(op, target, columns, d_edge); break;
    }
  }
  if (op->kind == OP_MESSAGES_BACK) accumulate_row(op->d_c, columns, d_edge);
}

// Runs op on the tile of rows from first. All of a block's threads take the same branch, as its barriers require.
INLINE void run_op(const Op* op, int first, Columns columns) {
  Rows rows = rows_from(first, op->rows);
  int height = min(op->rows - first, TILE);
  switch (op->kind) {
  case OP_CLEAR: store(op->out, rows, columns, repeated(zero_row())); break;
  case OP_MUL:
  case OP_MUL_TRANSPOSED: mul(op, rows, columns); break;
  case OP_ADD_TRANSPOSED_MUL: add_transposed_mul(op, rows, columns, height); break;
  case OP_ADD_COLUMN_SUMS: add_column_sums(op, rows, columns); break;
  case OP_ADD: add(op, rows, columns); break;
  case OP_GATE: gate(op, rows, columns); break;
  case OP_ADD_SCALED: add_scaled(op, rows, columns); break;
  case OP_STANDARDIZE: standardize(op, rows, columns); break;
  case OP_GATHER: store(op->out, rows, columns, load(op->a, indexed(op, rows), columns)); break;
  case OP_GATHER_BACK: accumulate(op->out, indexed(op, rows), columns, load(op->a, rows, columns)); break;
  default: over_edges(op, first, first + height, columns);
  }
}

#ifdef __cplusplus
extern "C" {
#endif

// Three blocks fit one multiprocessor, so that one computes while the others wait for memory.
__global__ void __launch_bounds__(THREADS, 3) run_program(const __grid_constant__ Program program) {
  for (int i = 0; i < program.count; i++) {
    const Op* op = &program.ops[i];
    long long first = ((long long)blockIdx.x - op->first_block) * TILE;
    if (first < 0 || first >= op->rows) continue;
    for (int column = 0; column < op->cols; column += TILE) {
      run_op(op, (int)first, columns_from(column, op->cols));
      __syncthreads();
    }
  }
}

// The constants are those of Kingma and Ba, and of Gorgonia.
__global__ void run_adam(const Adam adam) {
  int i = blockIdx.x * THREADS + thread_y() * SIDE + thread_x();
  if (i >= adam.size) return;
  float gradient = floats(adam.gradient)[i];
  float mean = 0.9f * floats(adam.mean)[i] + 0.1f * gradient;
  float square = 0.999f * floats(adam.square)[i] + 0.001f * gradient * gradient;
  floats(adam.weights)[i] -= adam.rate * (mean * adam.mean_scale) / (sqrtf(square * adam.square_scale) + 1e-8f);
  floats(adam.mean)[i] = mean;
  floats(adam.square)[i] = square;
  floats(adam.gradient)[i] = 0.0f;
}

#ifdef __cplusplus
}
#endif
