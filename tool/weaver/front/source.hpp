/// The parsed unit: its AST, and the way from there to tokens and places.
#pragma once

#include "weaver/front/clang.hpp"
#include "weaver/front/intrinsics.hpp"
#include "weaver/front/recorder.hpp"

namespace hpcweave::weaver {

/// Why a matched join point cannot be woven. It is thrown and caught within the front end, never
/// through Clang.
struct Unweavable {
  std::string reason;
};

class Source {
public:
  Source(clang::ASTContext& ast, const Recording& recording)
      : ast(ast), unit(recording.unit), sources_(ast.getSourceManager()), recording_(recording) {}

  /// Code in system headers and aspect files has no join points.
  bool has_join_points(clang::SourceLocation location) const {
    if (location.isInvalid()) return false;
    location = sources_.getExpansionLoc(location);
    return !sources_.isInSystemHeader(location) &&
           !recording_.aspect_files.contains(sources_.getFileID(location));
  }

  /// Whether the text is from a macro that the compiler may define otherwise than the parser.
  bool is_for_parser_only(clang::SourceLocation location) const {
    return location.isMacroID() && is_stand_in(sources_, recording_.stand_ins, location);
  }

  /// How many nested loops from this `for` on are under an `omp simd` that the AST lacks.
  unsigned simd_depth(clang::SourceLocation keyword) const {
    return recording_.simd_loops.lookup(keyword);
  }

  std::optional<TokenIndex> find_token(clang::SourceLocation location) const {
    auto found = recording_.token_at.find(location);
    if (found == recording_.token_at.end() && location.isValid()) {
      // The halves of a `>>` that closes two templates.
      if (location.isMacroID() &&
          sources_.isWrittenInScratchSpace(sources_.getSpellingLoc(location)))
        location = sources_.getImmediateExpansionRange(location).getBegin();
      found = recording_.token_at.find(location);
      if (found == recording_.token_at.end())
        found = recording_.token_at.find(location.getLocWithOffset(-1));
    }
    return found == recording_.token_at.end() ? std::nullopt : std::optional(found->second);
  }

  TokenIndex token(clang::SourceLocation location) const {
    if (const auto found = find_token(location)) return *found;
    throw Unweavable{"its text is not in a file that the source includes itself"};
  }

  Span span(clang::SourceRange range) const {
    return {token(range.getBegin()), token(range.getEnd())};
  }

  /// With the semicolon, which Clang leaves out of most statements.
  Span whole_statement(const clang::Stmt& statement) const {
    Span whole = span(statement.getSourceRange());
    whole.last += unit.text(whole.last) != ";" && unit.text(whole.last + 1) == ";" &&
                  !isa<clang::CompoundStmt>(statement);
    return whole;
  }

  Place place(clang::SourceLocation location) const {
    const clang::PresumedLoc at = sources_.getPresumedLoc(sources_.getFileLoc(location));
    if (at.isInvalid()) return {unit.files.front().name};
    llvm::StringRef file = at.getFilename();
    if (file != unit.files.front().name) file.consume_front("./");
    return {file.str(), at.getLine(), at.getColumn()};
  }

  clang::ASTContext& ast;
  const Unit& unit;

private:
  const clang::SourceManager& sources_;
  const Recording& recording_;
};

} // namespace hpcweave::weaver
