//===- Routes.cpp - Launch a clone in place of its original ---------------===//
//
// wavecc_NAME stands in for HIP's function NAME. A kernel's stub calls
// waveccStub_NAME, and passes its record in place of the handle. So does a copy
// of the stub for launches whose unit makes no query, with waveccOwnStub_NAME.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Capture.h"
#include "plugin/launch/linked/Choice.h"
#include "plugin/launch/linked/Hip.h"

namespace wavecc::linked {
namespace {

/// Calls Start(Handle, Grid, Arguments) for the chosen clone or the original.
template <bool PerThread, typename Starter>
int launch(Choice Found, const void *Handle, const Launch &Wanted, void *Stream,
           Starter Start) {
  const Clone *Chosen = Found.Chosen;
  // A graph would keep the clone, and an update could bypass its guard.
  if (!Chosen ||
      (!Found.Owner->MayEnterGraphs && mayBeCapturing<PerThread>(Stream)))
    return Start(Handle, Wanted.Grid, Wanted.Arguments);
  if (Chosen->Coarsening == 1)
    return Start(Chosen, Wanted.Grid, Wanted.Arguments);

  void *Arguments[MaxCoarsenedArguments];
  for (uint64_t Index = 0; Index < Chosen->ArgumentCount; ++Index)
    Arguments[Index] = Wanted.Arguments[Index];
  uint32_t Blocks = Wanted.Grid.X;
  Arguments[Chosen->ArgumentCount] = &Blocks;
  Dim3 Grid = Wanted.Grid;
  Grid.X = (Blocks - 1) / uint32_t(Chosen->Coarsening) + 1;
  return Start(Chosen, Grid, Arguments);
}

template <bool PerThread>
int launchKernel(const void *Handle, const Kernel *Record, uint64_t Excluded,
                 const Launch &Wanted, size_t DynamicLds, void *Stream) {
  return launch<PerThread>(
      choose(Record, Wanted, DynamicLds, Excluded), Handle, Wanted, Stream,
      [&](const void *Chosen, Dim3 Grid, void **Arguments) {
        return (PerThread ? hipLaunchKernel_spt : hipLaunchKernel)(
            Chosen, Grid, Wanted.Block, Arguments, DynamicLds, Stream);
      });
}

template <bool PerThread>
int launchFromStub(const Kernel &Own, uint64_t Excluded, const Launch &Wanted,
                   size_t DynamicLds, void *Stream) {
  bool IsCurrent = Own.IsListed && *Own.Binary;
  return launchKernel<PerThread>(
      Own.Handle, IsCurrent ? &Own : recordOf(Own.Handle),
      IsCurrent ? Excluded : uint64_t(FewerWaves), Wanted, DynamicLds, Stream);
}

/// The runtime refuses a grid that the GPU cannot hold at once, and must do so
/// for a clone just where it does for the original.
Choice chooseCooperative(const void *Handle, const Launch &Wanted,
                         size_t DynamicLds) {
  auto BlocksOf = [&](const void *Asked) {
    int Blocks = 0;
    hipOccupancyMaxActiveBlocksPerMultiprocessor(
        &Blocks, Asked, int(Wanted.Block.X * Wanted.Block.Y * Wanted.Block.Z),
        DynamicLds);
    return Blocks;
  };
  Choice Found =
      choose(recordOf(Handle), Wanted, DynamicLds, Coarsened | FewerWaves);
  if (Found.Chosen && BlocksOf(Found.Chosen) != BlocksOf(Handle))
    return {};
  return Found;
}

template <bool PerThread>
int launchCooperative(const void *Handle, const Launch &Wanted,
                      unsigned DynamicLds, void *Stream) {
  return launch<PerThread>(
      chooseCooperative(Handle, Wanted, DynamicLds), Handle, Wanted, Stream,
      [&](const void *Chosen, Dim3 Grid, void **Arguments) {
        return (PerThread ? hipLaunchCooperativeKernel_spt
                          : hipLaunchCooperativeKernel)(
            Chosen, Grid, Wanted.Block, Arguments, DynamicLds, Stream);
      });
}

} // namespace

#define DEFINE_LAUNCHES(Suffix, PerThread)                                     \
  extern "C" int waveccStub_hipLaunchKernel##Suffix(                           \
      const Kernel *Own, Dim3 Grid, Dim3 Block, void **Arguments,              \
      size_t DynamicLds, void *Stream) {                                       \
    return launchFromStub<PerThread>(                                          \
        *Own, FewerWaves, {Grid, Block, Arguments}, DynamicLds, Stream);       \
  }                                                                            \
  extern "C" int waveccOwnStub_hipLaunchKernel##Suffix(                        \
      const Kernel *Own, Dim3 Grid, Dim3 Block, void **Arguments,              \
      size_t DynamicLds, void *Stream) {                                       \
    return launchFromStub<PerThread>(*Own, 0, {Grid, Block, Arguments},        \
                                     DynamicLds, Stream);                      \
  }                                                                            \
  extern "C" int wavecc_hipLaunchKernel##Suffix(                               \
      const void *Handle, Dim3 Grid, Dim3 Block, void **Arguments,             \
      size_t DynamicLds, void *Stream) {                                       \
    return launchKernel<PerThread>(Handle, recordOf(Handle), FewerWaves,       \
                                   {Grid, Block, Arguments}, DynamicLds,       \
                                   Stream);                                    \
  }                                                                            \
  extern "C" int wavecc_hipLaunchCooperativeKernel##Suffix(                    \
      const void *Handle, Dim3 Grid, Dim3 Block, void **Arguments,             \
      unsigned DynamicLds, void *Stream) {                                     \
    return launchCooperative<PerThread>(Handle, {Grid, Block, Arguments},      \
                                        DynamicLds, Stream);                   \
  }

