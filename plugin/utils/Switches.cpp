//===- Switches.cpp - Whether a pass may run, and how it reports ----------===//

#include "plugin/utils/Switches.h"
#include "support/PassNames.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Target/CGPassBuilderOption.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
#define PASS(Id, Name, ...) extern const Switch Id##Switch{"wavecc-" Name};
#include "support/Passes.def"
} // namespace wavecc

static cl::list<std::string> Disabled(StringRef(DisableOption),
                                      cl::CommaSeparated,
                                      cl::desc("wavecc passes to skip"));

static bool isListed(StringRef List, StringRef Name) {
  return is_contained(split(List, ','), Name);
}

/// GlobalISel is incomplete for AMDGPU. It keeps a phi of scalars in a scalar
/// register even where lanes arrive by different paths, so any change to the
/// control flow can turn a right program into a wrong one.
static bool usesGlobalISel() {
  static const bool Uses =
      getCGPassBuilderOption().EnableGlobalISelOption.value_or(false);
  return Uses;
}

static bool isPassOnInCommand(StringRef Name) {
  static const std::string FromEnvironment =
      sys::Process::GetEnv(DisableVariable).value_or("");
  return !is_contained(Disabled, Name) && !isListed(FromEnvironment, Name);
}

static bool isPassOnFor(StringRef Name, const Function &F) {
  if (F.isDeclaration() || F.hasOptNone() || F.hasFnAttribute(OffAttribute) ||
      !F.getParent()->getTargetTriple().isAMDGCN() || usesGlobalISel())
    return false;
  return isPassOnInCommand(Name) &&
         !isListed(F.getFnAttribute(DisableOption).getValueAsString(), Name);
}

StringRef Switch::name() const {
  return StringRef(RemarkName).split('-').second;
}

bool Switch::isOnInCommand() const { return isPassOnInCommand(name()); }

bool Switch::isOnFor(const Function &F) const { return isPassOnFor(name(), F); }

bool wavecc::isAnyPassOnFor(const Function &F) {
  return any_of(passNames(), [&](const PassName &Pass) {
    return isPassOnFor(Pass.Name, F);
  });
}

void Switch::turnOffFor(Function &F) const {
  StringRef Others = F.getFnAttribute(DisableOption).getValueAsString();
  F.addFnAttr(DisableOption, (name() + "," + Others).str());
}

bool wavecc::isClone(const Function &F) {
  return F.hasFnAttribute(CloneAttribute);
}

void wavecc::recordSwitches(Function &F) {
  if (!Disabled.empty())
    F.addFnAttr(DisableOption, join(Disabled, ","));
}

/// The user's own line, where At was inlined from one of HIP's headers.
static DebugLoc placeOf(const Instruction &At) {
  const DILocation *Place = At.getDebugLoc();
  while (Place && Place->getInlinedAt() &&
         (Place->getFilename().contains("hip/amd_detail/") ||
          Place->getFilename().contains("/__clang_hip_")))
    Place = Place->getInlinedAt();
  return Place;
}

/// What a pass says of a clone, it has mostly said of the original, unless it
/// needs what only a clone knows.
static bool repeatsOriginal(const Switch &Pass, const Instruction &At) {
  return !is_contained({&LaunchSwitch, &LdsLayoutSwitch, &BlockOrderSwitch},
                       &Pass) &&
         isClone(*At.getFunction());
}

void Switch::reportDone(const Instruction &At, const Twine &Text) const {
  if (repeatsOriginal(*this, At))
    return;
  OptimizationRemarkEmitter(At.getFunction()).emit([&] {
    return OptimizationRemark(RemarkName, "Done", placeOf(At), At.getParent())
           << Text.str();
  });
}

void Switch::reportMissed(const Instruction &At, const Twine &Text) const {
  if (repeatsOriginal(*this, At))
    return;
  OptimizationRemarkEmitter(At.getFunction()).emit([&] {
    return OptimizationRemarkMissed(RemarkName, "Missed", placeOf(At),
                                    At.getParent())
           << Text.str();
  });
}
