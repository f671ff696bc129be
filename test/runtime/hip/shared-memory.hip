// Virtual memory management, and what processes share.
// RUN: %hipcc --offload-arch=gfx942 %s -o %t
// RUN: wavecc-run %t
// RUN: wavecc-run --check=all --trace=%t.trace %t

// RUN: not wavecc-run %t beyond 2>&1 | FileCheck %s --check-prefix=BEYOND
// BEYOND: error: global write of 4 bytes in unmapped memory
// BEYOND: nearest: 4096 bytes into the 8192-byte reservation at
// RUN: not wavecc-run %t unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// UNMAPPED: error: global write of 4 bytes in unmapped memory
// UNMAPPED: nearest: 0 bytes into the former 4096-byte mapping at
// RUN: not wavecc-run %t closed 2>&1 | FileCheck %s --check-prefix=CLOSED
// CLOSED: error: global write of 4 bytes in inaccessible memory
// CLOSED: note: device 0 has not been given access to this mapping
// RUN: not wavecc-run %t read-only 2>&1 | FileCheck %s --check-prefix=READ-ONLY
// READ-ONLY: error: global write of 4 bytes in read-only memory

#include <hip/hip_runtime.h>

#include "Expect.h"

#include <string_view>
#include <sys/wait.h>
#include <unistd.h>

constexpr size_t Page = 4096, PerPage = Page / sizeof(int);
constexpr hipMemLocation Gpu = {hipMemLocationTypeDevice, 0};

__global__ void count(int *Out, int First) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  Out[Index] = First + Index;
}

struct [[gnu::packed]] Unaligned {
  uint64_t Value;
};
__global__ void copyWord(Unaligned *To, const Unaligned *From) { *To = *From; }

int *reserve(size_t Bytes, size_t Alignment = 0, void *Hint = nullptr) {
  void *Base;
  OK(hipMemAddressReserve(&Base, Bytes, Alignment, Hint, 0));
  return static_cast<int *>(Base);
}

hipMemGenericAllocationHandle_t create(size_t Bytes) {
  hipMemAllocationProp Properties = {hipMemAllocationTypePinned,
                                     hipMemHandleTypePosixFileDescriptor, Gpu};
  hipMemGenericAllocationHandle_t Handle;
  OK(hipMemCreate(&Handle, Bytes, &Properties, 0));
  return Handle;
}

void allow(void *Base, size_t Bytes,
           hipMemAccessFlags Flags = hipMemAccessFlagsProtReadWrite) {
  hipMemAccessDesc Access{Gpu, Flags};
  OK(hipMemSetAccess(Base, Bytes, &Access, 1));
}

void mapNew(int *Base, size_t Bytes) {
  hipMemGenericAllocationHandle_t Handle = create(Bytes);
  OK(hipMemMap(Base, Bytes, 0, Handle, 0));
  OK(hipMemRelease(Handle));
}

size_t usedBytes() {
  size_t Free, Total;
  OK(hipMemGetInfo(&Free, &Total));
  return Total - Free;
}

/// As ggml's pool and PyTorch's segments do.
void grows() {
  constexpr size_t Reserved = size_t(32) << 30, Alignment = 1 << 30;
  int *Base = reserve(Reserved, Alignment);
  EQUAL(reinterpret_cast<size_t>(Base) % Alignment, 0);
  for (int Pages = 0; Pages < 3; ++Pages)
    mapNew(Base + Pages * PerPage, Page);
  EQUAL(usedBytes(), 3 * Page);
  int Values[3 * PerPage];
  EQUAL(hipMemcpy(Values, Base, Page, hipMemcpyDefault), hipErrorUnknown);
  allow(Base, 3 * Page);
  count<<<3 * PerPage / 256, 256>>>(Base, 1);
  copyWord<<<1, 1>>>(reinterpret_cast<Unaligned *>(Base),
                     reinterpret_cast<Unaligned *>(Base + PerPage - 1));
  OK(hipMemcpy(Values, Base, sizeof Values, hipMemcpyDefault));
  EQUAL(Values[0], PerPage);
  EQUAL(Values[1], PerPage + 1);
  EQUAL(Values[3 * PerPage - 1], 3 * PerPage);

  EQUAL(hipMemcpy(Values, Base + 1, sizeof Values, hipMemcpyDefault),
        hipErrorInvalidValue);
  EQUAL(hipMemcpy(Values, Base + 4 * PerPage, 4, hipMemcpyDefault),
        hipErrorInvalidValue);
  allow(Base + PerPage, Page, hipMemAccessFlagsProtRead);
  unsigned long long Flags;
  OK(hipMemGetAccess(&Flags, &Gpu, Base + PerPage + 1));
  EQUAL(Flags, hipMemAccessFlagsProtRead);
  EQUAL(hipMemset(Base, 0, 2 * Page), hipErrorUnknown);
  EQUAL(hipFree(Base), hipErrorInvalidValue);
  EQUAL(hipMemUnmap(Base, 4 * Page), hipErrorInvalidValue);
  EQUAL(hipMemAddressFree(Base, Reserved), hipErrorInvalidValue);
  OK(hipMemUnmap(Base, 3 * Page));
  EQUAL(usedBytes(), 0);
  OK(hipMemAddressFree(Base, Reserved));
  EXPECT(reserve(Page, 0, Base) == Base);
}

