//===- Directives.h - Read preprocessor directives without running them ---===//

#ifndef WAVECC_DRIVER_CACHE_DIRECTIVES_H
#define WAVECC_DRIVER_CACHE_DIRECTIVES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace wavecc {

bool isIdentifierCharacter(char C);

/// Takes a word, and the blanks around it, off the front of \p Text.
llvm::StringRef takeIdentifier(llvm::StringRef &Text);

class DirectiveReader {
public:
  explicit DirectiveReader(llvm::StringRef Text);

  /// The next directive without its # and comments. Empty at the end, where the
  /// text is in any doubt, and at code unless \p PastCode is set.
  std::string next(bool PastCode = false);
  bool isAtEnd() const { return AtEnd; }

private:
  char peek();
  char take();
  std::optional<std::string> takeLine();
  void skipBlockComment();

  llvm::StringRef Rest;
  bool AtEnd = false;
};

/// Whether a macro is defined, if that is known.
using MacroOracle = llvm::function_ref<std::optional<bool>(llvm::StringRef)>;

/// The outcome of an #if, #ifdef, #ifndef or #elif, if it depends on nothing
/// but which macros are defined.
std::optional<bool> evaluateCondition(llvm::StringRef Directive,
                                      MacroOracle IsDefined);

/// Whether \p Word occurs in \p Text as a whole identifier, and right after
/// \p Keyword if one is given.
bool mentions(llvm::StringRef Text, llvm::StringRef Word,
              llvm::StringRef Keyword = "");

} // namespace wavecc

#endif // WAVECC_DRIVER_CACHE_DIRECTIVES_H
