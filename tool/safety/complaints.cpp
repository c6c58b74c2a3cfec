#include "complaints.hpp"

#include "knowledge.hpp"
#include "wording.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

bool explains(const Hazard& cause, const Hazard& effect) {
  if (effect.kind == cause.kind) return false;
  // What one of our functions does inside is no news to a user who should not have called it there.
  if (cause.kind == HazardKind::outside_kernels) return effect.where == cause.where;
  return effect.kind == HazardKind::thread_local_read && cause.subject == effect.subject;
}

Complaint complain_of_write(const Hazard& hazard, const SourceManager& sources) {
  const std::string name = quoted_name(hazard.subject, unnamed_memory);
  const std::string target =
      hazard.kind == HazardKind::write_through_pointer ? "what " + name + " points to" : name;
  const Remark error{place_of(hazard.where, sources), target + " is written" + in_a_kernel};
  const auto* variable = dyn_cast_or_null<ValueDecl>(hazard.subject);
  if (!variable) return {error, {{error.place, write_remedy}}};
  const std::string atomic = is_atomic(variable->getType())
                                 ? "an atomic is no remedy, since each process has its own; "
                                 : "";
  return {
      error,
      {{place_of(variable->getLocation(), sources), "declared here; " + atomic + write_remedy}}};
}

Complaint name_fault(const Hazard& hazard, const SourceManager& sources) {
  const std::string subject = quoted_name(hazard.subject, "this");
  const std::string place = place_of(hazard.where, sources);
  const auto with_remedy = [&](const std::string& fault, const std::string& remedy) {
    return Complaint{{place, fault}, {{place, remedy}}};
  };

  switch (hazard.kind) {
  case HazardKind::write:
  case HazardKind::write_through_pointer: return complain_of_write(hazard, sources);
  case HazardKind::first_block_wins:
    return with_remedy(subject + " is set by whichever block comes first" + in_a_kernel,
                       "remove 'static'");
  case HazardKind::thread_local_read:
    if (subject == "'signgam'")
      return with_remedy(subject + " is set by every thread's lgamma, and is used" + in_a_kernel,
                         "call lgamma_r, which gives the sign in a local");
    return {{place, subject + " has a value for each thread, and is read" + in_a_kernel},
            {{place_of(hazard.subject->getLocation(), sources),
              "declared here; remove 'thread_local', or copy it to a local before the kernel"}}};
  case HazardKind::errno_use:
    return with_remedy(std::string("'errno' has a value for each thread, and is used") +
                           in_a_kernel,
                       "test the result instead, as with std::isfinite");
  case HazardKind::hidden_state:
    if (isa_and_nonnull<CXXMethodDecl>(hazard.subject))
      return with_remedy(subject + " also counts the copies that other threads hold" + in_a_kernel,
                         "call it outside the kernel");
    return with_remedy(subject + " changes the C library's own state" + in_a_kernel,
                       "call it outside the kernel");
  case HazardKind::input_output:
    return with_remedy(subject + " does I/O" + in_a_kernel,
                       "keep the value in a field or a reduction, and print it after the kernel");
  case HazardKind::random_numbers:
    return with_remedy(subject + " draws random numbers" + in_a_kernel,
                       "seed a generator, such as hpcweave::Random, inside the kernel "
                       "from the position and the step");
  case HazardKind::clock:
    return with_remedy(subject + " reads a clock" + in_a_kernel, "read it outside the kernel");
  case HazardKind::task_identity:
    return with_remedy(subject + " tells one process or thread from another" + in_a_kernel,
                       "use the position or the id of the element");
  case HazardKind::new_thread:
    return with_remedy(subject + " runs a thread of its own" + in_a_kernel,
                       "do the work in the kernel itself");
  case HazardKind::address_as_number:
    return with_remedy(std::string("an address becomes a number") + in_a_kernel,
                       std::string("addresses differ between ranks; use an index") + or_vouch);
  case HazardKind::early_exit:
    return with_remedy(subject + " leaves the loop early" + in_a_kernel,
                       "use 'continue' and test a reduction after the loop, or throw");
  case HazardKind::assembly:
    return with_remedy("cannot check assembly inside a kernel",
                       std::string("write it in C++") + or_vouch);
  case HazardKind::outside_kernels:
    return with_remedy(
        subject + " is not meant to be called inside a kernel",
        "call it before or after the kernel, or hand the kernel what it needs as an argument");
  case HazardKind::library_pointer:
    return with_remedy(cannot_check + ("a library chooses the function behind " + subject),
                       std::string("call it outside the kernel") + or_vouch);
  case HazardKind::too_large:
    return with_remedy(cannot_check + std::string("the calls are too many or too deep"),
                       std::string("simplify the kernel") + or_vouch);
  case HazardKind::unknown_write:
  case HazardKind::unseen_call: break;
  }
  llvm_unreachable("not a fault");
}

} // namespace

std::vector<Hazard> faults_among(ArrayRef<Hazard> hazards) {
  std::vector<Hazard> faults;
  for (const Hazard& hazard : hazards)
    if (hazard.is_fault() &&
        llvm::none_of(hazards, [&](const Hazard& other) { return explains(other, hazard); }))
      faults.push_back(hazard);
  return faults;
}

Complaint complain(const Hazard& fault, const SourceManager& sources) {
  Complaint complaint = name_fault(fault, sources);
  for (const SourceLocation caller : ArrayRef(fault.callers).take_front(max_callers_shown))
    complaint.notes.push_back({place_of(caller, sources), "called from here"});
  return complaint;
}

std::string place_of(SourceLocation where, const SourceManager& sources) {
  const StringRef source = sources.getFileEntryRefForID(sources.getMainFileID())->getName();
  const PresumedLoc at = sources.getPresumedLoc(sources.getFileLoc(where));
  if (at.isInvalid()) return source.str();
  StringRef file = at.getFilename();
  if (file != source) file.consume_front("./");
  return (file + ":" + Twine(at.getLine()) + ":" + Twine(at.getColumn())).str();
}

Trail trail_of(const Hazard& hazard, const SourceManager& sources) {
  Trail trail{place_of(hazard.where, sources)};
  for (const SourceLocation caller : hazard.callers) trail.push_back(place_of(caller, sources));
  return trail;
}

std::string quoted_name(const NamedDecl* subject, const char* otherwise) {
  if (!subject) return otherwise;
  const bool is_told_by_class = isa<CXXMethodDecl>(subject);
  return "'" +
         (is_told_by_class ? subject->getQualifiedNameAsString() : subject->getNameAsString()) +
         "'";
}

} // namespace hpcweave::safety
