//===- Cases.h - A summary of a kernel's launches, of bounded size --------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_CASES_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_CASES_H

#include "plugin/launch/linked/RecordedKernel.h"

namespace wavecc::linked {

/// The places of a launch's inputs in Case::Values.
inline constexpr unsigned FirstBlockSide = 0, FirstGridSide = 3, FirstField = 6;

/// Some launches, and the inputs on which they agree.
struct Case {
  /// Graphs counts those of the launches that were put into one.
  uint64_t Launches, Graphs, Threads;
  /// The number of its last launch, among all of the kernel's.
  uint64_t LastSeen;
  /// A bit for each of the values that holds in all its launches.
  uint64_t Known;
  int64_t Values[FirstField + MaxFields];
};

/// Starts as zeros.
struct Cases {
  static constexpr unsigned Capacity = 24;

  uint64_t Launches, Count;
  Case All[Capacity];

  void add(const Case &Launch);
};

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_CASES_H
