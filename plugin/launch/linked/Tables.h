//===- Tables.h - What a program knows of its kernels' clones -------------===//
//
// The host pass writes these as the program's data, and the linked code reads
// them. Every member has eight bytes, so the pass needs no rules of layout.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_TABLES_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_TABLES_H

#include <cstddef>
#include <cstdint>

namespace wavecc::linked {

/// HIP's dim3.
struct Dim3 {
  uint32_t X, Y, Z;
};

/// What a guard reads.
struct Launch {
  Dim3 Grid, Block;
  void **Arguments;
};

/// What sets a clone apart from its original, so that some routes must not
/// take it.
enum Trait : uint8_t {
  /// An occupancy query about the original may not hold for it.
  FewerWaves = 1,
  /// It takes a smaller grid, and the original gridDim.x as a last argument.
  Coarsened = 2,
};

/// Its address is the clone's handle in HIP's API.
struct Clone {
  /// A graph can carry a handle into code of another release, so the first
  /// three members keep their places.
  const void *Original;
  uint64_t ArgumentCount;
  /// How many threads along x each of its threads stands for.
  uint64_t Coarsening;

  bool (*Admits)(const Launch *);
  uint64_t Traits;
  uint64_t MaxDynamicLds;
};

/// A kernel as one translation unit compiled it.
struct Kernel {
  const void *Handle;
  /// Points to null except while the unit's code is registered.
  void *const *Binary;
  /// In the order in which to try them.
  Clone *Clones;
  uint64_t CloneCount;
  /// The unit was compiled with -fwavecc-graph-clones.
  uint64_t MayEnterGraphs;
  /// Whether it is in the table of handles. Only the unit that registered the
  /// handle first has the kernel that the runtime launches.
  uint64_t IsListed;
  /// The next in its bucket of the table of handles.
  Kernel *Next;
};

/// A coarsened clone has fewer arguments than this, not counting its own.
inline constexpr unsigned MaxCoarsenedArguments = 64;

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_TABLES_H
