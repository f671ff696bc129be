//===- ImageRules.cpp - What a GPU's texture unit can do ------------------===//
//
// The facts are those that ROCm's runtime and LLVM's back end act on.
//===----------------------------------------------------------------------===//

#include "support/targets/ImageRules.h"

#include "llvm/ADT/STLExtras.h"

namespace wavecc {

bool hasImages(const GpuInfo &Gpu) {
  constexpr llvm::StringRef Without[] = {"gfx942", "gfx950", "gfx9-4-generic",
                                         "gfx1250", "gfx1251"};
  return !llvm::is_contained(Without, Gpu.Name);
}

bool filtersBetweenSlices(const GpuInfo &Gpu) {
  return hasImages(Gpu) && Gpu.Name != "gfx90a";
}

bool repeatsFirstStoredComponent(const GpuInfo &Gpu) {
  return Gpu.Architecture.Formats == InstructionFormats::Gfx12;
}

} // namespace wavecc
