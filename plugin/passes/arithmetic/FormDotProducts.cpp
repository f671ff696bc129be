//===- FormDotProducts.cpp - Find v_dot4 in long sums of byte products ----===//
//
//   for (k = 0; k < 32; ++k) sum += x[k] * y[k];       // 32 multiply-adds
// becomes eight v_dot4_i32_i8.
//
// The back end finds a dot product only in a chain of up to four additions,
// and the vectorisers leave it a tree. This takes the whole sum apart, lane by
// lane, and gathers the products of the four bytes of one word with those of
// another. Sums modulo 2^32 may be taken in any order, and v_dot4 without its
// clamp wraps as they do.
//
// It runs when neighbouring loads have been merged.
//===----------------------------------------------------------------------===//

#include "plugin/analysis/Elements.h"
#include "plugin/utils/Switches.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

namespace wavecc {
extern const Switch BytesSwitch;
} // namespace wavecc

static constexpr unsigned WordBits = 32, WordBytes = 4;
/// Bounds the search in vectors, whose sums may share terms.
static constexpr unsigned MaxTerms = 1024;

namespace {
struct DotInstructions {
  bool HasSigned, HasUnsigned, HasMixed;

  explicit DotInstructions(const Function &F) {
    StringRef Name = F.getFnAttribute("target-cpu").getValueAsString();
    StringMap<bool> Features;
    if (AMDGPU::parseArchAMDGCN(Name) != AMDGPU::GK_NONE)
      AMDGPU::fillAMDGPUFeatureMap(Name, F.getParent()->getTargetTriple(),
                                   Features);
    HasSigned = Features.lookup("dot1-insts");
    HasUnsigned = Features.lookup("dot7-insts");
    HasMixed = Features.lookup("dot8-insts");
  }

  bool multiplies(bool IsSignedA, bool IsSignedB) const {
    if (!IsSignedA && !IsSignedB)
      return HasUnsigned;
    return HasMixed || (HasSigned && IsSignedA && IsSignedB);
  }
};

struct Product {
  ExtendedByte A, B;
};

/// The products of two words' bytes that a sum holds.
struct Dot {
  /// Any of them.
  Product Sample;
  /// For each byte, its place among the sum's terms.
  std::array<std::optional<unsigned>, WordBytes> Terms{};

  bool isComplete() const { return !is_contained(Terms, std::nullopt); }
};
} // namespace

static bool isAdditionIn(const Value *V, const BasicBlock *Block) {
  return match(V, m_Add(m_Value(), m_Value())) &&
         cast<Instruction>(V)->getParent() == Block;
}

static bool endsSum(const Instruction &I) {
  if (!I.getType()->isIntegerTy(WordBits) ||
      !(isAdditionIn(&I, I.getParent()) || isa<ExtractElementInst>(I)))
    return false;
  return !I.hasOneUse() || !isAdditionIn(I.user_back(), I.getParent());
}

/// Empty if there are too many.
static SmallVector<Element> termsOf(Instruction &Sum) {
  SmallVector<Element> Terms, Pending = {{&Sum, 0}};
  while (!Pending.empty()) {
    if (Terms.size() + Pending.size() > MaxTerms)
      return {};
    Element Term = Pending.pop_back_val();
    // A partial sum that has other readers must be computed anyway.
    auto IsShared = [&] {
      return Term.Whole != &Sum && !Term.Whole->getType()->isVectorTy() &&
             !Term.Whole->hasOneUse();
    };
    if (!IsShared())
      Term = Term.origin();
    if (IsShared() || !isAdditionIn(Term.Whole, Sum.getParent()))
      Terms.push_back(Term);
    else
      Pending.append({Term.operand(1), Term.operand(0)});
  }
  return Terms;
}

static std::optional<Product> asProduct(Element Term, const BasicBlock *Block) {
  // Any product of two bytes fits 16 bits, and a vectoriser may narrow it.
  bool IsNarrow = isa<ZExtInst, SExtInst>(Term.Whole);
  bool MayBeSigned = !isa<ZExtInst>(Term.Whole);
  bool MayBeUnsigned = !isa<SExtInst>(Term.Whole);
  if (IsNarrow)
    Term = Term.operand(0).origin();
  auto *Multiply = dyn_cast<Instruction>(Term.Whole);
  if (!Multiply || Multiply->getParent() != Block ||
      Multiply->getType()->getScalarSizeInBits() < WordBits / 2)
    return std::nullopt;
  if (match(Multiply, m_Intrinsic<Intrinsic::amdgcn_mul_u24>()))
    MayBeSigned = false;
  else if (!match(Multiply, m_Intrinsic<Intrinsic::amdgcn_mul_i24>()) &&
           Multiply->getOpcode() != Instruction::Mul)
    return std::nullopt;

  const DataLayout &Layout = Block->getDataLayout();
  std::optional<ExtendedByte> A = asExtendedByte(Term.operand(0), Layout);
  std::optional<ExtendedByte> B = asExtendedByte(Term.operand(1), Layout);
  if (!A || !B || A->Place != B->Place ||
      !(A->IsSigned || B->IsSigned ? MayBeSigned : MayBeUnsigned))
    return std::nullopt;
  return Product{*A, *B};
}

