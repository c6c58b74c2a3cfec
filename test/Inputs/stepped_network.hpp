// The DSL of samples/own_dsl, written without `launch`: it takes its own steps.
#pragma once

#include <hpcweave/plan.hpp>
#include <hpcweave/reduction.hpp>
#include <hpcweave/store.hpp>

#include <map>

namespace stepped {

using namespace hpcweave;

// `Link` gives the node at the other end of a node's k-th link.
template <class Link> class Network {
public:
  Network(Index nodes, Index degree, Link link)
      : env_({nodes, 1, 1}, {256, 1, 1}), degree_(degree), link_(link) {}

  // Sets every value to `value(node)`.
  template <class Value> void fill(const Value& value) {
    env_.begin().writes(values_);
    env_.run([&](const Block& block) {
      auto* out = values_.overwrite(block).as<double>();
      for (Index i = 0; i < block.box.volume(); ++i) out[i] = value(block.box.lo.x + i);
    });
  }

  // Replaces every value with `next(node, value, values at the other ends of its links)`.
  template <class Next> void update(const Next& next) {
    if (!links_.is_current()) links_.build([&](const Block& block) { return transfers(block); });
    Step& step = env_.begin();
    step.reads(values_, links_);
    step.writes(values_);
    env_.run([&](const Block& block) {
      std::vector<double> heard(block.box.volume() * degree_);
      links_.gather(block, values_, Window::of(heard.data()));
      const auto* old = values_.current(block).as<double>();
      auto* out = values_.overwrite(block).as<double>();
      for (Index i = 0; i < block.box.volume(); ++i)
        out[i] = next(block.box.lo.x + i, old[i], std::span(heard).subspan(i * degree_, degree_));
    });
  }

  // The mean of `term(value)` over all nodes.
  template <class Term> double mean(const Term& term) {
    Sum<double> total;
    env_.begin().reduces(total);
    env_.run([&](const Block& block) {
      const auto* values = values_.current(block).as<double>();
      double sum = 0;
      for (Index i = 0; i < block.box.volume(); ++i) sum += term(values[i]);
      total.contribute(sum);
    });
    return total.value() / double(env_.box().volume());
  }

private:
  // One list for each block that `block` listens to: what to pick there, and where it lands.
  std::vector<Transfer> transfers(const Block& block) const {
    std::map<BlockId, Transfer> by_source;
    for (Index place = 0; place < block.box.volume() * degree_; ++place) {
      const Index node = block.box.lo.x + place / degree_, other = link_(node, place % degree_);
      const Block* source = env_.find({other, 0, 0}, &block);
      if (!source) throw Error("node ", node, " is linked to ", other, ", which does not exist");
      Transfer& list = by_source[source->id];
      list.source = source->id;
      list.picks.push_back(other - source->box.lo.x);
      list.places.push_back(place);
    }
    std::vector<Transfer> lists;
    lists.reserve(by_source.size());
    for (const auto& [source, list] : by_source) lists.push_back(list);
    return lists;
  }

  Env env_;
  Store values_{env_, "values", sizeof(double)};
  Plan links_{env_};
  Index degree_;
  Link link_;
};

} // namespace stepped
