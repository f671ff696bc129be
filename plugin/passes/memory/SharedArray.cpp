//===- SharedArray.cpp - Every access of a kernel to a __shared__ array ---===//
//
// An LDS address has 32 bits, so a sum of indices gives an offset only modulo
// 2^32. One sum whose range lies inside the array is the offset itself. So is
// then any other whose range fits 32 bits.
//===----------------------------------------------------------------------===//

#include "plugin/passes/memory/SharedArray.h"
#include "plugin/analysis/CostModel.h"
#include "plugin/analysis/Gpu.h"
#include "plugin/analysis/MemoryAccess.h"
#include "plugin/analysis/PointerTree.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace wavecc;

static constexpr unsigned AddressBits = 32;
/// More known zeros than this decide nothing, and could overflow a factor.
static constexpr unsigned MaxLowZeros = 16;
/// A higher limit on a loop's trips is more likely that of its counter's type.
static constexpr unsigned MaxCountedTrips = 256;

Interval OffsetSum::range() const {
  Interval Result{Constant, Constant};
  for (const Term &T : Terms)
    Result = Result + T.Range * T.Factor;
  return Result;
}

int64_t OffsetSum::step() const {
  int64_t Step = 0;
  for (const Term &T : Terms) {
    const auto *Index = dyn_cast<Instruction>(T.Index);
    unsigned Zeros = Index ? computeKnownBits(Index, Index->getDataLayout())
                                 .countMinTrailingZeros()
                           : 0;
    Step = std::gcd(Step, T.Factor << std::min(Zeros, MaxLowZeros));
  }
  return Step;
}

std::vector<int64_t> OffsetSum::variablePart() const {
  std::vector<int64_t> Key;
  for (const Term &T : Terms)
    Key.insert(Key.end(), {reinterpret_cast<intptr_t>(T.Index), T.Factor});
  return Key;
}

Align ArrayAccess::alignment() const {
  Instruction &I = instruction();
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I))
    return Bulk->getParamAlign(Pointer->getOperandNo()).valueOrOne();
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getAlign();
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return Exchange->getAlign();
  return getLoadStoreAlignment(&I);
}

void ArrayAccess::setAlignment(Align New) const {
  Instruction &I = instruction();
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
    unsigned Argument = Pointer->getOperandNo();
    // What was said of the bytes beyond the copy no longer holds.
    Bulk->removeParamAttr(Argument, Attribute::Dereferenceable);
    Bulk->removeParamAttr(Argument, Attribute::DereferenceableOrNull);
    Bulk->removeParamAttr(Argument, Attribute::Alignment);
    Bulk->addParamAttr(Argument,
                       Attribute::getWithAlignment(I.getContext(), New));
  } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    Update->setAlignment(New);
  } else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    Exchange->setAlignment(New);
  } else {
    setLoadStoreAlignment(&I, New);
  }
}

int64_t ArrayAccess::pieceBytes() const {
  return std::min<int64_t>(commonAlignment(alignment(), Width).value(),
                           WidestLdsAccess);
}

namespace {
/// Describes the offsets of one kernel's accesses.
struct OffsetReader {
  const DataLayout &DL;
  LazyValueInfo &Values;
  ScalarEvolution &Evolution;
  LinearSums Sums{DL};

  Interval rangeAt(Value *Index, Instruction &Access);
  std::optional<OffsetSum> asItStands(Use &Pointer, const Value &Array);
  std::optional<OffsetSum> takenApart(const OffsetSum &Whole,
                                      Instruction &Access);
};
} // namespace

/// Beside x / C, LLVM writes x % C as x - x / C * C, and forgets its range.
static std::optional<Interval> rangeOfRemainder(Value *Index) {
  Value *Dividend = nullptr, *Whole = nullptr;
  const APInt *Divisor = nullptr, *Factor = nullptr;
  auto Product =
      m_Mul(m_UDiv(m_Value(Dividend), m_APInt(Divisor)), m_APInt(Factor));
  bool IsRemainder =
      (match(Index, m_ZExtOrSelf(m_Sub(m_Value(Whole), Product))) &&
       *Factor == *Divisor) ||
      (match(Index, m_ZExtOrSelf(m_c_Add(m_Value(Whole), Product))) &&
       *Factor == -*Divisor);
  if (!IsRemainder || Whole != Dividend || !Divisor->isStrictlyPositive())
    return std::nullopt;
  return Interval{0, Divisor->getSExtValue() - 1};
}

