//===- MemoryTracer.cpp - Follow uninitialised bits to and from memory ----===//
//
// Nearly every access moves only defined bits, and AccessShadow settles it for
// the whole wave at once. The others go lane by lane and dword by dword.
//===----------------------------------------------------------------------===//

#include "runtime/machine/observers/uninitialised/MemoryTracer.h"
#include "runtime/machine/observers/uninitialised/AccessShadow.h"
#include "runtime/machine/observers/uninitialised/MatrixTracer.h"
#include "runtime/machine/semantics/ImageOp.h"
#include "runtime/machine/semantics/Transfer.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

namespace wavecc::sim::uninitialised {
namespace {

/// What one lane accesses.
struct Element {
  Space Where;
  U64 Address;
  unsigned Bytes;
  unsigned Lane;
};

enum class AtomicKind : uint8_t {
  Exchange,
  /// With these the compiler updates a byte or a half in its dword.
  MayKeepBits,
  Arithmetic,
};

class MemoryTracer : AccessShadow {
public:
  MemoryTracer(Context &At, const TracedAccess &Access,
               const WaveShadows &Shadows, Reporter &Reports)
      : AccessShadow(At, Access, Shadows), Reports(Reports) {}

  void run();

private:
  unsigned elements() const { return Op.IsPair ? 2 : 1; }

  Element elementOf(unsigned Lane, unsigned Number);
  Taint read(const Element &From, unsigned Dword);
  void write(const Element &To, unsigned Dword, const Taint &New);

  void checkAddress();
  Register resultRegister() const;
  void clearResult();
  void loadLane(unsigned Lane);
  void traceLoad();
  void traceScalarLoad();
  Register dataRegister(unsigned Number) const;
  bool hasTaintedData() const;
  void storeDword(const Element &To, unsigned Dword, Taint Data);
  void traceStore();
  void updateLane(unsigned Lane, AtomicKind Kind);
  void traceAtomic();
  void loadTexel(unsigned Lane);
  void storeTexel(unsigned Lane);
  void traceTexels();

