#include "weaver/front/recorder.hpp"

#include "weaver/front/intrinsics.hpp"
#include "weaver/text.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace hpcweave::weaver {
namespace {

using clang::SourceLocation;
using llvm::StringRef;

std::string tidy_path(StringRef path) {
  return llvm::sys::path::remove_leading_dotslash(path).str();
}

std::string quoted_absolute_path(StringRef path) {
  llvm::SmallString<256> absolute(path);
  if (llvm::sys::fs::make_absolute(absolute)) absolute = path;
  return ("\"" + absolute + "\"").str();
}

class Recorder : public clang::PPCallbacks {
public:
  Recorder(clang::Preprocessor& preprocessor, llvm::ArrayRef<std::string> aspect_files,
           Recording& recording, Diagnostics& diagnostics)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), out_(recording),
        diagnostics_(diagnostics) {
    for (const std::string& path : aspect_files)
      if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id))
        named_aspects_.insert(id);
  }

  void add_token(const clang::Token& token) {
    if (!current_) return;
    // The tokens of a _Pragma("omp ...") are in no file; PragmaDirective has its text.
    if (token.is(clang::tok::annot_pragma_openmp)) in_pragma_operator_ = last_pragma_was_operator_;
    if (token.is(clang::tok::annot_pragma_openmp_end)) in_pragma_operator_ = false;
    if (token.isAnnotation() || token.is(clang::tok::eof) || in_pragma_operator_) return;

    llvm::SmallString<64> buffer;
    StringRef text = preprocessor_.getSpelling(token, buffer);
    if (text.data() == buffer.data()) text = llvm::StringSaver(out_.spellings).save(text);
    if (!add_token(text, token.getLocation(), token.getLength())) return;
    Token& added = out_.unit.tokens.back();
    added.follows_space = token.hasLeadingSpace() || token.isAtStartOfLine();
    added.names_macro = token.isExpandDisabled() && !expands_to_itself(token);
    out_.token_at[token.getLocation()] = out_.unit.tokens.size() - 1;
    intrinsics_.add_token(token.getLocation());
    if (token.is(clang::tok::kw_for) && simd_depth_ > 0)
      out_.simd_loops[token.getLocation()] = std::exchange(simd_depth_, 0);
  }

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile)
      enter(id);
    else if (out_.aspect_files.contains(current_id_))
      take_declarations();
    const auto found = inlined_.find(id);
    current_ = found == inlined_.end() ? std::nullopt : std::optional(found->second);
    current_id_ = id;
  }

  void InclusionDirective(SourceLocation hash, const clang::Token& keyword, StringRef name,
                          bool is_angled, clang::CharSourceRange name_range,
                          clang::OptionalFileEntryRef file, StringRef, StringRef,
                          const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    pending_ = Pending::nothing;
    if (!file) return;
    const bool is_aspect = named_aspects_.contains(file->getUniqueID()) || name.ends_with(".ah");
    if (is_aspect || kind == clang::SrcMgr::C_User) prepare(*file, is_aspect);
    if (!current_) {
      if (name.starts_with("hpcweave/") && sources_.isInSystemHeader(hash))
        refuse_system_header(hash);
      if (is_aspect) pending_ = Pending::aspect_file;
      return;
    }

    const SourceLocation end = end_of(name_range);
    Directive directive{offset(hash), offset(end), {}, {}};
    if (is_aspect || kind == clang::SrcMgr::C_User) {
      pending_ = Pending::header;
      resume_at_ = sources_.getPresumedLoc(end);
    } else if (keyword.getIdentifierInfo()->isStr("include_next") || (!is_angled && beside(name))) {
      directive.replacement = "#include " + quoted_absolute_path(file->getName());
    } else {
      return;
    }
    directive.replacement.append(text().slice(directive.begin, directive.end).count('\n'), '\n');
    directives().push_back(std::move(directive));
  }

  void HasInclude(SourceLocation at, StringRef name, bool is_angled, clang::OptionalFileEntryRef,
                  clang::SrcMgr::CharacteristicKind) override {
    if (current_ && at.isFileID() && !is_angled) pin_name(offset(at), name);
  }

  void PragmaDirective(SourceLocation at, clang::PragmaIntroducerKind introducer) override {
    last_pragma_was_operator_ = introducer != clang::PIK_HashPragma;
    if (!current_) return;
    if (introducer == clang::PIK_HashPragma) {
      note_simd_pragma(text().substr(offset(at) + 1).ltrim().drop_front(strlen("pragma")));
      static const llvm::Regex for_headers(
          "^#[ \t]*pragma[ \t]+(once|(GCC|clang)[ \t]+system_header)");
      llvm::SmallVector<StringRef> found;
      if (for_headers.match(text().substr(offset(at), 100), &found))
        directives().push_back({offset(at), offset(at) + unsigned(found[0].size()), "", {}});
    } else if (auto* lexer = static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer()); lexer) {
      const StringRef pragma = StringRef(lexer->getBufferLocation()).split('\n').first.trim();
      note_simd_pragma(pragma);
      if (at.isMacroID())
        add_token(llvm::StringSaver(out_.spellings).save("_Pragma(" + string_literal(pragma) + ")"),
                  at, 0);
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange range, const clang::MacroArgs* arguments) override {
    if (!current_) return;
    intrinsics_.add_invocation(name, *definition.getMacroInfo(), arguments);
    const clang::CharSourceRange outer = sources_.getExpansionRange(range);
    // A macro in another's argument belongs to that invocation.
    if (outer.getBegin() < invocation_.getBegin() || invocation_.getEnd() < outer.getBegin())
      invocation_ = outer.getAsRange();
    if (name.getIdentifierInfo()->isStr("__COUNTER__"))
      out_.unit.files[*current_].counter_uses.push_back(offset(invocation_.getBegin()));
  }

  void If(SourceLocation at, clang::SourceRange, ConditionValueKind) override { open_branch(at); }
  void Ifdef(SourceLocation at, const clang::Token&, const clang::MacroDefinition&) override {
    open_branch(at);
  }
  void Ifndef(SourceLocation at, const clang::Token&, const clang::MacroDefinition&) override {
    open_branch(at);
  }
  void Elif(SourceLocation at, clang::SourceRange, ConditionValueKind, SourceLocation) override {
    if (tests_for_weaver(at)) branches_.back() = true;
  }
  void Endif(SourceLocation, SourceLocation) override { branches_.pop_back(); }

  void MacroDefined(const clang::Token&, const clang::MacroDirective* directive) override {
    const clang::MacroInfo& macro = *directive->getMacroInfo();
    if (llvm::is_contained(branches_, true))
      out_.stand_ins.emplace_back(macro.getDefinitionLoc(), macro.getDefinitionEndLoc());
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation) override {
    if (!current_) return;
    skipped_lines_[current_id_].emplace_back(sources_.getSpellingLineNumber(range.getBegin()),
                                             sources_.getSpellingLineNumber(range.getEnd()));
    // The real compiler may take this branch, and will not be looking beside this file.
    static const llvm::Regex include("^[ \t]*#[ \t]*include[ \t]*\"([^\"\n]+)\"",
                                     llvm::Regex::Newline);
    llvm::SmallVector<StringRef> found;
    StringRef rest = text().slice(offset(range.getBegin()), offset(range.getEnd()));
    while (rest.contains("include") && include.match(rest, &found)) {
      pin_name(found[1].data() - 1 - text().data(), found[1]);
      rest = rest.substr(found[0].end() - rest.data());
    }
  }