/// Branches bound some indices, and the counts of loops others.
Interval OffsetReader::rangeAt(Value *Index, Instruction &Access) {
  if (std::optional<Interval> Remainder = rangeOfRemainder(Index))
    return *Remainder;
  const SCEV *Counted = Evolution.getSCEV(Index);
  ConstantRange Range =
      Values.getConstantRange(Index, &Access, /*UndefAllowed=*/false)
          .intersectWith(Evolution.getSignedRange(Counted),
                         ConstantRange::Signed)
          .intersectWith(Evolution.getUnsignedRange(Counted),
                         ConstantRange::Signed);
  Interval Everywhere = rangeOf(Index, /*Signed=*/true, DL);
  if (Range.isEmptySet())
    return Everywhere;
  Interval Here = Everywhere.intersect({Range.getSignedMin().getSExtValue(),
                                        Range.getSignedMax().getSExtValue()});
  return Here.span() < 0 ? Everywhere : Here;
}

/// Nothing unless Pointer is Array with offsets alone.
std::optional<OffsetSum> OffsetReader::asItStands(Use &Pointer,
                                                  const Value &Array) {
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Constant(AddressBits, 0);
  for (Value *Link = Pointer; Link != &Array;) {
    auto *Step = dyn_cast<GEPOperator>(Link);
    if (!Step || spaceOf(Step) != LdsSpace ||
        !Step->collectOffset(DL, AddressBits, Indices, Constant))
      return std::nullopt;
    Link = Step->getPointerOperand();
  }
  OffsetSum Sum{Constant.getSExtValue()};
  for (auto &[Index, Factor] : Indices) {
    if (Index->getType()->getIntegerBitWidth() > 64)
      return std::nullopt;
    Sum.Terms.push_back(
        {Index, Factor.getSExtValue(),
         rangeAt(Index, *cast<Instruction>(Pointer.getUser()))});
  }
  return Sum;
}

/// Nothing if a part is no value of the kernel's, but a sum that may wrap.
std::optional<OffsetSum> OffsetReader::takenApart(const OffsetSum &Whole,
                                                  Instruction &Access) {
  LinearSum Parts{AddressBits};
  Parts.addConstant(Whole.Constant);
  for (const OffsetSum::Term &T : Whole.Terms)
    Parts.add(Sums.decompose(T.Index, AddressBits,
                             LinearSums::Extensions::Distribute),
              T.Factor);
  OffsetSum Sum{Parts.Constant};
  for (auto [Part, Factor] : Parts.Terms) {
    if (!Part->Source || !Part->Narrow.Terms.empty())
      return std::nullopt;
    auto *Index = const_cast<Value *>(Part->Source);
    Sum.Terms.push_back({Index, Factor, rangeAt(Index, Access)});
  }
  return Sum;
}

/// Adds the LDS variables that V is or, as a constant expression, holds.
static void findVariables(Value *V, SetVector<GlobalVariable *> &Found) {
  if (auto *Variable = dyn_cast<GlobalVariable>(V)) {
    if (spaceOf(Variable) == LdsSpace)
      Found.insert(Variable);
  } else if (isa<ConstantExpr, ConstantAggregate>(V)) {
    for (Value *Operand : cast<User>(V)->operands())
      findVariables(Operand, Found);
  }
}

SmallVector<GlobalVariable *> wavecc::sharedVariablesOf(Function &Kernel) {
  SetVector<GlobalVariable *> Found;
  for (Instruction &I : instructions(Kernel))
    for (Value *Operand : I.operands())
      findVariables(Operand, Found);
  return {Found.begin(), Found.end()};
}

/// The bytes that are accessed through Pointer, if it is an access's address.
static std::optional<int64_t> widthAt(Use &Pointer) {
  for (auto [Address, Width] :
       accessedPointers(*cast<Instruction>(Pointer.getUser())))
    if (Address == &Pointer)
      return Width;
  return std::nullopt;
}

