//===- UsedBytes.cpp - Tell a loaded byte that is used from padding -------===//
//
// Scalar loads come in dwords, and in powers of two of those, so the compiler
// loads more than it needs:
//
//   s_load_dword s0, s[2:3], 0     ; for one byte
//   s_add_i32 s0, s0, 1            ; the other three reach only bits 8 to 31
//   v_mov_b32 v1, s0
//   global_store_byte v0, v1, s[4:5]
//
// This follows one byte along every path, as the bits that depend on it. It is
// used if such a bit reaches any instruction but the plain arithmetic below.
//===----------------------------------------------------------------------===//

#include "runtime/machine/observers/ScalarLoads.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <set>

using namespace llvm;

namespace wavecc::sim {
namespace {

/// A register, or one lane of the vector register that scalars are spilled to.
struct Location {
  static constexpr unsigned AllLanes = ~0u;

  Operand::KindType Kind;
  unsigned Index;
  unsigned Lane = AllLanes;

  auto operator<=>(const Location &) const = default;
};

/// The bits that depend on the byte. No entry is zero.
class DependentBits {
public:
  uint32_t at(Location Where) const {
    auto It = Bits.find(Where);
    return It == Bits.end() ? 0 : It->second;
  }
  void set(Location Where, uint32_t Mask) {
    if (Mask)
      Bits[Where] = Mask;
    else
      Bits.erase(Where);
  }
  bool empty() const { return Bits.empty(); }
  /// Returns whether that added any.
  bool merge(const DependentBits &Other);
  /// Moves past \p I. Returns true if that uses one of the bits.
  bool step(const Instruction &I, Selects How);

private:
  uint64_t readBy(const Instruction &I, unsigned Source) const;
  bool stepSpill(const Instruction &I);
  bool stepPair(const Instruction &I, Selects How);
  bool isPassedOn() const;

