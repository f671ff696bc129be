//===- Compiler.h - OpenCL's three kinds of build, done by wavecc ---------===//

#ifndef WAVECC_RUNTIME_OPENCL_COMPILER_H
#define WAVECC_RUNTIME_OPENCL_COMPILER_H

#include "runtime/opencl/Api.h"
#include "support/compile/Compiler.h"

#include "llvm/Support/Error.h"

namespace wavecc::opencl {

/// What a program holds for a device.
struct Binary {
  cl_program_binary_type Type = CL_PROGRAM_BINARY_TYPE_NONE;
  /// An executable is one code object. The others are modules of bitcode.
  std::vector<std::string> Parts;

  bool isExecutable() const {
    return Type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
  bool isLinkable() const { return !Parts.empty() && !isExecutable(); }

  /// For CL_PROGRAM_BINARIES.
  std::string serialise() const;
  /// Refuses what ROCm would, and what is for another GPU.
  static llvm::Expected<Binary> parse(llvm::StringRef Bytes);
};

struct BuildResult {
  /// Without a type if the build failed.
  Binary Made;
  std::string Log;
  /// It failed because of its options.
  bool HasBadOptions = false;
};

BuildResult buildSource(llvm::StringRef Source, llvm::StringRef Options);
BuildResult compileSource(llvm::StringRef Source, llvm::StringRef Options,
                          std::vector<compile::File> Headers);
/// Makes an executable of \p Given, unless it is one.
BuildResult buildBinary(const Binary &Given, llvm::StringRef Options);
BuildResult linkModules(std::vector<std::string> Modules,
                        llvm::StringRef Options);

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_COMPILER_H
