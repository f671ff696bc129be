//===- KernelDeclaration.h - What the source says of an OpenCL kernel -----===//

#ifndef WAVECC_SUPPORT_KERNELDECLARATION_H
#define WAVECC_SUPPORT_KERNELDECLARATION_H

#include "llvm/ADT/StringRef.h"

#include <array>
#include <string>
#include <vector>

namespace wavecc {

struct ParameterDeclaration {
  /// Without qualifiers, such as "float4*".
  std::string TypeName;
  /// What a pointer points into: "global", "constant" or "local".
  std::string AddressSpace;
  /// Of an image: "read_only", "write_only" or "read_write".
  std::string Access;
  bool IsConst = false, IsRestrict = false, IsVolatile = false;
};

/// The part of a kernel's metadata that no launch depends on.
struct KernelDeclaration {
  /// One for each KernelArgument that is not hidden.
  std::vector<ParameterDeclaration> Parameters;
  /// All zero, and empty, without such an attribute.
  std::array<uint32_t, 3> WorkgroupSizeHint = {};
  std::string VectorTypeHint;
};

/// readCodeObjectMetadata must accept \p Data, and list a kernel \p Name. Of
/// several, this is the last.
KernelDeclaration readKernelDeclaration(llvm::StringRef Data,
                                        llvm::StringRef Name);

} // namespace wavecc

#endif // WAVECC_SUPPORT_KERNELDECLARATION_H
