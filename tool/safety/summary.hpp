/// What one unit tells the link-time check about its kernels and functions. These are plain values,
/// which travel inside the unit's object file as the name of a symbol: nothing else passes intact
/// through archives, shared libraries and every compiler's link-time optimiser.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace hpcweave::safety {

/// An error or a note. A place is spelt "file:line:column".
struct Remark {
  std::string place;
  std::string text;
};

struct Complaint {
  Remark error;
  std::vector<Remark> notes;
};

/// The place of an effect, and then those of the calls that lead to it, innermost first.
using Trail = std::vector<std::string>;

using NodeIndex = unsigned;
using Nodes = std::vector<NodeIndex>;

/// An object of memory.hpp. It stands for one object or, if it is `derived`, for all that reach it
/// as an operand, a call's result, or a field or pointee of another node.
struct Node {
  enum Kind : unsigned { derived, local, shared, granted };
  struct Field {
    /// "Class::member", or "::variable" for what a lambda captured.
    std::string key;
    NodeIndex node;
  };

  Kind kind = derived;
  /// Of a shared object: where it is declared, and what the user knows it as.
  Remark declaration;
  /// The symbol of the function that it stands for, if any.
  std::string function;
  std::vector<Field> fields;
  /// What is stored in it here.
  Nodes pointees;
  /// The node, if any, for all that it points to, whoever stored that.
  Nodes loaded;
};

/// The effects of a kernel, or of a function on any operands.
struct Effects {
  struct Write {
    NodeIndex node;
    Trail trail;
  };
  struct Call {
    enum Kind : unsigned { direct, virtual_method, pointer, wrapper };
    Kind kind = direct;
    /// A function's symbol, or the name of a Family.
    std::string callee;
    /// The callee as messages name it.
    std::string name;
    /// What a pointer or a wrapper, such as std::function, leads to.
    Nodes targets;
    Nodes self;
    std::vector<Nodes> arguments;
    NodeIndex result = 0;
    /// The callee is checked if the program has its definition, and is otherwise taken to be safe.
    bool is_trusted = false;
    Trail trail;
  };
  struct Fault {
    std::string text;
    Remark remedy;
    Trail trail;
  };

  std::string symbol;
  std::vector<Node> nodes;
  Nodes self;
  Nodes parameters;
  Nodes result;
  std::vector<Write> writes;
  std::vector<Call> calls;
  /// What is wrong whatever the operands.
  std::vector<Fault> faults;
};

/// One of the functions that a virtual or indirect call may reach. A family is all overrides of a
/// method, or all functions that the program puts into one type of pointer or std::function.
struct FamilyMember {
  std::string family;
  /// A function's symbol, another family, or empty if it cannot be known.
  std::string symbol;
  /// Where it joins the family, and how messages name it.
  Remark origin;
  /// Text by which a file without a summary shows that it may add to this family.
  std::string trace;
};

struct Summary {
  /// The symbol that the unit needs to link, if a kernel of it awaits the link-time check.
  std::string proof;
  std::vector<Effects> kernels;
  std::vector<Effects> functions;
  std::vector<FamilyMember> members;
  /// Where it loads a library at run time, if it does.
  std::string loads_code_at;
};

/// How the name of every proof starts.
inline constexpr llvm::StringLiteral proof_prefix = "hpcweave_error__unchecked_call_in_a_kernel";

/// C or C++ text that puts `summary` into an object file, and makes that need its proof.
std::string embedding_text(const Summary& summary);

/// The summaries in an object file, a library or a woven source.
std::vector<Summary> embedded_summaries(llvm::StringRef bytes);

} // namespace hpcweave::safety
