//===- StreamWords.cpp - Write words and wait for them in a stream --------===//

#include "runtime/hip/Runtime.h"
#include "runtime/hip/Stream.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

bool isDeviceWord(const device::WordValue &Word) {
  return platform().Memory.find(Word.Address) &&
         reinterpret_cast<uintptr_t>(Word.Address) % Word.Bytes == 0;
}

hipError_t writeValue(hipStream_t Handle, const device::WordValue &Word) {
  return result(isDeviceWord(Word) ? enqueue(Handle, Word)
                                   : hipErrorInvalidValue);
}

std::optional<device::WordCondition::Relation> relationOf(unsigned Condition) {
  using enum device::WordCondition::Relation;
  switch (Condition) {
  case hipStreamWaitValueGte:
    return AtLeast;
  case hipStreamWaitValueEq:
    return Equal;
  case hipStreamWaitValueAnd:
    return AnyBitSetInBoth;
  case hipStreamWaitValueNor:
    return AnyBitClearInBoth;
  default:
    return std::nullopt;
  }
}

hipError_t waitForValue(hipStream_t Handle, const device::WordValue &Word,
                        unsigned Condition, uint64_t Mask) {
  auto Test = relationOf(Condition);
  if (!isDeviceWord(Word) || !Test)
    return result(hipErrorInvalidValue);
  return result(enqueue(Handle, device::WordCondition{Word, *Test, Mask}));
}

} // namespace

hipError_t hip::describeBatch(const BatchParameters &Given, WordBatch &Out) {
  constexpr unsigned MaxEntries = 256;
  if (!Given.Entries || !Given.Count || Given.Count > MaxEntries || Given.Flags)
    return hipErrorInvalidValue;
  Out = {Given.Context, {Given.Entries, Given.Entries + Given.Count}};
  for (const BatchEntry &Each : Out.Entries) {
    bool IsWide =
        Each.Does == BatchEntry::Wait64 || Each.Does == BatchEntry::Write64;
    bool Waits =
        Each.Does == BatchEntry::Wait32 || Each.Does == BatchEntry::Wait64;
    // ROCm has neither barriers nor flushes.
    if (!IsWide && !Waits && Each.Does != BatchEntry::Write32)
      return hipErrorInvalidValue;
    uint64_t Mask = IsWide ? UINT64_MAX : UINT32_MAX;
    device::WordValue Word{Each.Address, IsWide ? 8U : 4U, Each.Value & Mask};
    auto Test = relationOf(Each.Flags);
    if (!isDeviceWord(Word) || (Waits && !Test))
      return hipErrorInvalidValue;
    if (Waits)
      Out.Steps.emplace_back(device::WordCondition{Word, *Test, Mask});
    else
      Out.Steps.emplace_back(Word);
  }
  return hipSuccess;
}

extern "C" {

hipError_t hipStreamWaitValue32(hipStream_t Handle, void *Address,
                                uint32_t Value, unsigned Condition,
                                uint32_t Mask) {
  return waitForValue(Handle, {Address, sizeof(Value), Value}, Condition, Mask);
}

hipError_t hipStreamWaitValue64(hipStream_t Handle, void *Address,
                                uint64_t Value, unsigned Condition,
                                uint64_t Mask) {
  return waitForValue(Handle, {Address, sizeof(Value), Value}, Condition, Mask);
}

hipError_t hipStreamWriteValue32(hipStream_t Handle, void *Address,
                                 uint32_t Value, unsigned) {
  return writeValue(Handle, {Address, sizeof(Value), Value});
}

hipError_t hipStreamWriteValue64(hipStream_t Handle, void *Address,
                                 uint64_t Value, unsigned) {
  return writeValue(Handle, {Address, sizeof(Value), Value});
}

WAVECC_NEWER_ENTRY_POINT(hipStreamBatchMemOp, hipStream_t Handle,
                         unsigned Count, BatchEntry *Entries, unsigned Flags) {
  WordBatch Work;
  hipError_t Code = describeBatch({nullptr, Count, Entries, Flags}, Work);
  return result(Code ? Code : enqueue(Handle, Work));
}

} // extern "C"
