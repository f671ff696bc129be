//===- NameExpressions.h - From `kernel<float>` to a symbol ---------------===//

#ifndef WAVECC_DRIVER_RTC_NAMEEXPRESSIONS_H
#define WAVECC_DRIVER_RTC_NAMEEXPRESSIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace wavecc::rtc {

/// \p Expression without blanks around it and a leading &, which mean nothing.
llvm::StringRef bareExpression(llvm::StringRef Expression);

/// Text to append to a source. It instantiates the bare \p Expressions, and
/// leaves a table of their addresses in the code.
std::string declareNames(llvm::ArrayRef<std::string> Expressions,
                         bool IsRelocatable);

/// The symbols in that table, from a code object or bitcode.
llvm::Expected<std::vector<std::string>> readLoweredNames(llvm::StringRef Code);

} // namespace wavecc::rtc

#endif // WAVECC_DRIVER_RTC_NAMEEXPRESSIONS_H
