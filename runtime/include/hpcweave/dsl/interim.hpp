/// For a DSL that takes several steps over one of its user's calls, and divides the work between
/// them by the layout. What lies between those steps is no state to save, or to move.
#pragma once

#include <hpcweave/store.hpp>

namespace hpcweave::dsl {

/// While one lasts, no checkpoint is taken and no block changes its owner. It must end before the
/// last of the steps, and after any plan for that step has been built.
class Interim {
public:
  Interim();
  Interim(const Interim&) = delete;
  ~Interim() { end(); }

  void end();
  static bool is_on();

private:
  bool was_on_;
};

/// A new ragged Store that checkpoints leave out, so that a run may have other such Stores than the
/// one that it resumes. It holds what matters only in an Interim, or what no kernel has written.
std::shared_ptr<Store> transient_store(Env& env, std::string name, std::size_t element_size);
bool is_transient(const hpcweave::detail::StoreMemory& store);

} // namespace hpcweave::dsl
