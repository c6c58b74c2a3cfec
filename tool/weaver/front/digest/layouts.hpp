/// Describes how types lie in memory, in the tables of <hpcweave/weaving/layouts.hpp>.
///
/// layouts.cpp has the language's types, and library_layouts.cpp those of the standard library.
#pragma once

#include "weaver/front/digest/marks.hpp"
#include "weaver/front/digest/reads.hpp"
#include "weaver/front/digest/vouched.hpp"

namespace hpcweave::weaver::digest {

/// Whether all that it leads to is its own, and is constant if it is.
bool owns_its_value(clang::QualType type);

class LayoutTable {
public:
  LayoutTable(const clang::ASTContext& ast, Marks& marks, CallGraph& calls, const Changed& changed,
              Digests& out)
      : ast_(ast), marks_(marks), calls_(calls), changed_(changed), out_(out) {}

  /// Its index in the table.
  unsigned add(clang::QualType type);
  /// For a variable or a field, which has `type` or is captured as that. Its name tells a pointer
  /// that is only followed from the others of its type.
  unsigned add(const clang::NamedDecl& named, clang::QualType type);
  unsigned add_unreadable(weaving::BlindSpot cause) {
    return fill(reserve(1, 1), unreadable(cause));
  }
  /// An array of addresses, with one more to end it. A null type stands for one that is not read.
  unsigned add_addresses(llvm::ArrayRef<clang::QualType> types);

  bool has(clang::QualType type) const {
    return indices_.contains(type.getCanonicalType().getTypePtr());
  }
  bool is_opaque(unsigned type) const { return out_.types[type].shape == Shape::opaque; }
  /// Whether the user has said that each process has its own values in this field or variable.
  bool is_left_out(const clang::ValueDecl& declaration) const;

  /// The variables that the described closures have captured.
  llvm::DenseSet<const clang::ValueDecl*> captured;
  /// The indexing keys of the described pointers.
  std::set<Key> pointers;

private:
  using Shape = weaving::Shape;
  using Part = weaving::Part;

  struct Draft {
    Shape shape = Shape::opaque;
    std::vector<Part> parts = {};
    std::uint64_t detail = 0;
    /// Then its own size is not known, nor where later members lie.
    bool holds_resized = false;
  };

  static Draft unreadable(weaving::BlindSpot cause) {
    return {Shape::unreadable, {}, std::uint64_t(cause)};
  }

  unsigned reserve(std::size_t size, std::size_t alignment);
  unsigned fill(unsigned index, const Draft& draft);
  Draft draft(clang::QualType type);
  Draft draft_pointer(clang::QualType target);
  Draft draft_class(const clang::CXXRecordDecl& record);
  Draft with_fields(Draft found, const clang::RecordDecl& record);
  Part part_for(const clang::CXXRecordDecl& record, const clang::CXXBaseSpecifier& base);
  void fill_closure(unsigned index, const clang::CXXRecordDecl& closure);
  /// Whether it holds a closure that pinning gives another size than the parser has.
  bool is_resized(clang::QualType type);
  /// Empty if its fields tell its value, as those of a pair do.
  std::optional<Draft> draft_library_class(const clang::CXXRecordDecl& record);
  void add_bit_field(const clang::FieldDecl& field, Key key, std::vector<Part>& parts);
  bool is_handle(clang::QualType type);
  bool leads_elsewhere(clang::QualType type);
  std::size_t offset_of(const clang::FieldDecl& field) const;

  const clang::ASTContext& ast_;
  Marks& marks_;
  CallGraph& calls_;
  const Changed& changed_;
  Digests& out_;
  std::map<const clang::Type*, unsigned> indices_;
  std::map<const clang::CXXRecordDecl*, bool> handles_;
};

} // namespace hpcweave::weaver::digest
