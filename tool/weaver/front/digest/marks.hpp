/// Lets the compiler and the weaver agree on which type is meant, and on where a closure keeps its
/// captures. <hpcweave/weaving/digest.hpp> has the other side.
#pragma once

#include "weaver/front/digest/captures.hpp"
#include "weaver/front/digest/keys.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/digests.hpp"

namespace hpcweave::weaver::digest {

class Marks {
public:
  Marks(const Source& source, const Program& program);

  /// The Key that `key_of` gives at run time. It marks the types that make up `type`.
  Key key_of_type(clang::QualType type);

  /// A place in the code of `owner`, as the C++ for its Mark, and that Mark's Key.
  std::pair<std::string, Key> mark_at(TokenIndex token, const clang::Decl& owner);

  /// Has it listed under its `typeid`. False if there is nowhere to do that.
  bool list(clang::QualType type);

  /// Its members in the order that any compiler will then give them, if that can be arranged.
  std::optional<std::vector<Capture>> pin(const clang::CXXRecordDecl& closure);

  void add_to(Digests& digests) const;

private:
  /// The text that defines a closure or a local class, in all its instantiations.
  struct Definition {
    Span span;
    std::vector<const clang::CXXRecordDecl*> records;
    /// A lambda's.
    std::optional<Span> body;
    bool is_pinned = false;
    /// Empty unless it is marked.
    std::string mark;
  };

  void add_definition(const clang::CXXRecordDecl& record, const clang::Decl& owner,
                      const clang::Stmt& code);
  std::optional<std::string> describe(const clang::TagDecl& tag);
  std::pair<std::string, std::string> mark_and_description(TokenIndex token,
                                                           const clang::Decl& owner);

  const Source& source_;
  std::map<TokenIndex, Definition> definitions_;
  std::map<const clang::CXXRecordDecl*, std::pair<Definition*, const clang::Decl*>> places_;
  std::map<const clang::TagDecl*, std::optional<std::string>> descriptions_;
  std::set<std::string> listings_;
};

} // namespace hpcweave::weaver::digest
