//===- OffloadBundle.h - Find the code objects in a HIP binary ------------===//

#ifndef WAVECC_SUPPORT_OFFLOADBUNDLE_H
#define WAVECC_SUPPORT_OFFLOADBUNDLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace wavecc {

/// The device code for one target: a code object, or bitcode with -fgpu-rdc.
struct BundleEntry {
  /// For example "gfx942" or "gfx90a:xnack-".
  std::string TargetId;
  std::string Contents;
};

/// The AMDGPU entries of one bundle, which is one translation unit's or one
/// device link's.
using OffloadBundle = std::vector<BundleEntry>;

/// Whether \p Data starts like a plain or a compressed bundle.
bool isOffloadBundle(llvm::StringRef Data);

/// Reads the plain or compressed bundle at the start of \p Data, and no byte
/// past its end. Sets \p HasOtherDevices if it leaves out an entry for a
/// device, such as SPIR-V.
llvm::Expected<OffloadBundle>
readOffloadBundle(llvm::StringRef Data, bool *HasOtherDevices = nullptr);

/// Every bundle in the contents of a file: a bundle as --genco writes it, or a
/// host object, executable or shared library. Other files hold none.
llvm::Expected<std::vector<OffloadBundle>>
findOffloadBundles(llvm::StringRef File);

/// "gfx90a" for "gfx90a:xnack-".
inline llvm::StringRef processorOf(llvm::StringRef TargetId) {
  return TargetId.split(':').first;
}

/// Whether code built for \p CodeId runs on \p DeviceId. A feature that either
/// leaves out matches both settings; a generic target matches its family.
bool targetIdMatches(llvm::StringRef CodeId, llvm::StringRef DeviceId);

/// The most specific entry that runs on \p DeviceId, or null.
const BundleEntry *selectEntry(llvm::ArrayRef<BundleEntry> Bundle,
                               llvm::StringRef DeviceId);

} // namespace wavecc

#endif // WAVECC_SUPPORT_OFFLOADBUNDLE_H