static SmallVector<Dot> findDots(ArrayRef<Element> Terms,
                                 const BasicBlock *Block) {
  SmallVector<Dot> Dots;
  for (auto [Index, Term] : enumerate(Terms)) {
    std::optional<Product> Found = asProduct(Term, Block);
    if (!Found)
      continue;
    auto [A, B] = *Found;
    Dot *Home = find_if(Dots, [&](const Dot &Known) {
      const Product &Other = Known.Sample;
      return !Known.Terms[A.Place] &&
             ((A.isBeside(Other.A) && B.isBeside(Other.B)) ||
              (A.isBeside(Other.B) && B.isBeside(Other.A)));
    });
    if (Home == Dots.end())
      Home = &Dots.emplace_back(Dot{*Found});
    Home->Terms[A.Place] = Index;
  }
  erase_if(Dots, [](const Dot &Found) { return !Found.isComplete(); });
  return Dots;
}

static Value *wordOf(IRBuilder<> &Builder, const ExtendedByte &Byte) {
  unsigned Count = Byte.Source->getType()->getPrimitiveSizeInBits() / WordBits;
  if (Count == 1)
    return Builder.CreateBitCast(Byte.Source, Builder.getInt32Ty());
  Value *Words = Builder.CreateBitCast(
      Byte.Source, FixedVectorType::get(Builder.getInt32Ty(), Count));
  return Builder.CreateExtractElement(Words, Byte.Word);
}

static Value *addDot(IRBuilder<> &Builder, const Product &Of, Value *Total,
                     const DotInstructions &Target) {
  Value *A = wordOf(Builder, Of.A), *B = wordOf(Builder, Of.B);
  Value *Clamp = Builder.getFalse();
  if (!Of.A.IsSigned && !Of.B.IsSigned)
    return Builder.CreateIntrinsic(Intrinsic::amdgcn_udot4,
                                   {A, B, Total, Clamp});
  if (!Target.HasMixed)
    return Builder.CreateIntrinsic(Intrinsic::amdgcn_sdot4,
                                   {A, B, Total, Clamp});
  return Builder.CreateIntrinsic(Intrinsic::amdgcn_sudot4,
                                 {Builder.getInt1(Of.A.IsSigned), A,
                                  Builder.getInt1(Of.B.IsSigned), B, Total,
                                  Clamp});
}

static Value *rebuildSum(Instruction &Sum, ArrayRef<Element> Terms,
                         ArrayRef<Dot> Dots, const DotInstructions &Target) {
  SmallVector<bool> IsInDot(Terms.size());
  for (const Dot &Found : Dots)
    for (std::optional<unsigned> Index : Found.Terms)
      IsInDot[*Index] = true;

  IRBuilder<> Builder(&Sum);
  Value *Total = nullptr;
  for (auto [Term, IsTaken] : zip(Terms, IsInDot)) {
    if (IsTaken)
      continue;
    Value *Number = Term.Whole->getType()->isVectorTy()
                        ? Builder.CreateExtractElement(Term.Whole, Term.Lane)
                        : Term.Whole;
    Total = Total ? Builder.CreateAdd(Total, Number) : Number;
  }
  if (!Total)
    Total = Builder.getInt32(0);
  for (const Dot &Found : Dots)
    Total = addDot(Builder, Found.Sample, Total, Target);
  return Total;
}

namespace wavecc {
bool formDotProducts(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Sums;
  for (Instruction &I : instructions(F))
    // The scalar unit has no dot product.
    if (endsSum(I) && !findDots(termsOf(I), I.getParent()).empty() &&
        FAM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
      Sums.push_back(&I);
  if (Sums.empty())
    return false;

  DotInstructions Target(F);
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction *Sum : Sums) {
    // Again, since one sum may be a term of the next.
    SmallVector<Element> Terms = termsOf(*Sum);
    SmallVector<Dot> Dots = findDots(Terms, Sum->getParent());
    erase_if(Dots, [&](const Dot &Found) {
      return !Target.multiplies(Found.Sample.A.IsSigned,
                                Found.Sample.B.IsSigned);
    });
    if (Dots.empty())
      continue;
    BytesSwitch.reportDone(*Sum, Twine(WordBytes * Dots.size()) +
                                     " products of bytes use v_dot4");
    Sum->replaceAllUsesWith(rebuildSum(*Sum, Terms, Dots, Target));
    Replaced.emplace_back(Sum);
  }
  bool Changed = !Replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return Changed;
}
} // namespace wavecc
