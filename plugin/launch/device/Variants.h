//===- Variants.h - The launches for which a kernel gets a clone ----------===//

#ifndef WAVECC_PLUGIN_LAUNCH_DEVICE_VARIANTS_H
#define WAVECC_PLUGIN_LAUNCH_DEVICE_VARIANTS_H

#include "plugin/analysis/BlockShape.h"
#include "plugin/launch/Guard.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace wavecc {

/// What a clone assumes of its launches, apart from the size of its offsets.
struct Variant {
  BlockShape Shape;
  /// The values of integer arguments, of their members and of the grid's sides.
  /// A hint gives only an argument's position, and leaves its size zero.
  std::map<Guard::Step, int64_t> Arguments;
  /// From 1 on, among the kernel's variants that a profile asked for.
  unsigned ProfileRank = 0;

  /// The text extends that of a LaunchAnnotation, such as "32,8,1;2=3".
  static Variant parse(llvm::StringRef Text);
  std::string text() const;
  /// Such as "256x1x1", "Nx1x1" or "any".
  std::string shapeName() const;
  /// What a clone's name has after the shape: "_args", "_profile1" or nothing.
  std::string suffix() const;

  /// Makes this serve the launches of \p Other too.
  void widenTo(const Variant &Other);
};

/// The variants that the kernel's hints ask for, in the order that the host
/// should try them. The remarks say why a hint gets none.
llvm::SmallVector<Variant> chooseVariants(const llvm::Function &Kernel,
                                          unsigned MaxClones);

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_DEVICE_VARIANTS_H
