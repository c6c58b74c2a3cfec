#include <hpcweave/dsl/bins.hpp>

#include <functional>
#include <mutex>

namespace hpcweave::dsl {

namespace {

/// There are as many tables as threads that have added at once.
struct Tables {
  std::vector<std::unique_ptr<Table>> all;
  std::vector<Table*> idle;
};

} // namespace

struct ArrayReduction::Pool {
  std::mutex mutex;
  Tables counted, trials; ///< the terms of trials are never read
};

ArrayReduction::ArrayReduction(Reduction* first, Index size, std::size_t stride,
                               std::source_location site, Maker maker)
    : first_(first), size_(size), stride_(stride), site_(site), make_(maker),
      pool_(std::make_unique<Pool>()) {}

ArrayReduction::~ArrayReduction() = default;

Table& ArrayReduction::borrow(bool is_trial) {
  const std::lock_guard lock(pool_->mutex);
  Tables& tables = is_trial ? pool_->trials : pool_->counted;
  if (tables.idle.empty()) return *tables.all.emplace_back(make_(size_));
  Table& table = *tables.idle.back();
  tables.idle.pop_back();
  return table;
}

void ArrayReduction::give_back(Table& table) {
  const std::lock_guard lock(pool_->mutex);
  if (std::ranges::count(pool_->trials.all, &table, &std::unique_ptr<Table>::get) > 0)
    return pool_->trials.idle.push_back(&table);
  if (table.stray() != Table::no_bin)
    throw error_at(site_, "the kernel uses index ", table.stray(), " of an array of ", size_,
                   " reductions; test or clamp the index, or make the array longer");
  pool_->counted.idle.push_back(&table);
}

Table& ArrayReduction::total() {
  for (std::unique_ptr<Table>& table : pool_->counted.all)
    if (total_)
      total_->absorb(*table);
    else
      total_ = std::move(table);
  pool_->counted = {};
  if (!total_) total_ = make_(size_);
  return *total_;
}

void ArrayReduction::clear() {
  pool_ = std::make_unique<Pool>();
  total_.reset();
}

void ArrayReduction::finish() { load(total().results()); }

Reduction& ArrayReduction::bin(Index index) const {
  return *reinterpret_cast<Reduction*>(reinterpret_cast<std::byte*>(first_) + index * stride_);
}

Bytes ArrayReduction::save() const {
  Bytes results;
  for (Index index = 0; index < size_; ++index) ByteWriter(results).raw(bin(index).save());
  return results;
}

void ArrayReduction::load(ByteView result) {
  const std::size_t each = size_ > 0 ? first_->save().size() : 0;
  if (result.size() != each * size_)
    throw error_at(site_, "the saved run had no array of ", size_, " such reductions here");
  for (Index index = 0; index < size_; ++index) bin(index).load(result.subspan(index * each, each));
}

bool ArrayReduction::covers(const Reduction& other) const {
  const auto* array = dynamic_cast<const ArrayReduction*>(&other);
  if (size_ == 0 || (array && array->size_ == 0)) return false;
  const Reduction* first = array ? array->first_ : &other;
  const std::less_equal<const void*> in_order;
  return in_order(first_, first) && in_order(first, &bin(size_ - 1));
}

} // namespace hpcweave::dsl
