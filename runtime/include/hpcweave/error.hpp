/// The exception that hpcweave throws for bad input or misuse.
#pragma once

#include <source_location>
#include <sstream>
#include <stdexcept>

namespace hpcweave {

/// Its message names the place, the cause and, where there is one, the way out.
class Error : public std::runtime_error {
public:
  /// The message is the streamed `parts`, joined.
  template <class... Parts>
  explicit Error(const Parts&... parts) : std::runtime_error(joined(parts...)) {}
  ~Error() override;

private:
  template <class... Parts> [[gnu::cold]] static std::string joined(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
  }
};

/// An Error whose message starts with the file and line of `site`.
template <class... Parts> Error error_at(std::source_location site, const Parts&... parts) {
  return Error(site.file_name(), ':', site.line(), ": ", parts...);
}

/// Ends the program as `error` would if nothing caught it, whatever handlers the caller has.
[[noreturn]] void stop_with(const Error& error);

} // namespace hpcweave