/// Loops over an array are mostly short, and of a known length.
static double timesRunCounted(const BasicBlock &Block, const LoopInfo &Loops,
                              ScalarEvolution &Evolution) {
  double Times = 1;
  for (const Loop *L = Loops.getLoopFor(&Block); L; L = L->getParentLoop()) {
    unsigned Trips = Evolution.getSmallConstantMaxTripCount(L);
    if (!Trips || Trips > MaxCountedTrips)
      return Times * timesRun(*L->getHeader(), Loops);
    Times *= Trips;
  }
  return Times;
}

/// Tuned code may count on where the back end puts a kernel's only array.
static bool mayUseFixedAddress(const Instruction &I) {
  auto IsNumber = [](const Value *V) {
    return Operator::getOpcode(V) == Instruction::IntToPtr &&
           spaceOf(V) == LdsSpace;
  };
  if (any_of(I.operand_values(), IsNumber))
    return true;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand())) {
    StringRef Text = Assembly->getAsmString();
    return Text.contains_insensitive("ds_") || Text.contains_insensitive("lds");
  }
  return Call->getIntrinsicID() == Intrinsic::amdgcn_groupstaticsize;
}

SharedArray::SharedArray(GlobalVariable &Variable, Function &Kernel,
                         FunctionAnalysisManager &FAM)
    : Variable(Variable),
      Bytes(Kernel.getDataLayout().getTypeAllocSize(Variable.getValueType())) {
  auto Fix = [&](const Instruction &At, StringRef Reason) {
    if (!Fixed)
      Fixed = {&At, Reason};
  };
  const Instruction &Start = Kernel.front().front();

  // Another kernel never runs in this one's block, so its uses do not matter.
  Variable.removeDeadConstantUsers();
  SmallPtrSet<const Use *, 32> Own;
  bool CalleeMayUse = !Variable.hasLocalLinkage();
  for (Use *End : PointerTree(&Variable).Ends) {
    auto *User = dyn_cast<Instruction>(End->getUser());
    if (!User)
      Fix(Start, "its address is part of a constant");
    else if (User->getFunction() == &Kernel)
      Own.insert(End);
    else
      CalleeMayUse |= !isKernel(*User->getFunction());
  }

  OffsetReader Reader{Kernel.getDataLayout(),
                      FAM.getResult<LazyValueAnalysis>(Kernel),
                      FAM.getResult<ScalarEvolutionAnalysis>(Kernel)};
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Kernel);
  auto Add = [&](Instruction &I, Use &Pointer) {
    std::optional<int64_t> Width = widthAt(Pointer);
    if (!Width)
      return Fix(I, "its address is used for more than accesses");
    std::optional<OffsetSum> Whole = Reader.asItStands(Pointer, Variable);
    if (!Whole)
      return Fix(I, "this address is not the array's plus an index");
    ArrayAccess Access{
        &Pointer, *Width,
        timesRunCounted(*I.getParent(), Loops, Reader.Evolution)};
    if (std::optional<OffsetSum> Parts = Reader.takenApart(*Whole, I))
      Access.Forms.push_back(*Parts);
    Access.Forms.push_back(*Whole);
    if (any_of(Access.Forms, [&](const OffsetSum &Form) {
          return Form.range().within({0, Bytes - *Width});
        }))
      erase_if(Access.Forms, [](const OffsetSum &Form) {
        return !Form.range().within(Interval::ofType(AddressBits, true));
      });
    else
      Fix(I, "this access may lie outside it");
    Accesses.push_back(std::move(Access));
  };
  for (Instruction &I : instructions(Kernel)) {
    if (CalleeMayUse && isRealCall(I) && !cast<CallBase>(I).isInlineAsm())
      Fix(I, "a function that is called here may use it");
    if (mayUseFixedAddress(I))
      Fix(I, "this code may count on the addresses in LDS");
    for (Use &Operand : I.operands())
      if (Own.contains(&Operand))
        Add(I, Operand);
  }
}
