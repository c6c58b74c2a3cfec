/// The bodies of around advice that returns where it would proceed, and is entered again later.
#pragma once

#include "weaver/plan/unit.hpp"

namespace hpcweave::weaver {

/// A variable of the advice that must outlive a `proceed()`, and so lies in the advised function.
struct Local {
  /// With the comma or semicolon that ends it. For a parameter, its name alone.
  Span declaration;
  TokenIndex name;
  /// For a reference, what it refers to.
  std::string type;
  bool is_reference = false;
  /// Its place among the bytes that are carried.
  size_t offset = 0;
  size_t size = 0;
};

/// Advice with one `proceed()` that is reached on every path.
struct Halves {
  Span braces;
  /// The statement, with its semicolon.
  Span proceed;
  std::vector<Local> locals = {};
  size_t carried = 0;

  bool has_second() const { return proceed.last + 1 < braces.last || !locals.empty(); }
};

/// Advice that finds its way back to the `proceed()` that it has paused at, past all other code.
struct Rounds {
  /// Code on that way, and the pauses that it leads to: from `first` up to but not including `end`.
  struct Way {
    Span code;
    size_t first;
    size_t end;
  };
  struct ForLoop {
    Span whole;
    /// With its semicolon.
    Span start;
  };

  TokenIndex opening_brace = 0;
  /// The statements that proceed. They are numbered from 1.
  std::vector<Span> pauses;
  std::vector<Way> statements;
  std::vector<Way> conditions;
  /// Those whose first clause is not empty.
  std::vector<ForLoop> loops;
  std::vector<Local> parameters;
  std::vector<Local> locals;
  size_t carried = 0;
  bool catches = false;
};

} // namespace hpcweave::weaver
