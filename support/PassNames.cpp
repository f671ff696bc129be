//===- PassNames.cpp - The passes that a user can switch off --------------===//

#include "support/PassNames.h"

llvm::ArrayRef<wavecc::PassName> wavecc::passNames() {
  static constexpr PassName Names[] = {
      {"restrict", "honour __restrict__ on members of kernel arguments"},
      {"aggregates", "keep local structs and arrays in registers"},
      {"address-spaces", "turn flat accesses into LDS, global or scratch ones"},
      {"offsets", "move constants from indices into instruction offsets"},
      {"cluster", "issue independent loads together and merge neighbours"},
      {"sink", "move loads and costly work to the paths that use them"},
      {"shuffles", "turn constant shuffles into DPP, swizzles or lane reads"},
      {"division", "divide integers by multiplying with a shared reciprocal"},
      {"idioms", "replace the slow memcpy, memset and __byte_perm of HIP"},
  };
  return Names;
}
