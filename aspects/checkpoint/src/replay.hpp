/// A checkpoint that is being resumed from. Whatever shows it to be damaged, or another run's, ends
/// the program with the cause: a caller that caught that could only go on with wrong values.
#pragma once

#include "log.hpp"
#include "part.hpp"

namespace hpcweave::checkpoint {

class Replay {
public:
  explicit Replay(std::string path);

  const Header& header() const { return header_; }
  void check_arguments(const std::string& arguments) const;
  Bytes read(const Part& part, std::uint64_t block) const;

  /// The kind of the log's next entry, if it has one.
  std::optional<Entry> next_entry();
  ByteView take_next();
  /// The next value of the log, which the program asks for after `step`.
  ByteView take(Tag tag, std::uint64_t step);
  /// Collective, at the end of the opening.
  void check_opening(const Collectives& tasks) const;
  /// At the saved step.
  void restore();

  [[noreturn]] void went_another_way(std::uint64_t step) const;

private:
  template <class Work> auto refusing_on_error(const Work& work) const;

  std::string path_;
  std::optional<File> file_;
  Header header_;
  std::optional<LogReader> log_;
};

} // namespace hpcweave::checkpoint
