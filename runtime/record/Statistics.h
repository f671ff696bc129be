//===- Statistics.h - Counts for `wavecc-run --stats` ---------------------===//
//
// Each process keeps one running total for each kernel in a log that wavecc-run
// owns and sums at the end. So the counts survive however a program ends, and
// cover all processes that it starts.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_RECORD_STATISTICS_H
#define WAVECC_RUNTIME_RECORD_STATISTICS_H

#include "runtime/machine/Counters.h"
#include "support/Prediction.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <map>
#include <mutex>

namespace wavecc::record {

struct KernelTotals {
  uint64_t Launches = 0;
  sim::Counters Executed;
  /// The largest of any launch.
  uint32_t Vgprs = 0;
  uint32_t Sgprs = 0;
  uint32_t ScratchBytes = 0;
  uint32_t LdsBytes = 0;
  /// The smallest of any launch.
  uint32_t Occupancy = UINT32_MAX;

  KernelTotals &operator+=(const KernelTotals &Other);
};

class StatisticsLog {
public:
  explicit StatisticsLog(const std::string &Path);
  ~StatisticsLog();

  void add(llvm::StringRef Arch, llvm::StringRef Kernel,
           llvm::StringRef Variant, const KernelTotals &Launch);
  /// Notes the architecture, for a program that launches nothing.
  void noteArch(llvm::StringRef Arch) { add(Arch, "", "", {}); }

private:
  struct Entry {
    uint64_t Offset = 0;
    KernelTotals Totals;
  };

  std::mutex Lock;
  int File;
  std::map<std::string, Entry> Entries;
};

/// Sums \p Log and writes it as JSON, with the times of those kernels that
/// \p Predicted has.
void writeStatistics(llvm::StringRef Log, llvm::StringRef DefaultArch,
                     const Prediction &Predicted, llvm::raw_ostream &Out);

} // namespace wavecc::record

#endif // WAVECC_RUNTIME_RECORD_STATISTICS_H
