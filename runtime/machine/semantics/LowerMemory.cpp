//===- LowerMemory.cpp - Loads, stores, atomics and fences ----------------===//

#include "runtime/machine/semantics/CrossLane.h"
#include "runtime/machine/semantics/MemoryPort.h"
#include "runtime/machine/semantics/Simd.h"
#include "llvm/Support/MathExtras.h"

using llvm::StringRef;

namespace wavecc::sim {
namespace {

class MemoryLowering {
public:
  MemoryLowering(Emitter &E, const Instruction &I)
      : E(E), I(I), Fields(I.Memory) {
    for (const Operand &Source : I.Sources)
      (Source.Kind == Operand::Vector ? Vectors : Scalars).push_back(Source);
    Op.Source = &I;
    Op.Bytes = Fields.Bytes;
    Op.Offset = Fields.Offset;
    Op.Gap = Fields.Gap;
    Op.CacheSlot = I.Address / 4 % MemoryPort::CacheSlots;
  }
  bool lowerAccess();

private:
  bool probesFollowWrites() const {
    return E.Probes && E.Probes->inspectsWritesAfterwards();
  }
  Ref takeVector();
  Ref laneOffsets(U32 Stride = 4);
  Ref ldsOffsetsFromM0(U32 Stride = 4);
  void emit(Handler Run, Handler Shortcut = nullptr);
  void emitTransfer();
  void addressLds();
  void addressFlat();
  void addressBuffer();
  void lowerScalarLoad();
  void lowerPairExchange();
  bool lowerLoad();
  void lowerStore();
  bool lowerAtomic();
  void lowerCounter(bool Adds);
  bool addressImage(ImageOp &Image);
  bool lowerTexels();

