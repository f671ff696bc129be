//===- Hostcall.cpp - Serve a running kernel's requests to the host -------===//

#include "runtime/hostcall/Hostcall.h"
#include "runtime/hostcall/Printf.h"
#include "runtime/machine/Fault.h"

#include "llvm/ADT/bit.h"

using namespace llvm;

namespace wavecc::hostcall {
namespace {

/// More than the waves that can be resident, as each holds at most one packet.
constexpr uint64_t PacketCount = 1 << 14;
constexpr uint64_t HeapStateBytes = 128 << 10;
/// The device's allocator finds a block's slab by rounding the address down,
/// and knows a large block by its page alignment.
constexpr uint64_t SlabBytes = 2 << 20;
constexpr uint64_t PageBytes = 4096;

enum ServiceId : uint32_t { PrintfService = 2, MemoryService = 3 };

struct PacketHeader {
  uint64_t Next;
  uint64_t ActiveLanes;
  uint32_t Service;
  std::atomic<uint32_t> Waiting;
};

/// The first word of each piece of a message.
struct MessageDescriptor {
  uint64_t Begins : 1, Ends : 1, Reserved : 3, Words : 3, Id : 56;
};

struct Signal {
  uint64_t Kind;
  uint64_t Value;
  /// The device raises an interrupt only if this is set.
  uint64_t *Mailbox;
  uint32_t Event;
};

Error badRequest(const Twine &Report) {
  return make_error<sim::Fault>(sim::FaultKind::BadAccess, Report.str());
}

} // namespace

/// The device library fixes the fields up to IndexMask. A stack entry is a
/// packet's index with a tag above it, and zero ends a stack.
struct Server::Buffer {
  PacketHeader *HeaderArray;
  void *PayloadArray;
  Signal *DoorbellHandle;
  uint64_t FreeStack;
  std::atomic<uint64_t> ReadyStack;
  uint64_t IndexMask;

  alignas(64) Signal Doorbell;
  alignas(64) uint64_t Mailbox;
  PacketHeader Headers[PacketCount];
  Slot Payloads[PacketCount][64];
};

void *Server::packetBuffer() {
  std::lock_guard Guard(Lock);
  if (Packets)
    return Packets;
  Packets = static_cast<Buffer *>(
      Memory.allocate(sizeof(Buffer), sim::MemoryKind::Runtime));
  if (!Packets)
    return nullptr;
  Packets->HeaderArray = Packets->Headers;
  Packets->PayloadArray = Packets->Payloads;
  Packets->DoorbellHandle = &Packets->Doorbell;
  Packets->IndexMask = PacketCount - 1;
  Packets->Doorbell.Mailbox = &Packets->Mailbox;
  Packets->FreeStack = 1;
  for (uint64_t Index = 1; Index + 1 < PacketCount; ++Index)
    Packets->Headers[Index].Next = Index + 1;
  return Packets;
}

void *Server::heap() {
  std::lock_guard Guard(Lock);
  // All zero is an empty heap, which asks the host for each slab.
  if (!HeapState)
    HeapState = Memory.allocate(HeapStateBytes, sim::MemoryKind::Runtime);
  return HeapState;
}

Error Server::serve() {
  std::lock_guard Guard(Lock);
  if (!Packets)
    return Error::success();
  for (uint64_t Entry = Packets->ReadyStack.exchange(0); Entry;) {
    uint64_t Index = Entry % PacketCount;
    PacketHeader &Header = Packets->Headers[Index];
    Entry = Header.Next;
    if (Header.Service != PrintfService && Header.Service != MemoryService)
      return make_error<sim::Fault>(sim::FaultKind::Unsupported,
                                    "unsupported hostcall service " +
                                        std::to_string(Header.Service));
    for (uint64_t Lanes = Header.ActiveLanes; Lanes; Lanes &= Lanes - 1) {
      Slot &Request = Packets->Payloads[Index][countr_zero(Lanes)];
      if (Error Cause = Header.Service == PrintfService
                            ? continueMessage(Request)
                            : manageMemory(Request))
        return Cause;
    }
    Header.Waiting = 0;
  }
  return Error::success();
}

Error Server::continueMessage(Slot &Request) {
  auto Piece = bit_cast<MessageDescriptor>(Request[0]);
  if (Piece.Begins) {
    Piece.Begins = false;
    Piece.Id = NextMessage;
    OpenMessages.try_emplace(NextMessage++);
    Request[0] = bit_cast<uint64_t>(Piece);
  }
  auto Message = OpenMessages.find(Piece.Id);
  if (Message == OpenMessages.end())
    return badRequest("device printf continues a message that it never began");
  Message->second.append(reinterpret_cast<const char *>(&Request[1]),
                         Piece.Words * sizeof(uint64_t));
  if (Piece.Ends) {
    Request[0] = printMessage(Message->second);
    OpenMessages.erase(Message);
  }
  return Error::success();
}

Error Server::manageMemory(Slot &Request) {
  if (auto *Block = reinterpret_cast<void *>(Request[0])) {
    if (!HeapBlocks.erase(Block))
      return badRequest("device free of 0x" + Twine::utohexstr(Request[0]) +
                        ", which is not a live block from device malloc");
    Memory.release(Block);
    return Error::success();
  }
  uint64_t Size = Request[1];
  if (!Size || Size > LargestBlock)
    return Error::success();
  void *Block = Memory.allocate(Size, sim::MemoryKind::Runtime,
                                Size == SlabBytes ? SlabBytes : PageBytes);
  if (Block)
    HeapBlocks.insert(Block);
  Request[0] = reinterpret_cast<uint64_t>(Block);
  return Error::success();
}

} // namespace wavecc::hostcall
