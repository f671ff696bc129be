//===- Kernel.h - Kernel objects, and their arguments ---------------------===//

#ifndef WAVECC_RUNTIME_OPENCL_KERNEL_H
#define WAVECC_RUNTIME_OPENCL_KERNEL_H

#include "runtime/opencl/Program.h"
#include "support/KernelDeclaration.h"

namespace wavecc::opencl {

struct ArgumentValue {
  /// As the kernel gets it, but for local memory a size.
  llvm::SmallVector<uint8_t, sizeof(void *)> Bytes;
  /// What those point to. An argument does not keep it alive, but a launch
  /// does.
  std::optional<std::weak_ptr<Object>> Target;

  template <typename T> void assign(const T &Value) {
    const auto *Start = reinterpret_cast<const uint8_t *>(&Value);
    Bytes.assign(Start, Start + sizeof(T));
  }
};

class Kernel : public ObjectOf<cl_kernel, CL_INVALID_KERNEL> {
public:
  using CodeByDevice =
      std::vector<std::pair<const Device *, loader::KernelRef>>;

  /// \p Owner must have counted it among its kernels.
  Kernel(ProgramRef Owner, CodeByDevice Code, KernelDeclaration Declared);
  ~Kernel() override;

  /// Null if the program has no executable for that device.
  loader::KernelRef codeFor(const Device &Gpu) const;
  /// For what is the same on all devices.
  const loader::Kernel &anyCode() const { return *Code.front().second; }

  /// Lays the arguments out for \p Work's kernel. One that is not set is zero.
  void packArguments(device::Launch &Work) const;

  const ProgramRef Owner;
  const CodeByDevice Code;
  const KernelDeclaration Declared;
  /// One for each parameter. Those come first among the code's arguments.
  std::vector<std::optional<ArgumentValue>> Arguments;
};

using KernelRef = std::shared_ptr<Kernel>;

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_KERNEL_H
