//===- Options.cpp - The command line of wavecc-profile -------------------===//

#include "tools/profile/Options.h"

#include "llvm/Support/CommandLine.h"

#include <unistd.h>

using namespace llvm;

namespace wavecc::profile {

namespace {

constexpr char DefaultPage[] = "wavecc-profile.html";

cl::OptionCategory Running("Running the program"), Showing("The report");

// wavecc-run judges the values of these.
cl::opt<std::string>
    Arch("arch", cl::value_desc("GPU"), cl::cat(Running),
         cl::desc("Such as gfx942 (default: the first that it has code for)"));
cl::opt<std::string>
    BoardName("board", cl::value_desc("NAME"), cl::cat(Running),
              cl::desc("The board to predict for, such as mi210"));
cl::opt<bool> OnlySamples(
    "only-samples", cl::cat(Running),
    cl::desc("Run only a sample of the blocks: quick, but results are wrong"));
cl::opt<unsigned> Effort("timing-effort", cl::value_desc("N"), cl::cat(Running),
                         cl::desc("Make the samples N times as large"));
cl::opt<unsigned> Threads("threads", cl::value_desc("N"), cl::cat(Running),
                          cl::desc("Host threads to use (default: all cores)"));
cl::opt<bool> NoChecks("no-checks", cl::cat(Running),
                       cl::desc("Switch the simulator's checks off"));
cl::opt<std::string> Json("json", cl::value_desc("FILE"), cl::cat(Running),
                          cl::desc("Keep the whole prediction, for --from"));

cl::opt<std::string> From("from", cl::value_desc("FILE"), cl::cat(Showing),
                          cl::desc("Show a saved prediction, and run nothing"));
cl::opt<std::string>
    Html("html", cl::ValueOptional, cl::value_desc("FILE"), cl::cat(Showing),
         cl::desc("Write a page too (default: wavecc-profile.html)"));
cl::opt<std::string>
    Output("output", cl::value_desc("FILE"), cl::cat(Showing),
           cl::desc("Write the text here, not after the program's output"));
cl::list<std::string>
    Kernels("kernel", cl::value_desc("TEXT"), cl::cat(Showing),
            cl::desc("Only kernels with this in their names; may be repeated"));
cl::opt<unsigned>
    Rows("rows", cl::value_desc("N"), cl::init(10), cl::cat(Showing),
         cl::desc("The most rows of a table; 0 for all (default: 10)"));
cl::opt<bool>
    Instructions("instructions", cl::cat(Showing),
                 cl::desc("List the costliest instructions rather than lines"));
cl::opt<bool> Counters(
    "counters", cl::cat(Showing),
    cl::desc("List each kernel's counters, by rocprofiler-compute's names"));

Command simulatorOptions() {
  Command Words;
  auto PassOn = [&](const cl::Option &Option, const Twine &Value) {
    if (Option.getNumOccurrences())
      Words.push_back(("--" + Option.ArgStr + "=" + Value).str());
  };
  PassOn(Arch, Arch);
  PassOn(BoardName, BoardName);
  PassOn(Effort, Twine(Effort.getValue()));
  PassOn(Threads, Twine(Threads.getValue()));
  for (const cl::opt<bool> *Flag : {&OnlySamples, &NoChecks})
    if (*Flag)
      Words.push_back(("--" + Flag->ArgStr).str());
  return Words;
}

} // namespace

void fail(const Twine &Message, int Status) {
  errs() << "wavecc-profile: error: " << Message << '\n';
  _exit(Status);
}

Options parseOptions(int Count, char **Arguments) {
  cl::HideUnrelatedOptions({&Running, &Showing});
  cl::SetVersionPrinter(
      [](raw_ostream &Out) { Out << "wavecc-profile " WAVECC_VERSION "\n"; });
  int End = endOfOptions(Count, Arguments);
  if (!cl::ParseCommandLineOptions(
          End, Arguments,
          "Predicts where a HIP or OpenCL program's kernels spend their time "
          "on "
          "an AMD GPU:\n\n"
          "  wavecc-profile [options] PROGRAM ARGS...\n"
          "  wavecc-profile [options] --from=FILE\n",
          &errs()))
    _exit(UsageStatus);
  for (const auto *Option : {&Json, &From, &Output})
    if (Option->getNumOccurrences() && (Option->empty() || *Option == "-"))
      fail("--" + Option->ArgStr + " needs a file name");

  Options Chosen = {
      {Arguments + End, Arguments + Count},
      simulatorOptions(),
      From,
      Json,
      Html,
      Output,
      {Kernels, Rows ? Rows.getValue() : SIZE_MAX, Instructions, Counters}};
  if (Html.getNumOccurrences() && Html.empty())
    Chosen.HtmlPath = DefaultPage;
  if (From.empty()) {
    if (Chosen.Program.empty())
      fail(
          "no program to run; usage: wavecc-profile [options] PROGRAM ARGS...");
    return Chosen;
  }
  if (!Chosen.Program.empty())
    fail("give either --from or a program, not both");
  if (!Json.empty() || !Chosen.ForSimulator.empty())
    fail("--from runs nothing, so " +
         (Json.empty() ? Chosen.ForSimulator.front() : "--json") +
         " does not apply");
  return Chosen;
}

} // namespace wavecc::profile
