//===- Prefix.cpp - The library headers that a source begins with ---------===//
//
//   #include <vector>              <- in the prefix
//   #include "kernels.h"           <- followed, past its guard and its macros,
//     #include <hip/hip_runtime.h> <- so this is in the prefix too
//     struct Particle;             <- the end: what follows could depend on it
//   #include <map>
//
// The source is later compiled unchanged, on top of the precompiled prefix, and
// include guards skip what is already there. So only headers that are safe to
// include twice belong. Whatever the scanner does not understand ends the
// prefix, which costs time and nothing else.
//===----------------------------------------------------------------------===//

#include "driver/cache/Prefix.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace clang::options;

namespace wavecc {
namespace {

/// C and POSIX promise that these can be included any number of times.
constexpr StringLiteral RepeatableHeaders[] = {
    "assert.h",       "ctype.h",    "dirent.h",   "dlfcn.h",     "errno.h",
    "fcntl.h",        "fenv.h",     "float.h",    "getopt.h",    "inttypes.h",
    "libgen.h",       "limits.h",   "locale.h",   "malloc.h",    "math.h",
    "memory.h",       "omp.h",      "pthread.h",  "sched.h",     "setjmp.h",
    "signal.h",       "stdarg.h",   "stdbool.h",  "stddef.h",    "stdint.h",
    "stdio.h",        "stdlib.h",   "string.h",   "strings.h",   "sys/mman.h",
    "sys/resource.h", "sys/stat.h", "sys/time.h", "sys/types.h", "sys/wait.h",
    "time.h",         "unistd.h",   "wchar.h",    "wctype.h",
};

bool isSdkHeader(StringRef Name) {
  return is_contained({"hip", "hipcub", "rocprim", "thrust"},
                      Name.split('/').first);
}

bool isIdentifierCharacter(char C) { return isAlnum(C) || C == '_'; }

StringRef takeIdentifier(StringRef &Text) {
  Text = Text.ltrim(" \t");
  StringRef Word = Text.take_while(isIdentifierCharacter);
  Text = Text.drop_front(Word.size()).ltrim(" \t");
  return Word;
}

/// Reads the directives at the start of a file.
class DirectiveReader {
public:
  explicit DirectiveReader(StringRef Text) : Rest(Text) {
    Rest.consume_front("\xEF\xBB\xBF");
  }

  /// The next directive without its # and comments. Empty at anything else.
  std::string next() {
    while (!Rest.empty()) {
      std::optional<std::string> Line = takeLine();
      StringRef Text = Line ? StringRef(*Line).trim() : "?";
      if (Text.consume_front("#") && !Text.empty())
        return Text.ltrim().str();
      if (!Text.empty())
        return "";
    }
    AtEnd = true;
    return "";
  }

  bool isAtEnd() const { return AtEnd; }

private:
  /// The next character, with spliced lines joined.
  char peek() {
    while (Rest.consume_front("\\\n") || Rest.consume_front("\\\r\n"))
      ;
    return Rest.empty() ? '\n' : Rest.front();
  }

  char take() {
    char C = peek();
    Rest = Rest.substr(1);
    return C;
  }

  /// Gives nothing where the end of the line is in any doubt.
  std::optional<std::string> takeLine() {
    std::string Line;
    char Quote = 0;
    bool InLineComment = false;
    for (char C = take(); C != '\n'; C = take()) {
      if ((C == '\r' && peek() != '\n') || (C == '\\' && isSpace(peek())) ||
          (C == '?' && Rest.starts_with("?/")))
        return std::nullopt;
      if (InLineComment)
        continue;
      if (!Quote && C == '/' && peek() == '/') {
        InLineComment = true;
      } else if (!Quote && C == '/' && peek() == '*') {
        skipBlockComment();
        Line += ' ';
      } else if (Quote && C == '\\') {
        Line += {C, take()};
      } else if (!Quote && (C == '"' || C == '\'')) {
        // A raw string, or a digit separator.
        if (!Line.empty() && (Line.back() == 'R' || isHexDigit(Line.back())) &&
            !Line.ends_with("include"))
          return std::nullopt;
        Line += Quote = C;
      } else {
        Line += C;
        Quote = C == Quote ? '\0' : Quote;
      }
    }
    return Line;
  }

  void skipBlockComment() {
    take();
    while (!Rest.empty() && (take() != '*' || peek() != '/'))
      ;
    take();
  }

  StringRef Rest;
  bool AtEnd = false;
};

/// The macro that `#ifndef X` or `#if !defined(X)` tests, or empty.
StringRef testedMacro(StringRef Directive) {
  StringRef Keyword = takeIdentifier(Directive);
  if (Keyword == "if" && Directive.consume_front("!") &&
      takeIdentifier(Directive) == "defined")
    Directive = Directive.trim("() \t");
  else if (Keyword != "ifndef")
    return "";
  StringRef Macro = takeIdentifier(Directive);
  return Directive.empty() ? Macro : "";
}

StringRef definedMacro(StringRef Directive) {
  return takeIdentifier(Directive) == "define" ? takeIdentifier(Directive) : "";
}

bool isPragmaOnce(StringRef Directive) {
  return takeIdentifier(Directive) == "pragma" && Directive == "once";
}

bool beginsWithGuard(StringRef Path) {
  std::string Text = readFile(Path);
  DirectiveReader Reader(Text);
  std::string First = Reader.next();
  StringRef Guard = testedMacro(First);
  return isPragmaOnce(First) ||
         (!Guard.empty() && definedMacro(Reader.next()) == Guard);
}

struct Scanner {
  const FrontendCall &Call;
  const SearchPath &Path;
  std::vector<PrefixInclude> Includes;
  std::vector<std::string> NewMacros;
  StringSet<> Macros;
  StringSet<> ProjectHeaders;

