//===- Directives.cpp - Read preprocessor directives without running them -===//

#include "driver/cache/Directives.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace wavecc {
namespace {

/// Evaluates `defined`, !, && and ||. Anything else makes it unsure.
struct Condition {
  StringRef Rest;
  MacroOracle IsDefined;
  bool IsSure = true;

  bool accept(StringRef Token) {
    Rest = Rest.ltrim(" \t");
    return Rest.consume_front(Token);
  }

  bool takeMacro() {
    StringRef Name = takeIdentifier(Rest);
    std::optional<bool> Defined =
        Name.empty() || isDigit(Name.front()) ? std::nullopt : IsDefined(Name);
    IsSure &= Defined.has_value();
    return Defined.value_or(false);
  }

  bool closed(bool Value) {
    IsSure &= accept(")");
    return Value;
  }

  bool takeOperand() {
    if (accept("!"))
      return !takeOperand();
    if (accept("("))
      return closed(takeAlternatives());
    StringRef Start = Rest;
    StringRef Word = takeIdentifier(Rest);
    if (Word == "defined")
      return accept("(") ? closed(takeMacro()) : takeMacro();
    if (Word == "0" || Word == "1" || Word == "true")
      return Word != "0";
    // Only an undefined macro has a known value.
    Rest = Start;
    bool HasValue = takeMacro();
    IsSure &= !HasValue;
    return false;
  }

  bool takeAlternatives() {
    bool Any = false;
    do {
      bool All = takeOperand();
      while (accept("&&"))
        All &= takeOperand();
      Any |= All;
    } while (accept("||"));
    return Any;
  }
};

} // namespace

bool isIdentifierCharacter(char C) { return isAlnum(C) || C == '_'; }

StringRef takeIdentifier(StringRef &Text) {
  Text = Text.ltrim(" \t");
  StringRef Word = Text.take_while(isIdentifierCharacter);
  Text = Text.drop_front(Word.size()).ltrim(" \t");
  return Word;
}

DirectiveReader::DirectiveReader(StringRef Text) : Rest(Text) {
  Rest.consume_front("\xEF\xBB\xBF");
}

std::string DirectiveReader::next(bool PastCode) {
  while (!Rest.empty()) {
    std::optional<std::string> Line = takeLine();
    if (!Line)
      return "";
    StringRef Text = StringRef(*Line).trim();
    if (Text.consume_front("#") && !Text.empty())
      return Text.ltrim().str();
    // A digraph or a trigraph can begin a directive too.
    if (!Text.empty() && (!PastCode || Text.find_first_of("%?") == 0))
      return "";
  }
  AtEnd = true;
  return "";
}

/// The next character, with spliced lines joined.
char DirectiveReader::peek() {
  while (Rest.consume_front("\\\n") || Rest.consume_front("\\\r\n"))
    ;
  return Rest.empty() ? '\n' : Rest.front();
}

char DirectiveReader::take() {
  char C = peek();
  Rest = Rest.substr(1);
  return C;
}

/// Gives nothing where the end of the line is in any doubt.
std::optional<std::string> DirectiveReader::takeLine() {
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

void DirectiveReader::skipBlockComment() {
  take();
  while (!Rest.empty() && (take() != '*' || peek() != '/'))
    ;
  take();
}

std::optional<bool> evaluateCondition(StringRef Directive,
                                      MacroOracle IsDefined) {
  // This bounds the recursion.
  constexpr size_t LongestCondition = 1000;
  if (Directive.size() > LongestCondition)
    return std::nullopt;
  StringRef Keyword = takeIdentifier(Directive);
  Condition Reader{Directive, IsDefined};
  bool Value = false;
  if (Keyword == "if" || Keyword == "elif")
    Value = Reader.takeAlternatives();
  else if (Keyword == "ifdef" || Keyword == "ifndef")
    Value = Reader.takeMacro() == (Keyword == "ifdef");
  else
    return std::nullopt;
  if (!Reader.IsSure || !Reader.Rest.trim().empty())
    return std::nullopt;
  return Value;
}

bool mentions(StringRef Text, StringRef Word, StringRef Keyword) {
  for (size_t At = Text.find(Word); At != StringRef::npos;
       At = Text.find(Word, At + 1)) {
    size_t End = At + Word.size();
    if ((At == 0 || !isIdentifierCharacter(Text[At - 1])) &&
        (End == Text.size() || !isIdentifierCharacter(Text[End])) &&
        Text.take_front(At).rtrim(" \t\\\r\n").ends_with(Keyword))
      return true;
  }
  return false;
}

} // namespace wavecc
