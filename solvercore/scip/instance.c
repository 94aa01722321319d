//go:build cgo

// An instance's life: creation, parameters, the solve, its events and its solutions.
#include <limits.h>
#include <stdlib.h>

#include "shim.h"

static void publish(Instance* s) {
  double bound = from_scip(lib.getDualbound(s->scip));
  __atomic_store(&s->watch.bound, &bound, __ATOMIC_RELAXED);
  __atomic_store_n(&s->watch.nodes, lib.getNTotalNodes(s->scip), __ATOMIC_RELAXED);
  __atomic_store_n(&s->watch.iterations, lib.getNLPIterations(s->scip) + lib.getNStrongbranchLPIterations(s->scip), __ATOMIC_RELAXED);
}

Watch esp_watch(Instance* s) {
  Watch watch = {.nodes = __atomic_load_n(&s->watch.nodes, __ATOMIC_RELAXED),
                 .iterations = __atomic_load_n(&s->watch.iterations, __ATOMIC_RELAXED)};
  __atomic_load(&s->watch.bound, &watch.bound, __ATOMIC_RELAXED);
  return watch;
}

static Code on_event(SCIP* scip, SCIP_EVENTHDLR* handler, SCIP_EVENT* event, SCIP_EVENTDATA* data) {
  Instance* s = (Instance*)lib.eventhdlrGetData(handler);
  uint64_t type = lib.eventGetType(event);
  if (type & (ESP_EVENTTYPE_NODEFOCUSED | ESP_EVENTTYPE_DUALBOUNDIMPROVED)) publish(s);
  if (type & ESP_EVENTTYPE_NODEFOCUSED) TRY(esp_follow_trunk(s));
  if (type & ESP_EVENTTYPE_BESTSOLFOUND) espalierIncumbent(s->owner);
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

Code esp_create(Instance* s) {
  TRY(lib.create(&s->scip));
  lib.setMessagehdlrQuiet(s->scip, true);
  TRY(lib.includeDefaultPlugins(s->scip));
  SCIP_EVENTHDLR* handler;
  TRY(lib.includeEventhdlrBasic(s->scip, &handler, "espalier", "reports progress", on_event, (SCIP_EVENTHDLRDATA*)s));
  return lib.setEventhdlrInit(s->scip, handler, on_transformed);
}

void esp_free(Instance* s) {
  if (s->scip != NULL) lib.free(&s->scip);
  free(s->member.frontier);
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
  TRY(lib.solve(s->scip));
  if (lib.getStage(s->scip) >= ESP_STAGE_TRANSFORMED) publish(s);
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

// May be called from any thread, until esp_free.
void esp_announce(Instance* s) { __atomic_store_n(&s->news, true, __ATOMIC_RELAXED); }

static Code on_heuristic(SCIP* scip, SCIP_HEUR* heuristic, Enum timing, Flag node_infeasible, Enum* result) {
  Instance* s = (Instance*)lib.heurGetData(heuristic);
  // A solution from outside would make one member's trunk differ from the others'.
  bool found = !in_trunk(&s->member) && __atomic_exchange_n(&s->news, false, __ATOMIC_RELAXED) && espalierShare(s->owner);
  *result = found ? ESP_FOUNDSOL : ESP_DIDNOTRUN;
  return ESP_OKAY;
}

// Solutions from other threads enter as a heuristic, which is where SCIP expects its cutoff to move.
Code esp_include_sharing(Instance* s) {
  SCIP_HEUR* heuristic;
  const int priority = INT_MAX / 4, every_depth = 1, from_depth = 0, to_any_depth = -1;
  return lib.includeHeurBasic(s->scip, &heuristic, "espalier", "takes other threads' solutions", '&', priority, every_depth, from_depth,
                              to_any_depth, ESP_HEURTIMING_BEFORENODE | ESP_HEURTIMING_DURINGLPLOOP, false, on_heuristic, (SCIP_HEURDATA*)s);
}
