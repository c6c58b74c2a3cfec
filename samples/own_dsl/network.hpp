// A DSL for values on the nodes of a network, where each node listens to a few others.
#pragma once

#include <hpcweave/dsl/launch.hpp>
#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/reduction.hpp>

#include <map>

namespace network {

using namespace hpcweave;
using namespace hpcweave::dsl;

// `Link` gives the node at the other end of a node's k-th link.
template <class Link> class Network {
public:
  Network(Index nodes, Index degree, Link link)
      : env_({nodes, 1, 1}, {256, 1, 1}), degree_(degree), link_(link) {}

  // Sets every value to `value(node)`.
  template <class Value> void fill(const Value& value) {
    const auto sweep = [&](Piece& piece) {
      auto* out = piece.out<double>(0);
      for (Index i = 0; i < piece.box.volume(); ++i) out[i] = value(piece.box.lo.x + i);
    };
    launch(Kernel{env_, {overwrites(values_)}, {}, sweep});
  }

  // Replaces every value with `next(node, value, values at the other ends of its links)`.
  template <class Next> void update(const Next& next) {
    const auto sweep = [&next, degree = degree_](Piece& piece) {
      const auto *old = piece.in<double>(0), *heard = piece.in<double>(1);
      auto* out = piece.out<double>(2);
      for (Index i = 0; i < piece.box.volume(); ++i)
        out[i] = next(piece.box.lo.x + i, old[i], std::span(heard + i * degree, degree));
    };
    launch(Kernel{env_, {reads(values_), reads(values_, links_), overwrites(values_)}, {}, sweep});
  }

  // The mean of `term(value)` over all nodes.
  template <class Term> double mean(const Term& term) {
    Sum<double> total;
    const auto sweep = [&](Piece& piece) {
      double sum = 0;
      for (Index i = 0; i < piece.box.volume(); ++i) sum += term(piece.in<double>(0)[i]);
      total.contribute(sum);
    };
    launch(Kernel{env_, {reads(values_)}, {&total}, sweep});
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
  Lists links_{env_, [this](const Block& block) { return transfers(block); }};
  Index degree_;
  Link link_;
};

} // namespace network
