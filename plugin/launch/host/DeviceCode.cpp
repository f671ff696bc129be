//===- DeviceCode.cpp - The clones that a unit's host code may launch -----===//
//
// The host does not know which GPU it will meet, and ROCm aborts when a
// registered kernel is missing from the code object that it loaded. So a clone
// counts only if every target has it. Its registers, scratch and LDS are known
// only now, after the back end.
//===----------------------------------------------------------------------===//

#include "plugin/launch/host/DeviceCode.h"
#include "plugin/launch/host/ProfileClones.h"
#include "support/OffloadBundle.h"
#include "support/targets/LdsRules.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace wavecc;

/// The least that any GPU allows a block.
static constexpr uint64_t LdsBytesPerBlock = 64 << 10;

template <typename... Values>
static Error unusable(const char *Format, const Values &...Parts) {
  return createStringError(formatv(Format, Parts...));
}

/// The most dynamic LDS up to which a clone with more static LDS has as many
/// blocks on a multiprocessor as its original. Nothing if it never has.
static std::optional<uint64_t>
harmlessDynamicLds(const KernelMetadata &Clone, const KernelMetadata &Original,
                   StringRef Target, unsigned Threads) {
  uint64_t Most =
      ldsAtSameOccupancy(gpuNamed(processorOf(Target)), Original.WaveSize,
                         Threads, Original.LdsBytes);
  // Blocks of an unknown size may be small, and then more of them fit.
  if (!Clone.RequiredWorkgroupSize[0] || Clone.LdsBytes > Most)
    return std::nullopt;
  return Most - Clone.LdsBytes;
}

/// What a program learns by asking about the original must hold for the clone.
static Error compareResources(const KernelMetadata &Clone,
                              const KernelMetadata &Original, StringRef Target,
                              const CloneRecord &Record) {
  unsigned Threads = Record.Threads;
  unsigned Bound = std::min(Clone.MaxWorkgroupSize, Original.MaxWorkgroupSize);
  if (Threads > Bound)
    return unusable("{0} threads exceed the launch bound of {1}", Threads,
                    Bound);
  if (Clone.LdsBytes > Original.LdsBytes &&
      !harmlessDynamicLds(Clone, Original, Target, Threads))
    return unusable("on {0} it needs {1} bytes of LDS, against {2}", Target,
                    Clone.LdsBytes, Original.LdsBytes);
  if (Clone.UsesDynamicStack && !Original.UsesDynamicStack)
    return unusable("on {0} it needs a stack of unknown size", Target);
  if (Clone.ScratchBytes > Original.ScratchBytes)
    return unusable("on {0} it needs {1} bytes of scratch, against {2}", Target,
                    Clone.ScratchBytes, Original.ScratchBytes);
  // Fewer waves are the price of keeping values out of scratch.
  bool SpillsLess = Clone.ScratchBytes < Original.ScratchBytes ||
                    Clone.VgprSpills < Original.VgprSpills;
  unsigned Waves = occupancy(Clone, Target, Threads);
  unsigned WavesBefore = occupancy(Original, Target, Threads);
  // Each wave of a coarsened clone has the loads of several in flight.
  if (Waves * std::min(Record.Coarsening, 2U) < WavesBefore && !SpillsLess)
    return unusable("on {0} its occupancy is {1} waves, against {2}", Target,
                    Waves, WavesBefore);
  return Error::success();
}

std::optional<StringRef> wavecc::embeddedBundle(const Module &Host) {
  const GlobalVariable *Wrapper = Host.getNamedGlobal("__hip_fatbin_wrapper");
  if (!Wrapper || !Wrapper->hasInitializer())
    return std::nullopt;
  // The wrapper holds a magic number, a version and the bundle's address.
  const Constant *Bundle = Wrapper->getInitializer()->getAggregateElement(2);
  StringRef Bytes;
  if (Bundle && getConstantStringInfo(Bundle, Bytes, /*TrimAtNul=*/false))
    return Bytes;
  return std::nullopt;
}

DeviceCode::DeviceCode(const Module &Host) {
  if (std::optional<StringRef> Bytes = embeddedBundle(Host))
    readBundle(*Bytes);
  else
    for (Manifest &Clones : manifestsFromDriver(Host))
      addTarget(std::move(Clones));
}

