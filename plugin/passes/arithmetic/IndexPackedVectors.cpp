//===- IndexPackedVectors.cpp - Index small elements by word and shift ----===//
//
//   char count[16];  count[i]++;       // in registers: 16 tests and 31 selects
// becomes
//   w = words[i / 4];                  // 4 tests and 7 selects
//   words[i / 4] = w with its byte i % 4 replaced;
//
// The back end gives each element of a vector of more than two words a register
// of its own, and selects among them all. Here the elements stay packed, also
// through phis. An element that is not set is frozen first, so that it cannot
// spoil its neighbours in the word.
//===----------------------------------------------------------------------===//

#include "plugin/utils/Switches.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/TargetFolder.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace wavecc;

namespace wavecc {
extern const Switch BytesSwitch;
} // namespace wavecc

static constexpr unsigned WordBits = 32;
/// The back end shifts a vector of up to two words as a whole.
static constexpr unsigned MinWords = 3;

static Value *indexOf(Instruction &Access) {
  return Access.getOperand(Access.getNumOperands() - 1);
}

static bool indexesSmallElements(Instruction &I) {
  if (!isa<ExtractElementInst, InsertElementInst>(I) ||
      isa<Constant>(indexOf(I)))
    return false;
  Type *Vector = I.getOperand(0)->getType();
  unsigned Bits = Vector->getPrimitiveSizeInBits();
  return is_contained({8U, 16U}, Vector->getScalarSizeInBits()) &&
         Bits % WordBits == 0 && Bits >= MinWords * WordBits;
}

/// The phis that the accesses' vectors come from or go to.
static SmallVector<PHINode *> phisAround(ArrayRef<Instruction *> Accesses) {
  SetVector<Instruction *> Web(Accesses.begin(), Accesses.end());
  for (unsigned Next = 0; Next < Web.size(); ++Next) {
    Instruction *I = Web[Next];
    auto Add = [&](Value *V) {
      if (isa<PHINode>(V) && V->getType()->isVectorTy())
        Web.insert(cast<PHINode>(V));
    };
    for_each(I->operand_values(), Add);
    for_each(I->users(), Add);
  }
  return map_to_vector(drop_begin(Web, Accesses.size()),
                       [](Instruction *I) { return cast<PHINode>(I); });
}

namespace {
class Packer {
public:
  explicit Packer(Function &F)
      : Builder(F.getContext(), TargetFolder(F.getDataLayout())) {}

  PHINode *startPhi(PHINode &Old);
  void finishPhi(PHINode &New, PHINode &Old);
  void rewrite(Instruction &Access);

private:
  FixedVectorType *wordsType(Type *Vector) {
    return FixedVectorType::get(Builder.getInt32Ty(),
                                Vector->getPrimitiveSizeInBits() / WordBits);
  }
  Value *toWords(Value *Vector);
  void replaceByWords(Instruction &Old, Value *Words);

  IRBuilder<TargetFolder> Builder;
  /// Each of these words is defined in all its bits.
  DenseMap<Value *, Value *> WordsOfCast;
};
} // namespace

Value *Packer::toWords(Value *Vector) {
  if (Value *Words = WordsOfCast.lookup(Vector))
    return Words;
  Type *Shape = Vector->getType();
  if (auto *Known = dyn_cast<Constant>(Vector))
    Vector = isa<UndefValue>(Known)
                 ? Constant::getNullValue(Shape)
                 : Constant::replaceUndefsWith(
                       Known, Constant::getNullValue(Shape->getScalarType()));
  else if (!isGuaranteedNotToBeUndefOrPoison(Vector))
    Vector = Builder.CreateFreeze(Vector);
  return Builder.CreateBitCast(Vector, wordsType(Shape));
}

void Packer::replaceByWords(Instruction &Old, Value *Words) {
  Value *Cast = Builder.CreateBitCast(Words, Old.getType());
  WordsOfCast[Cast] = Words;
  Old.replaceAllUsesWith(Cast);
}

