// The C side of the package: calls through libhighs's function pointers, and HiGHS's callback.
#pragma once

#include <stdbool.h>

#include "declarations.h"

#define X(name, value) ESP_##name = value,
enum { ESP_HIGHS_CONSTANTS(X) };
#undef X

// Problem is a model in compressed rows, as Highs_passMip takes it.
typedef struct {
  int columns, rows, nonzeros;
  double offset;
} Problem;

// Figures are what HiGHS knows at the end of a run.
typedef struct {
  int status;
  bool has_point, has_bound;
  double objective, bound;
  int64_t nodes, iterations;
} Figures;

const char* esp_highs_bind(void* handle, int major, int version[3]);
void* esp_highs_create(void);
void esp_highs_destroy(void* highs);
int esp_highs_option_type(void* highs, const char* name);
bool esp_highs_set_option(void* highs, const char* name, int type, int whole, double real, const char* text);
bool esp_highs_load(void* highs, Problem p, double* costs, double* lower, double* upper, int32_t* types, double* row_lower,
                    double* row_upper, int32_t* start, int32_t* index, double* value);
void esp_highs_set_start(void* highs, double* values);
Figures esp_highs_run(void* highs, uintptr_t owner, bool imports, bool logs);
void esp_highs_point(void* highs, double* values);
void esp_highs_duals(void* highs, double* duals);
int esp_highs_conflict(void* highs, int32_t* rows);
void esp_highs_give(HighsCallbackDataIn* in, int count, double* values);

// callbacks.go
extern int espalierHighsStopped(uintptr_t owner);
extern void espalierHighsProgress(uintptr_t owner, double bound, int64_t nodes, int64_t iterations);
extern void espalierHighsSolution(uintptr_t owner, double* values);
extern void espalierHighsLog(uintptr_t owner, char* text);
extern void espalierHighsImport(uintptr_t owner, HighsCallbackDataIn* in);
