// The part of SCIP 10's C interface that we use, declared here so that building needs no SCIP.
// A test includes this file after SCIP's own headers and has the compiler compare the two.
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct Scip SCIP;
typedef struct SCIP_Branchrule SCIP_BRANCHRULE;
typedef struct SCIP_BranchruleData SCIP_BRANCHRULEDATA;
typedef struct SCIP_Col SCIP_COL;
typedef struct SCIP_Cons SCIP_CONS;
typedef struct SCIP_Event SCIP_EVENT;
typedef struct SCIP_EventData SCIP_EVENTDATA;
typedef struct SCIP_Eventhdlr SCIP_EVENTHDLR;
typedef struct SCIP_EventhdlrData SCIP_EVENTHDLRDATA;
typedef struct SCIP_Heur SCIP_HEUR;
typedef struct SCIP_HeurData SCIP_HEURDATA;
typedef struct SCIP_Messagehdlr SCIP_MESSAGEHDLR;
typedef struct SCIP_MessagehdlrData SCIP_MESSAGEHDLRDATA;
typedef struct SCIP_Node SCIP_NODE;
typedef struct SCIP_Param SCIP_PARAM;
typedef struct SCIP_Prop SCIP_PROP;
typedef struct SCIP_PropData SCIP_PROPDATA;
typedef struct SCIP_Rational SCIP_RATIONAL;
typedef struct SCIP_Row SCIP_ROW;
typedef struct SCIP_Sol SCIP_SOL;
typedef struct SCIP_Var SCIP_VAR;

typedef void (*Printer)(SCIP_MESSAGEHDLR*, FILE*, const char*);

typedef int Code;      // SCIP_RETCODE
typedef unsigned Flag; // SCIP_Bool
typedef unsigned Enum; // any of SCIP's enumerations with no negative member

// Each X(NAME, value) becomes ESP_NAME, and stands for SCIP_NAME.
#define ESP_CONSTANTS(X) \
  X(OKAY, 1) X(NOMEMORY, -1) X(LPERROR, -6) \
  X(DIDNOTRUN, 1) X(CUTOFF, 7) X(BRANCHED, 13) X(FOUNDSOL, 15) \
  X(PROPTIMING_BEFORELP, 1) X(HEURTIMING_BEFORENODE, 1) X(HEURTIMING_DURINGLPLOOP, 2) \
  X(STATUS_OPTIMAL, 1) X(STATUS_INFEASIBLE, 2) X(STATUS_UNBOUNDED, 3) X(STATUS_INFORUNBD, 4) \
  X(STATUS_USERINTERRUPT, 10) X(STATUS_NODELIMIT, 20) X(STATUS_TOTALNODELIMIT, 21) X(STATUS_STALLNODELIMIT, 22) \
  X(STATUS_TIMELIMIT, 23) X(STATUS_MEMLIMIT, 24) X(STATUS_GAPLIMIT, 25) \
  X(STAGE_TRANSFORMED, 3) X(STAGE_SOLVING, 9) X(LPSOLSTAT_OPTIMAL, 1) \
  X(VARTYPE_BINARY, 0) X(VARTYPE_INTEGER, 1) X(VARTYPE_CONTINUOUS, 3) \
  X(BASESTAT_LOWER, 0) X(BASESTAT_BASIC, 1) X(BASESTAT_UPPER, 2) X(BASESTAT_ZERO, 3) \
  X(BOUNDTYPE_LOWER, 0) X(BOUNDTYPE_UPPER, 1) X(BRANCHDIR_DOWNWARDS, 0) X(BRANCHDIR_UPWARDS, 1) \
  X(OBJSENSE_MAXIMIZE, -1) X(OBJSENSE_MINIMIZE, 1) \
  X(PARAMTYPE_BOOL, 0) X(PARAMTYPE_INT, 1) X(PARAMTYPE_LONGINT, 2) X(PARAMTYPE_REAL, 3) X(PARAMTYPE_CHAR, 4) \
  X(PARAMSETTING_DEFAULT, 0) X(PARAMSETTING_AGGRESSIVE, 1) X(PARAMSETTING_FAST, 2) X(PARAMSETTING_OFF, 3) \
  X(EVENTTYPE_PRESOLVEROUND, 0x40000) X(EVENTTYPE_NODEFOCUSED, 0x80000) \
  X(EVENTTYPE_DUALBOUNDIMPROVED, 0x1000000) X(EVENTTYPE_BESTSOLFOUND, 0x10000000)

#define ESP_INFINITY 1e20

