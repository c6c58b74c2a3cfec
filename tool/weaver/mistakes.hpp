/// Reports errors in the C++ of aspect files in the aspects' own terms: at the line that the user
/// wrote, with the advice and the join point, and with nothing of the woven text.
#pragma once

#include "weaver/language/aspect_file.hpp"

#include <map>

namespace hpcweave::weaver {

struct Remark {
  Place place;
  std::string text;
  /// The rest of the line from `place` on, as it was parsed. Empty in libraries and in our own
  /// text.
  std::string code = {};
};

struct ClangError {
  Remark error;
  /// What asked for each instantiation that it lies in, innermost first.
  std::vector<Remark> requests = {};
  /// Its other notes, outside libraries.
  std::vector<Remark> notes = {};
  /// All of that as Clang prints it.
  std::string printed = {};
};

/// The join point that each site of the woven text stands for, by the site's name.
using SiteOrigins = std::map<std::string, Remark>;

/// What is written where in the user's aspect files.
struct AspectOutline {
  /// As the user has named them.
  std::vector<std::string> files;
  Declarations declarations;
  SiteOrigins sites = {};
};

enum class OtherErrors { shown, hidden };

/// Our message for each error that an aspect is to blame for, at most one a line. The `others` are
/// in Clang's words.
std::string describe_errors(llvm::ArrayRef<ClangError> errors, const AspectOutline& outline,
                            OtherErrors others);

} // namespace hpcweave::weaver
