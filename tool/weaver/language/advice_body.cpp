#include "weaver/language/advice_body.hpp"

#include <llvm/ADT/STLExtras.h>

namespace hpcweave::weaver {
namespace {

using llvm::is_contained;

class BodyReader {
public:
  BodyReader(llvm::ArrayRef<Word> body, Timing timing, const Cursor& file,
             std::vector<TextEdit>& edits)
      : body_(body), timing_(timing), file_(file), edits_(edits) {}

  BodyFacts read(llvm::ArrayRef<std::string> parameters) {
    for (size_t i = 0; i < body_.size(); ++i) {
      const llvm::StringRef word = text(i);
      if (is_contained({".", "->", "::"}, text(i - 1))) continue;
      if (word == "tjp" || word == "thisJoinPoint") {
        if (word != "tjp") edits_.push_back({body_[i].offset, unsigned(word.size()), "tjp"});
        read_use(i, "->");
      } else if (word == "JoinPoint") {
        read_use(i, "::");
      } else if (is_contained(parameters, word)) {
        facts_.needs_arguments_kept |= proceeds_ > 0;
      }
      may_repeat_ |= is_contained({"for", "while", "do", "goto", "_Pragma"}, word) ||
                     (word == "[" && is_contained({"&", "=", "tjp", "this"}, text(i + 1)));
    }
    if (timing_ == Timing::around) {
      facts_.needs_arguments_kept |=
          proceeds_ > 1 || may_repeat_ || text_of(body_).contains("pragma");
    } else {
      facts_.needs_arguments_kept = timing_ == Timing::after && facts_.uses_arguments;
    }
    return facts_;
  }

private:
  llvm::StringRef text(size_t i) const { return i < body_.size() ? body_[i].text : ""; }

  void insert_before(size_t i, const char* keyword) {
    edits_.push_back({body_[i].offset, 0, std::string(keyword) + " "});
  }

  void read_use(size_t i, llvm::StringRef accessor) {
    facts_.uses_join_point = true;
    if (text(i + 1) != accessor) {
      facts_ = {true, true, true, true, true, true, true, facts_.uses_digest};
      return;
    }
    const bool has_template = text(i + 2) == "template";
    const size_t at = i + 2 + has_template;
    const llvm::StringRef member = text(at);
    if (is_contained({"action", "argtype", "resulttype", "type", "entity", "Entity", "memberptr",
                      "MemberPtr", "array", "Array", "idx", "Idx", "Dim", "DIMS", "Res"},
                     member))
      file_.fail(body_[at], "AspectC++'s 'JoinPoint::" + member + "' is not supported");

    if (is_contained({"arg", "args", "Arg", "ARGS", "digest"}, member)) {
      facts_.uses_arguments = true;
      facts_.needs_arguments_kept |= proceeds_ > 0;
    }
    facts_.uses_result |= member == "result";
    facts_.uses_that |= member == "that" || member == "That";
    facts_.uses_target |= member == "target" || member == "Target";
    facts_.uses_signature |= member == "signature";
    facts_.uses_digest |= member == "digest";
    if (member == "proceed") {
      if (timing_ != Timing::around) file_.fail(body_[at], "only around advice can proceed");
      ++proceeds_;
    }

    if (accessor == "::" && text(i - 1) != "typename" && names_type(at))
      insert_before(i, "typename");
    if (!has_template && (member == "arg" || member == "Arg") && text(at + 1) == "<")
      insert_before(at, "template");
  }

  /// `JoinPoint::That::name` is a value unless the user writes `typename`.
  bool names_type(size_t member) const {
    if (text(member) == "Arg") return true;
    return is_contained({"Result", "That", "Target"}, text(member)) && text(member + 1) != "::";
  }

  llvm::ArrayRef<Word> body_;
  Timing timing_;
  const Cursor& file_;
  std::vector<TextEdit>& edits_;
  BodyFacts facts_;
  int proceeds_ = 0;
  bool may_repeat_ = false;
};

} // namespace

BodyFacts read_advice_body(llvm::ArrayRef<Word> body, Timing timing,
                           llvm::ArrayRef<std::string> parameters, const Cursor& file,
                           std::vector<TextEdit>& edits) {
  return BodyReader(body, timing, file, edits).read(parameters);
}

} // namespace hpcweave::weaver
