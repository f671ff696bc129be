//===- AccessSites.cpp - What the code shows about a memory instruction ---===//
//
// In LDS, and at a block's scope on some GPUs, an atomic load is the same
// instruction as a plain one. A loop that waits for a flag gives it away:
//
//   Again: ds_read_b32 v1, v0          ; v0 stays the same, and nothing is
//          v_cmp_eq_u32 vcc, 0, v1     ; stored, so a plain load would have
//          s_cbranch_vccnz Again       ; been moved out of the loop
//===----------------------------------------------------------------------===//

#include "runtime/machine/observers/races/AccessSites.h"
#include "runtime/machine/observers/ScalarLoads.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallSet.h"

using namespace llvm;

namespace wavecc::sim {

using Instructions = SmallVector<const Instruction *, 64>;

/// A loop that waits is short. These are in instructions and in bytes.
constexpr unsigned LongestWait = 48, LongestWaitBytes = 8 * LongestWait;

/// \p First and the instructions that follow it in the file.
static Instructions instructionsFrom(DecodedImage &Code, uint64_t First) {
  Instructions Found;
  for (const Instruction *I = Code.at(First); I && Found.size() < LongestWait;
       I = Code.at(I->nextAddress()))
    Found.push_back(I);
  return Found;
}

/// A jump back may also end a branch that was moved out of line.
static bool comesRoundTo(ArrayRef<const Instruction *> Body,
                         const Instruction &Inner) {
  SmallSet<uint64_t, 8> Reached;
  Reached.insert(Body.front()->Address);
  for (const Instruction *I : Body)
    if (I->Address < Inner.Address && Reached.contains(I->Address))
      Reached.insert_range(successorsOf(*I));
  return Reached.contains(Inner.Address);
}

/// The innermost loop around \p Inner, if it is short, or else nothing.
static Instructions loopAround(DecodedImage &Code, const Instruction &Inner) {
  for (const Instruction *Latch : instructionsFrom(Code, Inner.Address)) {
    bool Jumps =
        Latch->Does == Action::Jump || Latch->Does == Action::ConditionalJump;
    if (!Jumps || Inner.Address - Latch->Branch.Target > LongestWaitBytes)
      continue;
    Instructions Body = instructionsFrom(Code, Latch->Branch.Target);
    auto *Last = llvm::find(Body, Latch);
    if (Last == Body.end())
      return {};
    Body.erase(Last + 1, Body.end());
    if (comesRoundTo(Body, Inner))
      return Body;
  }
  return {};
}

static bool writes(const Instruction &I, const Operand &Register) {
  return any_of(I.Results,
                [&](const Operand &O) { return O.overlaps(Register); });
}

/// Whether \p User finds the same in \p Register each time round the loop. It
/// may be set anew, by moves.
static bool isInvariant(ArrayRef<const Instruction *> Loop,
                        const Instruction &User, const Operand &Register) {
  auto Writers = make_filter_range(
      Loop, [&](const Instruction *I) { return writes(*I, Register); });
  const Instruction *Last = nullptr;
  for (const Instruction *I : Writers)
    if (I->Address < User.Address)
      Last = I;
  if (!Last)
    return Writers.empty();
  const Instruction *Move = Last;
  for (const Instruction &Part : Last->Parts)
    if (writes(Part, Register))
      Move = &Part;
  return Move->Alu.Class == AluClass::Move &&
         isInvariant(Loop, *Last, Move->Sources[0]);
}

static bool isInWaitingLoop(DecodedImage &Code, const Instruction &Reader) {
  Instructions Loop = loopAround(Code, Reader);
  auto DoesWork = [&](const Instruction *I) {
    bool Writes = I->Does == Action::Store || I->Does == Action::Atomic;
    return I != &Reader &&
           (Writes || I->Does == Action::Barrier ||
            I->Does == Action::IndirectJump || I->Does == Action::End);
  };
  if (Loop.empty() || any_of(Loop, DoesWork))
    return false;
  for (Operand Source : Reader.Sources)
    for (unsigned Left = std::exchange(Source.Dwords, 1); Left;
         --Left, ++Source.Index)
      if (!isInvariant(Loop, Reader, Source))
        return false;
  return true;
}

/// The compiler often copies a loop's first test to before the loop.
static bool polls(DecodedImage &Code, uint64_t Pc) {
  constexpr unsigned WidestFlag = 8;
  const Instruction &Reader = *Code.at(Pc);
  if (Reader.Results.empty() || Reader.Memory.IsPair || Reader.movesTexels() ||
      Reader.Memory.Bytes > WidestFlag || Reader.Pipe == Unit::ScalarMemory)
    return false;
  for (const Instruction *I : instructionsFrom(Code, Pc)) {
    if (I->Does == Action::Barrier || I->Does == Action::End)
      break;
    if (I->Name == Reader.Name && I->Memory.Offset == Reader.Memory.Offset &&
        isInWaitingLoop(Code, *I))
      return true;
  }
  return false;
}

const AccessSite &AccessSites::find(const MemoryOp &Op, bool IsSecondOfPair) {
  constexpr StringRef Exchanges[] = {"SWAP", "SWAP_X2", "WRXCHG_B32",
                                     "WRXCHG_B64"};
  constexpr StringRef CompareSwaps[] = {
      "CMPSWAP",      "CMPSWAP_X2",   "FCMPSWAP",     "CMPST_B32",
      "CMPST_B64",    "CMPST_F32",    "CMPST_F64",    "CMPSTORE_B32",
      "CMPSTORE_B64", "CMPSTORE_F32", "CMPSTORE_F64", "FCMPSWAP_X2"};
  const Instruction &I = *Op.Source;
  std::lock_guard Guard(Lock);
  auto [It, IsNew] =
      Sites.try_emplace({I.Address, Op.Kind, Op.Bytes, IsSecondOfPair});
  AccessSite &Site = It->second;
  if (!IsNew)
    return Site;
  Site.Pc = I.Address;
  Site.Kind = Op.Kind;
  // The cache bits of a load into LDS are about its source.
  if (Op.Kind != Access::Store || !I.Memory.LoadsToLds)
    Site.Scope = I.Memory.Scope;
  Site.Bytes = Op.Bytes;
  Site.IsScalar = I.Pipe == Unit::ScalarMemory;
  Site.IsSecondOfPair = IsSecondOfPair;
  Site.GetsValue = !I.Results.empty();
  Site.Polls = polls(Code, I.Address);
  Site.Exchanges = is_contained(Exchanges, I.Memory.Operation);
  Site.ComparesAndSwaps = is_contained(CompareSwaps, I.Memory.Operation);
  return Site;
}

/// No compiler leaves such a load. Its register was overwritten in other lanes
/// only, as by the other side of a branch.
static bool seemsDead(DecodedImage &Code, const Instruction &Load) {
  return Load.Results[0].Kind == Operand::Vector &&
         none_of(seq(4U * Load.Results[0].Dwords), [&](unsigned Byte) {
           return isLoadedByteUsed(Code, Load, Byte);
         });
}

bool AccessSites::usesByte(const AccessSite &Load, unsigned Byte) {
  assert(Load.Kind == Access::Load && Byte < Load.Bytes && "no loaded byte");
  uint64_t Bit = uint64_t(1) << Byte;
  if (!((Load.UsedBytes | Load.UnusedBytes) & Bit)) {
    const Instruction &I = *Code.at(Load.Pc);
    unsigned InResult = Byte + (Load.IsSecondOfPair ? Load.Bytes : 0);
    bool IsUsed = !Load.GetsValue || I.Memory.TransposedLanes ||
                  I.movesTexels() ||
                  isLoadedByteUsed(Code, I, InResult, Selects::Discard) ||
                  seemsDead(Code, I);
    (IsUsed ? Load.UsedBytes : Load.UnusedBytes) |= Bit;
  }
  return Load.UsedBytes & Bit;
}

} // namespace wavecc::sim
