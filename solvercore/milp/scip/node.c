//go:build cgo

// The branching rule that asks Go, and the bulk copies behind the Node view. Go has checked every column position.
#include "shim.h"

#define PRIORITY 666666 // above all of SCIP's own rules
#define SCORE_TIE 1e-6  // pseudocost scores this close are equal, as in SCIP

static bool branchable(SCIP_COL* col) {
  SCIP_VAR* var = lib.colGetVar(col);
  return (lib.varGetType(var) != ESP_VARTYPE_CONTINUOUS || lib.varIsImpliedIntegral(var)) && lib.colGetUb(col) - lib.colGetLb(col) > 0.5;
}

// Takes the best pseudocost score, and among equals the column that has moved farthest from the root's solution.
static Code choose_by_pseudocosts(SCIP* scip, SCIP_VAR** choice) {
  SCIP_VAR** vars;
  double* values;
  int count;
  TRY(lib.getLPBranchCands(scip, &vars, &values, NULL, NULL, &count, NULL));
  double best_score = -INFINITY, best_move = 0;
  for (int k = 0; k < count; k++) {
    double score = lib.getVarPseudocostScore(scip, vars[k], values[k]);
    if (score < best_score - SCORE_TIE) continue;
    double move = fabs(values[k] - lib.varGetRootSol(vars[k]));
    if (score > best_score + SCORE_TIE || move > best_move) {
      *choice = vars[k];
      best_score = score;
      best_move = move;
    }
  }
  return ESP_OKAY;
}

static int ask_go(Instance* s) {
  SCIP* scip = s->scip;
  s->node = (NodeInfo){
      .Objective = lib.getLPObjval(scip),
      .Cutoff = from_scip(lib.getCutoffbound(scip)),
      .ObjectiveNorm = lib.getObjNorm(scip),
      .Nodes = lib.getNTotalNodes(scip),
      .LPs = lib.getNLPs(scip),
      .Depth = lib.getDepth(scip),
      .Run = lib.getNRuns(scip),
      .Columns = lib.getNLPCols(scip),
      .Rows = lib.getNLPRows(scip),
  };
  return espalierBranch(s->owner);
}

static Code on_branch(SCIP* scip, SCIP_BRANCHRULE* rule, Flag may_add_constraints, Enum* result) {
  Instance* s = (Instance*)lib.branchruleGetData(rule);
  *result = ESP_DIDNOTRUN;
  if (lib.getLPSolstat(scip) != ESP_LPSOLSTAT_OPTIMAL) return ESP_OKAY; // an unbounded LP has no duals or gains to show

  int decision = s->levels > 0 && lib.getDepth(scip) >= s->levels ? ESP_USE_DEFAULT : ask_go(s);
  if (decision == ESP_USE_DEFAULT) return ESP_OKAY;
  if (decision == ESP_STOP) {
    // The node must still be branched, and pseudocosts are the quickest way.
    __atomic_store_n(&s->stop, true, __ATOMIC_RELAXED);
    TRY(lib.interruptSolve(scip));
  }
  SCIP_VAR* choice = NULL;
  if (decision < 0) {
    TRY(choose_by_pseudocosts(scip, &choice));
  } else {
    SCIP_COL* col = lib.getLPCols(scip)[decision - 1];
    if (!branchable(col)) return ESP_NOT_BRANCHABLE;
    choice = lib.colGetVar(col);
  }
  if (choice == NULL) return ESP_OKAY;
  *result = ESP_BRANCHED;
  return lib.branchVar(scip, choice, NULL, NULL, NULL);
}

Code esp_include_brancher(Instance* s, int levels) {
  s->levels = levels;
  SCIP_BRANCHRULE* rule;
  TRY(lib.includeBranchruleBasic(s->scip, &rule, "espalier", "asks a policy", PRIORITY, -1, 1.0, (SCIP_BRANCHRULEDATA*)s));
  return lib.setBranchruleExecLp(s->scip, rule, on_branch);
}