  Emitter &E;
  const Instruction &I;
  const MemoryFields &Fields;
  /// The sources that have not been taken yet.
  llvm::SmallVector<Operand, 3> Vectors, Scalars;
  MemoryOp Op;
  Step S;
};

} // namespace

Ref MemoryLowering::takeVector() {
  if (Vectors.empty())
    return E.constant(0);
  Ref First = E.rows(Vectors.front());
  Vectors.erase(Vectors.begin());
  return First;
}

Ref MemoryLowering::laneOffsets(U32 Stride) {
  return E.Constants.table([&](U32 Lane) { return Stride * Lane; });
}

Ref MemoryLowering::ldsOffsetsFromM0(U32 Stride) {
  unsigned AddressBits = llvm::Log2_32_Ceil(E.Gpu.Limits.LdsBytesPerBlock);
  return E.apply(
      "ADD_U32", laneOffsets(Stride),
      E.extractBits(E.rows(Operand::scalar(sreg::M0)), 0, AddressBits, false));
}

void MemoryLowering::emit(Handler Run, Handler Shortcut) {
  Op.CacheSlot = MemoryPort::slotByKind(Op.CacheSlot, Op.Kind);
  S.Memory = &E.Out.MemoryOps.emplace_back(Op);
  if (E.Probes)
    E.Probes->beforeAccess(E, S);
  for (Handler H : {Shortcut, Run})
    if (S.Run = H; H)
      E.emit(S);
  if (E.Probes)
    E.Probes->afterAccess(E, S);
}

void MemoryLowering::emitTransfer() {
  Op.IsPair = Fields.IsPair;
  emit(transferHandler(Op)[E.Simd],
       isRegister(S.A) ? transferShortcut(Op, E.Lanes)[E.Simd] : nullptr);
}

void MemoryLowering::addressLds() {
  Op.Mode = Addressing::Lds;
  S.A = Fields.AddsLane ? ldsOffsetsFromM0() : takeVector();
}

void MemoryLowering::addressFlat() {
  S.C = E.scalar(Scalars.empty() ? Operand::constant(0) : Scalars[0]);
  if (I.Pipe == Unit::Scratch) {
    Op.Mode = Addressing::Scratch;
    // Only here does the data come before the address.
    std::ranges::reverse(Vectors);
    S.A = Fields.HasVectorAddress ? takeVector() : E.constant(0);
    return;
  }
  Op.Mode = I.Pipe == Unit::Flat                      ? Addressing::Flat
            : Fields.HasScalarBase || Fields.AddsLane ? Addressing::ScalarBase
                                                      : Addressing::Global;
  S.A = Fields.AddsLane ? laneOffsets() : takeVector();
}

void MemoryLowering::addressBuffer() {
  Op.Mode = Addressing::Buffer;
  S.C = E.scalar(Scalars.front());
  Op.ScalarOffset = E.scalar(Scalars.back());
  S.A = Op.BufferIndex = E.constant(0);
  if (!Fields.HasIndex && !Fields.HasVectorAddress)
    return;
  // The index and the offset share one operand, in that order.
  Ref Address = E.rows(Vectors.pop_back_val());
  if (Fields.HasIndex)
    Op.BufferIndex = std::exchange(Address, Address + sizeof(Row));
  if (Fields.HasVectorAddress)
    S.A = Address;
}

void MemoryLowering::lowerScalarLoad() {
  Op.Mode = Fields.UsesDescriptor ? Addressing::Buffer : Addressing::ScalarBase;
  Op.ScalarOffset =
      E.scalar(Scalars.size() > 1 ? Scalars[1] : Operand::constant(0));
  S.Dst = E.scalar(I.Results[0]);
  S.C = E.scalar(Scalars[0]);
  emit(scalarLoadHandler(Op));
  if (Fields.IsSigned)
    E.applyScalar(Op.Bytes == 1 ? "SEXT_I32_I8" : "SEXT_I32_I16", S.Dst, S.Dst);
}

/// The old values wait in temporaries, since they may replace the sources.
void MemoryLowering::lowerPairExchange() {
  unsigned Rows = Op.Bytes / 4;
  Ref Old[] = {E.temp(Rows), E.temp(Rows)};
  for (Ref Result : Old) {
    S.Dst = Result;
    S.B = takeVector();
    emit(atomicHandler(Op));
    Op.Offset += Op.Gap;
  }
  for (unsigned N : {0, 1})
    E.commit(E.rows(I.Results[0]) + N * Rows * sizeof(Row), Old[N], Rows);
}

bool MemoryLowering::lowerLoad() {
  bool ToLds = Fields.LoadsToLds, ToHalf = Fields.Half != RegisterHalf::Both;
  if (I.Results.empty() && !ToLds)
    return false;
  if (Fields.TransposedLanes) {
    S.Dst = E.temp(Op.Bytes / 4);
    emitTransfer();
    transposeLoaded(E, I, S.Dst);
    return true;
  }
  if (!ToLds && !ToHalf && !Fields.IsSigned) {
    S.Dst = E.rows(I.Results[0]);
    emitTransfer();
    return true;
  }
  if (Op.Bytes > 4 && !ToLds)
    return false;
  Ref Value = S.Dst = E.temp(llvm::divideCeil(Op.Bytes, 4));
  emitTransfer();
  if (Fields.IsSigned)
    Value = E.extractBits(Value, 0, 8 * Op.Bytes, true);
  if (ToLds) {
    Op.Mode = Addressing::Lds;
    Op.Kind = Access::Store;
    Op.Bytes = std::max<uint8_t>(Op.Bytes, 4);
    // Three dwords take the room of four.
    S = {.A = ldsOffsetsFromM0(std::bit_ceil(Op.Bytes)), .B = Value};
    emitTransfer();
    return true;
  }
  Ref Dst = E.rows(I.Results[0]);
  unsigned Shift = Fields.Half == RegisterHalf::High ? 16 : 0;
  if (ToHalf)
    Value = E.insertBits(E.HasSramEcc ? E.constant(0) : Dst, Value, Shift, 16);
  E.commit(Dst, Value);
  return true;
}

void MemoryLowering::lowerStore() {
  Op.Kind = Access::Store;
  S.B = takeVector();
  if (Fields.IsPair)
    Op.SecondData = takeVector();
  if (Fields.Half == RegisterHalf::High)
    S.B = E.extractBits(S.B, 16, 16, false);
  emitTransfer();
}

bool MemoryLowering::lowerAtomic() {
  StringRef Name = Fields.Operation;
  if (Name == "ADD_F32" &&
      (I.Pipe == Unit::Lds ? E.CurrentMode.flushesResults(true)
                           : E.Gpu.has(GpuFeature::AtomicAddFlushesDenormals)))
    Name = "addFlushed";
  Op.Kind = Access::Atomic;
  Op.Combine = findAtomic(Name, Op.Bytes);
  Op.MayBeWidened = servesNarrowAtomics(Name);
  if (!Op.Combine)
    return false;
  if (Fields.IsPair) {
    lowerPairExchange();
    return true;
  }
  if (!I.Results.empty())
    S.Dst = E.rows(I.Results[0]);
  // A buffer atomic returns its result in place of its data.
  S.B = Vectors.empty() ? S.Dst : takeVector();
  Op.SecondData =
      Vectors.empty() ? S.B + Op.Bytes / 4 * sizeof(Row) : takeVector();
  E.Out.Polls |= S.Dst != 0;
  // The result may replace the address, which a probe reads afterwards.
  Ref Result = S.Dst;
  if (Result && probesFollowWrites() && I.Pipe != Unit::Lds)
    E.commit(S.Dst = E.temp(Op.Bytes / 4), Result, Op.Bytes / 4);
  emit(atomicHandler(Op));
  if (S.Dst != Result)
    E.commit(Result, S.Dst, Op.Bytes / 4);
  return true;
}

/// ds_append and ds_consume: every lane gets the counter as it was before all.
void MemoryLowering::lowerCounter(bool Adds) {
  Op.Mode = Addressing::Lds;
  Op.Kind = Access::Atomic;
  Op.Combine = findAtomic(Adds ? "ADD" : "SUB", Op.Bytes);
  S.A = E.rows(Operand::scalar(sreg::M0));
  Op.SecondData = S.B = E.constant(1);
  S.Dst = E.temp();
  emit(atomicHandler(Op));
  readFirstLane(E, sgprRef(sreg::Sink), S.Dst);
  E.commit(E.rows(I.Results[0]), E.rows(Operand::scalar(sreg::Sink)));
}

/// Refuses short descriptors, and images with several samples in a texel.
bool MemoryLowering::addressImage(ImageOp &Image) {
  constexpr unsigned FirstMultisampled = 6;
  const ImageFields &Form = I.Image;
  if (Scalars.size() != 1u + Form.usesSampler() || Vectors.empty() ||
      Scalars.front().Dwords != std::tuple_size_v<ImageWords> ||
      Scalars.back().Kind != Operand::Scalar ||
      Form.Dimension >= FirstMultisampled)
    return false;
  Image.Resource = E.scalar(Scalars.front());
  Image.Sampler = E.scalar(Scalars.back());
  if (!Form.Dimension)
    Vectors.back().Dwords = LongestImageAddress;
  unsigned Rows = 0;
  for (const Operand &Part : Vectors)
    for (unsigned N = 0; N < Part.Dwords && Rows < LongestImageAddress; ++N)
      Image.Address[Rows++] = vgprRef(Part.Index + N);
  return true;
}

bool MemoryLowering::lowerTexels() {
  const ImageFields &Form = I.Image;
  bool IsStore = I.Does == Action::Store;
  llvm::ArrayRef<Operand> Data = IsStore ? Vectors : I.Results;
  // With tfe or lwe, there is a further register for a status.
  if (Data.empty() || !Form.Components ||
      Data[0].Dwords !=
          llvm::divideCeil(Form.dataPlaces(), Form.HasHalfData ? 2 : 1))
    return false;
  ImageOp &Image = E.Out.ImageOps.emplace_front();
  Image.Gpu = &E.Gpu;
  Image.Data = IsStore ? takeVector() : E.rows(Data[0]);
  Image.FillsRegisters = E.HasSramEcc;
  Image.Address.fill(E.constant(0));
  if (I.Pipe == Unit::Buffer) {
    addressBuffer();
    Image.Resource = S.C;
    Image.Address[0] = std::exchange(Op.BufferIndex, 0);
    Image.Address[1] = S.A;
  } else if (!addressImage(Image)) {
    return false;
  }

  Op.Mode = Addressing::Global;
  Op.Kind = IsStore ? Access::Store : Access::Load;
  Op.Offset = 0;
  Op.UsedDwords = UINT8_MAX;
  S = {.A = Image.TexelAddresses = E.temp(2)};
  (IsStore ? S.B : S.Dst) = Image.Texels = E.temp(4);
  for (auto [Width, Steps] : llvm::zip(TexelWidths, Image.Transfers)) {
    Op.Bytes = Width;
    std::swap(Steps, E.Out.Steps);
    emitTransfer();
    E.finish();
    std::swap(Steps, E.Out.Steps);
  }
  Image.Access = S.Memory;
  E.emit({.Run = imageHandler(I), .Image = &Image});
  return true;
}

bool MemoryLowering::lowerAccess() {
  if (I.movesTexels())
    return lowerTexels();
  if (Fields.UsesGds || !Fields.Bytes)
    return false;
  E.Out.Polls |= I.Does == Action::Load && Fields.Scope != MemoryScope::Wave &&
                 !I.Results.empty();
  if (I.Pipe == Unit::ScalarMemory) {
    lowerScalarLoad();
    return true;
  }
  if (I.Name == "DS_APPEND" || I.Name == "DS_CONSUME") {
    lowerCounter(I.Name == "DS_APPEND");
    return true;
  }

  if (I.Pipe == Unit::Lds)
    addressLds();
  else if (I.Pipe == Unit::Buffer)
    addressBuffer();
  else
    addressFlat();
  if (I.Does == Action::Load)
    return lowerLoad();
  if (I.Does == Action::Atomic)
    return lowerAtomic();
  lowerStore();
  return true;
}

static void lowerFence(Emitter &E, const FenceFields &Fence) {
  // Scalar loads have no cache here, and a workgroup runs on one host thread.
  if (Fence.Kind == FenceFields::InvalidateScalarCache || Fence.IsLocal)
    return;
  E.Out.Polls = true;
  E.emit({plain<[](Wave &, const Step &) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }>()});
}

bool lowerMemory(Emitter &E, const Instruction &I) {
  switch (I.Does) {
  case Action::Load:
  case Action::Store:
  case Action::Atomic:
    return MemoryLowering(E, I).lowerAccess();
  case Action::Fence:
    lowerFence(E, I.Fence);
    return true;
  case Action::ReadClock:
    readClock(E, E.scalar(I.Results[0]), I.Name == "S_MEMREALTIME");
    return true;
  case Action::GridBarrier:
    readFirstLane(E, sgprRef(sreg::Temporary), E.rows(I.Sources[0]));
    E.endBlock(Exit::GridBarrier);
    return true;
  default:
    return lowerCrossLane(E, I);
  }
}

} // namespace wavecc::sim
