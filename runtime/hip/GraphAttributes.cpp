//===- GraphAttributes.cpp - The attributes of kernel nodes ---------------===//

#include "runtime/hip/Graph.h"
#include "runtime/hip/Stream.h"

using namespace wavecc;
using namespace wavecc::hip;

namespace {

Node *findKernelNode(hipGraphNode_t Handle) {
  Node *Found = global<NodeTable>().find(Handle).get();
  return Found && std::holds_alternative<KernelLaunch>(Found->Work) ? Found
                                                                    : nullptr;
}

bool isValid(const KernelAttribute &Wanted) {
  if (Wanted.Id == hipLaunchAttributePriority)
    return Wanted.Value.priority >= GreatestPriority &&
           Wanted.Value.priority <= LeastPriority;
  if (Wanted.Id != hipLaunchAttributeAccessPolicyWindow)
    return Wanted.Id == hipLaunchAttributeCooperative;
  // No AMD GPU has room for a window.
  const hipAccessPolicyWindow &Window = Wanted.Value.accessPolicyWindow;
  return Window.hitRatio >= 0 && Window.hitRatio <= 1 && !Window.num_bytes &&
         Window.missProp != hipAccessPropertyPersisting;
}

/// The union has grown since HIP 6, so only its member in use is copied.
void copyValue(hipKernelNodeAttrID Id, const hipKernelNodeAttrValue &From,
               hipKernelNodeAttrValue &To) {
  std::memcpy(&To, &From,
              Id == hipLaunchAttributeAccessPolicyWindow
                  ? sizeof(hipAccessPolicyWindow)
                  : sizeof(int));
}

void setAttribute(Node &Target, const KernelAttribute &New) {
  Target.Attribute = New;
  if (New.Id == hipLaunchAttributeCooperative)
    std::get<KernelLaunch>(Target.Work).Cooperative = New.Value.cooperative;
}

} // namespace

extern "C" {

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t Handle,
                                          hipKernelNodeAttrID Id,
                                          const hipKernelNodeAttrValue *Value) {
  Node *Target = findKernelNode(Handle);
  if (!Target || !Value)
    return result(hipErrorInvalidValue);
  KernelAttribute New{Id};
  copyValue(Id, *Value, New.Value);
  if (!isValid(New))
    return result(hipErrorInvalidValue);
  setAttribute(*Target, New);
  return result(hipSuccess);
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t Handle,
                                          hipKernelNodeAttrID Id,
                                          hipKernelNodeAttrValue *Out) {
  Node *Found = findKernelNode(Handle);
  if (!Found || !Out)
    return result(hipErrorInvalidValue);
  KernelAttribute Own = Found->Attribute.value_or(KernelAttribute{Id});
  if (Own.Id != Id || !isValid(Own))
    return result(hipErrorInvalidValue);
  copyValue(Id, Own.Value, *Out);
  return result(hipSuccess);
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t From,
                                            hipGraphNode_t To) {
  Node *Source = findKernelNode(From), *Target = findKernelNode(To);
  if (!Source || !Target)
    return result(hipErrorInvalidValue);
  if (Target->Attribute &&
      (!Source->Attribute || Source->Attribute->Id != Target->Attribute->Id))
    return result(hipErrorInvalidContext);
  if (Source->Attribute)
    setAttribute(*Target, *Source->Attribute);
  return result(hipSuccess);
}

} // extern "C"