  Reporter &Reports;
};

} // namespace

static U32 bitsOfBytes(unsigned Bytes) {
  return llvm::maskTrailingOnes<U32>(8 * std::min(Bytes, 4u));
}

static Register registerAt(Ref R) {
  bool IsVgpr = R >= vgprRef(0) && isRegister(R);
  return IsVgpr ? (R - vgprRef(0)) / sizeof(Row) : NoRegister;
}

Element MemoryTracer::elementOf(unsigned Lane, unsigned Number) {
  auto [Where, Bytes] = bytesOfLane(W, S, Lane);
  return {Where, Number ? U32(Bytes.Begin + Op.Gap) : Bytes.Begin,
          unsigned(Bytes.Size), Lane};
}

/// Calls \p Visit with each part of an element's dword that lies within one
/// dword of memory: its address, its size and its first bit in the register.
static void forEachPiece(const Element &Whole, unsigned Dword, auto Visit) {
  unsigned End = std::min(Whole.Bytes, 4 * Dword + 4);
  for (unsigned Done = 4 * Dword, Size = 0; Done < End; Done += Size) {
    U64 Address = Whole.Address + Done;
    Size = std::min<unsigned>(End - Done, 4 - Address % 4);
    Visit(Address, Size, int(Done % 4 * 8));
  }
}

static U32 undefinedBits(const ShadowBytes &Place, unsigned Size) {
  U32 Undefined = 0;
  for (unsigned N = 0; N < std::min<U64>(Size, Place.Size); ++N)
    Undefined |= U32(Place.Bytes[N] ^ Place.Initialised) << 8 * N;
  return Undefined;
}

Taint MemoryTracer::read(const Element &From, unsigned Dword) {
  Taint Result;
  forEachPiece(From, Dword, [&](U64 Address, unsigned Size, int FirstBit) {
    ShadowBytes Place = locate(From.Where, Address, From.Lane);
    U32 Undefined = Place.Bytes ? undefinedBits(Place, Size) : 0;
    if (!Undefined)
      return;
    Taint Piece;
    if (Place.Local) {
      Piece = Place.Local->Stored.lookup(Place.dwordIndex());
      Piece.moveUp(-8 * int(Address % 4));
      Piece.keepOnly(Undefined);
    }
    if (U32 Fresh = Undefined & ~Piece.Undefined) {
      Origin Here = {Address + std::countr_zero(Fresh) / 8, From.Where, At.Wave,
                     From.Lane, U32(I.Address)};
      Piece.add({Fresh, 0, {{Here}}});
    }
    Piece.moveUp(FirstBit);
    Result.add(Piece);
  });
  return Result;
}

void MemoryTracer::write(const Element &To, unsigned Dword, const Taint &New) {
  forEachPiece(To, Dword, [&](U64 Address, unsigned Size, int FirstBit) {
    ShadowBytes Place = locate(To.Where, Address, To.Lane);
    if (Place.Size < Size || !Place.Bytes)
      return;
    U32 Undefined = New.Undefined >> FirstBit & bitsOfBytes(Size);
    if (Place.Buffer && Place.Buffer->IsComplete) {
      if (!Undefined)
        return;
      Place.Buffer->IsComplete = false;
    }
    // Another host thread may be writing the rest of the dword.
    for (unsigned N = 0; N < Size; ++N)
      Place.Bytes[N] = Undefined >> 8 * N ^ Place.Initialised;
    if (!Undefined || !Place.Local)
      return;
    int Shift = 8 * int(Address % 4);
    Taint Piece = New;
    Piece.moveUp(Shift - FirstBit);
    Piece.keepOnly(Undefined << Shift);
    Taint &Stored = Place.Local->Stored[Place.dwordIndex()];
    Stored.keepOnly(~(bitsOfBytes(Size) << Shift));
    Stored.add(Piece);
    size_t &Prefix = Place.Local->InitialisedPrefix;
    Prefix = std::min<size_t>(Prefix, Address);
  });
}

void MemoryTracer::checkAddress() {
  U64 Active = W.Tap ? W.Tap->Lanes : Exec;
  auto Check = [&](Register R) {
    U64 Lanes = Taints.taintedLanes(R);
    Lanes = isScalar(R) && Lanes ? Active : Lanes & Active;
    if (!Lanes)
      return;
    unsigned Lane = std::countr_zero(Lanes);
    Reports.report(At, Use::Address, I, Lane, Taints.at(R, Lane));
  };
  Check(registerAt(S.A));
  if (Op.Mode == Addressing::Flat || Op.Mode == Addressing::Global)
    Check(registerAt(S.A) + 1);
  Check(registerAt(Op.BufferIndex));
  for (unsigned N = 0; W.Tap && N < W.Tap->AddressRows; ++N)
    Check(registerAt(W.Tap->Op.Address[N]));
  for (const Operand &Source : I.Sources)
    for (unsigned N = 0; Source.Kind == Operand::Scalar && N < Source.Dwords;
         ++N)
      Check(registerOf(Source) + N);
}

Register MemoryTracer::resultRegister() const {
  if (I.Memory.LoadsToLds)
    return Staging;
  return I.Results.empty() ? NoRegister : registerOf(I.Results[0]);
}

void MemoryTracer::clearResult() {
  if (Taints.isClean() || I.Results.empty())
    return;
  U64 Active = W.Tap ? W.Tap->Lanes : Exec;
  if (I.Memory.Half == RegisterHalf::Both)
    return Taints.clear(I.Results[0], Active);
  Taints.clear(resultRegister(), Active,
               I.Memory.Half == RegisterHalf::High ? 0xffff0000 : 0xffff);
}

void MemoryTracer::loadLane(unsigned Lane) {
  for (unsigned Number = 0; Number < elements(); ++Number) {
    Element From = elementOf(Lane, Number);
    Taint Loaded[4];
    bool IsPartlyDefined = false;
    for (unsigned N = 0; N < dwords(); ++N) {
      Loaded[N] = read(From, N);
      IsPartlyDefined |= Loaded[N].Undefined != bitsOfBytes(Op.Bytes);
    }
    // A wave may be polling for a flag and a value that arrive together, and
    // get them just after the shadow was read.
    if (IsPartlyDefined && From.Where == Space::Global &&
        I.Memory.Scope != MemoryScope::Wave)
      continue;
    Taint &First = Loaded[0];
    if (I.Memory.IsSigned && Op.Bytes < 4)
      for (U32 *Mask : {&First.Undefined, &First.Computed})
        *Mask = llvm::SignExtend32(*Mask, 8 * Op.Bytes);
    if (I.Memory.Half != RegisterHalf::Both)
      First.keepOnly(0xffff);
    if (I.Memory.Half == RegisterHalf::High)
      First.moveUp(16);
    for (unsigned N = 0; N < dwords(); ++N)
      Taints.add(resultRegister() + Number * dwords() + N, Lane, Loaded[N]);
  }
}

void MemoryTracer::traceLoad() {
  clearResult();
  if (Exec && !isAllInitialised() && !loadWholeDwords(resultRegister()))
    for (unsigned Lane : SetBits(Exec))
      loadLane(Lane);
  if (I.Memory.TransposedLanes && !Taints.isClean())
    transposeTaints(I, Exec, Taints);
}

void MemoryTracer::traceScalarLoad() {
  clearResult();
  auto [Begin, Size] = Access.Span;
  ShadowBytes Span = Size ? locate(Space::Global, Begin, 0) : ShadowBytes();
  if (!Span.Bytes || Span.Buffer->IsComplete ||
      allBytesAre(Span.Bytes, std::min(Size, Span.Size), Span.Initialised))
    return;
  Element From = {Space::Global, Begin, unsigned(std::min(Size, Span.Size)),
                  std::countr_zero(Exec) % MaxLanes};
  for (unsigned N = 0; N < dwords(); ++N)
    Taints.add(resultRegister() + N, 0, read(From, N));
}

/// Of the first or the second element, or an atomic's two operands.
Register MemoryTracer::dataRegister(unsigned Number) const {
  if (I.Memory.LoadsToLds)
    return Staging;
  if (I.Memory.Half != RegisterHalf::High)
    return registerAt(Number ? Op.SecondData : S.B);
  // The step has only a temporary, into which the upper half was shifted.
  Register Data = registerAt(S.A);
  for (const Operand &Source : I.Sources)
    if (Source.Kind == Operand::Vector && Source.Index != registerAt(S.A) &&
        Source.Index != registerAt(Op.BufferIndex))
      Data = Source.Index;
  return Data;
}

bool MemoryTracer::hasTaintedData() const {
  if (Taints.isClean())
    return false;
  U64 Lanes = 0;
  for (unsigned Number = 0; Number < elements(); ++Number)
    for (unsigned N = 0; N < dwords(); ++N)
      Lanes |= Taints.taintedLanes(dataRegister(Number) + N);
  return Lanes & Exec;
}

void MemoryTracer::storeDword(const Element &To, unsigned Dword, Taint Data) {
  Data.keepOnly(4 * Dword < To.Bytes ? bitsOfBytes(To.Bytes - 4 * Dword) : 0);
  if (To.Where == Space::Global && Data.Computed) {
    Reports.report(At, Use::Result, I, To.Lane, Data);
    // What follows from a reported value is not reported again.
    Data.keepOnly(~Data.Computed);
  }
  write(To, Dword, Data);
}

void MemoryTracer::traceStore() {
  if (!Exec ||
      (hasTaintedData() ? storeWholeDwords(dataRegister(0)) : initialiseAll()))
    return;
  for (unsigned Number = 0; Number < elements(); ++Number) {
    Register First = dataRegister(Number);
    for (unsigned Lane : SetBits(Exec)) {
      Element To = elementOf(Lane, Number);
      for (unsigned N = 0; N < dwords(); ++N) {
        Taint Data = Taints.at(First + N, Lane);
        if (I.Memory.Half == RegisterHalf::High)
          Data.moveUp(16);
        storeDword(To, N, Data);
      }
    }
  }
  for (unsigned N = 0; I.Memory.LoadsToLds && N < dwords(); ++N)
    Taints.clear(Staging + N);
}

static AtomicKind kindOfAtomic(llvm::StringRef Operation) {
  return llvm::StringSwitch<AtomicKind>(Operation)
      .Cases({"SWAP", "SWAP_X2", "WRXCHG_B32", "WRXCHG_B64"},
             AtomicKind::Exchange)
      .Cases({"CMPSWAP", "CMPST_B32", "CMPSTORE_B32", "AND", "AND_B32", "OR",
              "OR_B32", "XOR", "XOR_B32"},
             AtomicKind::MayKeepBits)
      .Default(AtomicKind::Arithmetic);
}

void MemoryTracer::updateLane(unsigned Lane, AtomicKind Kind) {
  Element Place = elementOf(Lane, 0);
  // A compare-and-swap has the dwords of both its operands among its sources.
  bool HasSecond = llvm::any_of(I.Sources, [&](const Operand &Source) {
    return Source.Kind == Operand::Vector &&
           unsigned(dataRegister(1) - Source.Index) < Source.Dwords &&
           Source.Index != registerAt(S.A);
  });
  Taint Old[2];
  for (unsigned N = 0; N < dwords(); ++N) {
    Old[N] = read(Place, N);
    Taint Data = Taints.at(dataRegister(0) + N, Lane);
    if (Kind == AtomicKind::Exchange) {
      storeDword(Place, N, Data);
      continue;
    }
    if (HasSecond)
      Data.add(Taints.at(dataRegister(1) + N, Lane));
    Taint Used = Data ? Data : Old[N];
    bool KeepsNeighbours = Kind == AtomicKind::MayKeepBits && !Used.Computed &&
                           Used.Undefined != ~0u;
    if (Used && !KeepsNeighbours) {
      Reports.report(At, Use::Atomic, I, Lane, Used);
      write(Place, N, {});
    }
    // The loop around a compare-and-swap goes on to compare whole dwords.
    if (KeepsNeighbours && HasSecond)
      Reports.excuse(Data);
    Old[N] = {};
  }
  for (const Operand &Result : I.Results)
    Taints.clear(Result, U64(1) << Lane);
  for (unsigned N = 0; !I.Memory.IsPair && N < dwords(); ++N)
    Taints.add(resultRegister() + N, Lane, Old[N]);
}

void MemoryTracer::traceAtomic() {
  if (!Exec || (Taints.isClean() && isAllInitialised()))
    return;
  AtomicKind Kind = kindOfAtomic(I.Memory.Operation);
  for (unsigned Lane : SetBits(Exec))
    updateLane(Lane, Kind);
}

namespace {
/// Some bits of one dword, among several dwords.
struct BitRange {
  unsigned First, Width;

