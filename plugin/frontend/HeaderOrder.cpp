//===- HeaderOrder.cpp - Keep source order under the header cache ---------===//
//
// Clang's HIP header defines __cxa_pure_virtual and then __cxa_deleted_virtual
// in one extern "C" block. A precompiled header yields the members of such a
// block in the order of their names, which would change every object that keeps
// both: those compiled with -O0 or -fgpu-rdc. What is loaded first is emitted
// first.
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

struct EarlyLoader : ASTConsumer {
  void Initialize(ASTContext &Context) override {
    if (Context.getExternalSource())
      Context.getTranslationUnitDecl()->lookup(
          &Context.Idents.get("__cxa_pure_virtual"));
  }
};

struct HeaderOrder : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<EarlyLoader>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

FrontendPluginRegistry::Add<HeaderOrder>
    Plugin("wavecc-header-order", "emit precompiled functions in source order");

} // namespace
