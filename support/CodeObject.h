//===- CodeObject.h - What a code object says about its kernels -----------===//

#ifndef WAVECC_SUPPORT_CODEOBJECT_H
#define WAVECC_SUPPORT_CODEOBJECT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <string>
#include <vector>

namespace wavecc {

struct KernelArgument {
  /// Empty unless the compiler kept it.
  std::string Name;
  /// The metadata's value kind: "by_value", "global_buffer",
  /// "dynamic_shared_pointer", "hidden_block_count_x" and so on.
  std::string Kind;
  uint32_t Offset = 0;
  uint32_t Size = 0;
  /// Set for a "dynamic_shared_pointer", OpenCL's local-memory argument.
  uint32_t PointeeAlign = 0;

  bool isHidden() const { return Kind.starts_with("hidden_"); }
};

struct KernelMetadata {
  /// The mangled name.
  std::string Name;
  /// The symbol of the kernel descriptor.
  std::string Symbol;
  /// "normal", or "init" or "fini" for global constructors and destructors.
  std::string Kind;
  std::vector<KernelArgument> Arguments;
  uint32_t KernargBytes = 0;
  /// Includes the accumulation registers.
  uint32_t Vgprs = 0;
  uint32_t Agprs = 0;
  uint32_t Sgprs = 0;
  uint32_t VgprSpills = 0;
  uint32_t SgprSpills = 0;
  /// Per lane.
  uint32_t ScratchBytes = 0;
  /// Static LDS, per workgroup.
  uint32_t LdsBytes = 0;
  uint32_t WaveSize = 0;
  uint32_t MaxWorkgroupSize = 0;
  /// All zero unless the kernel demands one size.
  std::array<uint32_t, 3> RequiredWorkgroupSize = {};
  bool UsesDynamicStack = false;
  /// The kernel assumes that every workgroup is full.
  bool UniformWorkgroups = false;
};

struct CodeObjectMetadata {
  /// For example "gfx90a:xnack-".
  std::string TargetId;
  std::vector<KernelMetadata> Kernels;
  /// OpenCL's printf formats, each "ID:COUNT:SIZE:...:FORMAT".
  std::vector<std::string> PrintfFormats;
};

/// A symbol's name without the hash that sets apart the static symbols of
/// different translation units, which depends on the compiler's flags.
inline llvm::StringRef stableSymbolName(llvm::StringRef Symbol) {
  return Symbol.split(".static.").first.split(".intern.").first;
}

/// A specialised clone is called ORIGINAL.wavecc.VARIANT[.SUFFIX].
inline constexpr llvm::StringLiteral CloneInfix = ".wavecc.";

inline llvm::StringRef originalOf(llvm::StringRef Kernel) {
  return Kernel.split(CloneInfix).first;
}

/// Empty for an original.
inline llvm::StringRef variantOf(llvm::StringRef Kernel) {
  return Kernel.split(CloneInfix).second.split('.').first;
}

/// Ends the variant of a coarsened clone, before its factor. Such a clone has
/// the program's gridDim.x as an additional, last argument.
inline constexpr llvm::StringLiteral CoarsenedSuffix = "_coarse";

inline bool isCoarsened(llvm::StringRef Kernel) {
  return variantOf(Kernel).contains(CoarsenedSuffix);
}

/// Whether \p Data starts like an AMDGPU ELF file.
bool isCodeObject(llvm::StringRef Data);

/// Whether the code object is for a GPU that has SRAM ECC, and was not built
/// with `sramecc-`.
bool allowsSramEcc(llvm::StringRef Data);

/// Reads a linked or relocatable code object of version 4 or later.
llvm::Expected<CodeObjectMetadata> readCodeObjectMetadata(llvm::StringRef Data);

/// How many workgroups of \p Kernel one multiprocessor holds at once.
unsigned residentWorkgroups(const KernelMetadata &Kernel,
                            llvm::StringRef TargetId, unsigned WorkgroupSize,
                            uint64_t DynamicLdsBytes = 0);

/// Waves per SIMD, as registers and LDS allow. Without a \p WorkgroupSize, LDS
/// is shared by the largest workgroup that the kernel admits.
unsigned occupancy(const KernelMetadata &Kernel, llvm::StringRef TargetId,
                   unsigned WorkgroupSize = 0, uint64_t DynamicLdsBytes = 0);

} // namespace wavecc

#endif // WAVECC_SUPPORT_CODEOBJECT_H
