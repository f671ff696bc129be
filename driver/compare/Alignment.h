//===- Alignment.h - Line up two listings ---------------------------------===//

#ifndef WAVECC_DRIVER_COMPARE_ALIGNMENT_H
#define WAVECC_DRIVER_COMPARE_ALIGNMENT_H

#include "driver/compare/Report.h"

namespace wavecc::compare {

/// Two lines side by side. One may be empty.
struct AlignedRow {
  Both<llvm::StringRef> Text;
  /// They are the same operation, perhaps on other registers.
  bool Alike = false;
};

/// Pairs lines that have the same mnemonic, in time linear in their number.
std::vector<AlignedRow> align(const Both<std::vector<std::string>> &Listings);

} // namespace wavecc::compare

#endif // WAVECC_DRIVER_COMPARE_ALIGNMENT_H
