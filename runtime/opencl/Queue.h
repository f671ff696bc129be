//===- Queue.h - Command queues, and the events of their commands ---------===//
//
// A command is *placed* when it goes to the device's queue, which then orders
// it against all others. Only a user event can hold that up: a command that
// depends on one is *held* until the program has set it.
//===----------------------------------------------------------------------===//

#ifndef WAVECC_RUNTIME_OPENCL_QUEUE_H
#define WAVECC_RUNTIME_OPENCL_QUEUE_H

#include "runtime/opencl/Platform.h"

#include <deque>

namespace wavecc::opencl {

inline constexpr cl_command_queue_properties QueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

class Event;
using EventRef = std::shared_ptr<Event>;

class CommandQueue
    : public ObjectOf<cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
  CommandQueue(ContextRef Owner, const Device &RunsOn,
               cl_command_queue_properties Properties);

  /// Waits for every command that it has now.
  void finish();
  bool isInOrder() const {
    return !(Properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  }

  const ContextRef Owner;
  const Device &RunsOn;
  const cl_command_queue_properties Properties;

private:
  friend class Event;

  const device::Queue Commands;
  /// Oldest first.
  std::deque<EventRef> Held;
};

using QueueRef = std::shared_ptr<CommandQueue>;

/// Gives the device's queue what a command does. It is called at most once, and
/// is kept, with all that it has captured, until the command has ended.
using Work = std::function<void(const device::Queue &)>;

/// The last three parameters of a clEnqueue… function.
struct EventParameters {
  cl_uint Count = 0;
  const cl_event *WaitList = nullptr;
  cl_event *Out = nullptr;
};

/// Ends an entry point that has checked its other arguments. \p Run may be
/// null.
cl_int enqueue(const QueueRef &Queue, cl_command_type Type,
               const EventParameters &Events, Work Run, bool Blocks = false);

/// All members may be called from any thread.
class Event : public ObjectOf<cl_event, CL_INVALID_EVENT>,
              public std::enable_shared_from_this<Event> {
public:
  struct Callback {
    /// It is called once the status is this or later.
    cl_int Trigger;
    void(CL_CALLBACK *Function)(cl_event, cl_int, void *);
    void *UserData;
  };

  /// A user event.
  explicit Event(ContextRef Owner);
  Event(QueueRef Queue, cl_command_type Type, std::vector<EventRef> WaitList,
        Work Run);

  /// Puts a command in its queue.
  void submit();
  /// Ends a user event. Returns false if it has been ended before.
  bool resolve(cl_int Outcome);

  /// If it has ended, the host is taken to know.
  cl_int status() const;
  /// Returns the final status.
  cl_int wait() const;
  /// In nanoseconds: when it got the status \p Reached, which it must have.
  cl_ulong timeOf(cl_int Reached) const { return Times[Reached]; }
  void addCallback(const Callback &New);

  const ContextRef Owner;
  /// Null for a user event.
  const QueueRef Queue;
  const cl_command_type Type;

private:
  bool followsWholeQueue() const;
  void holdBehind(Event &Earlier);
  void place();
  void placeFollowers();
  void advance(cl_int Reached);

  std::vector<EventRef> WaitList;
  Work Run;
  cl_int Status;
  /// By status.
  std::array<cl_ulong, CL_QUEUED + 1> Times = {};
  std::vector<Callback> Callbacks;

  /// Just behind the command in the device's queue.
  device::Event End;
  /// For a user event, whether it has been set.
  bool IsPlaced = false;
  /// Known once it is placed.
  bool Fails = false;
  /// How many events that are not placed it depends on.
  size_t Blockers = 0;
  /// The commands that count it among those.
  std::vector<EventRef> Followers;
};

/// Fails with \p Invalid if one of \p Handles is no event. They must all belong
/// to \p Owner, or if that is null to one context.
cl_int findEvents(llvm::ArrayRef<cl_event> Handles, const Context *Owner,
                  cl_int Invalid, std::vector<EventRef> &Found);

} // namespace wavecc::opencl

#endif // WAVECC_RUNTIME_OPENCL_QUEUE_H
