//go:build cgo

// An instance's life: creation, parameters, the solve, its events and its solutions.
#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include "shim.h"

// Nodes can take microseconds, so they are reported at most this often, in seconds. A better bound is reported at once.
#define REPORT_INTERVAL 0.02

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void report(Instance* s) {
  s->reported = now();
  long long iterations = lib.getNLPIterations(s->scip) + lib.getNStrongbranchLPIterations(s->scip);
  espalierProgress(s->owner, from_scip(lib.getDualbound(s->scip)), lib.getNTotalNodes(s->scip), iterations);
}

static Code on_event(SCIP* scip, SCIP_EVENTHDLR* handler, SCIP_EVENT* event, SCIP_EVENTDATA* data) {
  Instance* s = (Instance*)lib.eventhdlrGetData(handler);
  if (s->ended) return ESP_OKAY;
  uint64_t type = lib.eventGetType(event);
  // Clearing the tree for a restart lifts the bound for a moment.
  if ((type & ESP_EVENTTYPE_DUALBOUNDIMPROVED) && lib.getStage(scip) <= ESP_STAGE_SOLVING && !lib.isInRestart(scip)) report(s);
  if (type & ESP_EVENTTYPE_NODEFOCUSED) {
    if (now() - s->reported >= REPORT_INTERVAL) report(s);
    TRY(esp_follow_ramp_up(s));
  }
  // The exact mode raises no event for a solution, so every event looks for one.
  double objective = lib.getPrimalbound(scip);
  if (objective != s->objective) espalierIncumbent(s->owner);
  s->objective = objective;
  // SCIP forgets an interrupt that arrives just before presolving or solving begins.
  if (__atomic_load_n(&s->stop, __ATOMIC_RELAXED)) return lib.interruptSolve(scip);
  return ESP_OKAY;
}

static Code on_transformed(SCIP* scip, SCIP_EVENTHDLR* handler) {
  Instance* s = (Instance*)lib.eventhdlrGetData(handler);
  __atomic_store_n(&s->has_lp, true, __ATOMIC_RELEASE);
  uint64_t events = ESP_EVENTTYPE_PRESOLVEROUND | ESP_EVENTTYPE_NODEFOCUSED | ESP_EVENTTYPE_DUALBOUNDIMPROVED | ESP_EVENTTYPE_BESTSOLFOUND;
  return lib.catchEvent(scip, events, handler, NULL, NULL);
}

// May be called from any thread, until esp_free.
void esp_interrupt(Instance* s) {
  __atomic_store_n(&s->stop, true, __ATOMIC_RELAXED);
  if (__atomic_load_n(&s->has_lp, __ATOMIC_ACQUIRE)) lib.interruptLP(s->scip, true);
}

Code esp_create(Instance* s, bool exact) {
  s->objective = NAN;
  TRY(lib.create(&s->scip));
  lib.setMessagehdlrQuiet(s->scip, true);
  TRY(lib.includeDefaultPlugins(s->scip));
  if (exact) TRY(lib.enableExactSolving(s->scip, true));
  SCIP_EVENTHDLR* handler;
  TRY(lib.includeEventhdlrBasic(s->scip, &handler, "espalier", "reports progress", on_event, (SCIP_EVENTHDLRDATA*)s));
  return lib.setEventhdlrInit(s->scip, handler, on_transformed);
}

static void on_message(SCIP_MESSAGEHDLR* handler, FILE* file, const char* text) {
  if (text != NULL) espalierLog(((Instance*)lib.messagehdlrGetData(handler))->owner, (char*)text);
}

Code esp_keep_log(Instance* s) {
  SCIP_MESSAGEHDLR* handler;
  const Flag buffered = false, quiet = false;
  TRY(lib.messagehdlrCreate(&handler, buffered, NULL, quiet, on_message, on_message, on_message, NULL, (SCIP_MESSAGEHDLRDATA*)s));
  TRY(lib.setMessagehdlr(s->scip, handler));
  return lib.messagehdlrRelease(&handler);
}

