/// At most one object of each type, for state that lives as long as its owner does.
#pragma once

#include <memory>
#include <vector>

namespace hpcweave::detail {

class Attachments {
public:
  template <class State> State& get() {
    for (const Entry& entry : entries_)
      if (entry.key == &key_of<State>) return *static_cast<State*>(entry.state.get());
    entries_.push_back({&key_of<State>, std::make_shared<State>()});
    return *static_cast<State*>(entries_.back().state.get());
  }

private:
  struct Entry {
    const void* key;
    std::shared_ptr<void> state;
  };

  template <class State> static inline char key_of = 0;
  std::vector<Entry> entries_;
};

} // namespace hpcweave::detail
