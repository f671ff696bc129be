//===- Choice.cpp - From a launch to the clone that serves it -------------===//
//
// Each program or shared library has its own table of handles. So no code
// launches a clone of a library that might be unloaded under it, and nothing is
// ever removed. A static constructor may add records while other threads read.
//===----------------------------------------------------------------------===//

#include "plugin/launch/linked/Choice.h"

namespace wavecc::linked {

/// Keeps chains short for the several thousand kernels of a large library.
constexpr size_t BucketCount = 4096;

// NOLINTNEXTLINE(misc-use-internal-linkage): the units share it.
Kernel *Buckets[BucketCount];

static Kernel *&bucketOf(const void *Handle) {
  // Handles are variables of eight bytes, mostly side by side.
  return Buckets[reinterpret_cast<uintptr_t>(Handle) / 8 % BucketCount];
}

const Kernel *recordOf(const void *Handle) {
  const Kernel *Record = __atomic_load_n(&bucketOf(Handle), __ATOMIC_ACQUIRE);
  while (Record && (Record->Handle != Handle || !*Record->Binary))
    Record = Record->Next;
  return Record;
}

Choice choose(const Kernel *Candidates, const Launch &Wanted, size_t DynamicLds,
              uint64_t Excluded) {
  for (uint64_t Index = 0; Candidates && Index < Candidates->CloneCount;
       ++Index) {
    const Clone &Each = Candidates->Clones[Index];
    if (!(Each.Traits & Excluded) && DynamicLds <= Each.MaxDynamicLds &&
        (Wanted.Arguments || !Each.ArgumentCount) && Each.Admits(&Wanted))
      return {Candidates, &Each};
  }
  return {};
}

/// The loader runs one static constructor at a time, and so one of these.
extern "C" void waveccListKernel(Kernel *New, uint64_t IsFirstToRegister) {
  if (!IsFirstToRegister || New->IsListed)
    return;
  New->IsListed = true;
  New->Next = bucketOf(New->Handle);
  __atomic_store_n(&bucketOf(New->Handle), New, __ATOMIC_RELEASE);
}

} // namespace wavecc::linked
