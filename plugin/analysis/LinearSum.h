//===- LinearSum.h - Integers as sums of scaled unknowns ------------------===//

#ifndef WAVECC_PLUGIN_ANALYSIS_LINEARSUM_H
#define WAVECC_PLUGIN_ANALYSIS_LINEARSUM_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <map>
#include <vector>

namespace llvm {
class DataLayout;
class Operator;
class Value;
} // namespace llvm

namespace wavecc {

/// Wide enough for any product of two 64-bit values.
using Wide = __int128;

/// The integers from Low to High, both included.
struct Interval {
  Wide Low = 0, High = 0;

  static Interval ofType(unsigned Bits, bool Signed);
  Wide magnitude() const { return std::max(-Low, High); }
  Wide span() const { return High - Low; }
  bool within(const Interval &Outer) const {
    return Outer.Low <= Low && High <= Outer.High;
  }
  Interval intersect(const Interval &Other) const {
    return {std::max(Low, Other.Low), std::min(High, Other.High)};
  }
  /// These saturate far above 64 bits.
  Interval operator+(const Interval &Other) const;
  Interval operator*(Wide Factor) const;
  Interval operator*(const Interval &Other) const;
};

/// What is known of an integer value of at most 64 bits wherever it is not
/// poison, including that a block's sides lie in 1..1024.
Interval rangeOf(const llvm::Value *V, bool Signed, const llvm::DataLayout &DL);

struct Unknown;

/// Constant + Factor * Unknown + ..., modulo 2^Bits.
struct LinearSum {
  struct Term {
    const Unknown *Of;
    int64_t Factor;
    bool operator==(const Term &) const = default;
  };

  unsigned Bits = 64;
  int64_t Constant = 0;
  /// In order of creation of the unknowns, none twice, no factor zero.
  llvm::SmallVector<Term, 2> Terms;

  void addConstant(int64_t Amount);
  void addTerm(const Unknown *Of, int64_t Factor);
  void add(const LinearSum &Other, int64_t Factor);

  bool isOneUnknown() const {
    return !Constant && Terms.size() == 1 && Terms.front().Factor == 1;
  }
  /// The values of the sum before it is reduced modulo 2^Bits.
  Interval range() const;
  /// Equal for two sums exactly if they differ by a constant.
  std::vector<int64_t> variablePart() const;
};

/// An integer that the analysis does not look into: a value, a product, or a
/// narrow sum that may have wrapped, read as signed or unsigned.
struct Unknown {
  unsigned Id;
  Interval Range;
  bool NonZero = false;
  /// A narrower sum to which this is congruent; without terms if there is none.
  LinearSum Narrow;
  /// A value that is zero exactly if this is, or null.
  const llvm::Value *Source = nullptr;
  /// Null unless it is a product.
  std::array<const Unknown *, 2> Factors{};
};

/// Owns the unknowns. Valid while the values that it has seen are unchanged.
class LinearSums {
public:
  enum class Extensions : uint8_t {
    /// An extension is pushed through arithmetic that cannot wrap.
    Distribute,
    /// The same, and products are multiplied out, which loses their ranges.
    Multiply,
    /// A narrow expression stays one unknown, with its products multiplied out.
    Keep
  };

  explicit LinearSums(const llvm::DataLayout &DL) : DL(DL) {}

  /// V, sign-extended or truncated to Bits.
  LinearSum of(const llvm::Value *V, unsigned Bits, Extensions Mode);

  /// Narrow, extended to Bits.
  LinearSum extend(LinearSum Narrow, bool Signed, unsigned Bits);

private:
  struct Request {
    unsigned Bits;
    bool Signed;
    Extensions Mode;
    unsigned Depth = 0;
    /// A user has shown that the signed and the unsigned reading agree.
    bool NonNegative = false;
  };

  LinearSum expand(const llvm::Value *V, Request R);
  std::optional<LinearSum> expandCast(const llvm::Operator &Cast, Request R);
  std::optional<LinearSum> expandArithmetic(const llvm::Operator &Op,
                                            Request R);
  LinearSum multiply(const LinearSum &A, const LinearSum &B);
  LinearSum opaque(const llvm::Value *V, Request R);

  const llvm::DataLayout &DL;
  llvm::DenseMap<std::pair<const llvm::Value *, unsigned>, LinearSum> Expanded;
  std::map<const llvm::Value *, Unknown> ValueUnknowns;
  std::map<std::vector<int64_t>, Unknown> ExtendedUnknowns;
  std::map<std::pair<unsigned, unsigned>, Unknown> Products;
  unsigned NextId = 0;
};

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_LINEARSUM_H