DeviceCode::Target &DeviceCode::addTarget(Manifest Clones) {
  Target &New = Targets.emplace_back();
  for (CloneRecord &Record : Clones)
    New.Clones[Record.Kernel].push_back(std::move(Record));
  return New;
}

void DeviceCode::readBundle(StringRef Bytes) {
  bool HasOtherDevices = false;
  auto Bundle = expectedToOptional(readOffloadBundle(Bytes, &HasOtherDevices));
  if (!Bundle || HasOtherDevices)
    return;
  for (const auto &[Id, CodeObject] : *Bundle) {
    Target &New = addTarget(manifestOfCodeObject(CodeObject));
    New.Id = Id;
    if (New.Clones.empty())
      continue;
    if (auto Metadata = expectedToOptional(readCodeObjectMetadata(CodeObject)))
      for (const KernelMetadata &Kernel : Metadata->Kernels)
        New.Kernels[Kernel.Name] = Kernel;
  }
}

Error DeviceCode::addRequirementsOf(SharedClone &Clone, const Target &Gpu) {
  auto Absent = [&] {
    return unusable("it does not exist for {0}",
                    Gpu.Id.empty() ? "every target" : Gpu.Id);
  };
  auto Records = Gpu.Clones.find(Clone.Kernel);
  if (Records == Gpu.Clones.end())
    return Absent();
  auto Record = find_if(Records->second, [&](const CloneRecord &Each) {
    return Each.Clone == Clone.Clone;
  });
  if (Record == Records->second.end())
    return Absent();
  Clone.Condition.conjoin(Record->Condition);
  Clone.ArgumentCount = Record->ArgumentCount;
  // The factor is a part of the name, and so the same on every target.
  Clone.Coarsening = Record->Coarsening;
  // With -fgpu-rdc nothing is known of the two kernels' LDS and registers.
  if (Gpu.Id.empty()) {
    Clone.MaxDynamicLds = 0;
    Clone.MayHaveFewerWaves |= Record->MayWaitForOtherBlocks;
    return Error::success();
  }

  auto New = Gpu.Kernels.find(Clone.Clone),
       Old = Gpu.Kernels.find(Clone.Kernel);
  if (New == Gpu.Kernels.end() || Old == Gpu.Kernels.end())
    return Absent();
  if (Error Worse = compareWithLaterClones(
          *Record,
          ArrayRef(Records->second)
              .drop_front(Record - Records->second.begin() + 1),
          Gpu.Kernels, Gpu.Id))
    return Worse;
  if (uint64_t Fixed = Old->second.LdsBytes; New->second.LdsBytes < Fixed)
    Clone.MaxDynamicLds =
        std::min(Clone.MaxDynamicLds.value_or(LdsBytesPerBlock),
                 LdsBytesPerBlock - std::min(Fixed, LdsBytesPerBlock));
  if (New->second.LdsBytes > Old->second.LdsBytes)
    if (auto Most = harmlessDynamicLds(New->second, Old->second, Gpu.Id,
                                       Record->Threads))
      Clone.MaxDynamicLds =
          std::min(Clone.MaxDynamicLds.value_or(*Most), *Most);
  Clone.MayHaveFewerWaves |=
      Clone.Coarsening == 1 &&
      occupancy(New->second, Gpu.Id, Record->Threads) <
          occupancy(Old->second, Gpu.Id, Record->Threads);
  return compareResources(New->second, Old->second, Gpu.Id, *Record);
}

std::vector<SharedClone>
DeviceCode::clonesOf(StringRef Kernel,
                     function_ref<void(const Twine &)> ReportUnusable) const {
  SetVector<StringRef> Names;
  for (const Target &Each : Targets)
    if (auto Records = Each.Clones.find(Kernel); Records != Each.Clones.end())
      for (const CloneRecord &Record : Records->second)
        Names.insert(Record.Clone);

  std::vector<SharedClone> Usable;
  for (StringRef Name : Names) {
    SharedClone Clone{{Kernel.str(), Name.str()}};
    if (all_of(Targets, [&](const Target &Each) {
          Error Cause = addRequirementsOf(Clone, Each);
          if (!Cause)
            return true;
          ReportUnusable("the clone '" + variantOf(Name) +
                         "' is never launched: " + toString(std::move(Cause)));
          return false;
        }))
      Usable.push_back(std::move(Clone));
  }
  tryCoarsenedFirst(Usable);
  return Usable;
}
