//===- LaunchProfile.cpp - Read what -fwavecc-profile-generate recorded ---===//
//
//   wavecc-launch-profile 1
//   kernel _ZL5scalePfii in scale.hip
//     launches=9 graphs=0 threads=9216 block=256,1,1 grid=4,1,1 arg1=3 arg2=*
//   end
//
// A file is any number of such runs. Every release must read every version.
//===----------------------------------------------------------------------===//

#include "support/LaunchProfile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace wavecc;

namespace {

constexpr StringLiteral Heading = "wavecc-launch-profile";
constexpr unsigned NewestVersion = 1;
constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

/// A smaller launch leaves most of a GPU idle, and takes no less time.
constexpr double LeastThreads = 65536;
/// A guess at how often a graph runs, which the recorder does not see.
constexpr double RunsOfGraph = 100;

bool isBlank(char C) { return C == ' ' || C == '\t'; }

/// Removes the first word of \p Text, and the blanks after it.
StringRef takeWord(StringRef &Text) {
  const char *End = std::find_if(Text.begin(), Text.end(), isBlank);
  StringRef Word(Text.begin(), End - Text.begin());
  Text = {End, size_t(Text.end() - End)};
  while (!Text.empty() && isBlank(Text.front()))
    Text = Text.drop_front();
  return Word;
}

std::string asOneWord(StringRef Text) {
  std::string Word = Text.str();
  std::ranges::replace_if(Word, [](unsigned char C) { return C <= ' '; }, '_');
  return Word;
}

/// For a message, whatever bytes a damaged file holds.
std::string quoted(StringRef Text) {
  constexpr size_t MostShown = 40;
  if (Text.empty())
    return "nothing";
  std::string Shown = "'";
  raw_string_ostream Out(Shown);
  printEscapedString(Text.take_front(MostShown), Out);
  return Shown + (Text.size() > MostShown ? "...'" : "'");
}

bool readValue(StringRef Text, LaunchInput Input, LaunchCase *Into) {
  int64_t Value = 0;
  if (Text == "*")
    return true;
  if (Text.getAsInteger(10, Value))
    return false;
  if (Into)
    (*Into)[Input] = Value;
  return true;
}

bool readSides(StringRef Text, LaunchInput::Source Kind, LaunchCase *Into) {
  auto [X, Rest] = Text.split(',');
  auto [Y, Z] = Rest.split(',');
  return readValue(X, {Kind, 0}, Into) && readValue(Y, {Kind, 1}, Into) &&
         readValue(Z, {Kind, 2}, Into);
}

/// One of block=X,Y,Z, grid=X,Y,Z, argN=V and argN@OFFSET=V.
bool readInput(StringRef Word, LaunchCase *Into) {
  if (Word.consume_front("block="))
    return readSides(Word, LaunchInput::Block, Into);
  if (Word.consume_front("grid="))
    return readSides(Word, LaunchInput::Grid, Into);
  LaunchInput Input{LaunchInput::Argument, 0};
  return Word.consume_front("arg") && !Word.consumeInteger(10, Input.Index) &&
         (!Word.consume_front("@") || !Word.consumeInteger(10, Input.Offset)) &&
         Word.consume_front("=") && readValue(Word, Input, Into);
}

class Reader {
public:
  /// Without \p Wanted, it keeps nothing and checks everything.
  Reader(StringRef Source, const StringSet<> *Wanted)
      : Source(sourceNameInProfile(Source)), Wanted(Wanted) {}

  Error readFile(const std::string &Name);

  StringMap<KernelProfile> Kernels;

private:
  Error failure(const Twine &Cause) const {
    return createStringError(Path + ":" + Twine(LineNumber) + ": " + Cause);
  }
  Error damage(const Twine &Expected, StringRef Found) const {
    return failure("the profile is damaged: expected " + Expected +
                   ", and found " + quoted(Found));
  }
  Error truncation() const {
    return failure("the profile is cut short: the run that begins in line " +
                   Twine(RunStart) + " has no 'end'. Delete that run, or " +
                   "record the profile again");
  }
  Error readLine(StringRef Line);
  Error beginRun(StringRef Line);
  Error beginKernel(StringRef Rest);
  Error readCase(StringRef Line);
  void endRun();

  std::string Source;
  const StringSet<> *Wanted;