// Each X(result, name, parameters) stands for the function SCIPname.
#define ESP_FUNCTIONS(X) \
  X(int, majorVersion, (void)) \
  X(int, minorVersion, (void)) \
  X(int, techVersion, (void)) \
  X(void, messageSetErrorPrinting, (void (*)(void*, FILE*, const char*), void*)) \
  /* instances and parameters */ \
  X(Code, create, (SCIP**)) \
  X(Code, free, (SCIP**)) \
  X(Code, includeDefaultPlugins, (SCIP*)) \
  X(void, setMessagehdlrQuiet, (SCIP*, Flag)) \
  X(Code, messagehdlrCreate, (SCIP_MESSAGEHDLR**, Flag, const char*, Flag, Printer, Printer, Printer, Code (*)(SCIP_MESSAGEHDLR*), \
                              SCIP_MESSAGEHDLRDATA*)) \
  X(SCIP_MESSAGEHDLRDATA*, messagehdlrGetData, (SCIP_MESSAGEHDLR*)) \
  X(Code, messagehdlrRelease, (SCIP_MESSAGEHDLR**)) \
  X(Code, setMessagehdlr, (SCIP*, SCIP_MESSAGEHDLR*)) \
  X(SCIP_PARAM*, getParam, (SCIP*, const char*)) \
  X(Enum, paramGetType, (SCIP_PARAM*)) \
  X(Code, setBoolParam, (SCIP*, const char*, Flag)) \
  X(Code, setIntParam, (SCIP*, const char*, int)) \
  X(Code, setLongintParam, (SCIP*, const char*, long long)) \
  X(Code, setRealParam, (SCIP*, const char*, double)) \
  X(Code, setCharParam, (SCIP*, const char*, char)) \
  X(Code, setStringParam, (SCIP*, const char*, const char*)) \
  X(Code, setSeparating, (SCIP*, Enum, Flag)) \
  X(Code, setHeuristics, (SCIP*, Enum, Flag)) \
  X(Code, setPresolving, (SCIP*, Enum, Flag)) \
  /* building a problem */ \
  X(Code, createProbBasic, (SCIP*, const char*)) \
  X(Code, setObjsense, (SCIP*, int)) \
  X(Code, addOrigObjoffset, (SCIP*, double)) \
  X(Code, createVarBasic, (SCIP*, SCIP_VAR**, const char*, double, double, double, Enum)) \
  X(Code, addVar, (SCIP*, SCIP_VAR*)) \
  X(Code, releaseVar, (SCIP*, SCIP_VAR**)) \
  X(Code, chgVarType, (SCIP*, SCIP_VAR*, Enum, Flag*)) \
  X(Code, chgVarLb, (SCIP*, SCIP_VAR*, double)) \
  X(Code, chgVarUb, (SCIP*, SCIP_VAR*, double)) \
  X(Code, getNegatedVar, (SCIP*, SCIP_VAR*, SCIP_VAR**)) \
  X(Code, createConsLinear, (SCIP*, SCIP_CONS**, const char*, int, SCIP_VAR**, double*, double, double, \
                             Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag)) \
  X(Code, createConsIndicator, (SCIP*, SCIP_CONS**, const char*, SCIP_VAR*, int, SCIP_VAR**, double*, double, \
                                Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag)) \
  X(Code, createConsSOS1, (SCIP*, SCIP_CONS**, const char*, int, SCIP_VAR**, double*, \
                           Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag)) \
  X(Code, createConsSOS2, (SCIP*, SCIP_CONS**, const char*, int, SCIP_VAR**, double*, \
                           Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag)) \
  X(Code, createConsBounddisjunction, (SCIP*, SCIP_CONS**, const char*, int, SCIP_VAR**, Enum*, double*, \
                                       Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag, Flag)) \
  X(SCIP_VAR*, getSlackVarIndicator, (SCIP_CONS*)) \
  X(Code, addCons, (SCIP*, SCIP_CONS*)) \
  X(Code, releaseCons, (SCIP*, SCIP_CONS**)) \
  /* the exact mode */ \
  X(Code, enableExactSolving, (SCIP*, Flag)) \
  X(Code, rationalCreateArray, (SCIP_RATIONAL***, int)) \
  X(void, rationalFreeArray, (SCIP_RATIONAL***, int)) \
  X(void, rationalSetString, (SCIP_RATIONAL*, const char*)) \
  X(Code, addVarExactData, (SCIP*, SCIP_VAR*, SCIP_RATIONAL*, SCIP_RATIONAL*, SCIP_RATIONAL*)) \
  X(Code, setObjlimit, (SCIP*, double)) \
  X(Code, addOrigObjoffsetExact, (SCIP*, SCIP_RATIONAL*)) \
  X(Code, createConsBasicExactLinear, (SCIP*, SCIP_CONS**, const char*, int, SCIP_VAR**, SCIP_RATIONAL**, SCIP_RATIONAL*, SCIP_RATIONAL*)) \
  /* solutions */ \
  X(Code, createOrigSol, (SCIP*, SCIP_SOL**, SCIP_HEUR*)) \
  X(Code, setSolVals, (SCIP*, SCIP_SOL*, int, SCIP_VAR**, double*)) \
  X(Code, addSolFree, (SCIP*, SCIP_SOL**, Flag*)) \
  X(Code, trySolFree, (SCIP*, SCIP_SOL**, Flag, Flag, Flag, Flag, Flag, Flag*)) \
  X(Code, includeHeurBasic, (SCIP*, SCIP_HEUR**, const char*, const char*, char, int, int, int, int, Enum, Flag, \
                             Code (*)(SCIP*, SCIP_HEUR*, Enum, Flag, Enum*), SCIP_HEURDATA*)) \
  X(SCIP_HEURDATA*, heurGetData, (SCIP_HEUR*)) \
  X(double, getPrimalbound, (SCIP*)) \
  X(SCIP_SOL*, getBestSol, (SCIP*)) \
  X(double, getSolVal, (SCIP*, SCIP_SOL*, SCIP_VAR*)) \
  X(Code, getSolVals, (SCIP*, SCIP_SOL*, int, SCIP_VAR**, double*)) \
  /* solving and watching */ \
  X(Code, solve, (SCIP*)) \
  X(Code, interruptSolve, (SCIP*)) \
  X(Code, interruptLP, (SCIP*, Flag)) \
  X(Flag, isStopped, (SCIP*)) \
  X(Flag, isInRestart, (SCIP*)) \
  X(Enum, getStage, (SCIP*)) \
  X(Enum, getStatus, (SCIP*)) \
  X(double, getDualbound, (SCIP*)) \
  X(long long, getNTotalNodes, (SCIP*)) \
  X(long long, getNLPIterations, (SCIP*)) \
  X(long long, getNStrongbranchLPIterations, (SCIP*)) \
  X(Code, includeEventhdlrBasic, (SCIP*, SCIP_EVENTHDLR**, const char*, const char*, \
                                  Code (*)(SCIP*, SCIP_EVENTHDLR*, SCIP_EVENT*, SCIP_EVENTDATA*), SCIP_EVENTHDLRDATA*)) \
  X(Code, setEventhdlrInit, (SCIP*, SCIP_EVENTHDLR*, Code (*)(SCIP*, SCIP_EVENTHDLR*))) \
  X(SCIP_EVENTHDLRDATA*, eventhdlrGetData, (SCIP_EVENTHDLR*)) \
  X(Code, catchEvent, (SCIP*, uint64_t, SCIP_EVENTHDLR*, SCIP_EVENTDATA*, int*)) \
  X(uint64_t, eventGetType, (SCIP_EVENT*)) \
  /* branching */ \
  X(Code, includeBranchruleBasic, (SCIP*, SCIP_BRANCHRULE**, const char*, const char*, int, int, double, SCIP_BRANCHRULEDATA*)) \
  X(Code, setBranchruleExecLp, (SCIP*, SCIP_BRANCHRULE*, Code (*)(SCIP*, SCIP_BRANCHRULE*, Flag, Enum*))) \
  X(SCIP_BRANCHRULEDATA*, branchruleGetData, (SCIP_BRANCHRULE*)) \
  X(Code, getLPBranchCands, (SCIP*, SCIP_VAR***, double**, double**, int*, int*, int*)) \
  X(Code, getPseudoBranchCands, (SCIP*, SCIP_VAR***, int*, int*)) \
  X(Code, branchVar, (SCIP*, SCIP_VAR*, SCIP_NODE**, SCIP_NODE**, SCIP_NODE**)) \
  X(Code, startStrongbranch, (SCIP*, Flag)) \
  X(Code, endStrongbranch, (SCIP*)) \
  X(Code, getVarStrongbranchFrac, (SCIP*, SCIP_VAR*, int, Flag, double*, double*, Flag*, Flag*, Flag*, Flag*, Flag*, Flag*, Flag*)) \
  X(Code, getVarStrongbranchInt, (SCIP*, SCIP_VAR*, int, Flag, double*, double*, Flag*, Flag*, Flag*, Flag*, Flag*, Flag*, Flag*)) \
  X(double, getBranchScoreMultiple, (SCIP*, SCIP_VAR*, int, double*)) \
  X(Flag, isFeasIntegral, (SCIP*, double)) \
  /* the tree */ \
  X(Code, includePropBasic, (SCIP*, SCIP_PROP**, const char*, const char*, int, int, Flag, Enum, \
                             Code (*)(SCIP*, SCIP_PROP*, Enum, Enum*), SCIP_PROPDATA*)) \
  X(SCIP_PROPDATA*, propGetData, (SCIP_PROP*)) \
  X(Flag, inProbing, (SCIP*)) \
  X(int, getNVars, (SCIP*)) \
  X(int, getNConss, (SCIP*)) \
  X(int, getNNodesLeft, (SCIP*)) \
  X(SCIP_NODE*, getCurrentNode, (SCIP*)) \
  X(Code, getOpenNodesData, (SCIP*, SCIP_NODE***, SCIP_NODE***, SCIP_NODE***, int*, int*, int*)) \
  X(long long, nodeGetNumber, (SCIP_NODE*)) \
  X(int, nodeGetDepth, (SCIP_NODE*)) \
  X(double, nodeGetLowerbound, (SCIP_NODE*)) \
  X(void, nodeGetParentBranchings, (SCIP_NODE*, SCIP_VAR**, double*, Enum*, int*, int)) \
  /* the node's LP */ \
  X(Enum, getLPSolstat, (SCIP*)) \
  X(int, getDepth, (SCIP*)) \
  X(int, getNRuns, (SCIP*)) \
  X(long long, getNLPs, (SCIP*)) \
  X(double, getLPObjval, (SCIP*)) \
  X(double, getCutoffbound, (SCIP*)) \
  X(double, getObjNorm, (SCIP*)) \
  X(SCIP_COL**, getLPCols, (SCIP*)) \
  X(SCIP_ROW**, getLPRows, (SCIP*)) \
  X(int, getNLPCols, (SCIP*)) \
  X(int, getNLPRows, (SCIP*)) \
  X(SCIP_VAR*, colGetVar, (SCIP_COL*)) \
  X(int, colGetLPPos, (SCIP_COL*)) \
  X(double, colGetObj, (SCIP_COL*)) \
  X(double, colGetLb, (SCIP_COL*)) \
  X(double, colGetUb, (SCIP_COL*)) \
  X(double, colGetPrimsol, (SCIP_COL*)) \
  X(int, colGetAge, (SCIP_COL*)) \
  X(Enum, colGetBasisStatus, (SCIP_COL*)) \
  X(double, getColRedcost, (SCIP*, SCIP_COL*)) \
  X(int, rowGetIndex, (SCIP_ROW*)) \
  X(int, rowGetNNonz, (SCIP_ROW*)) \
  X(SCIP_COL**, rowGetCols, (SCIP_ROW*)) \
  X(double*, rowGetVals, (SCIP_ROW*)) \
  X(double, rowGetLhs, (SCIP_ROW*)) \
  X(double, rowGetRhs, (SCIP_ROW*)) \
  X(double, rowGetConstant, (SCIP_ROW*)) \
  X(double, rowGetDualsol, (SCIP_ROW*)) \
  X(int, rowGetAge, (SCIP_ROW*)) \
  X(Enum, rowGetBasisStatus, (SCIP_ROW*)) \
  X(double, getRowLPActivity, (SCIP*, SCIP_ROW*)) \
  /* variables and their history */ \
  X(int, varGetIndex, (SCIP_VAR*)) \
  X(Enum, varGetType, (SCIP_VAR*)) \
  X(Flag, varIsImpliedIntegral, (SCIP_VAR*)) \
  X(Flag, varIsInLP, (SCIP_VAR*)) \
  X(SCIP_COL*, varGetCol, (SCIP_VAR*)) \
  X(double, varGetAvgSol, (SCIP_VAR*)) \
  X(double, varGetRootSol, (SCIP_VAR*)) \
  X(double, getVarPseudocost, (SCIP*, SCIP_VAR*, Enum)) \
  X(double, getVarPseudocostCount, (SCIP*, SCIP_VAR*, Enum)) \
  X(double, getVarPseudocostScore, (SCIP*, SCIP_VAR*, double)) \
  X(double, getVarAvgInferences, (SCIP*, SCIP_VAR*, Enum)) \
  X(double, getVarConflictScore, (SCIP*, SCIP_VAR*))
