//===- Fingerprint.h - Recognise a function by what it does ---------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_FINGERPRINT_H
#define WAVECC_PLUGIN_ANALYSIS_FINGERPRINT_H

#include <cstdint>
#include <optional>

namespace llvm {
class Function;
} // namespace llvm

namespace wavecc {

/// A hash of the instructions of F and of the functions that it calls. It
/// leaves out what compiler flags change and what can only make a result
/// undefined: names, metadata, alignment, lifetimes and no-wrap flags. There is
/// none for a function that uses more than plain integers and memory, or that
/// the linker may replace.
std::optional<uint64_t> fingerprintOf(const llvm::Function &F);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_FINGERPRINT_H
