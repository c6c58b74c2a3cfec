#include "replay.hpp"

#include "wording.hpp"

#include <llvm/ADT/SetVector.h>

#include <deque>
#include <map>
#include <set>

namespace hpcweave::safety {
namespace {

/// Further calls of a function share its last activation, which may only add alarms.
constexpr std::size_t max_activations = 256;

struct Cell;
using Cells = llvm::SmallSetVector<Cell*, 2>;

/// One object of the linked program.
struct Cell {
  Node::Kind kind;
  Remark declaration = {};
  llvm::StringRef function = {};
  /// The object that it is a field of, and which field.
  Cell* whole = nullptr;
  llvm::StringRef key = {};
  std::map<llvm::StringRef, Cell*> fields = {};
  Cells pointees = {};
};

/// A kernel, or a function as one chain of calls reaches it.
struct Activation {
  const Effects* effects;
  Activation* caller;
  const Effects::Call* call;
  /// What each node stands for.
  std::vector<Cells> values;
  std::map<std::pair<const Effects::Call*, const Effects*>, Activation*> callees = {};

  Cells value_of(const Nodes& nodes) const {
    Cells cells;
    for (const NodeIndex node : nodes) cells.set_union(values[node]);
    return cells;
  }
};

class Replay {
public:
  Replay(const Program& program, Program::Verdict& verdict)
      : program_(program), verdict_(verdict) {}

  void run(const Effects& kernel) {
    activate(kernel, nullptr, nullptr);
    do {
      // NOLINTNEXTLINE(modernize-loop-convert): calls add activations.
      for (std::size_t i = 0; i < activations_.size(); ++i) {
        propagate(activations_[i]);
        for (const Effects::Call& call : activations_[i].effects->calls)
          make(activations_[i], call);
      }
    } while (std::exchange(has_grown_, false));
    for (const Activation& activation : activations_) judge(activation);
  }

private:
  /// One call as it is being made.
  struct Site {
    Activation& caller;
    const Effects::Call& call;
    Cells self;
    llvm::StringSet<> visited = {};
  };

  void merge(Cells& into, const Cells& more) {
    if (&into != &more) has_grown_ |= into.set_union(more);
  }

  Cell* shared(const Remark& declaration) {
    Cell*& cell = shared_[{declaration.place, declaration.text}];
    if (!cell) cell = &cells_.emplace_back(Cell{Node::shared, declaration});
    return cell;
  }

  Cell* field_of(Cell& cell, llvm::StringRef key) {
    if (cell.kind != Node::local) {
      // As in Memory, what a closure captured is the user's, whoever has kept the closure since.
      const bool is_named = cell.kind == Node::granted || !cell.declaration.text.empty();
      return is_named && !key.starts_with("::") ? &cell
                                                : shared({"", key.rsplit("::").second.str()});
    }
    for (Cell* outer = &cell; outer; outer = outer->whole)
      if (outer->key == key) return outer;
    Cell*& field = cell.fields[key];
    if (!field) field = &cells_.emplace_back(Cell{Node::local, {}, {}, &cell, key});
    return field;
  }

  Activation& activate(const Effects& effects, Activation* caller, const Effects::Call* call) {
    for (Activation* active = caller; active; active = active->caller)
      if (active->effects == &effects) return *active;
    std::vector<Activation*>& earlier = activations_of_[&effects];
    if (earlier.size() == max_activations) return *earlier.back();

    Activation& made = activations_.emplace_back(Activation{&effects, caller, call, {}});
    earlier.push_back(&made);
    for (const Node& node : effects.nodes) {
      Cells& value = made.values.emplace_back();
      if (node.kind == Node::shared)
        value.insert(shared(node.declaration));
      else if (node.kind != Node::derived)
        value.insert(&cells_.emplace_back(Cell{node.kind, {}, node.function}));
    }
    has_grown_ = true;
    return made;
  }

  void propagate(Activation& activation) {
    std::vector<Cells>& values = activation.values;
    for (const auto& [index, node] : llvm::enumerate(activation.effects->nodes)) {
      const Cells stored = activation.value_of(node.pointees);
      for (Cell* cell : Cells(values[index])) {
        for (const Node::Field& field : node.fields)
          has_grown_ |= values[field.node].insert(field_of(*cell, field.key));
        if (cell->kind == Node::local) merge(cell->pointees, stored);
        for (const NodeIndex loaded : node.loaded) {
          if (cell->kind == Node::local)
            merge(values[loaded], cell->pointees);
          else
            has_grown_ |= values[loaded].insert(cell);
        }
      }
    }
  }

  void make(Activation& caller, const Effects::Call& call) {
    if (call.kind == Effects::Call::direct || call.kind == Effects::Call::virtual_method) {
      Site site{caller, call, caller.value_of(call.self)};
      return reach(site, call.callee, nullptr);
    }
    for (Cell* target : caller.value_of(call.targets)) {
      Site site{caller, call, caller.value_of(call.self)};
      if (call.kind == Effects::Call::wrapper)
        site.self.insert(target->kind == Node::granted ? shared({}) : target);
      reach(site, target->function.empty() ? llvm::StringRef(call.callee) : target->function,
            nullptr);
    }
  }

