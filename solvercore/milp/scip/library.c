//go:build cgo

// Finding libscip's functions, and keeping its error messages off standard error.
#include <dlfcn.h>
#include <string.h>

#include "shim.h"

struct Library lib;

// SCIP has one error printer for the whole process, but a solve stays on one thread.
static _Thread_local char errors[1024];
static _Thread_local size_t errors_used;

static void keep_error(void* data, FILE* file, const char* message) {
  if (message == NULL) return;
  size_t length = strnlen(message, sizeof errors - 1 - errors_used);
  memcpy(errors + errors_used, message, length);
  errors_used += length;
}

// Returns what SCIP has reported on this thread since the last call.
const char* esp_take_errors(void) {
  errors[errors_used] = '\0';
  errors_used = 0;
  return errors;
}

// Takes an open library into use if it is whole and of the given major version.
// It returns the first missing function, and sets version if the library has one.
const char* esp_bind(void* handle, int major, int version[3]) {
  struct Library found;
  const char* missing = NULL;
#define X(result, name, parameters) \
  if ((found.name = (result(*) parameters)dlsym(handle, "SCIP" #name)) == NULL && missing == NULL) missing = "SCIP" #name;
  ESP_FUNCTIONS(X)
#undef X
  if (found.majorVersion != NULL && found.minorVersion != NULL && found.techVersion != NULL) {
    version[0] = found.majorVersion();
    version[1] = found.minorVersion();
    version[2] = found.techVersion();
  }
  if (missing != NULL || version[0] != major) return missing;
  lib = found;
  lib.messageSetErrorPrinting(keep_error, NULL);
  return NULL;
}
