//===- NameExpressions.cpp - From `kernel<float>` to a symbol -------------===//
//
// Only the compiler knows what an expression names, so the source gains
//
//   static __device__ const void *const __wavecc_names[] = {&kernel<float>};
//
// In bitcode the table's entries are the symbols themselves. In a code object
// each has a relocation, to a symbol or to its address.
//===----------------------------------------------------------------------===//

#include "driver/rtc/NameExpressions.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ELFObjectFile.h"

#include <map>

using namespace llvm;

namespace wavecc::rtc {
namespace {

constexpr StringLiteral TableName = "__wavecc_names";

Error missingTable() {
  return createStringError("with these options, the code does not show what "
                           "its name expressions stand for");
}

Expected<std::vector<std::string>> readFromBitcode(MemoryBufferRef Code) {
  LLVMContext Context;
  auto Unit = getLazyBitcodeModule(Code, Context);
  if (!Unit)
    return Unit.takeError();
  const GlobalVariable *Table = (*Unit)->getNamedGlobal(TableName);
  if (!Table || !Table->hasInitializer())
    return missingTable();
  std::vector<std::string> Names;
  for (const Value *Entry : Table->getInitializer()->operand_values())
    Names.push_back(Entry->stripPointerCasts()->getName().str());
  return Names;
}

Expected<std::vector<std::string>> readFromCodeObject(MemoryBufferRef Code) {
  auto Object = object::ELF64LEObjectFile::create(Code);
  if (!Object)
    return Object.takeError();
  auto NameOf = [](const object::SymbolRef &Symbol) {
    return expectedToOptional(Symbol.getName()).value_or("");
  };

  std::vector<std::string> Names;
  uint64_t Table = 0;
  std::map<uint64_t, StringRef> SymbolAt;
  for (object::ELFSymbolRef Symbol : Object->symbols()) {
    if (!is_contained({ELF::STT_FUNC, ELF::STT_OBJECT}, Symbol.getELFType()))
      continue;
    uint64_t Address = expectedToOptional(Symbol.getAddress()).value_or(0);
    // Global symbols come last, so they win over a local alias.
    SymbolAt[Address] = NameOf(Symbol);
    if (NameOf(Symbol) == TableName) {
      Table = Address;
      Names.resize(Symbol.getSize() / sizeof(uint64_t));
    }
  }
  if (Names.empty())
    return missingTable();

  for (const object::SectionRef &Section : Object->sections()) {
    for (object::ELFRelocationRef Entry : Section.relocations()) {
      uint64_t Index = (Entry.getOffset() - Table) / sizeof(uint64_t);
      if (Index >= Names.size())
        continue;
      if (Entry.getType() == ELF::R_AMDGPU_RELATIVE64)
        Names[Index] =
            SymbolAt[expectedToOptional(Entry.getAddend()).value_or(0)];
      else if (Entry.getSymbol() != Object->symbol_end())
        Names[Index] = NameOf(*Entry.getSymbol());
    }
  }
  return Names;
}

} // namespace

StringRef bareExpression(StringRef Expression) {
  Expression = Expression.trim();
  Expression.consume_front("&");
  return Expression.ltrim();
}

std::string declareNames(ArrayRef<std::string> Expressions,
                         bool IsRelocatable) {
  if (Expressions.empty())
    return "";
  // A cast, which chooses among overloads, is an address already.
  std::string Addresses;
  for (StringRef Expression : Expressions) {
    bool IsCast = Expression.ends_with(")") || Expression.starts_with("(");
    Addresses += ((IsCast ? "(const void *)(" : "(const void *)&(") +
                  Expression + "),\n")
                     .str();
  }
  std::string Text = "\n\n#pragma clang diagnostic ignored \"-Weverything\"\n";
  // A use by the host makes Clang export a static variable. In relocatable
  // code, it would also rename it, and leave the earlier uses undefined.
  if (!IsRelocatable)
    Text += "static const void *const __wavecc_host_uses[] = {\n"
            "#line 1 \"name expressions\"\n" +
            Addresses + "};\n";
  return (Text + "static __attribute__((device, used)) const void *const " +
          TableName + "[] __asm__(\"" + TableName + "\") = {\n" +
          "#line 1 \"name expressions\"\n" + Addresses + "};\n")
      .str();
}

Expected<std::vector<std::string>> readLoweredNames(StringRef Code) {
  MemoryBufferRef Buffer(Code, "");
  if (Code.starts_with(ELF::ElfMagic))
    return readFromCodeObject(Buffer);
  return readFromBitcode(Buffer);
}

} // namespace wavecc::rtc
