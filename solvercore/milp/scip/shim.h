// The C side of the package: calls through libscip's function pointers, SCIP's callbacks, and bulk copies for Go.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "declarations.h"

#define X(name, value) ESP_##name = value,
enum { ESP_CONSTANTS(X) };
#undef X

#define X(result, name, parameters) result(*name) parameters;
struct Library { ESP_FUNCTIONS(X) };
#undef X
extern struct Library lib;

#define TRY(call) do { Code code_ = (call); if (code_ != ESP_OKAY) return code_; } while (0)

static inline double from_scip(double x) { return fabs(x) >= ESP_INFINITY ? copysign(INFINITY, x) : x; }
static inline double to_scip(double x) { return fabs(x) >= ESP_INFINITY ? copysign(ESP_INFINITY, x) : x; }

static inline uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

// These mirror the types of package branch field by field, which a test confirms.
typedef struct {
  double Objective, Cutoff, ObjectiveNorm;
  int64_t Nodes, LPs;
  int32_t Depth, Run, Columns, Rows;
} NodeInfo;
typedef struct {
  double Objective, Lower, Upper, Value, ReducedCost, Incumbent, Average;
  int32_t Age;
  uint8_t Type, Basis;
} Column;
typedef struct {
  double Lower, Upper, Activity, Dual;
  int32_t Age;
  uint8_t Basis;
} Row;
typedef struct {
  double Value, Objective, Lower, Upper, PseudocostDown, PseudocostUp, CountDown, CountUp;
  double InferencesDown, InferencesUp, ConflictScore;
} Statistics;
typedef struct {
  double Down, Up, Score;
} Gain;
enum { ESP_USE_DEFAULT = 0, ESP_USE_PSEUDOCOSTS = -1, ESP_STOP = -2, ESP_IMPLIED_INTEGER = 2 };

enum { ESP_NOT_BRANCHABLE = -100 }; // a Code of our own: a branching rule named a continuous or fixed column

// Worker is an instance's share of a tree that several threads divide.
typedef struct {
  int width;      // the open nodes at which ramp-up ends; zero if the tree is not shared
  uint64_t trace; // a hash of the ramp-up so far
  int run, count; // the run in which ramp-up ended, and the nodes that were open then
  long long* frontier;
} Worker;

static inline bool ramping_up(const Worker* w) { return w->width > 0 && w->frontier == NULL; }

// Instance is one SCIP with one problem. Only the fields marked atomic are touched by other threads.
typedef struct {
  SCIP* scip;
  uintptr_t owner; // the Go side's handle
  int columns, slacks, constraints;
  SCIP_VAR** vars;     // the model's columns, and then the slack of each indicator constraint
  SCIP_VAR** row_vars; // scratch, as long as vars
  int levels;          // of the tree, in which Go is asked to branch; zero for all
  NodeInfo node;
  Worker worker;
  double reported; // when Go last heard of progress, in seconds
  double objective; // of the last solution that Go has heard of
  bool ended;      // freeing the tree raises events that mean nothing
  bool stop;   // atomic
  bool has_lp; // atomic: SCIP has made the LP solver that an interrupt must reach
} Instance;

// library.c
const char* esp_bind(void* handle, int major, int version[3]);
const char* esp_take_errors(void);

// instance.c
Code esp_create(Instance* s, bool exact);
Code esp_keep_log(Instance* s);
void esp_free(Instance* s);
int esp_param_type(Instance* s, const char* name);
Code esp_set_param(Instance* s, const char* name, int type, long long whole, double real, const char* text);
Code esp_set_emphasis(Instance* s, char group, int setting);
Code esp_solve(Instance* s, int* status);
Code esp_best_solution(Instance* s, double* values, bool* found);
Code esp_add_solution(Instance* s, double* values, bool solving, bool* stored);
Code esp_include_import(Instance* s);
void esp_interrupt(Instance* s);

// problem.c
Code esp_begin_problem(Instance* s, int max_vars, bool maximize, double offset);
Code esp_add_column(Instance* s, int type, double lower, double upper, double cost);
Code esp_set_type(Instance* s, int column, int type);
Code esp_set_bounds(Instance* s, int column, double lower, double upper);
Code esp_add_row(Instance* s, int count, const int32_t* columns, double* values, double lower, double upper, bool lazy);
Code esp_add_indicator(Instance* s, int count, const int32_t* columns, double* values, double upper, int column, int when);
Code esp_add_set(Instance* s, int count, const int32_t* columns, double* weights, int type);
Code esp_add_hole(Instance* s, int column, double from, double to);
Code esp_add_exact_offset(Instance* s, const char* fractions);
Code esp_add_exact_column(Instance* s, int type, double lower, double upper, double cost, const char* fractions);
Code esp_add_exact_row(Instance* s, int count, const int32_t* columns, const char* fractions);
Code esp_set_cutoff(Instance* s, double objective);

// node.c
Code esp_include_brancher(Instance* s, int levels);
int esp_candidates(Instance* s, bool unfixed, int32_t* out);
int esp_fixed(Instance* s, int32_t* out);
void esp_columns(Instance* s, int count, const int32_t* columns, Column* out);
void esp_rows(Instance* s, Row* out);
uint64_t esp_stamp(Instance* s);
int esp_count_nonzeros(Instance* s);
void esp_matrix(Instance* s, int32_t* start, int32_t* index, double* value, double* norm, double* objective_dot);
void esp_statistics(Instance* s, int count, const int32_t* columns, Statistics* out);
Code esp_strong_branch(Instance* s, int count, const int32_t* columns, int iterations, Gain* out, bool* complete);

// sharedtree.c
Code esp_share_tree(Instance* s, int width);
Code esp_follow_ramp_up(Instance* s);

// callbacks.go
extern int espalierClaim(uintptr_t owner, uint64_t ramp_up, int index);
extern void espalierIncumbent(uintptr_t owner);
extern void espalierProgress(uintptr_t owner, double bound, int64_t nodes, int64_t iterations);
extern void espalierLog(uintptr_t owner, char* text);
extern int espalierImport(uintptr_t owner);
extern int espalierBranch(uintptr_t owner);