  std::map<Location, uint32_t> Bits;
};

} // namespace

constexpr uint32_t LowByte = 0xff, LowHalf = 0xffff, HighHalf = 0xffff0000;

static uint32_t bitsOf(Select Part) {
  if (Part == Select::Dword)
    return ~0u;
  if (Part >= Select::Word0)
    return Part == Select::Word0 ? LowHalf : HighHalf;
  return LowByte << 8 * unsigned(Part);
}

/// The bits that a narrow store takes from its data.
static uint32_t storedBits(const MemoryFields &Store) {
  if (Store.Bytes != 1 && Store.Bytes != 2)
    return ~0u;
  return (Store.Bytes == 1 ? LowByte : LowHalf)
         << (Store.Half == RegisterHalf::High ? 16 : 0);
}

static uint64_t extractField(uint64_t Mask, unsigned Offset, unsigned Width,
                             bool Signed) {
  Width = std::min(Width, 64u);
  Mask = Mask >> Offset & maskTrailingOnes<uint64_t>(Width);
  return Signed && Width ? SignExtend64(Mask, Width) : Mask;
}

static uint64_t extractPart(uint64_t Mask, Select Part, bool Signed = false) {
  return extractField(Mask, std::countr_zero(bitsOf(Part)),
                      std::popcount(bitsOf(Part)), Signed);
}

static Select halfOf(bool High) { return High ? Select::Word1 : Select::Word0; }

/// What an ALU instruction takes from a source, moved to the low bits.
static uint64_t selectBits(const Instruction &I, const Operand &O,
                           uint64_t Mask) {
  if (O.Part != Select::Dword)
    return extractPart(Mask, O.Part, O.SignExtend);
  if (I.IsPacked && I.Does == Action::Packed) {
    unsigned Width = 16 * O.Dwords;
    return extractField(Mask, Width * O.High, Width, false) |
           extractField(Mask, Width * O.HighForHigh, Width, false) << Width;
  }
  return O.Width ? extractField(Mask, O.FirstBit, O.Width, false) : Mask;
}

/// Puts a result of 8 or 16 bits into a register that held \p Old.
static uint64_t placeResult(const Instruction &I, uint64_t Mask, uint32_t Old) {
  const Operand &Result = I.Results[0];
  Select Part = Result.Part;
  if (Part == Select::Dword && Result.Width)
    Part = halfOf(Result.High);
  if (Part == Select::Dword)
    return Mask;
  bool KeepsRest = Result.High || I.Unused == UnusedBits::Preserve;
  return (Mask << std::countr_zero(bitsOf(Part)) & bitsOf(Part)) |
         (KeepsRest ? Old & ~bitsOf(Part) : 0);
}

static bool isShiftAmount(const Instruction &I, unsigned Source) {
  constexpr AluClass Shifts[] = {AluClass::ShiftLeft, AluClass::ShiftLeftAndAdd,
                                 AluClass::ShiftRight, AluClass::TestBit};
  return is_contained(Shifts, I.Alu.Class) && Source == !I.Alu.IsReversed;
}

/// The dependent bits that \p I reads from one source. Dwords beyond the second
/// are folded into it.
uint64_t DependentBits::readBy(const Instruction &I, unsigned Source) const {
  const Operand &O = I.Sources[Source];
  uint64_t Mask = 0;
  for (unsigned N = 0; N < O.Dwords; ++N)
    Mask |= uint64_t(at({O.Kind, O.Index + N})) << (N ? 32 : 0);
  if (!Mask)
    return 0;
  Mask = selectBits(I, O, Mask);
  constexpr uint64_t LargestShift = 63;
  if (!I.isMemory())
    return isShiftAmount(I, Source) && !I.IsPacked ? Mask & LargestShift : Mask;
  if (I.movesTexels())
    return Mask;
  bool DataComesFirst = I.Pipe == Unit::Scratch || I.Pipe == Unit::Buffer;
  bool IsStoredData = I.Does == Action::Store && O.Dwords == 1 &&
                      O.Kind == Operand::Vector &&
                      Source == (DataComesFirst ? 0 : 1);
  return IsStoredData ? Mask & storedBits(I.Memory) : Mask;
}

/// A carry or a product takes a bit's influence to all that are above it.
static uint64_t spreadUpwards(uint64_t Mask) { return Mask | -Mask; }

static uint64_t permuteBytes(uint64_t Bytes, uint32_t Selectors) {
  constexpr unsigned FirstSign = 8, FirstConstant = 12;
  uint64_t Result = 0;
  for (unsigned Shift = 0; Shift < 32; Shift += 8) {
    unsigned Selector = Selectors >> Shift & LowByte;
    if (Selector < FirstSign)
      Result |= (Bytes >> 8 * Selector & LowByte) << Shift;
    else if (Selector < FirstConstant &&
             Bytes >> (16 * (Selector - FirstSign) + 15) & 1)
      Result |= LowByte << Shift;
  }
  return Result;
}

/// For each source. A fourth is folded into the third.
using SourceBits = std::array<uint64_t, 3>;

static std::optional<uint64_t> constantAt(const Instruction &I, size_t N) {
  if (N >= I.Sources.size() || I.Sources[N].Kind != Operand::Constant)
    return std::nullopt;
  return I.Sources[N].Value;
}

static std::optional<uint64_t> propagatePermute(const Instruction &I,
                                                const SourceBits &In) {
  if (std::optional<uint64_t> Selectors = constantAt(I, 2))
    return permuteBytes(In[0] << 32 | In[1], *Selectors);
  // With the selectors in a register, only the low byte is surely no padding.
  if (!((In[0] | In[1]) & LowByte) && !In[2])
    return 0;
  return std::nullopt;
}

static std::optional<uint64_t> propagateExtract(const Instruction &I,
                                                uint64_t Mask) {
  unsigned Width = 32 * I.Results[0].Dwords;
  std::optional<uint64_t> Offset = constantAt(I, 1), Count = constantAt(I, 2);
  // s_bfe has the count in seven bits of the offset's upper half.
  if (Offset && I.Pipe == Unit::Scalar)
    return extractField(Mask, *Offset % Width, *Offset >> 16 & 127,
                        I.Alu.IsSigned);
  if (Offset && Count)
    return extractField(Mask, *Offset % Width, *Count % Width, I.Alu.IsSigned);
  return std::nullopt;
}

static std::optional<uint64_t> propagateShift(const Instruction &I,
                                              const SourceBits &In) {
  unsigned Width = 32 * I.Results[0].Dwords;
  unsigned ValueAt = I.Alu.IsReversed, AmountAt = !I.Alu.IsReversed;
  bool IsRight = I.Alu.Class == AluClass::ShiftRight;
  std::optional<uint64_t> Constant = constantAt(I, AmountAt);
  if (!Constant && (IsRight || In[AmountAt]))
    return std::nullopt;
  if (!Constant)
    return spreadUpwards(In[ValueAt] | In[2]);
  unsigned Amount = *Constant % Width;
  if (IsRight)
    return extractField(In[ValueAt], Amount, Width - Amount, I.Alu.IsSigned);
  uint64_t Shifted = In[ValueAt] << Amount | In[2];
  return I.Alu.Class == AluClass::ShiftLeftAndAdd ? spreadUpwards(Shifted)
                                                  : Shifted;
}

/// The dependent bits of the result of \p I, given those of its sources.
/// Returns nothing if the instruction is not plain arithmetic.
static std::optional<uint64_t> propagate(const Instruction &I,
                                         const SourceBits &In) {
  if (I.Clamp || I.Alu.CarriesOut)
    return std::nullopt;
  uint64_t Any = In[0] | In[1] | In[2];
  switch (I.Alu.Class) {
  case AluClass::And:
    return Any & constantAt(I, 0).value_or(~0ull) &
           constantAt(I, 1).value_or(~0ull);
  case AluClass::Move:
  case AluClass::SelectByScc:
  case AluClass::Bitwise:
    return Any;
  case AluClass::SelectByMask:
    return In[2] ? std::nullopt : std::optional(Any);
  case AluClass::SignExtend:
    return SignExtend64(In[0], I.Sources[0].Width);
  case AluClass::PackHalves:
    return In[0] | In[1] << 16;
  case AluClass::PermuteBytes:
    return propagatePermute(I, In);
  case AluClass::ExtractBits:
    return propagateExtract(I, In[0]);
  case AluClass::ShiftLeft:
  case AluClass::ShiftLeftAndAdd:
  case AluClass::ShiftRight:
    return propagateShift(I, In);
  case AluClass::PackedArithmetic:
    return (spreadUpwards(Any & LowHalf) & LowHalf) |
           spreadUpwards(Any & HighHalf);
  case AluClass::Add:
  case AluClass::Subtract:
  case AluClass::Multiply:
    return spreadUpwards(Any);
  default:
    return std::nullopt;
  }
}

bool DependentBits::merge(const DependentBits &Other) {
  bool Added = false;
  for (auto [Where, Mask] : Other.Bits) {
    Added |= (Mask & ~at(Where)) != 0;
    Bits[Where] |= Mask;
  }
  return Added;
}

/// Returns false unless \p I moves a scalar to or from a constant lane.
bool DependentBits::stepSpill(const Instruction &I) {
  bool Writes = I.Name == "V_WRITELANE_B32";
  if ((!Writes && I.Name != "V_READLANE_B32") ||
      I.Sources[1].Kind != Operand::Constant)
    return false;
  Location From = {I.Sources[0].Kind, I.Sources[0].Index};
  Location To = {I.Results[0].Kind, I.Results[0].Index};
  uint32_t Mask = at(From);
  (Writes ? To : From).Lane = I.Sources[1].Value;
  set(To, Mask | at(From));
  return true;
}

/// Takes a dual-issue pair as two instructions, which read before either
/// writes.
bool DependentBits::stepPair(const Instruction &I, Selects How) {
  DependentBits Before = *this;
  for (const Instruction &Part : I.Parts) {
    DependentBits After = Before;
    if (After.step(Part, How))
      return true;
    const Operand &Result = Part.Results[0];
    set({Result.Kind, Result.Index}, After.at({Result.Kind, Result.Index}));
  }
  return false;
}

/// Arguments and results of functions are in the first vector registers. What
/// has only its upper bits dependent is more likely to be left over.
bool DependentBits::isPassedOn() const {
  constexpr unsigned ArgumentVgprs = 32;
  return any_of(Bits, [](const auto &Entry) {
    auto [Where, Mask] = Entry;
    return Where.Kind == Operand::Vector && Where.Index < ArgumentVgprs &&
           Where.Lane == Location::AllLanes && Mask & LowByte;
  });
}

bool DependentBits::step(const Instruction &I, Selects How) {
  if (I.Does == Action::Dual)
    return stepPair(I, How);
  if (stepSpill(I))
    return false;
  if (I.Does == Action::IndirectJump && isPassedOn())
    return true;

  SourceBits In = {};
  for (size_t N = 0; N < I.Sources.size(); ++N)
    In[std::min(N, In.size() - 1)] |= readBy(I, N);
  if (How == Selects::Discard && (I.Alu.Class == AluClass::SelectByMask ||
                                  I.Alu.Class == AluClass::SelectByScc))
    In[0] = In[1] = 0;
  if (I.Alu.Class == AluClass::TestBit &&
      I.Sources[1].Kind == Operand::Constant)
    return In[0] >> I.Sources[1].Value % (32 * I.Sources[0].Dwords) & 1;
  if (!I.Results.empty() && I.Alu.Accumulates)
    In[2] |= at({I.Results[0].Kind, I.Results[0].Index});

  uint64_t Out = 0;
  if (In[0] | In[1] | In[2]) {
    if (I.isMemory() || I.Results.empty())
      return true;
    const Operand &Result = I.Results[0];
    std::optional<uint64_t> Mask = propagate(I, In);
    // EXEC and the like act without being named.
    if (!Mask ||
        (*Mask && Result.Kind == Operand::Scalar && Result.Index >= sreg::Vcc))
      return true;
    Out = *Mask;
  }
  if (!I.Results.empty() && I.Results[0].Kind == Operand::Vector)
    Out = placeResult(I, Out, at({Operand::Vector, I.Results[0].Index}));
  // A scalar operation also sets SCC, by whether its result is zero.
  Location Scc = {Operand::Scalar, sreg::Scc};
  bool ReadsScc =
      I.Branch.Condition == sreg::Scc || I.Alu.Class == AluClass::SelectByScc;
  if (ReadsScc && at(Scc))
    return true;
  if (I.Alu.WritesScc)
    set(Scc, (Lo_32(Out) != 0) || (Out && I.Results[0].Dwords > 1));
  for (const Operand &Result : I.Results) {
    for (unsigned N = 0; N < Result.Dwords; ++N)
      set({Result.Kind, Result.Index + N}, N < 2 ? Out >> 32 * N : 0);
    Out = 0;
  }
  return false;
}

bool isLoadedByteUsed(DecodedImage &Code, const Instruction &Load,
                      unsigned Byte, Selects How) {
  const Operand &Result = Load.Results[0];
  assert(Byte / 4 < Result.Dwords && "no byte of the load");
  // No load is rounded up to less than a dword.
  if (Load.Memory.Bytes < 4)
    return true;
  Location Loaded = {Result.Kind, Result.Index + Byte / 4};
  if (Loaded.Kind == Operand::Scalar && Loaded.Index >= sreg::Vcc)
    return Loaded.Index < sreg::Sink;
  std::map<uint64_t, DependentBits> Before;
  Before[Load.nextAddress()].set(Loaded, LowByte << Byte % 4 * 8);
  std::set<uint64_t> Pending = {Load.nextAddress()};
  while (!Pending.empty()) {
    const Instruction *I = Code.at(Pending.extract(Pending.begin()).value());
    if (!I)
      continue;
    DependentBits State = Before[I->Address];
    if (State.step(*I, How))
      return true;
    if (State.empty())
      continue;
    for (uint64_t Next : successorsOf(*I))
      if (Before[Next].merge(State))
        Pending.insert(Next);
  }
  return false;
}

} // namespace wavecc::sim
