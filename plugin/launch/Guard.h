//===- Guard.h - The launches that a clone may serve ----------------------===//
//
// The device compile derives a guard, and the host evaluates it before each
// launch.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_GUARD_H
#define WAVECC_PLUGIN_LAUNCH_GUARD_H

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace wavecc {

/// A straight-line program on exact integers, with limits on some of its
/// values. It holds if every limit does, no step leaves the range of int64_t,
/// and no divisor is below one.
struct Guard {
  enum class Operation : uint8_t {
    /// A.
    Number,
    /// Side A, from 0 to 2, of the grid in blocks or of the block in threads.
    Grid,
    Block,
    /// The signed integer of C bytes, at byte B of the kernel's argument A.
    Argument,
    /// Of the earlier steps A and B. A quotient is rounded towards zero.
    Sum,
    Difference,
    Product,
    Quotient,
    Minimum,
    Maximum,
  };

  struct Step {
    Operation Kind = Operation::Number;
    /// What these mean depends on Kind.
    int64_t A = 0, B = 0, C = 0;

    /// Whether A and B are the numbers of earlier steps.
    bool isBinary() const { return Kind >= Operation::Sum; }
    auto operator<=>(const Step &) const = default;
  };

  /// Low <= the value of the step <= High.
  struct Limit {
    int64_t Step = 0, Low = 0, High = 0;
    auto operator<=>(const Limit &) const = default;
  };

  std::vector<Step> Steps;
  std::vector<Limit> Limits;

  /// Returns the step's number. An equal step is shared.
  int64_t add(Step New);
  /// Makes it hold only where \p Other does too. That reads the given steps of
  /// this guard in place of some of its inputs.
  void conjoin(const Guard &Other,
               const std::map<Step, int64_t> &Replacements = {});
  /// About as many instructions as the host needs for it.
  size_t operations() const;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_LAUNCH_GUARD_H