  bool scanFile(const std::string &File);
  bool scanInclude(StringRef Name, std::optional<StringRef> Beside);
  bool scanProjectHeader(const std::string &File);
  bool addLibraryHeader(StringRef Name);
};

/// Returns whether the prefix goes on after the file.
bool Scanner::scanFile(const std::string &File) {
  if (!sys::fs::is_regular_file(File))
    return false;
  std::string Text = readFile(File);
  DirectiveReader Reader(Text);
  for (std::string Line = Reader.next(); !Line.empty(); Line = Reader.next()) {
    // `#ifndef X` is known to hold only if X is the project's to define.
    if (std::string Guard = testedMacro(Line).str(); !Guard.empty()) {
      Line = Reader.next();
      if (definedMacro(Line) != Guard || Call.defines(Guard) ||
          Macros.contains(Guard))
        return false;
    }
    if (StringRef Macro = definedMacro(Line); !Macro.empty()) {
      Macros.insert(Macro);
      NewMacros.push_back(Macro.str());
      continue;
    }
    if (isPragmaOnce(Line) || Line == "endif")
      continue;

    StringRef Rest = Line;
    if (takeIdentifier(Rest) != "include")
      return false;
    std::optional<StringRef> Beside;
    if (Rest.consume_front("\"") && Rest.consume_back("\""))
      Beside = sys::path::parent_path(File);
    else if (!Rest.consume_front("<") || !Rest.consume_back(">"))
      return false;
    if (!scanInclude(Rest, Beside))
      return false;
  }
  return Reader.isAtEnd();
}

/// \p Beside is the folder that a name in quotes is first looked up in.
bool Scanner::scanInclude(StringRef Name, std::optional<StringRef> Beside) {
  if (sys::path::is_absolute(Name))
    return scanProjectHeader(Name.str());
  if (Beside && sys::fs::is_regular_file(joinPath(*Beside, Name)))
    return scanProjectHeader(joinPath(*Beside, Name));

  const Argument *Owner = nullptr;
  std::string File;
  for (const Argument &Folder : Path.Project) {
    std::string Candidate = joinPath(Folder.Values.front(), Name);
    if ((Folder.Id == OPT_iquote && !Beside) ||
        !sys::fs::is_regular_file(Candidate))
      continue;
    // Which of two files wins is left to Clang.
    if ((Owner && !sys::fs::equivalent(File, Candidate)) ||
        (Folder.Id != OPT_I && Folder.Id != OPT_iquote))
      return false;
    Owner = &Folder;
    File = Candidate;
  }
  if (!Owner)
    return addLibraryHeader(Name);
  return scanProjectHeader(File);
}

bool Scanner::scanProjectHeader(const std::string &File) {
  // A second visit would have to know what the first one defined.
  return ProjectHeaders.insert(realPath(File)).second && scanFile(File);
}

bool Scanner::addLibraryHeader(StringRef Name) {
  auto Folder = find_if(Path.Library, [&](const std::string &Candidate) {
    return sys::fs::is_regular_file(joinPath(Candidate, Name));
  });
  if (Folder == Path.Library.end())
    return false;
  bool IsStandardCxx =
      StringRef(*Folder).contains("c++") || Folder->ends_with("_wrappers");
  IsStandardCxx &= all_of(Name, isIdentifierCharacter);
  if (!IsStandardCxx && !is_contained(RepeatableHeaders, Name) &&
      !(isSdkHeader(Name) && beginsWithGuard(joinPath(*Folder, Name))))
    return false;
  Includes.push_back({Name.str(), joinPath(*Folder, Name),
                      std::exchange(NewMacros, {}), ProjectHeaders.size()});
  return true;
}

} // namespace

std::vector<PrefixInclude> scanPrefix(const FrontendCall &Call,
                                      const SearchPath &Path) {
  Scanner State{Call, Path};
  // The first forced include is Clang's own, which precedes every prefix.
  for (const Argument &Forced : drop_begin(Call.all(OPT_include)))
    if (!State.scanInclude(Forced.Values.front(), ""))
      return State.Includes;
  State.scanFile(Call.source().str());
  return State.Includes;
}

std::vector<std::string> includedNames(StringRef HeaderPath) {
  std::string Text = readFile(HeaderPath);
  std::vector<std::string> Names;
  for (StringRef Rest : drop_begin(split(Text, "include"))) {
    Rest.consume_front("_next");
    Rest = Rest.ltrim("( \t");
    bool IsQuoted = Rest.consume_front("\"");
    if (!IsQuoted && !Rest.consume_front("<"))
      continue;
    StringRef Name = Rest.substr(0, Rest.find_first_of("\">\n"));
    bool IsBeside =
        IsQuoted &&
        sys::fs::exists(joinPath(sys::path::parent_path(HeaderPath), Name));
    if (!Name.empty() && !IsBeside)
      Names.push_back(Name.str());
  }
  return Names;
}

bool mentions(StringRef Text, StringRef Word) {
  for (size_t At = Text.find(Word); At != StringRef::npos;
       At = Text.find(Word, At + 1)) {
    size_t End = At + Word.size();
    if ((At == 0 || !isIdentifierCharacter(Text[At - 1])) &&
        (End == Text.size() || !isIdentifierCharacter(Text[End])))
      return true;
  }
  return false;
}

} // namespace wavecc
