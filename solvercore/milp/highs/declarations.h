// The part of HiGHS's C interface that we use, declared here so that building needs no HiGHS.
// A test includes this file after HiGHS's own header and has the compiler compare the two.
#pragma once

#include <stdint.h>

// Each X(Name, value) becomes ESP_Name, and stands for kHighsName.
#define ESP_HIGHS_CONSTANTS(X) \
  X(StatusError, -1) X(StatusOk, 0) \
  X(VarTypeContinuous, 0) X(VarTypeInteger, 1) X(VarTypeSemiContinuous, 2) X(VarTypeSemiInteger, 3) \
  X(OptionTypeBool, 0) X(OptionTypeInt, 1) X(OptionTypeDouble, 2) \
  X(MatrixFormatRowwise, 2) X(ObjSenseMinimize, 1) X(SolutionStatusNone, 0) \
  X(ModelStatusOptimal, 7) X(ModelStatusInfeasible, 8) X(ModelStatusUnboundedOrInfeasible, 9) X(ModelStatusUnbounded, 10) \
  X(ModelStatusTimeLimit, 13) X(ModelStatusSolutionLimit, 16) X(ModelStatusInterrupt, 17) \
  X(CallbackSimplexInterrupt, 1) X(CallbackIpmInterrupt, 2) X(CallbackMipImprovingSolution, 4) X(CallbackMipInterrupt, 6) \
  X(CallbackLogging, 0) X(CallbackCallbackMipUserSolution, 9)

// Reply is how HighsCallbackDataIn begins. The callback's output is read by name.
typedef struct {
  int user_interrupt;
  double* user_solution;
  void* cbdata;
  int user_has_solution;
} Reply;

typedef struct HighsCallbackDataOut HighsCallbackDataOut;
typedef struct HighsCallbackDataIn HighsCallbackDataIn;
typedef void (*EspHighsCallback)(int, const char*, const HighsCallbackDataOut*, HighsCallbackDataIn*, void*);

// Each X(result, name, parameters) stands for the function Highs_name.
#define ESP_HIGHS_FUNCTIONS(X) \
  X(int, versionMajor, (void)) \
  X(int, versionMinor, (void)) \
  X(int, versionPatch, (void)) \
  X(void*, create, (void)) \
  X(void, destroy, (void*)) \
  X(int, getOptionType, (const void*, const char*, int*)) \
  X(int, setBoolOptionValue, (void*, const char*, int)) \
  X(int, setIntOptionValue, (void*, const char*, int)) \
  X(int, setDoubleOptionValue, (void*, const char*, double)) \
  X(int, setStringOptionValue, (void*, const char*, const char*)) \
  X(int, passMip, (void*, int, int, int, int, int, double, const double*, const double*, const double*, const double*, \
                   const double*, const int*, const int*, const double*, const int*)) \
  X(int, setSolution, (void*, const double*, const double*, const double*, const double*)) \
  X(int, setCallback, (void*, EspHighsCallback, void*)) \
  X(int, startCallback, (void*, int)) \
  X(const void*, getCallbackDataOutItem, (const HighsCallbackDataOut*, const char*)) \
  X(int, setCallbackSolution, (HighsCallbackDataIn*, int, const double*)) \
  X(int, run, (void*)) \
  X(int, getModelStatus, (const void*)) \
  X(int, getIntInfoValue, (const void*, const char*, int*)) \
  X(int, getInt64InfoValue, (const void*, const char*, int64_t*)) \
  X(int, getDoubleInfoValue, (const void*, const char*, double*)) \
  X(int, getIis, (void*, int*, int*, int*, int*, int*, int*, int*, int*)) \
  X(int, getSolution, (const void*, double*, double*, double*, double*))