void esp_free(Instance* s) {
  if (s->scip != NULL) lib.free(&s->scip);
  free(s->worker.frontier);
  free(s->vars);
  free(s->row_vars);
  free(s);
}

// Returns -1 if there is no such parameter.
int esp_param_type(Instance* s, const char* name) {
  SCIP_PARAM* param = lib.getParam(s->scip, name);
  return param == NULL ? -1 : (int)lib.paramGetType(param);
}

// Uses whichever of the three values the type calls for.
Code esp_set_param(Instance* s, const char* name, int type, long long whole, double real, const char* text) {
  switch (type) {
    case ESP_PARAMTYPE_BOOL: return lib.setBoolParam(s->scip, name, whole != 0);
    case ESP_PARAMTYPE_INT: return lib.setIntParam(s->scip, name, (int)whole);
    case ESP_PARAMTYPE_LONGINT: return lib.setLongintParam(s->scip, name, whole);
    case ESP_PARAMTYPE_REAL: return lib.setRealParam(s->scip, name, real);
    case ESP_PARAMTYPE_CHAR: return lib.setCharParam(s->scip, name, text[0]);
    default: return lib.setStringParam(s->scip, name, text);
  }
}

// The group is the first letter of separating, heuristics or presolving.
Code esp_set_emphasis(Instance* s, char group, int setting) {
  return (group == 's' ? lib.setSeparating : group == 'h' ? lib.setHeuristics : lib.setPresolving)(s->scip, setting, true);
}

Code esp_solve(Instance* s, int* status) {
  Code code = lib.solve(s->scip);
  s->ended = true;
  TRY(code);
  if (lib.getStage(s->scip) >= ESP_STAGE_TRANSFORMED) report(s);
  *status = (int)lib.getStatus(s->scip);
  return ESP_OKAY;
}

Code esp_best_solution(Instance* s, double* values, bool* found) {
  SCIP_SOL* best = lib.getBestSol(s->scip);
  *found = best != NULL;
  return *found ? lib.getSolVals(s->scip, best, s->columns, s->vars, values) : ESP_OKAY;
}

// Takes a value for each column and slack. SCIP checks the solution at once, or else when it begins to solve.
Code esp_add_solution(Instance* s, double* values, bool solving, bool* stored) {
  SCIP_SOL* solution;
  Flag kept = false;
  TRY(lib.createOrigSol(s->scip, &solution, NULL));
  TRY(lib.setSolVals(s->scip, solution, s->columns + s->slacks, s->vars, values));
  TRY(solving ? lib.trySolFree(s->scip, &solution, false, false, true, true, true, &kept) : lib.addSolFree(s->scip, &solution, &kept));
  *stored = kept;
  return ESP_OKAY;
}

static Code on_heuristic(SCIP* scip, SCIP_HEUR* heuristic, Enum timing, Flag node_infeasible, Enum* result) {
  Instance* s = (Instance*)lib.heurGetData(heuristic);
  // A solution from outside would make one worker's ramp-up differ from the others'.
  bool found = !ramping_up(&s->worker) && espalierImport(s->owner);
  *result = found ? ESP_FOUNDSOL : ESP_DIDNOTRUN;
  return ESP_OKAY;
}

// Solutions from other threads enter as a heuristic, which is where SCIP expects its cutoff to move.
Code esp_include_import(Instance* s) {
  SCIP_HEUR* heuristic;
  const int priority = INT_MAX / 4, every_depth = 1, from_depth = 0, to_any_depth = -1;
  return lib.includeHeurBasic(s->scip, &heuristic, "espalier", "takes other threads' solutions", '&', priority, every_depth, from_depth,
                              to_any_depth, ESP_HEURTIMING_BEFORENODE | ESP_HEURTIMING_DURINGLPLOOP, false, on_heuristic, (SCIP_HEURDATA*)s);
}
