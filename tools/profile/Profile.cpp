//===- Profile.cpp - A prediction, sorted by cost and joined to the source ===//

#include "tools/profile/Profile.h"
#include "support/CodeObject.h"
#include "support/OpenCLBuilds.h"
#include "support/report/Wording.h"
#include "tools/profile/Figures.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace wavecc::profile {

Expected<Prediction> readPrediction(StringRef Json) {
  Expected<Prediction> All = Prediction::readJson(Json);
  if (!All)
    return All;
  for (const PredictedKernel &Kernel : All->Kernels) {
    const PredictedLaunches &Totals = Kernel.Totals;
    const LaunchFit &Fit = Totals.Fit;
    if (!Totals.Launches || Totals.TimeNs <= 0 || !Fit.Blocks ||
        !Fit.BlockThreads || Fit.BlockThreads > MaxThreadsPerBlock ||
        !Fit.BlocksPerMultiprocessor ||
        (Fit.WaveSize != 32 && Fit.WaveSize != 64))
      return createStringError("the launches of '" + displayName(Kernel.Name) +
                               "' are impossible");
  }
  return All;
}

unsigned residentBlocks(const GpuInfo &Gpu, const LaunchFit &Fit) {
  KernelMetadata Kernel = {.Vgprs = Fit.Vgprs,
                           .Sgprs = Fit.Sgprs,
                           .LdsBytes = Fit.LdsBytes,
                           .WaveSize = Fit.WaveSize};
  return residentWorkgroups(Kernel, Gpu.Name, Fit.BlockThreads);
}

unsigned wavesPerBlock(const LaunchFit &Fit) {
  return divideCeil(Fit.BlockThreads, Fit.WaveSize);
}

unsigned waveSlots(const GpuInfo &Gpu) {
  return Gpu.Limits.Simds * Gpu.Limits.WavesPerSimd;
}

void sortByTime(std::vector<Cost> &Costs) {
  sortDescending(Costs,
                 [](const Cost &C) { return C.Counted[Metric::TimeNs]; });
}

StringRef Profile::textOf(const SourceLine &Line) const {
  auto Found = Files.find(Line.File);
  if (Found == Files.end() || !Line.Number ||
      Line.Number > Found->second.size())
    return "";
  return Found->second[Line.Number - 1];
}

static std::vector<Cost> sumByLine(std::vector<Cost> Instructions) {
  sortByTime(Instructions);
  std::vector<Cost> Lines;
  std::map<SourceLine, size_t> Places;
  for (const Cost &Part : Instructions) {
    auto [Place, IsNew] = Places.try_emplace(Part.Line, Lines.size());
    if (IsNew)
      Lines.push_back(Part);
    else
      Lines[Place->second].Counted.add(Part.Counted);
  }
  if (none_of(Lines, [](const Cost &C) { return C.Line.Number; }))
    return {};
  sortByTime(Lines);
  return Lines;
}

/// The shortest name that sets \p Kernel apart from its overloads and clones.
static std::string distinctName(const PredictedKernel &Kernel,
                                ArrayRef<PredictedKernel> Namesakes) {
  bool IsOverloaded = false, HasClones = false;
  for (const PredictedKernel &Other : Namesakes) {
    IsOverloaded |= Other.Name != Kernel.Name;
    HasClones |= Other.Name == Kernel.Name && Other.Variant != Kernel.Variant;
  }
  std::string Name =
      IsOverloaded ? demangle(Kernel.Name) : displayName(Kernel.Name);
  if (HasClones && !Kernel.Variant.empty())
    Name += " [" + Kernel.Variant + "]";
  return printable(Name);
}

static KernelProfile profileOf(const PredictedKernel &Kernel,
                               std::string Name) {
  KernelProfile Result = {std::move(Name), printable(Kernel.Variant),
                          Kernel.Totals, Kernel.counted()};
  for (const PredictedInstruction &I : Kernel.Instructions) {
    SourceLine Line = ownLine(I.Source);
    Result.Instructions.push_back(
        {Line.Number ? Line : SourceLine(), I.Counted, &I});
  }
  Result.Lines = sumByLine(Result.Instructions);
  return Result;
}

static bool isNewer(StringRef Path, StringRef Than) {
  sys::fs::file_status Own, Other;
  return !sys::fs::status(Path, Own) && !sys::fs::status(Than, Other) &&
         Own.getLastModificationTime() > Other.getLastModificationTime();
}