DEFINE_LAUNCHES(, false)
DEFINE_LAUNCHES(_spt, true)

extern "C" int wavecc_hipExtLaunchKernel(const void *Handle, Dim3 Grid,
                                         Dim3 Block, void **Arguments,
                                         size_t DynamicLds, void *Stream,
                                         void *Start, void *Stop, int Flags) {
  Launch Wanted{Grid, Block, Arguments};
  return launch<false>(
      choose(recordOf(Handle), Wanted, DynamicLds, FewerWaves), Handle, Wanted,
      Stream, [&](const void *Chosen, Dim3 Blocks, void **All) {
        return hipExtLaunchKernel(Chosen, Blocks, Block, All, DynamicLds,
                                  Stream, Start, Stop, Flags);
      });
}

extern "C" int wavecc_hipLaunchKernelExC(const LaunchConfig *Config,
                                         const void *Handle, void **Arguments) {
  if (!Config)
    return hipLaunchKernelExC(Config, Handle, Arguments);
  Launch Wanted{Config->Grid, Config->Block, Arguments};
  // An attribute may make the launch cooperative, or tie it to its grid.
  Choice Found =
      Config->AttributeCount
          ? chooseCooperative(Handle, Wanted, Config->DynamicLds)
          : choose(recordOf(Handle), Wanted, Config->DynamicLds, FewerWaves);
  return launch<false>(Found, Handle, Wanted, Config->Stream,
                       [&](const void *Chosen, Dim3 Grid, void **All) {
                         LaunchConfig Own = *Config;
                         Own.Grid = Grid;
                         return hipLaunchKernelExC(&Own, Chosen, All);
                       });
}

extern "C" int wavecc_hipFuncSetAttribute(const void *Handle, int Attribute,
                                          int Value) {
  if (int Failure = hipFuncSetAttribute(Handle, Attribute, Value))
    return Failure;
  const Kernel *Record = recordOf(Handle);
  for (uint64_t Index = 0; Record && Index < Record->CloneCount; ++Index)
    // Its own limit on dynamic LDS may be the tighter one already.
    if (const Clone &Each = Record->Clones[Index];
        Value < 0 || uint64_t(Value) <= Each.MaxDynamicLds)
      hipFuncSetAttribute(&Each, Attribute, Value);
  return 0;
}

} // namespace wavecc::linked
