//===- Elements.h - Follow one lane of a vector, or one byte of a word ----===//

#ifndef WAVECC_PLUGIN_ANALYSIS_ELEMENTS_H
#define WAVECC_PLUGIN_ANALYSIS_ELEMENTS_H

#include <optional>

namespace llvm {
class DataLayout;
class Value;
} // namespace llvm

namespace wavecc {

/// One element of a vector, or with a Lane of zero a scalar.
struct Element {
  llvm::Value *Whole;
  unsigned Lane;

  /// The same number, before insertions, extractions and shuffles moved it.
  Element origin() const;
  /// Whole must work on each lane by itself.
  Element operand(unsigned Index) const;
};

/// A number that is the extension of one byte of a value of whole words.
struct ExtendedByte {
  llvm::Value *Source;
  unsigned Word;
  /// Within the word, from its low end.
  unsigned Place;
  bool IsSigned;

  /// Whether both lie in one word, and are extended alike.
  bool isBeside(const ExtendedByte &Other) const {
    return Source == Other.Source && Word == Other.Word &&
           IsSigned == Other.IsSigned;
  }
};

/// Number must be an integer of more than eight bits.
std::optional<ExtendedByte> asExtendedByte(Element Number,
                                           const llvm::DataLayout &Layout);

} // namespace wavecc

#endif // WAVECC_PLUGIN_ANALYSIS_ELEMENTS_H