PHINode *Packer::startPhi(PHINode &Old) {
  Builder.SetInsertPoint(&Old);
  PHINode *New =
      Builder.CreatePHI(wordsType(Old.getType()), Old.getNumIncomingValues());
  Builder.SetInsertPoint(Old.getParent()->getFirstInsertionPt());
  replaceByWords(Old, New);
  return New;
}

void Packer::finishPhi(PHINode &New, PHINode &Old) {
  for (auto [Vector, From] : zip(Old.incoming_values(), Old.blocks())) {
    Builder.SetInsertPoint(From->getTerminator());
    // Two edges from one block must bring the same value.
    int Earlier = New.getBasicBlockIndex(From);
    New.addIncoming(
        Earlier < 0 ? toWords(Vector) : New.getIncomingValue(Earlier), From);
  }
}

void Packer::rewrite(Instruction &Access) {
  Builder.SetInsertPoint(&Access);
  Type *Small = Access.getOperand(0)->getType()->getScalarType();
  unsigned Bits = Small->getScalarSizeInBits(), PerWord = WordBits / Bits;
  Type *Word = Builder.getInt32Ty(), *SmallBits = Builder.getIntNTy(Bits);
  Value *Words = toWords(Access.getOperand(0));
  unsigned Count = cast<FixedVectorType>(Words->getType())->getNumElements();

  Value *Index = Builder.CreateZExtOrTrunc(indexOf(Access), Word);
  Value *Place = Builder.CreateLShr(Index, Log2_32(PerWord));
  Value *Shift =
      Builder.CreateAnd(Builder.CreateShl(Index, Log2_32(Bits)), WordBits - 1);
  auto IfChosen = [&](unsigned Candidate, Value *Then, Value *Else) {
    return Builder.CreateSelect(
        Builder.CreateICmpEQ(Place, Builder.getInt32(Candidate)), Then, Else);
  };
  SmallVector<Value *> Old;
  Value *Chosen = nullptr;
  for (unsigned Candidate = 0; Candidate < Count; ++Candidate) {
    Old.push_back(Builder.CreateExtractElement(Words, Candidate));
    Chosen = Chosen ? IfChosen(Candidate, Old.back(), Chosen) : Old.back();
  }

  if (isa<ExtractElementInst>(Access)) {
    Value *Read =
        Builder.CreateTrunc(Builder.CreateLShr(Chosen, Shift), SmallBits);
    Access.replaceAllUsesWith(Builder.CreateBitCast(Read, Small));
    return;
  }
  Value *Written = Builder.CreateFreeze(
      Builder.CreateBitCast(Access.getOperand(1), SmallBits));
  Value *Mask = Builder.CreateShl(
      Builder.getInt32(maskTrailingOnes<uint32_t>(Bits)), Shift);
  Value *Updated = Builder.CreateOr(
      Builder.CreateAnd(Chosen, Builder.CreateNot(Mask)),
      Builder.CreateShl(Builder.CreateZExt(Written, Word), Shift));
  for (auto [Candidate, Kept] : enumerate(Old))
    Words = Builder.CreateInsertElement(
        Words, IfChosen(Candidate, Updated, Kept), Candidate);
  replaceByWords(Access, Words);
}

namespace wavecc {
bool indexPackedVectors(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Accesses;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (indexesSmallElements(I) &&
          FAM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
        Accesses.push_back(&I);
  if (Accesses.empty())
    return false;

  Packer Words(F);
  SmallVector<PHINode *> OldPhis = phisAround(Accesses);
  auto NewPhis = map_to_vector(
      OldPhis, [&](PHINode *Old) { return Words.startPhi(*Old); });
  for (Instruction *Access : Accesses) {
    BytesSwitch.reportDone(*Access, "index chooses among words, not elements");
    Words.rewrite(*Access);
  }
  for (auto [New, Old] : zip(NewPhis, OldPhis))
    Words.finishPhi(*New, *Old);

  SmallVector<WeakTrackingVH> Replaced(Accesses.begin(), Accesses.end());
  Replaced.append(OldPhis.begin(), OldPhis.end());
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return true;
}
} // namespace wavecc
