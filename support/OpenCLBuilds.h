//===- OpenCLBuilds.h - What the tools know of OpenCL's builds ------------===//

#ifndef WAVECC_SUPPORT_OPENCLBUILDS_H
#define WAVECC_SUPPORT_OPENCLBUILDS_H

#include "llvm/ADT/StringRef.h"

namespace wavecc {

/// Names a folder, which gets program-HASH.cl and two more files for each
/// build. The hash does not tell stock's build from wavecc's.
inline constexpr char KeepVariable[] = "WAVECC_OPENCL_KEEP";

inline constexpr llvm::StringLiteral KeptPrefix = "program-";
inline constexpr unsigned KeptHashDigits = 12;
inline constexpr llvm::StringLiteral KeptSourceSuffix = ".cl";
inline constexpr llvm::StringLiteral KeptCodeSuffix = ".hsaco";
/// Unlike the log that the program gets, it has wavecc's remarks.
inline constexpr llvm::StringLiteral KeptLogSuffix = ".log";

inline bool isKeptSource(llvm::StringRef Name) {
  return Name.consume_front(KeptPrefix) &&
         Name.consume_back(KeptSourceSuffix) && Name.size() == KeptHashDigits;
}

/// They relax rounding, and Clang's -fno-fast-math does not undo them.
inline constexpr llvm::StringLiteral RelaxedOpenCLOptions[] = {
    "-cl-fast-relaxed-math", "-cl-mad-enable", "-cl-unsafe-math-optimizations"};

} // namespace wavecc

#endif // WAVECC_SUPPORT_OPENCLBUILDS_H
