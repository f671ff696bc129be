//===- Program.h - Programs, and what has been built of them --------------===//

#ifndef WAVECC_RUNTIME_OPENCL_PROGRAM_H
#define WAVECC_RUNTIME_OPENCL_PROGRAM_H

#include "runtime/opencl/Compiler.h"
#include "runtime/opencl/Platform.h"

namespace wavecc::opencl {

struct DeviceBuild {
  const Device *For;
  cl_build_status Status = CL_BUILD_NONE;
  std::string Options, Log;
  Binary Code;
  /// Null unless an executable has been built.
  loader::ModuleRef Loaded;
};

struct Program : ObjectOf<cl_program, CL_INVALID_PROGRAM> {
  enum class Origin { Source, Binary, Link };

  Program(ContextRef Owner, Origin MadeFrom,
          llvm::ArrayRef<const Device *> Devices, std::string Source = "");

  /// Null unless the program is for that device.
  DeviceBuild *findBuild(cl_device_id Handle);
  /// Of the first executable. Nothing if there is none.
  std::optional<std::vector<std::string>> kernelNames() const;

  const ContextRef Owner;
  const Origin MadeFrom;
  const std::string Source;

  /// Guards the rest, and is not held while the compiler runs.
  std::mutex Lock;
  /// Its size never changes.
  std::vector<DeviceBuild> Builds;
  /// While there are kernels, it cannot be built again.
  unsigned AttachedKernels = 0;
};

using ProgramRef = std::shared_ptr<Program>;

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_PROGRAM_H