// Writes at most one position for each LP column, and returns how many, or -1 on an error.
int esp_candidates(Instance* s, bool unfixed, int32_t* out) {
  SCIP_VAR** vars;
  int count, written = 0;
  Code code = unfixed ? lib.getPseudoBranchCands(s->scip, &vars, NULL, &count)
                      : lib.getLPBranchCands(s->scip, &vars, NULL, NULL, NULL, &count, NULL);
  if (code != ESP_OKAY) return -1;
  for (int k = 0; k < count; k++) {
    if (lib.varIsInLP(vars[k])) out[written++] = lib.colGetLPPos(lib.varGetCol(vars[k]));
  }
  return written;
}

int esp_fixed(Instance* s, int32_t* out) {
  SCIP_COL** cols = lib.getLPCols(s->scip);
  int written = 0;
  for (int k = 0; k < s->node.Columns; k++) {
    if (lib.colGetLb(cols[k]) == lib.colGetUb(cols[k])) out[written++] = k;
  }
  return written;
}

void esp_columns(Instance* s, int count, const int32_t* columns, Column* out) {
  SCIP_COL** cols = lib.getLPCols(s->scip);
  SCIP_SOL* best = lib.getBestSol(s->scip);
  for (int k = 0; k < count; k++) {
    SCIP_COL* col = cols[columns[k]];
    SCIP_VAR* var = lib.colGetVar(col);
    out[k] = (Column){
        .Objective = lib.colGetObj(col),
        .Lower = from_scip(lib.colGetLb(col)),
        .Upper = from_scip(lib.colGetUb(col)),
        .Value = lib.colGetPrimsol(col),
        .ReducedCost = lib.getColRedcost(s->scip, col),
        .Incumbent = best == NULL ? 0 : lib.getSolVal(s->scip, best, var),
        .Average = best == NULL ? 0 : lib.varGetAvgSol(var),
        .Age = lib.colGetAge(col),
        .Type = lib.varIsImpliedIntegral(var) ? ESP_IMPLIED_INTEGER : lib.varGetType(var),
        .Basis = lib.colGetBasisStatus(col),
    };
  }
}

void esp_rows(Instance* s, Row* out) {
  SCIP_ROW** rows = lib.getLPRows(s->scip);
  for (int i = 0; i < s->node.Rows; i++) {
    double constant = lib.rowGetConstant(rows[i]);
    out[i] = (Row){
        .Lower = from_scip(lib.rowGetLhs(rows[i])) - constant,
        .Upper = from_scip(lib.rowGetRhs(rows[i])) - constant,
        .Activity = lib.getRowLPActivity(s->scip, rows[i]) - constant,
        .Dual = lib.rowGetDualsol(rows[i]),
        .Age = lib.rowGetAge(rows[i]),
        .Basis = lib.rowGetBasisStatus(rows[i]),
    };
  }
}

// Hashes the rows' identities rather than counting changes, because moving between nodes often removes rows and puts the
// same ones back. A row's coefficients are locked while it is in the LP, and within a run columns are only ever appended.
uint64_t esp_stamp(Instance* s) {
  SCIP_ROW** rows = lib.getLPRows(s->scip);
  uint64_t hash = mix(mix(mix(1, s->owner), s->node.Run), s->node.Columns);
  for (int i = 0; i < s->node.Rows; i++) hash = mix(hash, lib.rowGetIndex(rows[i]));
  return hash | 1;
}

// An upper bound, since a row may have columns that are not in the LP.
int esp_count_nonzeros(Instance* s) {
  SCIP_ROW** rows = lib.getLPRows(s->scip);
  int count = 0;
  for (int i = 0; i < s->node.Rows; i++) count += lib.rowGetNNonz(rows[i]);
  return count;
}