/// An OpenCL source is written during the run, and named after what it holds.
static bool mayHaveChanged(StringRef Path, StringRef Since) {
  return !isInstalled(Path) && !isKeptSource(sys::path::filename(Path)) &&
         isNewer(Path, Since);
}

static void readSources(Profile &Whole, StringRef Origin) {
  std::map<std::string, uint32_t> LastLines;
  for (const KernelProfile &Kernel : Whole.Kernels)
    for (const Cost &Part : Kernel.Lines)
      if (Part.Line.Number)
        LastLines[Part.Line.File] =
            std::max(LastLines[Part.Line.File], Part.Line.Number);

  std::vector<std::string> Missing, Changed;
  for (const auto &[Path, Last] : LastLines) {
    size_t Count = (Whole.Files[Path] = readLines(Path)).size();
    if (!Count)
      Missing.push_back(Path);
    else if (Count < Last || mayHaveChanged(Path, Origin))
      Changed.push_back(Path);
  }
  auto Name = [](ArrayRef<std::string> Paths) {
    std::string First = printable(Paths.front());
    if (Paths.size() == 1)
      return First;
    return First + " and " + counted(Paths.size() - 1, "other", "others");
  };
  if (!Missing.empty())
    Whole.Notes.push_back("Source that cannot be read is shown by its line "
                          "numbers alone: " +
                          Name(Missing));
  if (!Changed.empty())
    Whole.Notes.push_back("Source has changed since the build, and may not "
                          "match the figures: " +
                          Name(Changed));
}

static void noteLimits(Profile &Whole) {
  PredictedLaunches Sum;
  for (const KernelProfile &Kernel : Whole.Kernels)
    Sum += Kernel.Totals;
  if (Sum.BlocksRun < Sum.Blocks)
    Whole.Notes.push_back(
        "Blocks were skipped: " + withCommas(Sum.BlocksRun) + " of " +
        withCommas(Sum.Blocks) +
        " ran. The program's results are wrong, and so is a figure that "
        "depends on them.");
  double Launching = ratio(Sum.BusyNs[Resource::Launch], Sum.TimeNs);
  if (Launching >= 0.5)
    Whole.Notes.push_back("Launches take " + percent(Launching) +
                          " of this time. If the real problem is larger, "
                          "profile that: --only-samples makes it quick.");
  size_t Bare = count_if(
      Whole.Kernels, [](const KernelProfile &K) { return K.Lines.empty(); });
  if (Bare)
    Whole.Notes.push_back(
        "Compile with -g to see source lines" +
        (Bare == Whole.Kernels.size()
             ? ""
             : " for " + counted(Bare, "more kernel", "more kernels")) +
        ". Keep the other flags, such as -O3.");
}

static bool isWanted(const PredictedKernel &Kernel, StringRef Name,
                     const View &Shown) {
  return Shown.Kernels.empty() || any_of(Shown.Kernels, [&](StringRef Part) {
           return Name.contains(Part) || Kernel.Name == Part;
         });
}

Profile makeProfile(const Prediction &All, const View &Shown,
                    StringRef Origin) {
  Profile Whole = {*findBoard(All.Board), Shown};
  StringMap<std::vector<PredictedKernel>> Namesakes;
  for (const PredictedKernel &Kernel : All.Kernels)
    Namesakes[displayName(Kernel.Name)].push_back(
        {Kernel.Name, Kernel.Variant});
  for (const PredictedKernel &Kernel : All.Kernels) {
    Whole.TimeNs += Kernel.Totals.TimeNs;
    std::string Name =
        distinctName(Kernel, Namesakes[displayName(Kernel.Name)]);
    if (isWanted(Kernel, Name, Shown))
      Whole.Kernels.push_back(profileOf(Kernel, Name));
  }
  sortDescending(Whole.Kernels,
                 [](const KernelProfile &K) { return K.Totals.TimeNs; });

  if (!Whole.Hardware.IsValidated)
    Whole.Notes.emplace_back("The model of this board is not validated: it "
                             "has not been compared with measured times.");
  if (All.Kernels.empty())
    Whole.Notes.emplace_back("No kernel ran.");
  else if (Whole.Kernels.empty())
    Whole.Notes.push_back("No name matches --kernel, among " +
                          counted(All.Kernels.size(), "kernel", "kernels") +
                          " that ran.");
  noteLimits(Whole);
  readSources(Whole, Origin);
  return Whole;
}

} // namespace wavecc::profile
