//===- Dependencies.cpp - One dependency file for all passes over a source ===//
//
// Clang lists only what the host pass reads, so a header that is included for
// the device alone never causes a rebuild. And for -M it tries to bundle lists
// that it has not written, and without a host pass it lists nothing. Where none
// of that matters, the file is Clang's byte for byte.
//===----------------------------------------------------------------------===//

#include "driver/jobs/Dependencies.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

constexpr StringLiteral ListTarget = "list";

std::string quoteForMake(StringRef File) {
  std::string Quoted;
  for (char C : File) {
    if (C == ' ' || C == '#')
      Quoted += '\\';
    if (C == '$')
      Quoted += '$';
    Quoted += C;
  }
  return Quoted;
}

/// A make rule, with lines broken where Clang breaks them.
std::string formatRule(ArrayRef<std::string> Targets,
                       ArrayRef<std::string> Files) {
  constexpr size_t Width = 75;
  std::string Rule = Targets.front();
  size_t Column = Rule.size();
  for (const std::string &Target : Targets.drop_front()) {
    bool Fits = Column + Target.size() + 2 <= Width;
    Rule += (Fits ? " " : " \\\n  ") + Target;
    Column = (Fits ? Column + 1 : 2) + Target.size();
  }
  Rule += ':';
  ++Column;
  for (const std::string &File : Files) {
    bool Fits = Column + File.size() + 3 <= Width;
    Rule += (Fits ? " " : " \\\n  ") + quoteForMake(File);
    Column = (Fits ? Column : 2) + File.size() + 1;
  }
  return Rule + '\n';
}

bool bundlesLists(const Job &Next) {
  return !Next.Frontend && is_contained(Next.Words, "-type=d");
}

void writeOwnList(Job &Next, DependencyRequest &Request, Scratch &Temporary) {
  Next.Frontend->remove({OPT_dependency_file, OPT_MT, OPT_MP});
  Next.DependencyFile = Temporary.newFile(".d");
  Request.Parts.push_back(Next.DependencyFile);
}

bool readsHip(const Job &J) { return J.Frontend && J.Frontend->readsHip(); }

/// Where Clang would have the host's pass over \p Source write its list.
std::string listPath(const ArgumentList &Line, StringRef Source) {
  for (const Argument &A : Line.all(OPT_Wp_COMMA))
    if (A.Values.size() == 2 && is_contained({"-MD", "-MMD"}, A.Values.front()))
      return A.Values.back();
  if (Line.has({OPT_MF}))
    return Line.value(OPT_MF).str();
  StringRef Output = Line.value(OPT_o);
  if (!Line.has({OPT_MD, OPT_MMD}))
    return Output.empty() ? "-" : Output.str();
  SmallString<128> Path(Output.empty() ? sys::path::filename(Source) : Output);
  sys::path::replace_extension(Path, "d");
  return std::string(Path);
}

/// For a source that has no host pass, lets the first target stand in.
void standInForHost(std::vector<Job> &Jobs, const ArgumentList &Line) {
  StringSet<> Listed;
  for (Job &Next : make_filter_range(Jobs, readsHip))
    if (Next.Frontend->has({OPT_dependency_file}))
      Listed.insert(Next.Frontend->source());
  for (Job &Next : make_filter_range(Jobs, readsHip)) {
    FrontendCall &Call = *Next.Frontend;
    if (!Call.has({OPT_MT}) || !Listed.insert(Call.source()).second)
      continue;
    std::string Path = listPath(Line, Call.source());
    Call.Arguments.push_back(
        {OPT_dependency_file, {"-dependency-file", Path}, {Path}});
  }
}

} // namespace

Command listFlags(StringRef Path) {
  return {"-dependency-file", Path.str(), "-MT", ListTarget.str()};
}

std::vector<std::string> readList(StringRef Path) {
  std::string Text = readFile(Path);
  std::vector<std::string> Files;
  std::string File;
  for (StringRef Rest = StringRef(Text).split(':').second; !Rest.empty();
       Rest = Rest.drop_front()) {
    if (Rest.starts_with("\\ ") || Rest.starts_with("\\#") ||
        Rest.starts_with("$$")) {
      Rest = Rest.drop_front();
      File += Rest.front();
    } else if (Rest.front() != ' ' && Rest.front() != '\n' &&
               !Rest.starts_with("\\\n")) {
      File += Rest.front();
    } else if (!File.empty()) {
      Files.push_back(std::exchange(File, ""));
    }
  }
  return Files;
}

Error writeList(StringRef Path, ArrayRef<std::string> Files) {
  return writeFile(Path, formatRule(ListTarget.str(), Files));
}

std::vector<DependencyRequest> redirectDependencies(std::vector<Job> &Jobs,
                                                    const ArgumentList &Line,
                                                    Scratch &Temporary) {
  standInForHost(Jobs, Line);
  std::vector<DependencyRequest> Requests;
  for (Job &Host : make_filter_range(Jobs, readsHip)) {
    FrontendCall &Call = *Host.Frontend;
    if (!Call.has({OPT_dependency_file}) || !Call.has({OPT_MT}))
      continue;
    DependencyRequest Request{Call.value(OPT_dependency_file).str()};
    for (const Argument &Target : Call.all(OPT_MT))
      Request.Targets.push_back(Target.Values.front());
    Request.Source = sys::path::remove_leading_dotslash(Call.source());
    Request.WantsPhonyTargets = Call.has({OPT_MP});
    for (const Job &Bundler : make_filter_range(Jobs, bundlesLists))
      if (is_contained(Bundler.Words, "-input=" + Request.Path))
        Request.Path = Bundler.output();
    writeOwnList(Host, Request, Temporary);

    for (Job &Device : make_filter_range(Jobs, readsHip)) {
      if (!Device.DependencyFile.empty() ||
          Device.Frontend->has({OPT_dependency_file}) ||
          Device.Frontend->source() != Call.source())
        continue;
      // HIP's own headers differ a little between the sides, to no effect.
      Device.Frontend->remove({OPT_sys_header_deps});
      writeOwnList(Device, Request, Temporary);
    }
    Requests.push_back(std::move(Request));
  }
  erase_if(Jobs, bundlesLists);
  return Requests;
}

Error writeDependencies(const DependencyRequest &Request) {
  if (!sys::fs::exists(Request.Parts.front()))
    return Error::success();
  std::vector<std::string> Files;
  StringSet<> Seen;
  for (const std::string &Part : Request.Parts)
    for (std::string &File : readList(Part))
      if (Seen.insert(File).second)
        Files.push_back(std::move(File));

  std::error_code Code;
  raw_fd_ostream Stream(Request.Path, Code);
  if (Code)
    return createFileError(Request.Path, Code);
  Stream << formatRule(Request.Targets, Files);
  for (const std::string &File : Files)
    if (Request.WantsPhonyTargets && File != Request.Source)
      Stream << quoteForMake(File) << ":\n";
  Stream.flush();
  Code = Stream.error();
  Stream.clear_error();
  return Code ? createFileError(Request.Path, Code) : Error::success();
}

} // namespace wavecc
