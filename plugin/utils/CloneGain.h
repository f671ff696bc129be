//===- CloneGain.h - What a clone saves, by which it is kept or dropped ---===//

#ifndef WAVECC_PLUGIN_UTILS_CLONEGAIN_H
#define WAVECC_PLUGIN_UTILS_CLONEGAIN_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

namespace wavecc {

/// On a clone that has no guard yet. In vector instructions for each thread.
inline constexpr llvm::StringLiteral GainAttribute = "wavecc-gain";

/// Does nothing to any other function.
inline void addGainOfClone(llvm::Function &F, double More) {
  llvm::Attribute SoFar = F.getFnAttribute(GainAttribute);
  double Gain = 0;
  if (SoFar.isValid() && llvm::to_float(SoFar.getValueAsString(), Gain))
    F.addFnAttr(GainAttribute, std::to_string(Gain + More));
}

} // namespace wavecc

#endif // WAVECC_PLUGIN_UTILS_CLONEGAIN_H
