//===- Table.cpp - The rows of Passes.def and Repairs.def -----------------===//
//
// No header reads the rows, so that a new one rebuilds little.
//===----------------------------------------------------------------------===//

#include "plugin/pipeline/Table.h"
#include "plugin/utils/CleanUp.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/StringSet.h"

#include <algorithm>

using namespace llvm;
using namespace wavecc;
using enum OptUse;

namespace wavecc {

#define MODULE_REPAIR(Name, When, Run, ...) OnModule Run;
#define FUNCTION_REPAIR(Name, When, Run, ...) OnFunction Run;
#define MACHINE_REPAIR(Name, When, Run, ...) OnMachineCode Run;
#define LIVENESS_REPAIR(Name, When, Run, ...) OnLiveIntervals Run;
#include "plugin/repairs/Repairs.def"

#define PASS(Id, Name, Summary, When, Kind, Run, ...)                          \
  extern const Switch Id##Switch;                                              \
  Kind Run;
#define STEP(Id, When, Kind, Run, ...) Kind Run;
#define HOUSEKEEPING(When, Run, ...) OnModule Run;
#include "support/Passes.def"

bool changeNothing(Function &, FunctionAnalysisManager &) { return false; }

} // namespace wavecc

#define ROW(Owner, OwnName, When, Run, ...)                                    \
  {Owner, OwnName, Stage::When, #Run, wavecc::Run, {__VA_ARGS__}},

static constexpr Step Repairs[] = {
#define MODULE_REPAIR(Name, ...)                                               \
  ROW(nullptr, "wavecc-repair-" Name, __VA_ARGS__)
#define FUNCTION_REPAIR MODULE_REPAIR
#define MACHINE_REPAIR MODULE_REPAIR
#define LIVENESS_REPAIR MODULE_REPAIR
#include "plugin/repairs/Repairs.def"
};

static constexpr Step Passes[] = {
#define STEP(Id, When, Kind, ...) ROW(&Id##Switch, "", When, __VA_ARGS__)
#define PASS(Id, Name, Summary, ...) STEP(Id, __VA_ARGS__)
#define HOUSEKEEPING(...) ROW(nullptr, "wavecc-prepare", __VA_ARGS__)
#include "support/Passes.def"
};

static constexpr bool fitsStage(const Step &Row) {
  const StageInfo &Place = infoOf(Row.When);
  if (Place.Kind == StageKind::MachineCode)
    return Row.isOnMachineCode();
  if (Place.Kind == StageKind::BackEndIR ||
      Place.InCompile == ExtensionPoint::Peephole)
    return Row.is<OnFunction>();
  return !Row.isOnMachineCode();
}

static constexpr bool fitsOptions(const Step &Row) {
  return Row.is<OnFunction>() ||
         (!Row.Options.CleanUp && !Row.Options.ExposesConstants);
}

static_assert(std::ranges::is_sorted(Repairs, {}, &Step::When) &&
                  std::ranges::is_sorted(Passes, {}, &Step::When),
              "rows must be in the order of Stages.def");
static_assert(std::ranges::all_of(Repairs, fitsStage) &&
                  std::ranges::all_of(Passes, fitsStage),
              "a stage cannot run this kind of function");
static_assert(std::ranges::all_of(Repairs, fitsOptions) &&
                  std::ranges::all_of(Passes, fitsOptions),
              "only a step on a function has shields or a clean-up");

static SmallVector<Step> rowsWhere(function_ref<bool(const Step &)> Wanted) {
  SmallVector<Step> Rows;
  copy_if(Repairs, std::back_inserter(Rows), Wanted);
  copy_if(Passes, std::back_inserter(Rows), Wanted);
  return Rows;
}

SmallVector<Step> wavecc::stepsOf(Stage When) {
  return rowsWhere([&](const Step &Row) { return Row.When == When; });
}

SmallVector<Step> wavecc::stepsInOpt(StringRef Name) {
  StringSet<> Seen;
  SmallVector<Step> Rows = rowsWhere([&](const Step &Row) {
    StringRef RowName = Row.OwnName;
    if (Row.Owner)
      RowName = Row.Owner->RemarkName;
    return RowName == Name && !Row.isOnMachineCode() &&
           Row.Options.InOpt != Omitted && Seen.insert(Row.FunctionName).second;
  });
  for (Step &Row : Rows)
    if (Row.Options.InOpt == Bare) {
      Row.Options.ExposesConstants = false;
      Row.Options.CleanUp = nullptr;
    }
  if (Name == "wavecc-prepare")
    Rows.append(stepsInOpt("wavecc-repair-shared-initialisers"));
  return Rows;
}
