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
        facts_.needs_arguments_kept |= facts_.proceeds > 0;
      }
      may_repeat_ |= is_contained({"for", "while", "do", "goto"}, word) ||
                     (word == "[" && is_contained({"&", "=", "tjp", "this"}, text(i + 1)));
    }
    facts_.tells_sites_apart |=
        facts_.uses_join_point && (has_word("static") || has_word("thread_local"));
    facts_.has_pragma = has_word("_Pragma") || text_of(body_).contains("pragma");
    if (timing_ == Timing::around) {
      facts_.needs_arguments_kept |= facts_.proceeds > 1 || may_repeat_ || facts_.has_pragma;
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

  bool has_word(llvm::StringRef word) const {
    return llvm::any_of(body_, [&](const Word& it) { return it.text == word; });
  }

  void use_everything() {
    facts_.uses_arguments = facts_.uses_result = facts_.uses_that = facts_.uses_target = true;
    facts_.uses_signature = facts_.needs_arguments_kept = facts_.tells_sites_apart = true;
    facts_.hands_on = true;
  }

  void check_member(size_t at) const {
    const llvm::StringRef member = text(at);
    const Word& word = body_[std::min(at, body_.size() - 1)];
    if (is_contained(
            {"type", "memberptr", "MemberPtr", "array", "Array", "idx", "Idx", "Dim", "DIMS"},
            member))
      file_.fail(word, "AspectC++'s 'JoinPoint::" + member + "' is not supported");
    if (!is_contained({"action", "arg",    "Arg",    "args",       "ARGS",      "argtype",
                       "detach", "digest", "entity", "Entity",     "filename",  "id",
                       "JPID",   "jptype", "JPTYPE", "line",       "proceed",   "range",
                       "Res",    "result", "Result", "resulttype", "signature", "target",
                       "Target", "that",   "That"},
                      member))
      file_.fail(word, "a join point has no member '" + member + "'");
  }

  /// Rewrites `action().trigger` as `proceed`, which hands nothing on.
  bool simplify_trigger(size_t at) {
    if (timing_ != Timing::around || text(at) != "action" || text(at + 3) != "." ||
        text(at + 4) != "trigger")
      return false;
    edits_.push_back({body_[at].offset, body_[at + 4].end() - body_[at].offset, "proceed"});
    return true;
  }

  /// `tjp` is at `i`. Where there is no object or result, a pointer to void stands for it.
  void note_need(size_t i, size_t at) {
    const llvm::StringRef member = text(at);
    if (has_word("constexpr") || has_word("requires")) return;
    const bool is_dereferenced = text(i - 1) == "*" || text(at + 3) == "->";
    if (is_contained({"entity", "range"}, member) ||
        (is_dereferenced && is_contained({"that", "target", "result"}, member)))
      facts_.needed.insert(member.str());
    if (member == "proceed" && text(at + 2) != ")") facts_.needed.insert("range");
  }

  void read_use(size_t i, llvm::StringRef accessor) {
    facts_.uses_join_point = true;
    if (text(i + 1) != accessor) return use_everything();
    const bool has_template = text(i + 2) == "template";
    const size_t at = i + 2 + has_template;
    const llvm::StringRef member = simplify_trigger(at) ? "proceed" : text(at);
    check_member(at);
    facts_.tells_sites_apart |= member != "proceed";
    if (member == "action") {
      if (timing_ != Timing::around) file_.fail(body_[at], "only around advice has an action");
      use_everything();
    }
    if (unsigned index = 0; member == "arg" && text(at + 1) == "<" &&
                            !text(at + 2).getAsInteger(10, index) && !has_word("constexpr"))
      facts_.arguments_needed = std::max(facts_.arguments_needed, index + 1);
    note_need(i, at);

    if (is_contained({"arg", "args", "argtype", "Arg", "ARGS", "detach", "digest"}, member)) {
      facts_.uses_arguments = true;
      facts_.needs_arguments_kept |= facts_.proceeds > 0;
    }
    facts_.uses_result |= is_contained({"result", "resulttype", "Result", "Res"}, member);
    facts_.has_early_result |= member == "result" && facts_.proceeds == 0;
    facts_.uses_that |= member == "that" || member == "That";
    facts_.uses_target |= member == "target" || member == "Target";
    facts_.uses_signature |= member == "signature";
    facts_.uses_digest |= member == "digest" || member == "detach";
    if (member == "result" && timing_ == Timing::before && !has_word("decltype") &&
        !has_word("sizeof"))
      file_.fail(body_[at], "before advice runs when there is no result yet; use after or around");
    if (member == "proceed") {
      if (timing_ != Timing::around) file_.fail(body_[at], "only around advice can proceed");
      ++facts_.proceeds;
    }

    if (accessor == "::" && text(i - 1) != "typename" && names_type(at))
      insert_before(i, "typename");
    if (!has_template && (member == "arg" || member == "Arg") && text(at + 1) == "<")
      insert_before(at, "template");
  }

  /// `JoinPoint::That::name` is a value unless the user writes `typename`.
  bool names_type(size_t member) const {
    if (text(member) == "Arg" || text(member) == "Res") return true;
    return is_contained({"Result", "That", "Target", "Entity"}, text(member)) &&
           text(member + 1) != "::";
  }

  llvm::ArrayRef<Word> body_;
  Timing timing_;
  const Cursor& file_;
  std::vector<TextEdit>& edits_;
  BodyFacts facts_;
  bool may_repeat_ = false;
};

} // namespace

BodyFacts read_advice_body(llvm::ArrayRef<Word> body, Timing timing,
                           llvm::ArrayRef<std::string> parameters, const Cursor& file,
                           std::vector<TextEdit>& edits) {
  return BodyReader(body, timing, file, edits).read(parameters);
}

} // namespace hpcweave::weaver