  unsigned dword() const { return First / 32; }
};
} // namespace

static BitRange bitsOfChannel(const TexelFormat &Format, unsigned Channel) {
  return {Format.firstBit(Channel), Format.Bits[Channel]};
}

static BitRange bitsOfPlace(const Instruction &I, unsigned Place) {
  unsigned Width = I.Image.HasHalfData ? 16 : 32;
  return {Place * Width, Width};
}

/// A change of format counts as a copy, in which each bit of a float depends on
/// all that it is made from.
static Taint convert(Taint Value, const TexelFormat &Format, BitRange From,
                     BitRange To) {
  U32 Result = llvm::maskTrailingOnes<U32>(To.Width);
  Value.moveUp(-int(From.First % 32));
  Value.keepOnly(llvm::maskTrailingOnes<U32>(From.Width));
  bool KeepsBits =
      Format.isInteger() ||
      (Format.Number == NumberFormat::Float && From.Width == To.Width);
  for (U32 *Mask : {&Value.Undefined, &Value.Computed})
    if (!KeepsBits && *Mask)
      *Mask = Result;
  Value.keepOnly(Result);
  Value.moveUp(int(To.First % 32));
  return Value;
}

void MemoryTracer::loadTexel(unsigned Lane) {
  const TexelTap &Tap = *W.Tap;
  Element From = elementOf(Lane, 0);
  for (unsigned Component = 0; Component < 4; ++Component) {
    std::optional<unsigned> Channel = Tap.Format.channelOf(Component);
    std::optional<unsigned> Place = placeOfComponent(I, Component, Tap.Number);
    if (!Channel || !Place)
      continue;
    BitRange InTexel = bitsOfChannel(Tap.Format, *Channel);
    BitRange InResult = bitsOfPlace(I, *Place);
    Taint Value =
        convert(read(From, InTexel.dword()), Tap.Format, InTexel, InResult);
    if (Tap.BlendedLanes >> Lane & 1) {
      Value.Computed = Value.Undefined;
      Value.From.noteComputation(I.Address);
    }
    Taints.add(resultRegister() + InResult.dword(), Lane, Value);
  }
}

void MemoryTracer::storeTexel(unsigned Lane) {
  const TexelTap &Tap = *W.Tap;
  Taint Packed[4];
  for (unsigned Channel = 0; Channel < 4; ++Channel) {
    std::optional<unsigned> Component = Tap.Format.componentOf(Channel);
    std::optional<unsigned> Place =
        Component ? placeOfStoredComponent(Tap.Op, *Component) : std::nullopt;
    if (!Place)
      continue;
    BitRange InTexel = bitsOfChannel(Tap.Format, Channel);
    BitRange InData = bitsOfPlace(I, *Place);
    Register Data = registerAt(Tap.Op.Data) + InData.dword();
    Packed[InTexel.dword()].add(
        convert(Taints.at(Data, Lane), Tap.Format, InData, InTexel));
  }
  for (unsigned N = 0; N < dwords(); ++N)
    storeDword(elementOf(Lane, 0), N, Packed[N]);
}

void MemoryTracer::traceTexels() {
  // The result may replace the address, and each tap adds to it.
  if (!W.Tap->Number && !Taints.isClean()) {
    checkAddress();
    clearResult();
  }
  bool IsLoad = Op.Kind == sim::Access::Load;
  if (IsLoad ? isAllInitialised() : Taints.isClean() && initialiseAll())
    return;
  for (unsigned Lane : SetBits(Exec))
    IsLoad ? loadTexel(Lane) : storeTexel(Lane);
}

void MemoryTracer::run() {
  if (W.Tap)
    return traceTexels();
  if (!Taints.isClean())
    checkAddress();
  if (I.Pipe == Unit::ScalarMemory)
    traceScalarLoad();
  else if (Op.Kind == sim::Access::Load)
    traceLoad();
  else if (Op.Kind == sim::Access::Store)
    traceStore();
  else
    traceAtomic();
}

void traceAccess(Context &At, const TracedAccess &Access,
                 const WaveShadows &Shadows, Reporter &Reports) {
  MemoryTracer(At, Access, Shadows, Reports).run();
}

} // namespace wavecc::sim::uninitialised
