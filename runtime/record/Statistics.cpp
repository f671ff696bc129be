//===- Statistics.cpp - Counts for `wavecc-run --stats` -------------------===//
//
// An entry of the log is a KernelTotals, then "ARCH\0KERNEL\0VARIANT\0".
//===----------------------------------------------------------------------===//

#include "runtime/record/Statistics.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/JSON.h"

#include <cmath>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace wavecc::record {

KernelTotals &KernelTotals::operator+=(const KernelTotals &Other) {
  Launches += Other.Launches;
  Executed += Other.Executed;
  Vgprs = std::max(Vgprs, Other.Vgprs);
  Sgprs = std::max(Sgprs, Other.Sgprs);
  ScratchBytes = std::max(ScratchBytes, Other.ScratchBytes);
  LdsBytes = std::max(LdsBytes, Other.LdsBytes);
  Occupancy = std::min(Occupancy, Other.Occupancy);
  return *this;
}

StatisticsLog::StatisticsLog(const std::string &Path)
    : File(open(Path.c_str(), O_WRONLY | O_CLOEXEC)) {
  if (File < 0)
    std::perror("wavecc-run: cannot record statistics");
}

StatisticsLog::~StatisticsLog() {
  if (File >= 0)
    close(File);
}

void StatisticsLog::add(StringRef Arch, StringRef Kernel, StringRef Variant,
                        const KernelTotals &Launch) {
  std::string Names =
      Arch.str() + '\0' + Kernel.str() + '\0' + Variant.str() + '\0';
  std::lock_guard Guard(Lock);
  auto [Found, IsNew] = Entries.try_emplace(Names);
  auto &[Offset, Totals] = Found->second;
  Totals += Launch;
  std::string Bytes(reinterpret_cast<const char *>(&Totals), sizeof(Totals));
  if (IsNew) {
    Bytes += Names;
    flock(File, LOCK_EX);
    Offset = lseek(File, 0, SEEK_END);
  }
  if (pwrite(File, Bytes.data(), Bytes.size(), Offset) < 0 && File >= 0)
    std::perror("wavecc-run: cannot record statistics");
  if (IsNew)
    flock(File, LOCK_UN);
}

static void writeKernel(json::OStream &Json, StringRef Name, StringRef Variant,
                        const KernelTotals &Totals) {
  const sim::Counters &Executed = Totals.Executed;
  Json.attribute("name", Name);
  Json.attribute("variant", Variant);
  Json.attribute("launches", Totals.Launches);
  Json.attribute("waves", Executed.Waves);
  Json.attributeObject("instructions", [&] {
    Json.attribute("total", Executed.Total);
    Json.attribute("valu", Executed.Valu);
    Json.attribute("salu", Executed.Salu);
    Json.attribute("smem", Executed.Smem);
    Json.attribute("vmem", Executed.Vmem);
    Json.attribute("lds", Executed.Lds);
    Json.attribute("branch", Executed.Branch);
    Json.attribute("flat", Executed.Flat);
    Json.attribute("scratch", Executed.Scratch);
    Json.attribute("matrix", Executed.Matrix);
  });
  Json.attribute("memory_round_trips", Executed.MemoryRoundTrips);
  Json.attribute("estimated_cycles", Executed.EstimatedCycles);
  Json.attribute("vgprs", Totals.Vgprs);
  Json.attribute("sgprs", Totals.Sgprs);
  Json.attribute("scratch_bytes", Totals.ScratchBytes);
  Json.attribute("lds_bytes", Totals.LdsBytes);
  Json.attribute("occupancy", Totals.Occupancy);
}

namespace {
struct PredictedTotals {
  PredictedLaunches Launches;
  Metrics Counted;
};
} // namespace

static void writeTiming(json::OStream &Json, const PredictedTotals &Totals) {
  Json.attributeObject("timing", [&] {
    Json.attribute("nanoseconds", std::llround(Totals.Launches.TimeNs));
    Json.attribute("limit", Totals.Launches.limiter().name());
  });
  Json.attributeObject("memory", [&] {
    for (Metric Counter :
         enum_seq_inclusive(Metric::LdsCycles, Metric::MemoryWriteBytes,
                            force_iteration_on_noniterable_enum))
      Json.attribute(nameOf(Counter), std::llround(Totals.Counted[Counter]));
  });
}

void writeStatistics(StringRef Log, StringRef DefaultArch,
                     const Prediction &Predicted, raw_ostream &Out) {
  std::map<std::pair<StringRef, StringRef>, PredictedTotals> Times;
  for (const PredictedKernel &Kernel : Predicted.Kernels) {
    PredictedTotals &Sum = Times[{Kernel.Name, Kernel.Variant}];
    Sum.Launches += Kernel.Totals;
    Sum.Counted.add(Kernel.counted());
  }

  StringRef Arch = DefaultArch;
  MapVector<std::pair<StringRef, StringRef>, KernelTotals> Kernels;
  while (Log.size() > sizeof(KernelTotals)) {
    KernelTotals Totals;
    std::memcpy(&Totals, Log.data(), sizeof(Totals));
    StringRef Name, Variant;
    std::tie(Arch, Log) = Log.drop_front(sizeof(Totals)).split('\0');
    std::tie(Name, Log) = Log.split('\0');
    std::tie(Variant, Log) = Log.split('\0');
    if (Totals.Launches)
      Kernels[{Name, Variant}] += Totals;
  }

  json::OStream Json(Out, /*IndentSize=*/2);
  Json.object([&] {
    Json.attribute("arch", Arch);
    Json.attributeArray("kernels", [&] {
      for (const auto &[Key, Totals] : Kernels)
        Json.object([&] {
          writeKernel(Json, Key.first, Key.second, Totals);
          if (auto Time = Times.find(Key); Time != Times.end())
            writeTiming(Json, Time->second);
        });
    });
  });
  Out << '\n';
}

} // namespace wavecc::record
