//===- MemoryMnemonics.cpp - The names of memory instructions -------------===//
//
// A name is read word by word: GLOBAL_LOAD_SBYTE_D16_HI_SADDR has a width, a
// place in its register and an address form.
//===----------------------------------------------------------------------===//

#include "runtime/machine/decoder/Mnemonics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace wavecc::sim {
namespace {

/// The words of a name that have not been understood yet.
class NameWords {
public:
  /// The first word names the pipe, and is left out.
  explicit NameWords(StringRef Name) {
    Name.split('_').second.split(Left, '_');
  }

  bool take(StringRef Word) {
    size_t Before = Left.size();
    erase(Left, Word);
    return Left.size() != Before;
  }
  StringRef first() const { return Left.empty() ? "" : Left.front(); }
  std::string rest() const { return join(Left, "_"); }
  /// Leaves the width zero unless it is the only word left.
  void takeWidth(MemoryFields &Out);

private:
  SmallVector<StringRef, 8> Left;
};

} // namespace

void NameWords::takeWidth(MemoryFields &Out) {
  if (Left.size() != 1)
    return;
  StringRef Word = Left.pop_back_val();
  Out.IsSigned = Word.starts_with("I") || Word == "SBYTE" || Word == "SSHORT";
  unsigned Count = 1;
  if (Word.ends_with("BYTE"))
    Out.Bytes = 1;
  else if (Word.ends_with("SHORT"))
    Out.Bytes = 2;
  else if (Word == "DWORD" ||
           (Word.consume_front("DWORDX") && to_integer(Word, Count)))
    Out.Bytes = 4 * Count;
  else if (to_integer(Word.drop_front(), Count))
    Out.Bytes = Count / 8;
}

static void describeScalarMemory(NameWords Words, Instruction &I) {
  I.Memory.UsesDescriptor = Words.take("BUFFER");
  if (Words.first().starts_with("MEM")) {
    I.Does = Action::ReadClock;
  } else if (I.Name == "S_DCACHE_INV") {
    I.Does = Action::Fence;
    I.Fence = {FenceFields::InvalidateScalarCache, MemoryScope::Workgroup};
  } else if (Words.take("DCACHE") || Words.take("GL1") ||
             Words.take("PREFETCH")) {
    // s_dcache_inv_vol spares ordinary lines, and s_gl1_inv the scalar cache.
    I.Does = Action::Nothing;
  } else if (Words.take("LOAD")) {
    I.Does = Action::Load;
    Words.take("IMM");
    Words.take("SGPR");
    Words.takeWidth(I.Memory);
  }
}

/// \p Stem is what follows BUFFER_ or GLOBAL_.
static std::optional<FenceFields> findFence(StringRef Stem) {
  using enum MemoryScope;
  return StringSwitch<std::optional<FenceFields>>(Stem)
      .Case("GL0_INV",
            FenceFields{FenceFields::Acquire, Workgroup, /*IsLocal=*/true})
      .Cases({"INV", "GL1_INV", "WBINVL1", "WBINVL1_VOL"},
             FenceFields{FenceFields::Acquire, Device})
      .Case("INVL2", FenceFields{FenceFields::Acquire, System})
      .Cases({"WB", "WBL2"}, FenceFields{FenceFields::Release, System})
      .Default(std::nullopt);
}

static void takeAddressForm(NameWords &Words, Unit Pipe, MemoryFields &Out) {
  if (Pipe == Unit::Buffer) {
    bool HasBoth = Words.take("BOTHEN");
    Out.UsesDescriptor = true;
    Out.HasIndex = HasBoth || Words.take("IDXEN");
    Out.HasVectorAddress = HasBoth || Words.take("OFFEN");
    Words.take("OFFSET");
    Words.take("VBUFFER");
    return;
  }
  bool HasOnlyScalar = Words.take("SADDR"), HasNeither = Words.take("ST");
  Words.take("VE");
  Out.HasScalarBase = Words.take("SVS") || HasOnlyScalar;
  Out.AddsLane = Words.take("ADDTID");
  Out.HasVectorAddress =
      Pipe == Unit::Scratch ? !HasOnlyScalar && !HasNeither : !Out.AddsLane;
}

/// ds_read_b64_tr_b16 and global_load_tr_b128. The width stays zero for the
/// forms whose layouts are not known.
static void describeTransposingLoad(const NameWords &Words, Instruction &I) {
  struct Layout {
    uint8_t Bytes, Lanes, ElementBytes;
  };
  Layout Found = StringSwitch<Layout>(Words.rest())
                     .Case("B64_B16", {8, 16, 2})
                     .Case("B64_B8", {8, 16, 1})
                     .Case("B128", {16, 8, 2})
                     .Case("B64", {8, 8, 1})
                     .Default({});
  // In a wave64, the global ones fill half as many registers.
  if (Found.Bytes != 4 * I.Results[0].Dwords)
    return;
  I.Memory.Bytes = Found.Bytes;
  I.Memory.TransposedLanes = Found.Lanes;
  I.Memory.TransposedElementBytes = Found.ElementBytes;
  // LLVM's name has the wave size first, which hides the form of the address.
  I.Memory.HasScalarBase = I.Sources.size() > 1;
}

