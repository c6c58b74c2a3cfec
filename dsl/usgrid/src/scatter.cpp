#include <hpcweave/usgrid/detail/scatter.hpp>

#include <hpcweave/dsl/interim.hpp>

#include <numeric>

namespace hpcweave::usgrid::detail {

void Scatter::follow_entries() {
  for (Derived<Delivery>& deliveries : deliveries_) deliveries.clear();
  reverses_.clear();
}

void Scatter::follow_rows() {
  terms_.clear();
  follow_entries();
}

Store& Scatter::terms(int argument, std::size_t element_size) {
  std::shared_ptr<Store>& store = terms_[{argument, element_size}];
  if (store) return *store;
  store =
      dsl::transient_store(links_.readers()->env(), links_.name() + " increments", element_size);
  links_.make_entries(*store);
  return *store;
}

std::vector<Id> Scatter::all_numbers() const {
  std::vector<Id> numbers(links_.readers()->size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::shared_ptr<Links> Scatter::transpose(const Rows& placed, std::span<const Id> numbers,
                                          std::span<const Id> positions) const {
  std::vector<Id> addresses, targets;
  for (const Id number : numbers) {
    const Id position = positions[number];
    for (Id address = placed.start(position); address < placed.start(position + 1); ++address) {
      addresses.push_back(address);
      targets.push_back(placed.entries()[address]);
    }
  }
  Rows arrivals = transposed(Rows(1, std::move(targets)), links_.cuts().back());
  for (Id& entry : arrivals.entries()) entry = addresses[entry];

  const std::shared_ptr<Elements>&from = links_.readers(), &to = links_.sources();
  std::vector<Id> cuts = from->cuts();
  for (Id& cut : cuts) cut = placed.start(cut);
  auto reverse = std::make_shared<Links>(to->name() + " <- " + from->name(), to, from, cuts);
  reverse->load([&](const Block& block) {
    std::vector<Id> own(links_.cuts()[block.id + 1] - links_.cuts()[block.id]);
    std::iota(own.begin(), own.end(), links_.cuts()[block.id]);
    return arrivals.select(own);
  });
  return reverse;
}

} // namespace hpcweave::usgrid::detail
