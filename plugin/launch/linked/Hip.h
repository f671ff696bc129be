//===- Hip.h - The part of HIP's ABI that the linked code uses ------------===//
//
// Declared here, because the bitcode serves whichever ROCm the user has.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_PLUGIN_LAUNCH_LINKED_HIP_H
#define WAVECC_PLUGIN_LAUNCH_LINKED_HIP_H

#include "plugin/launch/linked/Tables.h"

namespace wavecc::linked {

/// hipKernelNodeParams.
struct KernelNode {
  Dim3 Block;
  void **Extra;
  const void *Handle;
  Dim3 Grid;
  void **Arguments;
  unsigned DynamicLds;
};

/// hipGraphNodeParams, as it is for a kernel.
struct AnyNode {
  static constexpr int KernelType = 0;
  int Type, Reserved[3];
  KernelNode Kernel;
  char Rest[240 - sizeof(KernelNode)];
};

/// hipLaunchConfig_t.
struct LaunchConfig {
  Dim3 Grid, Block;
  size_t DynamicLds;
  void *Stream;
  void *Attributes;
  unsigned AttributeCount;
};

/// The start of hipFuncAttributes, and room for the rest.
struct FunctionAttributes {
  int BinaryVersion, CacheMode;
  size_t ConstantBytes, ScratchBytes;
  int MaxDynamicLds, MaxThreads;
  size_t Rest[16];
};

// Each returns zero for success. Streams, events and graphs are `void *`.
extern "C" {
using LaunchFunction = int(const void *Handle, Dim3 Grid, Dim3 Block,
                           void **Arguments, size_t DynamicLds, void *Stream);
LaunchFunction hipLaunchKernel, hipLaunchKernel_spt;
using CooperativeFunction = int(const void *Handle, Dim3 Grid, Dim3 Block,
                                void **Arguments, unsigned DynamicLds,
                                void *Stream);
CooperativeFunction hipLaunchCooperativeKernel, hipLaunchCooperativeKernel_spt;
int hipExtLaunchKernel(const void *Handle, Dim3 Grid, Dim3 Block,
                       void **Arguments, size_t DynamicLds, void *Stream,
                       void *Start, void *Stop, int Flags);
int hipLaunchKernelExC(const LaunchConfig *Config, const void *Handle,
                       void **Arguments);

int hipStreamIsCapturing(void *Stream, int *Status);
int hipStreamIsCapturing_spt(void *Stream, int *Status);

const char *hipKernelNameRefByPtr(const void *Handle, void *Stream);
int hipFuncGetAttributes(FunctionAttributes *Out, const void *Handle);
int hipFuncSetAttribute(const void *Handle, int Attribute, int Value);
int hipOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks,
                                                 const void *Handle,
                                                 int Threads,
                                                 size_t DynamicLds);

int hipGraphAddKernelNode(void **Node, void *Graph, void *const *Dependencies,
                          size_t Count, const KernelNode *Work);
int hipGraphAddNode(void **Node, void *Graph, void *const *Dependencies,
                    size_t Count, AnyNode *Work);
int hipGraphNodeSetParams(void *Node, AnyNode *Work);
int hipGraphExecNodeSetParams(void *Executable, void *Node, AnyNode *Work);
int hipGraphKernelNodeGetParams(void *Node, KernelNode *Work);
int hipGraphKernelNodeSetParams(void *Node, const KernelNode *Work);
int hipGraphExecKernelNodeSetParams(void *Executable, void *Node,
                                    const KernelNode *Work);
}

} // namespace wavecc::linked

#endif // WAVECC_PLUGIN_LAUNCH_LINKED_HIP_H
