//go:build cgo

// Building the problem, with the constraint types and flags that SCIP's own file readers use.
#include <stdlib.h>
#include <string.h>

#include "shim.h"

// separate, enforce, check and propagate, but not local
#define ENFORCED true, true, true, true, false
// in the first LP, too
#define MODEL_CONSTRAINT true, ENFORCED
// dynamic, but neither removable nor sticking at a node
#define AGEING true, false, false
#define NOT_MODIFIABLE false

typedef struct { char text[16]; } Name;

// SCIP only needs names to be distinct.
static Name numbered(char prefix, int number) {
  Name name = {{prefix}};
  for (char* digit = name.text + 1; number > 0; number /= 10) *digit++ = (char)('0' + number % 10);
  return name;
}

Code esp_begin_problem(Instance* s, int max_vars, bool maximize, double offset) {
  s->vars = calloc((size_t)max_vars + 1, sizeof *s->vars);
  s->row_vars = calloc((size_t)max_vars + 1, sizeof *s->row_vars);
  if (s->vars == NULL || s->row_vars == NULL) return ESP_NOMEMORY;
  TRY(lib.createProbBasic(s->scip, "model"));
  TRY(lib.setObjsense(s->scip, maximize ? ESP_OBJSENSE_MAXIMIZE : ESP_OBJSENSE_MINIMIZE));
  return offset == 0 ? ESP_OKAY : lib.addOrigObjoffset(s->scip, offset);
}

static Code add_var(Instance* s, SCIP_VAR* var) {
  TRY(lib.addVar(s->scip, var));
  s->vars[s->columns++] = var; // the problem's reference keeps it alive
  return lib.releaseVar(s->scip, &var);
}

Code esp_add_column(Instance* s, int type, double lower, double upper, double cost) {
  SCIP_VAR* var;
  Name name = numbered('x', s->columns);
  TRY(lib.createVarBasic(s->scip, &var, name.text, to_scip(lower), to_scip(upper), cost, type));
  return add_var(s, var);
}

Code esp_set_type(Instance* s, int column, int type) {
  Flag infeasible;
  return lib.chgVarType(s->scip, s->vars[column], type, &infeasible);
}

// Changes the bounds of a column that was made with 0 and 1, in the order that never lets them cross.
Code esp_set_bounds(Instance* s, int column, double lower, double upper) {
  if (upper > 1) TRY(lib.chgVarUb(s->scip, s->vars[column], to_scip(upper)));
  TRY(lib.chgVarLb(s->scip, s->vars[column], to_scip(lower)));
  return lib.chgVarUb(s->scip, s->vars[column], to_scip(upper));
}

static SCIP_VAR** gather(Instance* s, int count, const int32_t* columns) {
  for (int k = 0; k < count; k++) s->row_vars[k] = s->vars[columns[k]];
  return s->row_vars;
}

static Code add(Instance* s, SCIP_CONS* constraint) {
  s->constraints++;
  TRY(lib.addCons(s->scip, constraint));
  return lib.releaseCons(s->scip, &constraint);
}

Code esp_add_row(Instance* s, int count, const int32_t* columns, double* values, double lower, double upper, bool lazy) {
  SCIP_CONS* row;
  Name name = numbered('c', s->constraints);
  TRY(lib.createConsLinear(s->scip, &row, name.text, count, gather(s, count, columns), values, to_scip(lower), to_scip(upper),
                           !lazy, ENFORCED, NOT_MODIFIABLE, true, lazy, false));
  return add(s, row);
}

// Adds "column = when implies terms <= upper". SCIP gives the row a slack variable.
Code esp_add_indicator(Instance* s, int count, const int32_t* columns, double* values, double upper, int column, int when) {
  SCIP_VAR* condition = s->vars[column];
  if (when == 0) TRY(lib.getNegatedVar(s->scip, condition, &condition));
  SCIP_CONS* row;
  Name name = numbered('c', s->constraints);
  TRY(lib.createConsIndicator(s->scip, &row, name.text, condition, count, gather(s, count, columns), values, upper, MODEL_CONSTRAINT, AGEING));
  s->vars[s->columns + s->slacks++] = lib.getSlackVarIndicator(row);
  return add(s, row);
}

Code esp_add_set(Instance* s, int count, const int32_t* columns, double* weights, int type) {
  SCIP_CONS* set;
  Name name = numbered('c', s->constraints);
  TRY((type == 1 ? lib.createConsSOS1 : lib.createConsSOS2)(s->scip, &set, name.text, count, gather(s, count, columns), weights,
                                                            MODEL_CONSTRAINT, AGEING));
  return add(s, set);
}

// Forbids the values strictly between from and to.
Code esp_add_hole(Instance* s, int column, double from, double to) {
  SCIP_VAR* vars[] = {s->vars[column], s->vars[column]};
  Enum sides[] = {ESP_BOUNDTYPE_UPPER, ESP_BOUNDTYPE_LOWER};
  double bounds[] = {from, to};
  SCIP_CONS* hole;
  Name name = numbered('c', s->constraints);
  TRY(lib.createConsBounddisjunction(s->scip, &hole, name.text, 2, vars, sides, bounds, MODEL_CONSTRAINT, NOT_MODIFIABLE, AGEING));
  return add(s, hole);
}

// The exact mode takes its numbers as text: fractions such as -9/10, or inf, each ended by a zero byte.
static Code parse(const char* fractions, int count, SCIP_RATIONAL*** numbers) {
  TRY(lib.rationalCreateArray(numbers, count));
  for (int k = 0; k < count; k++, fractions += strlen(fractions) + 1) lib.rationalSetString((*numbers)[k], fractions);
  return ESP_OKAY;
}

Code esp_add_exact_offset(Instance* s, const char* fractions) {
  SCIP_RATIONAL** numbers;
  TRY(parse(fractions, 1, &numbers));
  Code code = lib.addOrigObjoffsetExact(s->scip, numbers[0]);
  lib.rationalFreeArray(&numbers, 1);
  return code;
}

// The fractions are the bounds and the cost.
Code esp_add_exact_column(Instance* s, int type, double lower, double upper, double cost, const char* fractions) {
  SCIP_VAR* var;
  SCIP_RATIONAL** numbers;
  Name name = numbered('x', s->columns);
  TRY(lib.createVarBasic(s->scip, &var, name.text, to_scip(lower), to_scip(upper), cost, type));
  TRY(parse(fractions, 3, &numbers));
  Code code = lib.addVarExactData(s->scip, var, numbers[0], numbers[1], numbers[2]);
  lib.rationalFreeArray(&numbers, 3);
  TRY(code);
  return add_var(s, var);
}

// The fractions are the sides, and then the coefficients.
Code esp_add_exact_row(Instance* s, int count, const int32_t* columns, const char* fractions) {
  SCIP_CONS* row;
  SCIP_RATIONAL** numbers;
  Name name = numbered('c', s->constraints);
  TRY(parse(fractions, count + 2, &numbers));
  Code code = lib.createConsBasicExactLinear(s->scip, &row, name.text, count, gather(s, count, columns), numbers + 2, numbers[0], numbers[1]);
  lib.rationalFreeArray(&numbers, count + 2);
  TRY(code);
  return add(s, row);
}

Code esp_set_cutoff(Instance* s, double objective) { return lib.setObjlimit(s->scip, objective); }
