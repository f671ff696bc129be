//===- LaunchTrace.h - What `wavecc-run --trace` records ------------------===//
//
// A trace has one JSON object a line, written as soon as it is known, so a
// reader can follow it for progress.
//
// Two builds of a program that compute the same have the same hashes and dumps:
// fresh memory is zero, allocations get the same addresses, and pointers to
// code, device variables, the device heap and the host are replaced by values
// that do not depend on the layout.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_SUPPORT_LAUNCHTRACE_H
#define WAVECC_SUPPORT_LAUNCHTRACE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <string>
#include <variant>
#include <vector>

namespace wavecc {

struct TracedBuffer {
  /// "#3" for the program's third allocation, or a device variable's symbol.
  std::string Name;
  /// "device", "pinned", "managed", "registered" or "variable".
  std::string Kind;
  uint64_t Size = 0;
  /// The first kernel argument that holds a pointer into the buffer, from 0,
  /// or -1.
  int Argument = -1;
  uint64_t HashBefore = 0;
  uint64_t HashAfter = 0;
};

struct TracedLaunch {
  /// From 1, in each process.
  uint64_t Number = 0;
  /// The mangled name. A specialised clone has its original's.
  std::string Kernel;
  /// In blocks.
  std::array<uint32_t, 3> Grid = {};
  std::array<uint32_t, 3> Block = {};
  /// Every live buffer.
  std::vector<TracedBuffer> Buffers;
};

/// The simulator ended the run, or refused a call.
struct TracedProblem {
  /// These end the run: "bad-access", "missing-wait", "trap", "bad-code",
  /// "deadlock", "instruction-limit" and "unsupported". After
  /// "unsupported-call" and "no-code" the program goes on with an error code.
  std::string Kind;
  std::string Report;
};

using TraceRecord = std::variant<TracedLaunch, TracedProblem>;

/// One line, with its newline.
std::string formatTraceRecord(const TraceRecord &Record);
llvm::Expected<TraceRecord> parseTraceRecord(llvm::StringRef Line);

/// `--dump-launch=N --dump-dir=DIR` writes what each buffer holds after launch
/// N to this (sparse) file in DIR. \p Index is its place in Buffers.
inline std::string dumpFileName(size_t Index) {
  return "buffer-" + std::to_string(Index) + ".bin";
}

} // namespace wavecc

#endif // WAVECC_SUPPORT_LAUNCHTRACE_H