/// buffer_load_format_xy and the like.
static void describeFormattedTransfer(const NameWords &Words, Instruction &I) {
  std::string Components = Words.rest();
  if (!StringRef("XYZW").starts_with(Components) || I.Memory.LoadsToLds)
    return;
  I.Image = {.Kind = ImageFields::Texel,
             .Components = uint8_t((1 << Components.size()) - 1),
             .HasHalfData = I.Memory.Half != RegisterHalf::Both};
  if (Components.size() > 1)
    I.Memory.Half = RegisterHalf::Both;
}

static void describeTransfer(NameWords Words, Action Does, Instruction &I) {
  I.Does = Does;
  if (Words.take("TR"))
    return describeTransposingLoad(Words, I);
  I.Memory.LoadsToLds = Does == Action::Load && Words.take("LDS");
  if (Words.take("D16"))
    I.Memory.Half = Words.take("HI") ? RegisterHalf::High : RegisterHalf::Low;
  if (Words.take("FORMAT"))
    return describeFormattedTransfer(Words, I);
  Words.takeWidth(I.Memory);
}

static void describeAtomic(const std::string &Operation, Instruction &I) {
  I.Does = Action::Atomic;
  I.Memory.Operation = Operation;
  I.Memory.Bytes =
      Operation.ends_with("_X2") || Operation.ends_with("64") ? 8 : 4;
}

/// Returns false unless \p I is ds_read2, ds_write2 or ds_wrxchg2. Its offset
/// field holds two offsets of 8 bits, which count elements or 64 of them.
static bool describePair(NameWords Words, Instruction &I) {
  StringRef Verb = Words.first();
  Words.take(Verb);
  int32_t Scale = Verb.consume_back("ST64") ? 64 : 1;
  if (Verb == "READ2" || Verb == "WRITE2")
    describeTransfer(Words, Verb == "READ2" ? Action::Load : Action::Store, I);
  else if (Verb == "WRXCHG2")
    describeAtomic("WRXCHG_" + Words.rest(), I);
  else
    return false;
  MemoryFields &Out = I.Memory;
  int32_t Stride = Out.Bytes * Scale, Both = Out.Offset;
  Out.IsPair = true;
  Out.Offset = (Both & 0xff) * Stride;
  Out.Gap = (Both >> 8) * Stride - Out.Offset;
  return true;
}

static void describeAccess(NameWords Words, Instruction &I) {
  takeAddressForm(Words, I.Pipe, I.Memory);
  Words.take("RTN");
  if (Words.take("LOAD") || Words.take("READ"))
    describeTransfer(Words, Action::Load, I);
  else if (Words.take("STORE") || Words.take("WRITE"))
    describeTransfer(Words, Action::Store, I);
  else if (I.Pipe == Unit::Lds ? !describePair(Words, I) : Words.take("ATOMIC"))
    describeAtomic(Words.rest(), I);
}

static void describeLds(const NameWords &Words, Instruction &I) {
  constexpr StringRef KnownByName[] = {"SWIZZLE", "PERMUTE", "BPERMUTE", "GWS"};
  if (I.Name == "DS_GWS_BARRIER")
    I.Does = Action::GridBarrier;
  else if (I.Name == "DS_NOP" || I.Name == "DS_GWS_INIT")
    I.Does = Action::Nothing;
  else if (!is_contained(KnownByName, Words.first()))
    describeAccess(Words, I);
}

void describeMemory(const GpuInfo &Gpu, Instruction &I) {
  NameWords Words(I.Name);
  if (I.Pipe == Unit::ScalarMemory) {
    I.CountedBy = WaitClass::ScalarMemory;
    return describeScalarMemory(Words, I);
  }
  if (I.Pipe == Unit::Lds) {
    I.CountedBy = WaitClass::Lds;
    return describeLds(Words, I);
  }
  std::optional<FenceFields> Fence = findFence(I.Name.split('_').second);
  if (Fence) {
    I.Does = Action::Fence;
    I.Fence = *Fence;
  } else if (I.Pipe != Unit::Image) {
    describeAccess(Words, I);
  }
  I.Memory.HasSignedBase = Gpu.has(GpuFeature::SignedScratchBases);
  bool Invalidates = Fence && Fence->Kind == FenceFields::Acquire;
  I.CountedBy =
      Gpu.has(GpuFeature::StoreCounter) && I.Results.empty() && !Invalidates
          ? WaitClass::VectorStore
          : WaitClass::VectorMemory;
}

} // namespace wavecc::sim
