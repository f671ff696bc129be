//===- Choice.h - From a launch to the clone that serves it ---------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_CHOICE_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_CHOICE_H

#include "plugin/launch/linked/Tables.h"

namespace wavecc::linked {

/// A clone, and the record that lists it. Both are null if the original runs.
struct Choice {
  const Kernel *Owner = nullptr;
  const Clone *Chosen = nullptr;
};

/// Null unless a unit of this program or library has clones of the kernel, and
/// is registered. Static constructors and destructors may launch at other
/// times.
const Kernel *recordOf(const void *Handle);

/// The first of the kernel's clones that admits the launch and has none of the
/// \p Excluded traits. \p Candidates may be null.
Choice choose(const Kernel *Candidates, const Launch &Wanted, size_t DynamicLds,
              uint64_t Excluded);

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_CHOICE_H
