// Writes slices into the text of the classes that they are added to.
#include "weaver/front/collect.hpp"
#include "weaver/front/entities.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/output/edits.hpp"
#include "weaver/text.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// Whole lines. `qualified` stands for the slice's name, except after a `::`.
std::string fill_in(const SliceText& text, const CXXRecordDecl& record,
                    const std::string& qualified, llvm::StringRef prefix) {
  std::string out = "\n" + line_directive(text.place.line, text.place.file) + prefix.str();
  for (const auto& [piece, gap] : llvm::zip(text.pieces, text.gaps)) {
    out += piece;
    const llvm::StringRef before = llvm::StringRef(piece).rtrim();
    if (gap == SliceText::Gap::signature)
      out += string_literal(name_of_class(record));
    else
      out += before.ends_with("::") || before.ends_with("~") ? record.getName().str() : qualified;
  }
  return out + text.pieces.back() + "\n";
}

class Slicer {
public:
  explicit Slicer(const Source& source) : source_(source) {}

  void add(const Introduction& introduction, const CXXRecordDecl& record) {
    if (!done_.insert({introduction.slice, record.getBraceRange().getBegin()}).second) return;
    if (!record.getIdentifier()) throw Unweavable{"the class has no name"};
    const SliceDeclaration& slice = *introduction.slice;
    const std::string name = record.getName().str();
    const Span braces = source_.span(record.getBraceRange());
    if (!slice.bases.empty()) {
      const bool has_bases = !with_bases_.insert(braces.first).second || record.getNumBases() > 0;
      std::string& text = bases_[braces.first];
      text += "\n" + line_directive(slice.place.line, slice.place.file) +
              (has_bases ? ", " : ": ") + slice.bases + "\n" +
              directive_for(record.getBraceRange().getBegin());
    }
    if (!slice.members.pieces.empty()) {
      edits_.wrap({braces.last, braces.last},
                  fill_in(slice.members, record, name, slice.is_struct ? "public: " : "private: ") +
                      directive_for(record.getBraceRange().getEnd()),
                  "");
    }
    for (const SliceText* definition : introduction.definitions) define(*definition, record);
  }

  Overrides finish() {
    for (const auto& [brace, text] : bases_) edits_.wrap({brace, brace}, text, "");
    Overrides texts = edits_.apply(source_.unit);
    if (definitions_.empty()) return texts;
    const File& source = source_.unit.files.front();
    texts.try_emplace(source.name, source.text).first->second += "\n" + definitions_;
    return texts;
  }

private:
  std::string directive_for(SourceLocation location) const {
    return line_directive(source_.ast.getSourceManager().getPresumedLoc(location).getLine(),
                          source_.place(location).file);
  }

  /// At the end of each unit, so it is inline.
  void define(const SliceText& definition, const CXXRecordDecl& record) {
    if (record.isDependentContext() || record.isLocalClass())
      throw Unweavable{"a template or a local class needs the slice's members defined inside it"};
    std::string qualified = record.getName().str(), opening, closing;
    for (const NamedDecl* outer = enclosing_entity(record); outer;
         outer = enclosing_entity(*outer)) {
      if (const auto* space = dyn_cast<NamespaceDecl>(outer)) {
        opening.insert(0, (space->isInline() ? "inline namespace " : "namespace ") +
                              space->getName().str() + " { ");
        closing += "}";
      } else {
        qualified.insert(0, outer->getName().str() + "::");
      }
    }
    definitions_ += opening + fill_in(definition, record, qualified, "inline ") + closing + "\n";
  }

  const Source& source_;
  Edits edits_;
  std::set<std::pair<const SliceDeclaration*, SourceLocation>> done_;
  std::set<TokenIndex> with_bases_;
  std::map<TokenIndex, std::string> bases_;
  std::string definitions_;
};

} // namespace

Overrides add_slices(const Parsed& parsed, const Aspects& aspects, IdleAdvice& idle_advice,
                     Diagnostics& diagnostics) {
  if (aspects.introductions.empty()) return {};
  const Source source(parsed.ast, parsed.recording);
  const Program program = walk_classes(source);
  Entities entities(source, program, parsed.recording.declarations.attributes, diagnostics);
  Slicer slicer(source);
  for (const Introduction& introduction : aspects.introductions) {
    bool is_used = false;
    for (const CXXRecordDecl* record :
         llvm::concat<const CXXRecordDecl* const>(program.classes, program.class_templates)) {
      if (record->isAnonymousStructOrUnion() || record->getTemplateInstantiationPattern() ||
          !entities.names(introduction.pointcut, *record, Entities::Reach::itself))
        continue;
      is_used = true;
      try {
        slicer.add(introduction, *record);
      } catch (const Unweavable& failure) {
        diagnostics.error(source.place(record->getLocation()),
                          "cannot add a slice: " + failure.reason);
        diagnostics.note(introduction.declared->place, "this advice matches the class");
      }
    }
    const IntroductionDeclaration& declared = *introduction.declared;
    if (!declared.maybe_unused)
      idle_advice.add(declared.qualified_name() + introduction.pointcut.spelling(), is_used,
                      declared.place, "this slice matches no class in the program");
  }
  return slicer.finish();
}

} // namespace hpcweave::weaver
