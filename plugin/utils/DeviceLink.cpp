//===- DeviceLink.cpp - Functions that a device link will optimise again --===//

#include "plugin/utils/DeviceLink.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/utils/Switches.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace wavecc;

static constexpr StringLiteral LinkAttribute = "wavecc-link-follows";

/// Clang compiles relocatable HIP with the ordinary pipeline. What tells it
/// from a whole program is that its symbols are not internalised.
static bool isRelocatableHip(const Module &M) {
  const cl::Option *Internalise =
      cl::getRegisteredOptions().lookup("amdgpu-internalize-symbols");
  return Internalise && !Internalise->getNumOccurrences() &&
         any_of(M.globals(), [](const GlobalVariable &Variable) {
           return Variable.getName().starts_with("__hip_cuid_");
         });
}

void wavecc::recordLinkFollows(Module &M, bool IsPreLink) {
  if (IsPreLink || isRelocatableHip(M))
    for (Function &F : M)
      if (isAnyPassOnFor(F))
        F.addFnAttr(LinkAttribute);
}

bool wavecc::recordLinkBegins(Module &M) {
  for (Function &F : M)
    F.removeFnAttr(LinkAttribute);
  return true;
}

bool wavecc::linkFollows(const Function &F) {
  return F.hasFnAttribute(LinkAttribute);
}

bool wavecc::awaitsInlining(const Function &F) {
  return linkFollows(F) &&
         (!isKernel(F) || any_of(instructions(F), [](const Instruction &I) {
           return isRealCall(I) && !cast<CallBase>(I).isInlineAsm();
         }));
}
