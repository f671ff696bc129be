//===- PassNames.cpp - The passes that a user can switch off --------------===//

#include "support/PassNames.h"

llvm::ArrayRef<wavecc::PassName> wavecc::passNames() {
  static constexpr PassName Names[] = {
      {"idioms", "replace the slow memcpy, memset and __byte_perm of HIP"},
      {"restrict", "honour __restrict__ on members of kernel arguments"},
      {"launch", "clone kernels for the way that they are launched"},
      {"aggregates", "keep local structs and arrays in registers"},
      {"address-spaces", "turn flat accesses into LDS, global or scratch ones"},
      {"guarded-loads", "skip the bounds checks that a whole wave passes"},
      {"unroll", "unroll short loops whose count is known only at run time"},
      {"atomics", "reduce a full wave before its integer atomic"},
      {"shuffles", "turn constant shuffles into DPP, swizzles or lane reads"},
      {"offsets", "move constants from indices into instruction offsets"},
      {"cluster", "issue independent loads together and merge neighbours"},
      {"division", "divide integers by multiplying with a shared reciprocal"},
      {"scalar-bases",
       "keep the part of an address that lanes share in scalars"},
      {"sink", "move loads and costly work to the paths that use them"},
      {"indices", "widen, scale and add an index in one instruction"},
  };
  return Names;
}
