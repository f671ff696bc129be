//===- LinkedCode.cpp - Give host code the functions of launch/linked -----===//
//
// They become like inline functions: a program or a shared library keeps one
// copy of each, and exports none. Their names end in a hash of the code, so
// objects of different releases can be linked together.
//===----------------------------------------------------------------------===//

#include "plugin/launch/host/LinkedCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace wavecc;

asm(R"(.pushsection .rodata
       .balign 4
WaveccLinkedStart:
       .incbin ")" WAVECC_LINKED_BITCODE R"("
WaveccLinkedEnd:
       .popsection)");
extern "C" [[gnu::visibility("hidden")]] const char WaveccLinkedStart[],
    WaveccLinkedEnd[];

static StringRef bitcode() {
  return {WaveccLinkedStart, size_t(WaveccLinkedEnd - WaveccLinkedStart)};
}

static std::string versioned(const Twine &Name) {
  static const std::string Hash = utohexstr(Lo_32(xxh3_64bits(bitcode())));
  return (Name + "." + Hash).str();
}

bool wavecc::canLinkCodeInto(const Module &Host) {
  const Triple &Target = Host.getTargetTriple();
  return Target.getArch() == Triple(LLVM_HOST_TRIPLE).getArch() &&
         Target.isOSLinux() && !Target.isX32();
}

FunctionCallee wavecc::linkedFunction(Module &Host, const Twine &Name,
                                      FunctionType *Type) {
  return Host.getOrInsertFunction(versioned(Name), Type);
}

void wavecc::linkCodeInto(Module &Host) {
  std::unique_ptr<Module> Code = cantFail(
      parseBitcodeFile({bitcode(), "wavecc-launch"}, Host.getContext()));
  Code->setTargetTriple(Host.getTargetTriple());
  Code->setDataLayout(Host.getDataLayout());
  for (NamedMDNode &Node : make_early_inc_range(Code->named_metadata()))
    Node.eraseFromParent();
  for (GlobalObject &Object : Code->global_objects()) {
    if (Object.isDeclaration() || Object.hasLocalLinkage())
      continue;
    Object.setName(versioned(Object.getName()));
    Object.setLinkage(GlobalValue::LinkOnceODRLinkage);
    Object.setVisibility(GlobalValue::HiddenVisibility);
    Object.setComdat(Code->getOrInsertComdat(Object.getName()));
  }
  bool Failed =
      Linker::linkModules(Host, std::move(Code), Linker::LinkOnlyNeeded);
  assert(!Failed && "its names are its own, and it has no module flags");
}
