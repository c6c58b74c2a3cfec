/// Puts streamed rows in order on disk, so that the lead task's memory does not grow with them.
#pragma once

#include <hpcweave/detail/files.hpp>
#include <hpcweave/dsl/bytes.hpp>
#include <hpcweave/geometry.hpp>

#include <functional>

namespace hpcweave::detail {

/// An external merge sort. Rows with one key keep their order.
class SortedRows {
public:
  SortedRows(std::string folder, std::size_t row_size, std::size_t memory = std::size_t{16} << 20)
      : scratch_(std::move(folder)), row_size_(row_size), memory_(memory) {}

  void add(Index key, const void* row);
  Index size() const { return size_; }
  /// Calls `visit(rows)` with all rows, packed, some at a time.
  void drain(const std::function<void(ByteView)>& visit);

private:
  void spill();

  ScratchFile scratch_;
  std::size_t row_size_, memory_;
  std::vector<std::pair<Index, std::size_t>> keys_; ///< each with its row's offset in `rows_`
  Bytes rows_;
  std::vector<std::size_t> run_ends_;
  Index size_ = 0;
};

/// Keeps the blocks of one streamed Store until those of a second one come by.
class KeySpool {
public:
  KeySpool(std::string folder, std::size_t key_size);

  void keep(ByteView keys);
  /// Calls `visit(key, element)` for the next block.
  void pair(ByteView elements, std::size_t element_size,
            const std::function<void(Index, const std::byte*)>& visit);

private:
  ScratchFile scratch_;
  std::size_t key_size_, next_block_ = 0;
  std::vector<std::size_t> starts_{0};
};

} // namespace hpcweave::detail
