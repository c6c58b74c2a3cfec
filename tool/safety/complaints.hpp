/// Puts hazards into words.
#pragma once

#include "hazard.hpp"
#include "summary.hpp"

namespace clang {
class SourceManager;
} // namespace clang

namespace hpcweave::safety {

/// The faults that are worth a message: those that no other one explains.
std::vector<Hazard> faults_among(llvm::ArrayRef<Hazard> hazards);

/// The first note gives the remedy.
Complaint complain(const Hazard& fault, const clang::SourceManager& sources);

std::string place_of(clang::SourceLocation where, const clang::SourceManager& sources);
Trail trail_of(const Hazard& hazard, const clang::SourceManager& sources);
std::string quoted_name(const clang::NamedDecl* subject, const char* otherwise);

} // namespace hpcweave::safety
