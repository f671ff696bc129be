//===- FuseIndices.cpp - Widen, scale and add an index in one instruction -===//
//
//   a[i]      // v_ashrrev_i32, v_lshlrev_b64, v_add_co_u32, v_add_co_ci_u32
// becomes
//   v_mad_i64_i32 address, i, 4, a
//
// The back end has this instruction for elements of odd sizes, but turns a
// product with a power of two into a shift first. Here the size is a constant
// that it does not look into. The arithmetic is the same, modulo 2^64.
//
// An index into a small variable needs no multiply-add. An access lies inside
// its variable, so the offset fits 32 bits, and the variable is a scalar base.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/LinearSum.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/analysis/Processor.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch IndicesSwitch;
} // namespace wavecc

/// Larger factors are no inline constants, and take a register.
static constexpr unsigned MaxShift = 6;

/// The widened index and the element's size, if GEP adds just their product.
static std::optional<std::pair<CastInst *, uint64_t>>
scaledIndexOf(GetElementPtrInst &GEP) {
  const DataLayout &DL = GEP.getDataLayout();
  if (GEP.getNumIndices() != 1 || !GEP.getType()->isPointerTy() ||
      DL.getIndexTypeSizeInBits(GEP.getType()) != 64)
    return std::nullopt;
  Value *Index = GEP.getOperand(1);
  uint64_t Size = DL.getTypeAllocSize(GEP.getSourceElementType()), Shift = 0;
  if (match(Index, m_Shl(m_Value(), m_ConstantInt(Shift))) &&
      Shift <= MaxShift) {
    Size <<= Shift;
    Index = cast<User>(Index)->getOperand(0);
  }
  if (!isa<SExtInst, ZExtInst>(Index) || !Index->getType()->isIntegerTy(64) ||
      !cast<CastInst>(Index)->getSrcTy()->isIntegerTy(32) ||
      !isPowerOf2_64(Size) || Size > 1U << MaxShift)
    return std::nullopt;
  // An offset of 32 bits needs no instruction at all.
  if ((rangeOf(Index, /*Signed=*/true, DL) * Size)
          .within(Interval::ofType(32, /*Signed=*/false)))
    return std::nullopt;
  return {{cast<CastInst>(Index), Size}};
}

/// Whether GEP indexes a variable below 2 GiB, and serves only to access it.
/// An access of no bytes says nothing about its address.
static bool staysInSmallVariable(GetElementPtrInst &GEP) {
  Value *Base = GEP.getPointerOperand();
  if (!is_contained({GlobalSpace, ConstantSpace}, spaceOf(Base)) ||
      !isa<GlobalVariable>(Base->stripPointerCasts()))
    return false;
  std::optional<uint64_t> Bytes = exactObjectSize(Base, GEP.getDataLayout());
  return Bytes && isUInt<31>(*Bytes) && all_of(GEP.uses(), [&](Use &U) {
           AccessOperand Access =
               accessOperandOf(*cast<Instruction>(U.getUser()));
           return Access.Pointer == &U && !Access.Type->isEmptyTy();
         });
}

/// Each access gets its own address, since the back end sees only one block.
static void narrow(GetElementPtrInst &GEP, CastInst &Index, uint64_t Size) {
  for (Use &U : make_early_inc_range(GEP.uses())) {
    IRBuilder<> Builder(cast<Instruction>(U.getUser()));
    Value *Offset = Builder.CreateShl(Index.getOperand(0), Log2_64(Size));
    U.set(Builder.CreatePtrAdd(GEP.getPointerOperand(),
                               Builder.CreateZExt(Offset, Index.getType())));
  }
}

/// Whether a multiply-add for each address beats one shift and a sum for each.
static bool pays(unsigned Addresses, uint64_t Size, const Processor &Gpu) {
  // Under gfx9's limit of one scalar operand, the base is often copied first.
  if (Gpu.has(GpuFeature::VectorAdd64))
    return Work{2.0 * Addresses, 0}.weight() <=
           Work{2.0 + Addresses, 0}.weight();
  // With fast doubles, both take one pass. Elsewhere they take four and two.
  double Product = Gpu.has(GpuFeature::FullRateDoubles) ? 1 : 4,
         Shift = Gpu.has(GpuFeature::FullRateDoubles) ? 1 : 2;
  // Each further instruction takes an issue slot, as a scalar one does.
  Work Separate{1 + (Size > 1 ? Shift : 0) + 2.0 * Addresses, 1.0 + Addresses};
  return Work{Product * Addresses, 0}.weight() <= Separate.weight();
}

static void fuse(GetElementPtrInst &GEP, CastInst &Index, uint64_t Size) {
  IRBuilder<> Builder(&GEP);
  // The back end reads a cast of a constant as opaque, and sees only one block.
  Value *Factor = Builder.Insert(
      new BitCastInst(Builder.getInt64(Size), Builder.getInt64Ty()));
  Value *Offset = Builder.CreateMul(Builder.Insert(Index.clone()), Factor);
  GEP.replaceAllUsesWith(Builder.CreatePtrAdd(GEP.getPointerOperand(), Offset,
                                              "", GEP.getNoWrapFlags()));
}

namespace wavecc {
bool fuseIndices(Function &F, FunctionAnalysisManager &FAM) {
  Processor Gpu(F);
  if (!Gpu.isKnown())
    return false;
  const UniformityInfo &Uniformity = FAM.getResult<UniformityInfoAnalysis>(F);
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  MapVector<std::pair<CastInst *, uint64_t>,
            SmallVector<GetElementPtrInst *, 2>>
      AddressesByIndex;
  for (Instruction &I : instructions(F))
    if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
      if (auto Scaled = scaledIndexOf(*GEP))
        if (Uniformity.isDivergent(Scaled->first))
          AddressesByIndex[*Scaled].push_back(GEP);

  SmallVector<WeakTrackingVH> MaybeDead;
  for (auto &[Scaled, Addresses] : AddressesByIndex) {
    auto [Index, Size] = Scaled;
    // What was widened outside a loop costs nothing in it.
    auto RunsMoreOften = [&](const User *Later) {
      return timesRun(*cast<Instruction>(Later)->getParent(), Loops) >
             timesRun(*Index->getParent(), Loops);
    };
    erase_if(Addresses, [&](GetElementPtrInst *GEP) {
      if (!staysInSmallVariable(*GEP) || any_of(GEP->users(), RunsMoreOften))
        return false;
      IndicesSwitch.reportDone(*GEP, "index into a variable stays in 32 bits");
      narrow(*GEP, *Index, Size);
      MaybeDead.emplace_back(GEP);
      return true;
    });
    if (!pays(Addresses.size(), Size, Gpu) || any_of(Addresses, RunsMoreOften))
      continue;
    for (GetElementPtrInst *GEP : Addresses) {
      IndicesSwitch.reportDone(*GEP, "address takes one multiply-add");
      fuse(*GEP, *Index, Size);
      MaybeDead.emplace_back(GEP);
    }
  }
  bool Changed = !MaybeDead.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(MaybeDead);
  return Changed;
}
} // namespace wavecc