void aliases() {
  // Large enough for a memset to give ordinary pages back.
  constexpr size_t Bytes = 16 << 20;
  int *First = reserve(Bytes), *Second = reserve(Bytes);
  mapNew(First, Bytes);
  hipMemGenericAllocationHandle_t Retained, Imported;
  OK(hipMemRetainAllocationHandle(&Retained, First + 1));
  EQUAL(hipMemMap(First, Bytes, 0, Retained, 0), hipErrorInvalidValue);
  int File;
  OK(hipMemExportToShareableHandle(&File, Retained,
                                   hipMemHandleTypePosixFileDescriptor, 0));
  OK(hipMemRelease(Retained));
  EQUAL(hipMemRelease(Retained), hipErrorInvalidValue);
  OK(hipMemImportFromShareableHandle(&Imported, &File,
                                     hipMemHandleTypePosixFileDescriptor));
  OK(hipMemMap(Second, Bytes, 0, Imported, 0));
  allow(First, Bytes);
  allow(Second, Bytes);
  count<<<1, 64>>>(First, 10);
  EQUAL(fetch(Second + 5), 15);
  OK(hipMemset(Second, 0, Bytes));
  EQUAL(fetch(First + 5), 0);
}

struct Handles {
  hipIpcMemHandle_t Small, Neighbour;
  hipIpcEventHandle_t Written;
};

void openInChild(int Pipe) {
  Handles Given;
  EQUAL(read(Pipe, &Given, sizeof Given), sizeof Given);
  hipEvent_t Written;
  OK(hipIpcOpenEventHandle(&Written, Given.Written));
  OK(hipStreamWaitEvent(nullptr, Written));
  void *Small, *Neighbour;
  OK(hipIpcOpenMemHandle(&Small, Given.Small, hipIpcMemLazyEnablePeerAccess));
  OK(hipIpcOpenMemHandle(&Neighbour, Given.Neighbour,
                         hipIpcMemLazyEnablePeerAccess));
  count<<<1, 1>>>(static_cast<int *>(Neighbour),
                  fetch(static_cast<int *>(Small) + 1) + 100);
  OK(hipIpcCloseMemHandle(Neighbour));
  EQUAL(hipIpcCloseMemHandle(Neighbour), hipErrorInvalidValue);
}

void shareWithChild(int Pipe) {
  int *Small = deviceArray<int>(4), *Neighbour = deviceArray<int>(4);
  Handles Given;
  hipEvent_t Written;
  count<<<1, 4>>>(Small, 20);
  OK(hipIpcGetMemHandle(&Given.Small, Small + 2));
  OK(hipIpcGetMemHandle(&Given.Neighbour, Neighbour));
  OK(hipEventCreateWithFlags(&Written,
                             hipEventInterprocess | hipEventDisableTiming));
  OK(hipIpcGetEventHandle(&Given.Written, Written));
  OK(hipEventRecord(Written));
  void *Again;
  EQUAL(hipIpcOpenMemHandle(&Again, Given.Small, hipIpcMemLazyEnablePeerAccess),
        hipErrorInvalidContext);
  EQUAL(write(Pipe, &Given, sizeof Given), sizeof Given);
  int Status = -1;
  wait(&Status);
  EQUAL(Status, 0);
  EQUAL(fetch(Neighbour), 123);
  OK(hipFree(Small));
  EQUAL(fetch(Neighbour), 123);
  OK(hipFree(Neighbour));
}

void misuse(std::string_view How) {
  int *Base = reserve(2 * Page);
  mapNew(Base, Page);
  if (How != "closed")
    allow(Base, Page,
          How == "read-only" ? hipMemAccessFlagsProtRead
                             : hipMemAccessFlagsProtReadWrite);
  if (How == "unmapped")
    OK(hipMemUnmap(Base, Page));
  count<<<1, 1>>>(How == "beyond" ? Base + PerPage : Base, 0);
}

int main(int Words, char **Arguments) {
  if (Words > 1) {
    misuse(Arguments[1]);
    return hipDeviceSynchronize();
  }
  int Pipe[2];
  EQUAL(pipe(Pipe), 0);
  if (!fork()) {
    close(Pipe[1]);
    openInChild(Pipe[0]);
    return 0;
  }
  shareWithChild(Pipe[1]);
  grows();
  aliases();
}
