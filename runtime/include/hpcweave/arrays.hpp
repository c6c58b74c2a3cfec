/// Fields from and to files of plain arrays. docs/formats.md has the details.
///
///   read_npy("speed.npy", speed);
///   read_raw<float>("marmousi.bin", speed, {.axes = "xy"});
///   const double time = read_frame("flow", -1, u);
///   write_npy("u.npy", u);
///
/// All calls are collective. Each task reads only its own blocks, so all must see the file. A fault
/// in it throws the same Error on every task.
#pragma once

#include <hpcweave/detail/array_reader.hpp>
#include <hpcweave/detail/npy_writer.hpp>

namespace hpcweave {

struct NpyOptions {
  /// What the file's axes are, from the first to the last. By default "zyx", "yx" or "x", and then
  /// "c" for the components of an element.
  std::string axes{};
  /// Whether the file may have another type of number than the field.
  bool convert = false;
  /// Which array, from 0, of a file that has several.
  std::optional<Index> index{};
};

struct Hdf5Options {
  /// These two as in NpyOptions.
  std::string axes{};
  bool convert = false;
  /// What stands for the values that _FillValue or missing_value marks. Without it, those are an
  /// error.
  std::optional<double> missing{};
  /// Ignores those attributes, and scale_factor, add_offset and _Unsigned.
  bool as_stored = false;
};

struct RawOptions {
  /// As in NpyOptions. The last runs fastest.
  std::string axes{};
  /// The bytes that come before the values.
  Index offset = 0;
  std::endian byte_order = std::endian::little;
};

struct FrameOptions {
  /// Of the field in the series. By default, that of the field that is read.
  std::string name{};
  bool convert = false;
};

template <detail::ArrayField Field>
void read_npy(const std::string& path, Field& field, const NpyOptions& options = {},
              std::source_location site = std::source_location::current()) {
  detail::read_array(field, {path, detail::NpySource{options.index}, options.axes, options.convert},
                     site);
}

template <detail::ArrayField Field>
void read_hdf5(const std::string& path, const std::string& dataset, Field& field,
               const Hdf5Options& options = {},
               std::source_location site = std::source_location::current()) {
  const detail::Hdf5Source source{dataset, options.as_stored};
  detail::read_array(field, {path, source, options.axes, options.convert, options.missing}, site);
}

/// The file holds one `Number` after another, which are converted to the field's type.
template <class Number, detail::ArrayField Field>
void read_raw(const std::string& path, Field& field, const RawOptions& options = {},
              std::source_location site = std::source_location::current()) {
  static_assert(std::is_arithmetic_v<Number>, "read_raw<T> takes the type of the file's numbers");
  const detail::RawSource raw{output::Format::of<Number>(), options.offset, options.byte_order};
  detail::read_array(field, {path, raw, options.axes, true}, site);
}

/// Reads from a Series, whose frames count from 0, or back from -1. Returns the frame's time.
template <detail::ArrayField Field>
double read_frame(const std::string& series, Index frame, Field& field,
                  const FrameOptions& options = {},
                  std::source_location site = std::source_location::current()) {
  const detail::FrameSource source{frame, options.name.empty() ? field.name() : options.name};
  return detail::read_array(field, {series, source, "", options.convert}, site);
}

/// With the default axes of NpyOptions. The file appears whole or not at all.
template <detail::ArrayField Field> void write_npy(const std::string& path, const Field& field) {
  const detail::StoredArray array = stored_array(field);
  detail::write_output([&] {
    std::unique_ptr<detail::NpyWriter> file;
    once([&] { file = detail::NpyWriter::create(path, array); });
    if (array.numbers)
      output::stream_with_keys(array.store, *array.numbers, detail::NpyWriter::folder_of(path),
                               [&](Index number, const std::byte* row) { file->row(number, row); });
    else
      array.store.stream(
          [&](const Block& block, ByteView rows) { file->box(array.store.elements(block), rows); });
    once([&] { file->commit(); });
  });
}

} // namespace hpcweave