private:
  enum class Pending { nothing, header, aspect_file };

  bool tests_for_weaver(SourceLocation directive) const {
    const auto [file, at] = sources_.getDecomposedLoc(directive);
    return sources_.getBufferData(file).substr(at).split('\n').first.contains("__HPCWEAVE__");
  }
  void open_branch(SourceLocation directive) { branches_.push_back(tests_for_weaver(directive)); }

  /// Without -fopenmp the parser drops this pragma, and the real compiler does not.
  void note_simd_pragma(StringRef pragma) {
    pragma = pragma.split('\n').first.ltrim();
    if (preprocessor_.getLangOpts().OpenMP || !pragma.starts_with("omp") ||
        !pragma.contains(" simd") || pragma.contains("declare") || pragma.contains("ordered"))
      return;
    if (pragma.split("collapse").second.ltrim(" (").consumeInteger(10, simd_depth_))
      simd_depth_ = 1;
  }

  void refuse_system_header(SourceLocation at) {
    const clang::PresumedLoc where = sources_.getPresumedLoc(at);
    diagnostics_.error({where.getFilename(), where.getLine(), where.getColumn()},
                       "a system header is not woven, so it cannot use hpcweave; name its folder "
                       "with -I, not -isystem (in CMake, set NO_SYSTEM_FROM_IMPORTED)");
  }

  unsigned offset(SourceLocation location) const { return sources_.getFileOffset(location); }
  StringRef text() const { return out_.unit.files[*current_].text; }
  std::vector<Directive>& directives() { return out_.unit.files[*current_].directives; }

  SourceLocation end_of(clang::CharSourceRange range) const {
    if (range.getEnd().isFileID() && range.isCharRange()) return range.getEnd();
    const SourceLocation last = sources_.getExpansionRange(range.getBegin()).getEnd();
    return last.getLocWithOffset(
        clang::Lexer::MeasureTokenLength(last, sources_, preprocessor_.getLangOpts()));
  }

  std::optional<std::string> beside(StringRef name) const {
    llvm::SmallString<256> path(llvm::sys::path::parent_path(out_.unit.files[*current_].name));
    llvm::sys::path::append(path, name);
    if (!llvm::sys::fs::is_regular_file(path)) return std::nullopt;
    return path.str().str();
  }

  /// Makes a quoted name that starts at `at` mean the same wherever the woven file is.
  void pin_name(unsigned at, StringRef name) {
    if (const auto path = beside(name))
      directives().push_back({at, at + unsigned(name.size()) + 2, quoted_absolute_path(*path), {}});
  }

  bool expands_to_itself(const clang::Token& name) const {
    const clang::MacroInfo* macro = preprocessor_.getMacroInfo(name.getIdentifierInfo());
    return !macro || (macro->isObjectLike() && macro->getNumTokens() == 1 &&
                      macro->tokens().front().getIdentifierInfo() == name.getIdentifierInfo());
  }

  bool add_token(StringRef spelling, SourceLocation location, unsigned length) {
    const clang::CharSourceRange range = sources_.getExpansionRange(location);
    if (sources_.getFileID(range.getBegin()) != current_id_) return false;
    unsigned begin = offset(range.getBegin());
    const unsigned end = location.isFileID() ? begin + length : offset(end_of({{location}, true}));
    std::vector<Token>& tokens = out_.unit.tokens;
    if (!tokens.empty() && tokens.back().file == *current_ && begin < tokens.back().end) {
      if (location.isFileID()) return false;
      begin = tokens.back().begin;
    }
    tokens.push_back({spelling, *current_, begin, end, sources_.getPresumedLineNumber(location),
                      location.isMacroID(), false, true});
    return true;
  }

  void prepare(clang::FileEntryRef file, bool is_aspect) {
    if (!prepared_.insert(file.getUniqueID()).second) return;
    out_.files_read.push_back(tidy_path(file.getName()));

    if (!is_aspect) return;

    preprocessor_.getHeaderSearchInfo().MarkFileIncludeOnce(file);
    const auto contents = preprocessor_.getFileManager().getBufferForFile(file);
    if (!contents) return;
    std::optional<AspectFile> parsed =
        parse_aspect_file(out_.files_read.back(), (*contents)->getBuffer().str(), diagnostics_);
    sources_.overrideFileContents(file, llvm::MemoryBuffer::getMemBufferCopy(
                                            parsed ? parsed->translation : "", file.getName()));
    if (parsed)
      aspect_files_[file.getUniqueID()] = std::move(parsed->declarations);
    else
      preprocessor_.getDiagnostics().setSuppressAllDiagnostics(true);
  }

  void enter(clang::FileID id) {
    const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(id);
    const Pending pending = std::exchange(pending_, Pending::nothing);
    const bool is_source = id == sources_.getMainFileID();
    if (!entry || (pending == Pending::nothing && !is_source)) return;

    const unsigned index = out_.unit.files.size();
    if (is_source) {
      prepared_.insert(entry->getUniqueID());
      out_.files_read.push_back(entry->getName().str());
    } else if (pending == Pending::aspect_file) {
      out_.unit.aspect_files.push_back(index);
    } else {
      directives().back().inlined = index;
      directives().back().replacement = line_directive(resume_at_.getLine(), name_of(resume_at_));
    }
    out_.unit.files.push_back({is_source ? entry->getName().str() : tidy_path(entry->getName()),
                               sources_.getBufferData(id),
                               {},
                               {}});
    inlined_[id] = index;
    if (!aspect_files_.contains(entry->getUniqueID())) return;
    out_.aspect_files.insert(id);
    out_.unit.files.back().is_aspect = true;
  }

  /// At the end of an aspect file, when it is known what the preprocessor skipped.
  void take_declarations() {
    const auto& skipped = skipped_lines_[current_id_];
    out_.declarations.append(
        aspect_files_[sources_.getFileEntryRefForID(current_id_)->getUniqueID()],
        [&](unsigned line) {
          return llvm::none_of(skipped, [&](const auto& lines) {
            return lines.first < line && line < lines.second;
          });
        });
  }

  std::string name_of(const clang::PresumedLoc& place) const {
    return *current_ == 0 ? place.getFilename() : tidy_path(place.getFilename());
  }

  clang::Preprocessor& preprocessor_;
  clang::SourceManager& sources_;

  Recording& out_;
  Diagnostics& diagnostics_;
  IntrinsicRecorder intrinsics_{preprocessor_, out_.stand_ins, out_.unit};

  std::set<llvm::sys::fs::UniqueID> named_aspects_;
  std::set<llvm::sys::fs::UniqueID> prepared_;
  std::map<llvm::sys::fs::UniqueID, Declarations> aspect_files_;
  std::map<clang::FileID, std::vector<std::pair<unsigned, unsigned>>> skipped_lines_;
  llvm::DenseMap<clang::FileID, unsigned> inlined_;

  /// The file being read, if it is inlined.
  std::optional<unsigned> current_;
  clang::FileID current_id_;
  /// What the file that is entered next will be.
  Pending pending_ = Pending::nothing;
  clang::PresumedLoc resume_at_;
  /// For each open `#if`, whether it tests for the weaver.
  std::vector<bool> branches_;
  /// The latest outermost macro invocation.
  clang::SourceRange invocation_;
  /// How many loops an `omp simd` covers that the parser has dropped, until the first begins.
  unsigned simd_depth_ = 0;
  bool last_pragma_was_operator_ = false;
  bool in_pragma_operator_ = false;
};

} // namespace

void record(clang::Preprocessor& preprocessor, llvm::ArrayRef<std::string> aspect_files,
            Recording& recording, Diagnostics& diagnostics) {
  auto recorder = std::make_unique<Recorder>(preprocessor, aspect_files, recording, diagnostics);
  preprocessor.setTokenWatcher(
      [&self = *recorder](const clang::Token& token) { self.add_token(token); });
  preprocessor.addPPCallbacks(std::move(recorder));
}

} // namespace hpcweave::weaver
