//===- Processor.h - The GPU that a function is compiled for --------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_PROCESSOR_H
#define WAVECC_PLUGIN_ANALYSIS_PROCESSOR_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/TargetParser/TargetParser.h"

namespace wavecc {

struct Processor {
  /// 9 for gfx9xx, 11 for gfx11xx, and 0 if the function names no processor.
  unsigned Generation;
  unsigned Lanes;
  /// Double precision is as quick as single.
  bool HasFastDoubles;
  /// One vector instruction adds 64 bits.
  bool HasWideAdd;

  explicit Processor(const llvm::Function &F) {
    llvm::AMDGPU::IsaVersion Isa = llvm::AMDGPU::getIsaVersion(
        F.getFnAttribute("target-cpu").getValueAsString());
    llvm::StringRef Features =
        F.getFnAttribute("target-features").getValueAsString();
    Generation = Isa.Major;
    Lanes = Generation < 10 || llvm::is_contained(llvm::split(Features, ','),
                                                  "+wavefrontsize64")
                ? 64
                : 32;
    // gfx90a, gfx942 and gfx950.
    HasFastDoubles = Generation == 9 && (Isa.Minor >= 4 || Isa.Stepping == 10);
    HasWideAdd = Generation == 9 && Isa.Minor >= 4;
  }

  /// Whether the passes that choose instructions were written for it.
  bool isKnown() const { return Generation >= 9 && Generation <= 12; }
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_PROCESSOR_H