  /// `symbol` is a function or a family. `member` is the one that named it, if any did.
  void reach(Site& site, llvm::StringRef symbol, const FamilyMember* member) {
    if (!site.visited.insert(symbol).second) return;
    if (symbol.contains(' ')) {
      if (const std::optional<Remark>& gap = program_.gap_in(symbol)) doubt_target(site, *gap);
      for (const FamilyMember* next : program_.members_of(symbol)) {
        if (next->symbol.empty())
          doubt_target(site, {next->origin.place, "it may be the one that is made here"});
        else
          reach(site, next->symbol, next);
      }
      return;
    }
    const llvm::ArrayRef<const Effects*> definitions = program_.definitions_of(symbol);
    if (definitions.empty()) doubt_definition(site, member);
    for (const Effects* definition : definitions) enter(site, *definition);
  }

  void enter(const Site& site, const Effects& function) {
    Activation& caller = site.caller;
    Activation*& callee = caller.callees[{&site.call, &function}];
    if (!callee) callee = &activate(function, &caller, &site.call);
    for (const NodeIndex self : function.self) merge(callee->values[self], site.self);
    for (const auto& [parameter, argument] : llvm::zip(function.parameters, site.call.arguments))
      merge(callee->values[parameter], caller.value_of(argument));
    merge(caller.values[site.call.result], callee->value_of(function.result));
  }

  void doubt(const Site& site, const std::string& cause, std::vector<Remark> notes) {
    if (site.call.is_trusted) return;
    complain(verdict_.doubts, site.caller, site.call.trail, cannot_check + cause, std::move(notes));
  }

  void doubt_definition(const Site& site, const FamilyMember* member) {
    std::vector<Remark> notes;
    if (member) notes.push_back({member->origin.place, "the call may reach this function"});
    notes.push_back(
        {"", std::string("compile its source with hpcweave-c++ --summary-only") + or_vouch});
    doubt(site,
          "the definition of " + (member ? member->origin.text : site.call.name) +
              " is not visible",
          std::move(notes));
  }

  void doubt_target(const Site& site, const Remark& gap) {
    const bool is_virtual = site.call.kind == Effects::Call::virtual_method;
    doubt(site,
          is_virtual ? "not every override of " + site.call.name + " is known"
                     : "the function behind " + site.call.name + " is not known",
          {gap,
           {"", std::string(is_virtual ? "declare it final" : "pass a lambda or a named function") +
                    or_vouch}});
  }

  void judge(const Activation& activation) {
    for (const Effects::Fault& fault : activation.effects->faults)
      complain(verdict_.faults, activation, fault.trail, fault.text, {fault.remedy});
    for (const Effects::Write& write : activation.effects->writes)
      for (const Cell* cell : activation.values[write.node]) {
        if (cell->kind != Node::shared) continue;
        const auto& [declared, name] = cell->declaration;
        complain(
            verdict_.faults, activation, write.trail,
            (name.empty() ? unnamed_memory : "'" + name + "'") + " is written" + in_a_kernel,
            {{declared, std::string(declared.empty() ? "" : "declared here; ") + write_remedy}});
      }
  }

  /// The error stands in the kernel's own unit, and notes follow the calls from there. A note
  /// without a place stands at the effect.
  void complain(std::vector<Complaint>& complaints, const Activation& activation, Trail trail,
                const std::string& text, std::vector<Remark> notes) {
    std::size_t error_at = 0;
    for (const Activation* inner = &activation; inner->caller; inner = inner->caller) {
      error_at = trail.size();
      llvm::append_range(trail, inner->call->trail);
    }
    if (!reported_.insert(trail[error_at] + text).second) return;

    Complaint complaint{{trail[error_at], text}, {}};
    for (std::size_t i = error_at; i-- > 0;)
      if (i < max_callers_shown)
        complaint.notes.push_back(
            {trail[i], i == 0 ? "the call leads here" : "by way of this call"});
    for (Remark& note : notes)
      complaint.notes.push_back({note.place.empty() ? trail[0] : note.place, std::move(note.text)});
    for (const std::string& caller :
         llvm::ArrayRef(trail).drop_front(error_at + 1).take_front(max_callers_shown))
      complaint.notes.push_back({caller, "called from here"});
    complaints.push_back(std::move(complaint));
  }

  const Program& program_;
  Program::Verdict& verdict_;
  std::deque<Cell> cells_;
  std::map<std::pair<std::string, std::string>, Cell*> shared_;
  std::deque<Activation> activations_;
  std::map<const Effects*, std::vector<Activation*>> activations_of_;
  std::set<std::string> reported_;
  bool has_grown_ = false;
};

} // namespace

void replay(const Effects& kernel, const Program& program, Program::Verdict& verdict) {
  Replay(program, verdict).run(kernel);
}

} // namespace hpcweave::safety