  StringRef Path;
  size_t LineNumber = 0, Runs = 0;
  /// The line of the heading, or zero between runs.
  size_t RunStart = 0;
  bool IsInKernel = false;
  /// Null in a kernel that is not wanted.
  KernelProfile *Current = nullptr;
  double WorkOfRun = 0;
  DenseMap<KernelProfile *, double> WorkInRun;
};

Error Reader::beginRun(StringRef Line) {
  StringRef Version = Line;
  if (takeWord(Version) != Heading)
    return Runs ? damage("'" + Heading + "'", Line)
                : failure("this is not a profile of -fwavecc-profile-generate, "
                          "which begins with '" +
                          Heading + "'");
  unsigned Number = 0;
  if (Version.getAsInteger(10, Number) || Number == 0)
    return damage("a version", Version);
  if (Number > NewestVersion)
    return failure("the profile has version " + Version +
                   ", and this wavecc reads up to version " +
                   Twine(NewestVersion) +
                   ". Update wavecc, or record the profile again");
  RunStart = LineNumber;
  ++Runs;
  return Error::success();
}

Error Reader::beginKernel(StringRef Rest) {
  StringRef Whole = Rest, Name = takeWord(Rest), File;
  bool IsStatic = !Rest.empty();
  if (IsStatic && takeWord(Rest) == "in")
    File = takeWord(Rest);
  if (Name.empty() || !Rest.empty() || (IsStatic && File.empty()))
    return damage("'NAME' or 'NAME in FILE' after 'kernel'", Whole);
  bool IsWanted =
      Wanted && (!IsStatic || File == Source) && Wanted->contains(Name);
  Current = IsWanted ? &Kernels[Name] : nullptr;
  IsInKernel = true;
  return Error::success();
}

Error Reader::readCase(StringRef Line) {
  uint64_t Launches = 0, Graphs = 0, Threads = 0;
  for (auto [Key, Count] : {std::pair{StringRef("launches="), &Launches},
                            {"graphs=", &Graphs},
                            {"threads=", &Threads}}) {
    StringRef Word = takeWord(Line), Number = Word;
    if (!Number.consume_front(Key) || Number.getAsInteger(10, *Count))
      return damage("'" + Key + "COUNT'", Word);
  }
  double Work = std::max(double(Threads), LeastThreads * Launches);
  if (Launches)
    Work *= 1 + (RunsOfGraph - 1) * Graphs / Launches;
  WorkOfRun += Work;
  if (Wanted && !Current)
    return Error::success();

  LaunchCase Case;
  while (!Line.empty())
    if (StringRef Word = takeWord(Line);
        !readInput(Word, Current ? &Case : nullptr))
      return damage("'block=X,Y,Z', 'grid=X,Y,Z' or 'argN=VALUE'", Word);
  if (Current && Work > 0) {
    Current->Cases[std::move(Case)] += Work;
    WorkInRun[Current] += Work;
  }
  return Error::success();
}

/// A share is of one run, so that another program's runs make no kernel cold.
void Reader::endRun() {
  for (auto [Kernel, Work] : WorkInRun)
    Kernel->Share = std::max(Kernel->Share, Work / WorkOfRun);
  WorkInRun.clear();
  WorkOfRun = 0;
  RunStart = 0;
  IsInKernel = false;
}

Error Reader::readLine(StringRef Line) {
  // Joined files keep their marks, and one may lack its last newline.
  Line.consume_front(ByteOrderMark);
  Line = Line.trim();
  if (Line.empty() || Line.front() == '#')
    return Error::success();
  if (!RunStart)
    return beginRun(Line);
  if (Line.consume_front("end")) {
    endRun();
    return readLine(Line);
  }
  StringRef Rest = Line, First = takeWord(Rest);
  if (First == "kernel")
    return beginKernel(Rest);
  if (First == Heading)
    return truncation();
  if (!IsInKernel || !First.starts_with("launches"))
    return damage(IsInKernel ? "'kernel', 'launches=COUNT' or 'end'"
                             : "'kernel' or 'end'",
                  Line);
  return readCase(Line);
}

Error Reader::readFile(const std::string &Name) {
  auto Unreadable = [&](const Twine &Cause) {
    return createStringError("cannot read the profile '" + Name +
                             "': " + Cause);
  };
  // Each target's compile reads it again, which a pipe would not allow.
  if (sys::fs::exists(Name) && !sys::fs::is_regular_file(Name))
    return Unreadable("it is not a regular file");
  auto File = MemoryBuffer::getFile(Name, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return Unreadable(File.getError().message());
  StringRef Text = (*File)->getBuffer();
  std::string Converted;
  if (ArrayRef<char> Bytes(Text.data(), Text.size());
      hasUTF16ByteOrderMark(Bytes) &&
      convertUTF16ToUTF8String(Bytes, Converted))
    Text = Converted;

  Path = Name;
  LineNumber = Runs = 0;
  while (!Text.empty()) {
    auto [Line, Rest] = Text.split('\n');
    ++LineNumber;
    bool IsCut = RunStart && Line.size() == Text.size();
    if (Error E = readLine(Line)) {
      if (!IsCut)
        return E;
      consumeError(std::move(E));
      return RunStart ? truncation() : damage("'end'", Line);
    }
    Text = Rest;
  }
  if (RunStart)
    return truncation();
  return Runs ? Error::success() : Unreadable("it is empty");
}

} // namespace

std::string wavecc::kernelNameInProfile(StringRef Symbol) {
  return asOneWord(Symbol.split(".intern.").first);
}

std::string wavecc::sourceNameInProfile(StringRef Path) {
  return Path.empty() ? "-" : asOneWord(sys::path::filename(Path));
}

Expected<StringMap<KernelProfile>>
wavecc::readLaunchProfiles(ArrayRef<std::string> Paths, StringRef Source,
                           const StringSet<> &Kernels) {
  Reader All(Source, &Kernels);
  for (const std::string &Path : Paths)
    if (Error E = All.readFile(Path))
      return E;
  return std::move(All.Kernels);
}

Error wavecc::checkLaunchProfile(const std::string &Path) {
  return Reader("", nullptr).readFile(Path);
}