void esp_matrix(Instance* s, int32_t* start, int32_t* index, double* value, double* norm, double* objective_dot) {
  SCIP_ROW** rows = lib.getLPRows(s->scip);
  int written = start[0] = 0;
  for (int i = 0; i < s->node.Rows; i++) {
    SCIP_COL** cols = lib.rowGetCols(rows[i]);
    const double* values = lib.rowGetVals(rows[i]);
    double squares = 0, dot = 0;
    for (int k = 0, count = lib.rowGetNNonz(rows[i]); k < count; k++) {
      int position = lib.colGetLPPos(cols[k]);
      if (position < 0) continue;
      index[written] = position;
      value[written++] = values[k];
      squares += values[k] * values[k];
      dot += values[k] * lib.colGetObj(cols[k]);
    }
    start[i + 1] = written;
    norm[i] = sqrt(squares);
    objective_dot[i] = dot;
  }
}

void esp_statistics(Instance* s, int count, const int32_t* columns, Statistics* out) {
  SCIP* scip = s->scip;
  SCIP_COL** cols = lib.getLPCols(scip);
  const Enum down = ESP_BRANCHDIR_DOWNWARDS, up = ESP_BRANCHDIR_UPWARDS;
  for (int k = 0; k < count; k++) {
    SCIP_COL* col = cols[columns[k]];
    SCIP_VAR* var = lib.colGetVar(col);
    double value = lib.colGetPrimsol(col);
    out[k] = (Statistics){
        .Value = value,
        .Objective = lib.colGetObj(col),
        .Lower = from_scip(lib.colGetLb(col)),
        .Upper = from_scip(lib.colGetUb(col)),
        .PseudocostDown = lib.getVarPseudocost(scip, var, down),
        .PseudocostUp = lib.getVarPseudocost(scip, var, up),
        .CountDown = lib.getVarPseudocostCount(scip, var, down),
        .CountUp = lib.getVarPseudocostCount(scip, var, up),
        .InferencesDown = lib.getVarAvgInferences(scip, var, down),
        .InferencesUp = lib.getVarAvgInferences(scip, var, up),
        .ConflictScore = lib.getVarConflictScore(scip, var),
    };
  }
}

static Code strong_branch_on(Instance* s, SCIP_COL* col, int iterations, Gain* out, bool* complete) {
  if (!branchable(col)) return ESP_NOT_BRANCHABLE;
  SCIP_VAR* var = lib.colGetVar(col);
  bool whole = lib.isFeasIntegral(s->scip, lib.colGetPrimsol(col));
  double down = -ESP_INFINITY, up = -ESP_INFINITY;
  Flag down_valid, up_valid, down_pruned, up_pruned, down_conflict, up_conflict, failed = false;
  const Flag idempotent = true;
  TRY((whole ? lib.getVarStrongbranchInt : lib.getVarStrongbranchFrac)(s->scip, var, iterations, idempotent, &down, &up, &down_valid, &up_valid,
                                                                       &down_pruned, &up_pruned, &down_conflict, &up_conflict, &failed));
  // An LP that a limit cut short still reports a bound, so the limits are asked as well.
  *complete = !failed && !lib.isStopped(s->scip);
  double gains[] = {fmax(down - s->node.Objective, 0), fmax(up - s->node.Objective, 0), 0}; // a whole value has a third child
  *out = (Gain){gains[0], gains[1], lib.getBranchScoreMultiple(s->scip, var, whole ? 3 : 2, gains)};
  return ESP_OKAY;
}

Code esp_strong_branch(Instance* s, int count, const int32_t* columns, int iterations, Gain* out, bool* complete) {
  SCIP_COL** cols = lib.getLPCols(s->scip);
  TRY(lib.startStrongbranch(s->scip, false));
  Code code = ESP_OKAY;
  *complete = true;
  for (int k = 0; k < count && *complete && code == ESP_OKAY; k++) code = strong_branch_on(s, cols[columns[k]], iterations, &out[k], complete);
  TRY(lib.endStrongbranch(s->scip));
  return code;
}
