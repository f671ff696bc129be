//===- Execute.h - Run a launch on the machine, and record it -------------===//

#ifndef WAVECC_RUNTIME_API_EXECUTE_H
#define WAVECC_RUNTIME_API_EXECUTE_H

#include "runtime/api/Operation.h"
#include "runtime/machine/Fault.h"
#include "support/LaunchTrace.h"

namespace wavecc::api {

/// Prints \p Report and ends the process with a failing status.
[[noreturn]] void stopRun(sim::FaultKind Kind, const std::string &Report);

/// Whether wavecc-run was given --trace or --dump-launch.
bool isRecordingBuffers();

/// Appends to the trace, if there is one.
void trace(const TraceRecord &Record);

/// Calls \p Run, and records what it did to the program's buffers.
void runRecorded(const KernelLaunch &Work, llvm::function_ref<void()> Run);

} // namespace wavecc::api

#endif // WAVECC_RUNTIME_API_EXECUTE_H
