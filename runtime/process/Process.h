//===- Process.h - The simulator as a guest in a program's process --------===//
//
// What each API's library needs of the process, and the device layer must not
// touch: the environment, standard error and the exit status.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_PROCESS_PROCESS_H
#define WAVECC_RUNTIME_PROCESS_PROCESS_H

#include "runtime/device/Platform.h"

namespace wavecc::process {

/// Set up from the environment, without devices, and never destroyed. A fault
/// on a device ends the process, so no call into it ever returns one.
device::Platform &platform();

/// Prints the report and ends the process with a failing status.
[[noreturn]] void stopRun(const sim::Fault &Cause);

/// Explains on standard error why a call is refused. \p Kind is for the trace.
void reportRefusal(const char *Kind, const std::string &Report);

} // namespace wavecc::process

#endif // WAVECC_RUNTIME_PROCESS_PROCESS_H
