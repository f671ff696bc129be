//===- Report.h - What a comparison found, and its forms ------------------===//

#ifndef WAVECC_TOOLS_COMPARE_REPORT_H
#define WAVECC_TOOLS_COMPARE_REPORT_H

#include "support/report/Wording.h"
#include "tools/compare/Times.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace wavecc::compare {

/// How much of a line of the program's output a report quotes.
inline constexpr size_t LongestQuote = 300;

enum class Metric {
  // Of the compiled code.
  CodeInstructions,
  CodeFlat,
  Vgprs,
  Sgprs,
  ScratchBytes,
  LdsBytes,
  CodeOccupancy,
  // Of a run.
  Launches,
  Waves,
  Instructions,
  Valu,
  Salu,
  Smem,
  Vmem,
  Lds,
  Branch,
  Flat,
  Scratch,
  RoundTrips,
  Cycles,
  Occupancy,
};
inline constexpr size_t MetricCount = size_t(Metric::Occupancy) + 1;

struct MetricInfo {
  Metric Id;
  llvm::StringLiteral JsonKey, Heading, Meaning;

  bool isOfRun() const { return Id >= Metric::Launches; }
  bool isOccupancy() const {
    return Id == Metric::Occupancy || Id == Metric::CodeOccupancy;
  }
  /// Whether a sum over kernels means anything.
  bool addsUp() const {
    return Id <= Metric::CodeFlat || (isOfRun() && !isOccupancy());
  }
};

llvm::ArrayRef<MetricInfo> allMetrics();
inline const MetricInfo &info(Metric Id) {
  const MetricInfo &Found = allMetrics()[size_t(Id)];
  assert(Found.Id == Id && "the table is in the order of the enumeration");
  return Found;
}

/// The columns of the table.
llvm::ArrayRef<Metric> tableColumns(bool Static);

struct Figures {
  std::array<uint64_t, MetricCount> Values = {};

  uint64_t &operator[](Metric Id) { return Values[size_t(Id)]; }
  uint64_t operator[](Metric Id) const { return Values[size_t(Id)]; }
};

/// One piece of the code that wavecc makes of a kernel.
struct Version {
  /// A clone's, such as "256x1x1". Empty for the original.
  std::string Variant;
  Figures Counts;
  std::vector<std::string> Listing;

  /// "the original" or "clone 256x1x1".
  std::string label() const;
};

struct Kernel {
  /// Mangled.
  std::string Name;
  /// wavecc's are sums over its versions where they can be, and otherwise those
  /// of the first.
  Both<Figures> Counts;
  /// The kernel's instructions, then those of each function it calls. Empty for
  /// code that the program loaded from elsewhere.
  std::vector<std::string> StockListing;
  /// The one that executed most comes first, or else the original.
  std::vector<Version> Versions;
  /// It writes to the buffer of OpenCL's printf.
  bool HasBufferedPrintf = false;

  bool ran() const {
    return Counts.Stock[Metric::Launches] || Counts.Wavecc[Metric::Launches];
  }
  /// After a run, those that ran.
  std::vector<const Version *> shownVersions() const;
  /// "3 launches", and which code they ran if the kernel has clones.
  std::string describeLaunches() const;
};

/// In rising order of precedence, for a program with several targets.
enum class Verdict { Same, Undecided, Error, Different };

llvm::StringRef nameOf(Verdict Value);

/// The first place where the contents of a buffer differ.
struct Element {
  /// "float", "int" and so on, or "word" if the type is not known.
  std::string Type;
  uint64_t Index = 0, ByteOffset = 0;
  Both<std::string> Value;
  uint64_t Differing = 0, Count = 0;
};

/// Where two runs part.
struct Difference {
  enum Aspect { Buffer, Launch, Ending, Output };

  Aspect In = Buffer;
  /// From 1; zero if it concerns no launch.
  uint64_t LaunchNumber = 0;
  std::string Kernel;
  std::string BufferName, BufferKind;
  uint64_t BufferSize = 0;
  /// The kernel argument that points into the buffer, from 0, or -1.
  int Argument = -1;
  std::optional<Element> FirstElement;
  /// For Output: the stream, and the line in stock's, from 1.
  std::string Stream;
  size_t Line = 0;
  /// What each build did, where no element says it.
  Both<std::string> Seen;
  /// The pass that brings the difference in.
  std::string Pass;
};

/// What a check of the simulator has found in the program itself.
struct Bug {
  std::string Check, Kind, Summary;
  /// Mangled. Empty if no kernel takes part.
  std::string Kernel;
  /// As "file:line", for each of its places that has one.
  std::vector<std::string> Lines;
  /// The simulator's own text.
  std::string Text;
  Both<bool> IsIn;
};

struct Finding {
  Verdict Is = Verdict::Error;
  std::string Reason;
  std::optional<Difference> Where;
  std::vector<std::string> Notes;
  std::vector<Bug> Bugs;
};

struct TargetReport {
  std::string Arch;
  /// Absent with --static, --only-samples and --gpu.
  std::optional<Finding> Outcome;
  Times Time;
  std::vector<Kernel> Kernels;

  /// The kernels of the table: after a run, those that ran.
  std::vector<const Kernel *> shownKernels() const;
  /// The sums of the metrics that add up.
  Both<Figures> totals() const;
};

struct Remark {
  std::string File;
  unsigned Line = 0, Column = 0;
  std::string Pass, Message, SourceLine;
  bool Missed = false;

  auto operator<=>(const Remark &) const = default;
};

struct Report {
  std::string Title, CommandLine;
  /// Why there are no targets to report on.
  std::string Failure;
  std::vector<TargetReport> Targets;
  std::vector<Remark> Remarks;

  /// Absent if none was asked for, and nothing failed.
  std::optional<Verdict> verdict() const;
};

/// The facts of a difference, each with a label.
std::vector<std::pair<std::string, std::string>> describe(const Difference &D);

/// "-12.5%", or empty if the two are equal.
std::string relativeChange(uint64_t Stock, uint64_t Wavecc);

/// Whether wavecc's figure is the better one, given that they differ.
bool isImprovement(Metric Id, const Both<Figures> &Counts);

void writeText(const Report &R, llvm::raw_ostream &OS);
void writeJson(const Report &R, llvm::raw_ostream &OS);
void writeHtml(const Report &R, llvm::raw_ostream &OS);
void writeMarkdown(const Report &R, llvm::raw_ostream &OS);

} // namespace wavecc::compare

#endif // WAVECC_TOOLS_COMPARE_REPORT_H
