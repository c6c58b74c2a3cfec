// The exceptions that any program may throw, whose types need no description.
#include "carrier.hpp"

#include <any>
#include <filesystem>
#include <future>
#include <optional>
#include <variant>

namespace hpcweave::detail {
namespace {

namespace fs = std::filesystem;

/// From `write(object, writer)`, and `read(reader)`, which returns the object or throws it.
template <class T, class Write, class Read> Carrier carrier(Write write, Read read) {
  const auto pack = [write](const std::exception_ptr& exception, ByteWriter& writer) {
    try {
      std::rethrow_exception(exception);
    } catch (const T& object) {
      write(object, writer);
    }
  };
  const auto unpack = [read](ByteReader& reader) {
    try {
      throw T(read(reader));
    } catch (...) {
      return std::current_exception();
    }
  };
  return {&typeid(T), pack, unpack};
}

template <class T> Carrier number() {
  return carrier<T>([](T value, ByteWriter& writer) { writer.value(value); },
                    [](ByteReader& reader) { return reader.value<T>(); });
}

template <class T> Carrier stateless() {
  return carrier<T>([](const T&, ByteWriter&) {}, [](ByteReader&) { return T(); });
}

template <class T> Carrier with_message() {
  return carrier<T>([](const T& error, ByteWriter& writer) { write_text(writer, error.what()); },
                    [](ByteReader& reader) { return T(read_text(reader)); });
}

template <class T> Carrier text() {
  return carrier<T>([](const T& text, ByteWriter& writer) { write_text(writer, text); },
                    [](ByteReader& reader) {
                      const std::string& text = read_lasting_text(reader);
                      if constexpr (std::is_pointer_v<T>)
                        return text.c_str();
                      else
                        return T(text);
                    });
}

std::array<const std::error_category*, 4> categories() {
  return {&std::generic_category(), &std::system_category(), &std::iostream_category(),
          &std::future_category()};
}

/// The code, and the message that the constructor was given.
void write_cause(const std::system_error& error, ByteWriter& writer) {
  writer.value(error.code().value());
  write_text(writer, error.code().category().name());
  write_text(writer, error.std::runtime_error::what());
}

struct Cause {
  std::error_code code;
  std::string message; ///< with the code's own at its end

  std::string given_message() const {
    return message.substr(0, message.rfind(": " + code.message()));
  }
};

/// For a category of the program's own it throws, so that the copy's type is not the original's.
Cause read_cause(ByteReader& reader) {
  const int value = reader.value<int>();
  const std::string name = read_text(reader);
  for (const std::error_category* category : categories())
    if (category->name() == name) return {{value, *category}, read_text(reader)};
  throw std::bad_exception();
}

std::system_error read_system_error(ByteReader& reader) {
  const Cause cause = read_cause(reader);
  if (cause.message == cause.code.message()) return {cause.code};
  return {cause.code, cause.given_message()};
}

std::ios_base::failure read_stream_failure(ByteReader& reader) {
  const Cause cause = read_cause(reader);
  return std::ios_base::failure(cause.given_message(), cause.code);
}

/// What a stream throws may be of a class that the library keeps to itself.
std::exception_ptr thrown_by_a_stream(const std::ios_base::failure& value) {
  try {
    std::istringstream stream;
    stream.exceptions(std::ios::failbit);
    stream.setstate(std::ios::failbit);
  } catch (std::ios_base::failure& failure) {
    failure = value;
    return std::current_exception();
  }
  return nullptr;
}

Carrier stream_failure() {
  Carrier streams = carrier<std::ios_base::failure>(write_cause, read_stream_failure);
  streams.unpack = [](ByteReader& reader) {
    try {
      return thrown_by_a_stream(read_stream_failure(reader));
    } catch (const std::bad_exception&) {
      return std::current_exception();
    }
  };
  try {
    std::rethrow_exception(thrown_by_a_stream(std::ios_base::failure("")));
  } catch (const std::exception& failure) {
    streams.type = &typeid(failure);
  }
  return streams;
}

void write_file_error(const fs::filesystem_error& error, ByteWriter& writer) {
  write_cause(error, writer);
  for (const char* text : {error.path1().c_str(), error.path2().c_str(), error.what()})
    write_text(writer, text);
}

/// Only the message tells an empty path from none.
fs::filesystem_error read_file_error(ByteReader& reader) {
  const Cause cause = read_cause(reader);
  const std::string first = read_text(reader), second = read_text(reader), all = read_text(reader);
  const std::string given = cause.given_message();
  for (const auto& error :
       {fs::filesystem_error(given, cause.code), fs::filesystem_error(given, first, cause.code)})
    if (error.what() == all) return error;
  return {given, first, second, cause.code};
}

std::bad_variant_access wrong_alternative(ByteReader& /*reader*/) {
  std::get<1>(std::variant<int, char>());
  return {};
}

} // namespace

std::vector<Carrier> standard_carriers() {
  return {
      number<bool>(),
      number<char>(),
      number<signed char>(),
      number<unsigned char>(),
      number<short>(),
      number<unsigned short>(),
      number<int>(),
      number<unsigned>(),
      number<long>(),
      number<unsigned long>(),
      number<long long>(),
      number<unsigned long long>(),
      number<float>(),
      number<double>(),
      number<long double>(),
      text<const char*>(),
      text<std::string>(),
      text<std::string_view>(),
      with_message<Error>(),
      with_message<std::logic_error>(),
      with_message<std::domain_error>(),
      with_message<std::invalid_argument>(),
      with_message<std::length_error>(),
      with_message<std::out_of_range>(),
      with_message<std::runtime_error>(),
      with_message<std::range_error>(),
      with_message<std::overflow_error>(),
      with_message<std::underflow_error>(),
      stateless<std::exception>(),
      stateless<std::bad_alloc>(),
      stateless<std::bad_any_cast>(),
      stateless<std::bad_array_new_length>(),
      stateless<std::bad_cast>(),
      stateless<std::bad_function_call>(),
      stateless<std::bad_optional_access>(),
      stateless<std::bad_typeid>(),
      stateless<std::bad_variant_access>(),
      stateless<std::bad_weak_ptr>(),
      carrier<std::bad_variant_access>([](const auto&, ByteWriter&) {}, wrong_alternative),
      carrier<std::system_error>(write_cause, read_system_error),
      carrier<std::ios_base::failure>(write_cause, read_stream_failure),
      stream_failure(),
      carrier<fs::filesystem_error>(write_file_error, read_file_error),
  };
}

} // namespace hpcweave::detail
