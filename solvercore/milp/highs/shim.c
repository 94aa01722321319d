//go:build cgo

#include "shim.h"

#include <dlfcn.h>
#include <stddef.h>

#define X(result, name, parameters) result(*name) parameters;
static struct Library { ESP_HIGHS_FUNCTIONS(X) } lib;
#undef X

// Takes an open library into use if it is whole and of the given major version.
// It returns the first missing function, and sets version if the library has one.
const char* esp_highs_bind(void* handle, int major, int version[3]) {
  struct Library found;
  const char* missing = NULL;
#define X(result, name, parameters) \
  if ((found.name = (result(*) parameters)dlsym(handle, "Highs_" #name)) == NULL && missing == NULL) missing = "Highs_" #name;
  ESP_HIGHS_FUNCTIONS(X)
#undef X
  if (found.versionMajor != NULL && found.versionMinor != NULL && found.versionPatch != NULL) {
    version[0] = found.versionMajor();
    version[1] = found.versionMinor();
    version[2] = found.versionPatch();
  }
  if (missing == NULL && version[0] == major) lib = found;
  return missing;
}

void* esp_highs_create(void) {
  void* highs = lib.create();
  lib.setBoolOptionValue(highs, "output_flag", false);
  return highs;
}

void esp_highs_destroy(void* highs) { lib.destroy(highs); }

// Returns -1 if there is no such option.
int esp_highs_option_type(void* highs, const char* name) {
  int type;
  return lib.getOptionType(highs, name, &type) == ESP_StatusError ? -1 : type;
}

// Uses whichever of the three values the type calls for.
bool esp_highs_set_option(void* highs, const char* name, int type, int whole, double real, const char* text) {
  switch (type) {
    case ESP_OptionTypeBool: return lib.setBoolOptionValue(highs, name, whole) != ESP_StatusError;
    case ESP_OptionTypeInt: return lib.setIntOptionValue(highs, name, whole) != ESP_StatusError;
    case ESP_OptionTypeDouble: return lib.setDoubleOptionValue(highs, name, real) != ESP_StatusError;
    default: return lib.setStringOptionValue(highs, name, text) != ESP_StatusError;
  }
}

bool esp_highs_load(void* highs, Problem p, double* costs, double* lower, double* upper, int32_t* types, double* row_lower,
                    double* row_upper, int32_t* start, int32_t* index, double* value) {
  return lib.passMip(highs, p.columns, p.rows, p.nonzeros, ESP_MatrixFormatRowwise, ESP_ObjSenseMinimize, p.offset, costs, lower, upper,
                     row_lower, row_upper, start, index, value, types) != ESP_StatusError;
}

void esp_highs_set_start(void* highs, double* values) { lib.setSolution(highs, values, NULL, NULL, NULL); }

void esp_highs_give(HighsCallbackDataIn* in, int count, double* values) {
  lib.setCallbackSolution(in, count, values);
  ((Reply*)in)->user_has_solution = true; // HiGHS 1.15 overwrites its own note of the solution with this field
}

#define ITEM(type, name) (*(const type*)lib.getCallbackDataOutItem(out, name))

static void on_event(int event, const char* message, const HighsCallbackDataOut* out, HighsCallbackDataIn* in, void* data) {
  uintptr_t owner = (uintptr_t)data;
  switch (event) {
    case ESP_CallbackLogging:
      espalierHighsLog(owner, (char*)message);
      break;
    case ESP_CallbackMipImprovingSolution:
      espalierHighsSolution(owner, (double*)lib.getCallbackDataOutItem(out, "mip_solution"));
      break;
    case ESP_CallbackCallbackMipUserSolution:
      espalierHighsImport(owner, in);
      break;
    case ESP_CallbackMipInterrupt:
      espalierHighsProgress(owner, ITEM(double, "mip_dual_bound"), ITEM(int64_t, "mip_node_count"), ITEM(int64_t, "mip_total_lp_iterations"));
      // fall through
    default:
      ((Reply*)in)->user_interrupt = espalierHighsStopped(owner);
  }
}

Figures esp_highs_run(void* highs, uintptr_t owner, bool imports, bool logs) {
  lib.setCallback(highs, on_event, (void*)owner);
  if (logs) lib.startCallback(highs, ESP_CallbackLogging);
  lib.setBoolOptionValue(highs, "log_to_console", false);
  lib.setBoolOptionValue(highs, "output_flag", logs);
  lib.startCallback(highs, ESP_CallbackSimplexInterrupt);
  lib.startCallback(highs, ESP_CallbackIpmInterrupt);
  lib.startCallback(highs, ESP_CallbackMipInterrupt);
  lib.startCallback(highs, ESP_CallbackMipImprovingSolution);
  if (imports) lib.startCallback(highs, ESP_CallbackCallbackMipUserSolution);
  lib.run(highs); // the model's status tells of a failure too

  Figures figures = {.status = lib.getModelStatus(highs)};
  int point = ESP_SolutionStatusNone, iterations = 0;
  lib.getIntInfoValue(highs, "primal_solution_status", &point);
  lib.getIntInfoValue(highs, "simplex_iteration_count", &iterations);
  lib.getInt64InfoValue(highs, "mip_node_count", &figures.nodes);
  lib.getDoubleInfoValue(highs, "objective_function_value", &figures.objective);
  figures.has_bound = lib.getDoubleInfoValue(highs, "mip_dual_bound", &figures.bound) == ESP_StatusOk;
  figures.has_point = point != ESP_SolutionStatusNone;
  figures.iterations = iterations;
  return figures;
}

void esp_highs_point(void* highs, double* values) { lib.getSolution(highs, values, NULL, NULL, NULL); }

void esp_highs_duals(void* highs, double* duals) { lib.getSolution(highs, NULL, NULL, NULL, duals); }

// Returns the number of rows.
int esp_highs_conflict(void* highs, int32_t* rows) {
  int column_count = 0, row_count = 0;
  return lib.getIis(highs, &column_count, &row_count, NULL, rows, NULL, NULL, NULL, NULL) == ESP_StatusError ? 0 : row_count;
}
