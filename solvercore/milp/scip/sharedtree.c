//go:build cgo

// One worker's side of a shared tree, which the driver describes.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "shim.h"

// Ramp-up goes breadth first. Depth first, it would seldom have enough open nodes, and one would hold most of the tree.
#define BREADTH_FIRST "nodeselection/breadthfirst/stdpriority"

static uint64_t mix_real(uint64_t hash, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return mix(hash, bits);
}

static void trace(Worker* w, SCIP_NODE* node) {
  SCIP_VAR* var;
  double bound;
  Enum side;
  int branchings = 0;
  if (lib.nodeGetDepth(node) > 0) lib.nodeGetParentBranchings(node, &var, &bound, &side, &branchings, 1);
  if (branchings == 1) w->trace = mix_real(mix(mix(w->trace, lib.varGetIndex(var)), side), bound);
  w->trace = mix_real(mix(mix(w->trace, lib.nodeGetNumber(node)), branchings), lib.nodeGetLowerbound(node));
}

static void add_to_frontier(Worker* w, SCIP_NODE** nodes, int count) {
  for (int k = 0; k < count; k++) {
    trace(w, nodes[k]);
    w->frontier[w->count++] = lib.nodeGetNumber(nodes[k]);
  }
}

static Code divide(Instance* s, SCIP_NODE* focus) {
  Worker* w = &s->worker;
  SCIP_NODE** open[3];
  int counts[3];
  TRY(lib.getOpenNodesData(s->scip, &open[0], &open[1], &open[2], &counts[0], &counts[1], &counts[2]));
  w->frontier = calloc(1 + counts[0] + counts[1] + counts[2], sizeof *w->frontier);
  if (w->frontier == NULL) return ESP_NOMEMORY;
  add_to_frontier(w, &focus, 1);
  for (int kind = 0; kind < 3; kind++) add_to_frontier(w, open[kind], counts[kind]);
  w->run = lib.getNRuns(s->scip);
  TRY(lib.setIntParam(s->scip, BREADTH_FIRST, INT_MIN / 4));
  // A restart would put the others' subtrees back into this worker's search.
  TRY(lib.setIntParam(s->scip, "presolving/maxrestarts", 0));
  return lib.setCharParam(s->scip, "estimation/restarts/restartpolicy", 'n');
}

// Is called when a node comes into focus.
Code esp_follow_ramp_up(Instance* s) {
  Worker* w = &s->worker;
  if (!ramping_up(w)) return ESP_OKAY;
  SCIP_NODE* focus = lib.getCurrentNode(s->scip);
  w->trace = mix(mix(mix(w->trace, lib.getNLPIterations(s->scip)), lib.getNVars(s->scip)), lib.getNConss(s->scip));
  w->trace = mix_real(w->trace, lib.getCutoffbound(s->scip));
  if (lib.getNNodesLeft(s->scip) >= w->width) return divide(s, focus);
  trace(w, focus);
  return ESP_OKAY;
}

static Code on_propagation(SCIP* scip, SCIP_PROP* propagator, Enum timing, Enum* result) {
  Instance* s = (Instance*)lib.propGetData(propagator);
  Worker* w = &s->worker;
  *result = ESP_DIDNOTRUN;
  if (w->run != lib.getNRuns(scip) || lib.inProbing(scip)) return ESP_OKAY;
  long long number = lib.nodeGetNumber(lib.getCurrentNode(scip));
  for (int k = 0; k < w->count; k++) {
    if (w->frontier[k] == number && !espalierClaim(s->owner, w->trace, k)) *result = ESP_CUTOFF;
  }
  return ESP_OKAY;
}

// Ramp-up ends when width nodes are open.
Code esp_share_tree(Instance* s, int width) {
  s->worker.width = width;
  TRY(lib.setIntParam(s->scip, BREADTH_FIRST, INT_MAX / 4));
  SCIP_PROP* propagator;
  const int priority = INT_MAX / 4, every_depth = 1;
  return lib.includePropBasic(s->scip, &propagator, "espalier", "leaves other threads' subtrees to them", priority, every_depth, false,
                              ESP_PROPTIMING_BEFORELP, on_propagation, (SCIP_PROPDATA*)s);
}
