#include "arithmetic.hpp"

#include "failure.hpp"
#include "process.hpp"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

namespace hpcweave::driver {
namespace {

using llvm::StringRef;

/// Null for a pipe or a device, which a second reader would disturb.
std::unique_ptr<llvm::MemoryBuffer> read_if_regular(const std::string& path) {
  if (!llvm::sys::fs::is_regular_file(path)) return nullptr;
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? std::move(*file) : nullptr;
}

/// As they are spelt after "-f", and in GCC's `optimize` pragma and attribute.
const std::string inexact_options =
    "fast-math|unsafe-math-optimizations|associative-math|reciprocal-math|finite-math-only|"
    "no-signed-zeros|fp-contract=(fast|on|fast-honor-pragmas)";

bool is_inexact_flag(StringRef word) {
  static const llvm::Regex flags(
      "^(-[f-](" + inexact_options +
      "|approx-func|no-honor-(nans|infinities)|fp-model=(fast|precise|aggressive)|veclib=.*)|"
      "-m(recip.*|veclibabi=.*|fpmath=(.*387.*|both)|reassociate|enable-no-(nans|infs)|"
      "low-precision-.*))$");
  return flags.match(word);
}

/// `line` has its tokens with nothing between them.
bool is_inexact_directive(StringRef line) {
  static const llvm::Regex directives(
      "(optimize(__)?\\(|GCCoptimize)[^)]*(Ofast|[\",](-f)?(" + inexact_options + "))|" +
      "(#pragma|_Pragma\\(\")(STDC *FP_CONTRACT *ON|float_control *\\( *precise *, *off|"
      "clang *fp.*(contract *\\( *(on|fast)|(reassociate|reciprocal) *\\( *on)|"
      "GCC *optimize.*(Ofast|\"(-f)?(" +
      inexact_options + ")))");
  return directives.match(line);
}

/// The lexer knows comments from code. It also reads what only another compiler than Clang would.
bool report_inexact_directives(const std::string& file, StringRef text) {
  if (!text.contains("optimize") && !text.contains("FP_CONTRACT") && !text.contains(" fp ") &&
      !text.contains("float_control"))
    return false;
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());

  bool has_found = false;
  std::string line;
  StringRef before_line;
  for (clang::Token token = {}; !token.is(clang::tok::eof);) {
    lexer.LexFromRawLexer(token);
    const char* start = lexer.getBufferLocation() - token.getLength();
    if (token.isAtStartOfLine() || token.is(clang::tok::eof)) {
      if (is_inexact_directive(line)) {
        has_found = true;
        llvm::errs() << file << ':' << before_line.count('\n') + 1 << ':'
                     << before_line.size() - before_line.rfind('\n')
                     << ": error: this lets the compiler reorder or fuse arithmetic, so results "
                        "would depend on the ranks and threads; remove it\n";
      }
      line.clear();
      before_line = text.take_front(start - text.begin());
    }
    line.append(start, token.getLength());
  }
  return has_found;
}

/// The text of `file`, and of the headers that it includes by a path from its own folder.
std::string text_with_neighbours(const std::filesystem::path& file, llvm::StringSet<>& seen) {
  std::error_code ignored;
  if (!seen.insert(std::filesystem::canonical(file, ignored).native()).second) return "";
  const auto own = read_if_regular(file);
  if (!own) return "";
  std::string text = own->getBuffer().str();
  for (const StringRef rest : llvm::drop_begin(llvm::split(own->getBuffer(), "#include \"")))
    text += text_with_neighbours(file.parent_path() / rest.split('"').first.str(), seen);
  return text;
}

} // namespace

Words remove_inexact_flags(Words& words) {
  Words kept, removed;
  for (std::string& word : words) {
    if (word == "-Ofast" || word == "--optimize=fast") {
      removed.push_back("the -ffast-math in " + word);
      kept.push_back("-O3");
    } else if (is_inexact_flag(word)) {
      if (!kept.empty() && kept.back() == "-Xclang") kept.pop_back();
      removed.push_back(std::move(word));
    } else {
      kept.push_back(std::move(word));
    }
  }
  words = std::move(kept);
  return removed;
}

void refuse_inexact_directives(const Words& files) {
  bool has_found = false;
  for (const std::string& file : files)
    if (const auto text = read_if_regular(file))
      has_found |= report_inexact_directives(file, text->getBuffer());
  if (has_found) throw AlreadyReported();
}

Words floating_point_environment_flags(const std::string& source) {
  const auto file = read_if_regular(source);
  const auto names_any = [&](std::initializer_list<StringRef> names) {
    return file &&
           llvm::any_of(names, [&](StringRef it) { return file->getBuffer().contains(it); });
  };
  Words flags;
  if (names_any({"fetestexcept", "fegetexceptflag", "feenableexcept", "_MM_SET_EXCEPTION_MASK",
                 "_MM_GET_EXCEPTION_STATE"}))
    flags.push_back("-ftrapping-math");
  if (names_any({"fesetround", "_MM_SET_ROUNDING_MODE"})) flags.push_back("-frounding-math");
  if (!flags.empty()) flags.push_back("-DHPCWEAVE_USES_FP_ENVIRONMENT");
  return flags;
}

Words maths_declaration_flags(const std::string& source, const Words& cxxflags) {
  llvm::StringSet<> functions, seen;
  for (StringRef flag : cxxflags)
    if (flag.consume_front("-fno-builtin-")) functions.insert(flag);
  static const llvm::Regex declaration("(double|float) +@ *(const )?(double|float)"),
      constant("(constexpr[^(]*=|static_assert).*@");

  const std::string whole = text_with_neighbours(source, seen);
  const StringRef text = whole;
  bool is_declared = false;
  for (std::size_t at = text.find('('); at != StringRef::npos; at = text.find('(', at + 1)) {
    const StringRef before = text.take_front(at).rtrim(' ');
    const StringRef name = before.substr(
        before.find_last_not_of("_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") +
        1);
    if (!functions.contains(name)) continue;
    // The statement, with @ for the name and its parenthesis.
    const std::string use = before.substr(before.rfind(';') + 1).drop_back(name.size()).str() +
                            '@' + text.substr(at + 1).split(')').first.str();
    // What looks like a declaration may be of a member, and must not cost a constant its value.
    if (constant.match(use)) return {};
    is_declared |= declaration.match(use);
  }
  return is_declared ? Words{"-DHPCWEAVE_DECLARES_MATHS"} : Words{};
}

bool has_fused_products(const std::string& output) {
  const auto file = read_if_regular(output);
  // Only the assembler joins the two halves that exact_arithmetic.hpp gives.
  return file && file->getBuffer().contains("hpcweave: fused by vfm");
}

bool fuses_products(Words compiler) {
  append(compiler, {"-dM", "-E", "-x", "c++", "/dev/null"});
  const std::string macros = output_of(compiler);
  return StringRef(macros).contains("__x86_64__") &&
         llvm::Regex("__VERSION__ \"12\\.[012]\\.").match(macros);
}

} // namespace hpcweave::driver
