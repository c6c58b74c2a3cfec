#include "weaver/front/columns.hpp"

#include "weaver/front/spelling.hpp"

namespace hpcweave::weaver {

using namespace clang;

namespace {

bool have_lookalikes(llvm::ArrayRef<Instance> instances) {
  std::set<std::string> seen;
  return llvm::any_of(instances, [&](const Instance& instance) {
    std::string text;
    for (const Column& column : instance.columns) text += column.descriptions[Column::by_names];
    return !seen.insert(text).second;
  });
}

/// The expression with this text in an instantiation that makes no implicit call of it.
const Expr* find_expression(const Decl& owner, SourceRange range) {
  const Expr* found = nullptr;
  for_each_own_statement(owner.getBody(), [&](const Stmt& part) {
    if (!found && isa<Expr>(part) && written_range(part) == range) found = cast<Expr>(&part);
  });
  return found;
}

class ExpressionColumns {
public:
  ExpressionColumns(const Source& source, std::vector<Column>& columns)
      : source_(source), columns_(columns) {}

  void add_call(const Expr& call) {
    add_expression(call);
    if (is_implicit_call(&call)) return;
    const auto* plain = dyn_cast<CallExpr>(&call);
    const Expr* callee = plain ? plain->getCallee() : nullptr;
    for (const Stmt* child : call.children())
      if (const auto* operand = dyn_cast_or_null<Expr>(child); operand && operand != callee)
        add_expression(*operand);
    if (!callee) return;
    callee = callee->IgnoreParenImpCasts();
    if (const auto* member = dyn_cast<MemberExpr>(callee); member && !member->isImplicitAccess())
      add_expression(*member->getBase());
    if (const auto* name = dyn_cast<DeclRefExpr>(callee)) add_scope(*name);
  }

private:
  /// Empty if the text could not stand in a `decltype`, or is that of a whole pack.
  std::string text_of(SourceRange range) const {
    const auto first = source_.find_token(range.getBegin());
    const auto last = source_.find_token(range.getEnd());
    if (!first || !last || source_.unit.text(*last + 1) == "...") return "";
    const std::string text = source_.unit.spelling({*first, *last});
    const bool has_lambda =
        text.find('[') != std::string::npos && text.find('{') != std::string::npos;
    return has_lambda || text.starts_with("{") ? "" : text;
  }

  void add_expression(const Expr& expression) {
    const Expr* written = as_written(&expression);
    while (is_implicit_call(written)) written = as_written(cast<CallExpr>(written)->getArg(0));
    QualType type = written->getType().getCanonicalType();
    if (expression.isDefaultArgument() || type->isFunctionType() || type->isPlaceholderType())
      return;
    if (written->isLValue()) type = source_.ast.getLValueReferenceType(type);
    if (written->isXValue()) type = source_.ast.getRValueReferenceType(type);
    if (const std::string text = text_of(written_range(*written)); !text.empty())
      add("decltype((" + text + "))", type);
  }

  /// The `Box<int>` of `Box<int>::make()`.
  void add_scope(const DeclRefExpr& name) {
    const auto* record = dyn_cast<CXXRecordDecl>(name.getDecl()->getDeclContext());
    const std::string text = text_of(name.getQualifierLoc().getSourceRange());
    if (!record || !text.ends_with("::")) return;
    const llvm::StringRef scope = llvm::StringRef(text).drop_back(2).rtrim();
    // A longer one might need `typename`.
    if (const TypeLoc written = written_scope(name); written && !scope.contains("::"))
      add(scope.str(), written.getType());
  }

  static TypeLoc written_scope(const DeclRefExpr& name) {
#if CLANG_VERSION_MAJOR >= 22
    return name.getQualifierLoc().getAsTypeLoc();
#else
    return name.getQualifierLoc().getTypeLoc();
#endif
  }

  void add(std::string text, QualType type) {
    columns_.push_back(make_column(source_, std::move(text), type));
    columns_.back().is_last_resort = true;
  }

  const Source& source_;
  std::vector<Column>& columns_;
};

} // namespace

void add_pack_columns(const Source& source, const Occurrence& occurrence, Span call,
                      std::vector<Column>& columns) {
  for (TokenIndex at = call.first; at <= call.last; ++at)
    if (source.unit.text(at) == "...") return;
  const auto add_types = [&](llvm::ArrayRef<TemplateArgumentLoc> arguments) {
    for (const TemplateArgumentLoc& argument : arguments)
      if (argument.getArgument().getKind() == TemplateArgument::Type)
        if (const auto* type =
                argument.getArgument().getAsType()->getAs<SubstTemplateTypeParmType>())
          if (type->getPackIndex() && type->getReplacedParameter()->getIdentifier())
            columns.push_back(make_column(source, type->getReplacedParameter()->getName().str(),
                                          argument.getArgument()));
  };
  for_each_own_statement(occurrence.statement, [&](const Stmt& part) {
    if (const auto* member = dyn_cast<MemberExpr>(&part)) add_types(member->template_arguments());
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    if (!name) return;
    add_types(name->template_arguments());
    if (isa<ParmVarDecl>(name->getDecl()))
      columns.push_back(make_column(source, ("decltype(" + name->getDecl()->getName() + ")").str(),
                                    name->getDecl()->getType()));
  });
  // As in std::get<I>(tuple), where only the callee shows what the element was.
  for (const Stmt* child : occurrence.statement->children()) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    if (!operand || operand->isDefaultArgument()) continue;
    const auto* inner = dyn_cast<CallExpr>(as_written(operand));
    if (!inner || is_implicit_call(inner)) continue;
    const Span span = source.span(inner->getSourceRange());
    if (source.unit.spelling(span).find('[') == std::string::npos)
      columns.push_back(make_column(source,
                                    "weave_::Bare<decltype(" + source.unit.spelling(span) + ")>",
                                    inner->getType().getCanonicalType().getUnqualifiedType()));
  }
}

void add_expression_columns(const Source& source, Occurrences occurrences,
                            llvm::MutableArrayRef<Instance> instances) {
  if (!have_lookalikes(instances)) return;
  const SourceRange range = written_range(*occurrences[0]->statement);
  for (const auto& [occurrence, instance] : llvm::zip(occurrences, instances))
    if (const Expr* call = occurrence->rewritten   ? occurrence->rewritten
                           : occurrence->statement ? dyn_cast<Expr>(occurrence->statement)
                                                   : find_expression(*occurrence->owner, range))
      ExpressionColumns(source, instance.columns).add_call(*call);
}

bool is_discarded(const Decl& instantiation, SourceLocation location) {
  const ASTContext& ast = instantiation.getASTContext();
  bool is_left_out = false;
  for_each_own_statement(instantiation.getBody(), [&](const Stmt& statement) {
    const auto* choice = dyn_cast<IfStmt>(&statement);
    const auto taken = choice ? choice->getNondiscardedCase(ast) : std::nullopt;
    if (!taken) return;
    const Stmt* other = *taken == choice->getThen() ? choice->getElse() : choice->getThen();
    // A condition that depends on no parameter discards nothing.
    is_left_out |=
        other && isa<CompoundStmt>(other) && other->children().empty() &&
        ast.getSourceManager().isPointWithin(location, other->getBeginLoc(), other->getEndLoc());
  });
  return is_left_out;
}

} // namespace hpcweave::weaver
