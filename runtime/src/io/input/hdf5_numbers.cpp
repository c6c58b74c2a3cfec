#include "hdf5_numbers.hpp"

#include <hdf5.h>
#include <strings.h>

#include <cmath>

namespace hpcweave::input {
namespace {

using detail::hdf5::Handle;
using output::Format;

struct Attribute {
  Format number;
  Bytes numbers;

  std::size_t size() const { return numbers.size() / number.number_size; }
  double real(std::size_t index) const {
    Bytes reals = numbers;
    convert(reals, number, Format::of<double>());
    double value = 0;
    std::memcpy(&value, &reals[index * sizeof value], sizeof value);
    return value;
  }
};

std::optional<Attribute> read_attribute(hid_t dataset, const char* key, const std::string& owner) {
  constexpr hssize_t most = 64;
  if (H5Aexists(dataset, key) <= 0) return std::nullopt;
  const std::string name = owner + ": the attribute " + key;
  const Handle attribute = H5Aopen(dataset, key, H5P_DEFAULT), space = H5Aget_space(attribute);
  const Handle stored = H5Aget_type(attribute), type = H5Tget_native_type(stored, H5T_DIR_ASCEND);
  const H5T_class_t kind = H5Tget_class(type);
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if ((kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_ENUM) && count >= 1 &&
      count <= most) {
    Attribute found{number_of(type, name), {}};
    found.numbers.resize(count * found.number.number_size);
    if (H5Aread(attribute, type, found.numbers.data()) >= 0) return found;
  }
  throw Error(name, " is not a number; to ignore it, pass {.as_stored = true}");
}

/// The values have the widest type of real among the stored numbers, the factor and the offset.
std::optional<Packing::Scale> scale_of(hid_t dataset, const Format& stored,
                                       const std::string& name) {
  const auto is_single = [](const Format& number) {
    return have_same_type(number, Format::of<float>());
  };
  bool all_single = is_single(stored) || stored.number_size < sizeof(float);
  const auto term = [&](const char* key, double otherwise) {
    const auto attribute = read_attribute(dataset, key, name);
    if (!attribute) return otherwise;
    if (attribute->size() != 1 || !std::isfinite(attribute->real(0)))
      throw Error(name, ": the attribute ", key,
                  " is not one finite number; to ignore it, pass {.as_stored = true}");
    all_single = all_single && is_single(attribute->number);
    return attribute->real(0);
  };
  const double factor = term("scale_factor", 1), offset = term("add_offset", 0);
  if (factor == 1 && offset == 0) return std::nullopt;
  return Packing::Scale{all_single ? Format::of<float>() : Format::of<double>(), factor, offset};
}

Bytes marks_of(hid_t dataset, const Format& stored, const std::string& name) {
  Bytes marks;
  for (const char* key : {"_FillValue", "missing_value"}) {
    auto attribute = read_attribute(dataset, key, name);
    if (!attribute) continue;
    const std::size_t size = attribute->number.number_size;
    // Under _Unsigned, marks are signed just as the numbers are.
    const bool has_same_bits = size == stored.number_size &&
                               attribute->number.kind == Format::Kind::signed_integer &&
                               is_called_unsigned(dataset);
    for (std::size_t i = 0; i < attribute->size(); ++i) {
      Bytes mark(&attribute->numbers[i * size], &attribute->numbers[i * size] + size);
      // A NaN says by itself that it is no value.
      if (std::isnan(attribute->real(i))) continue;
      if (has_same_bits || convert(mark, attribute->number, stored))
        marks.insert(marks.end(), mark.begin(), mark.end());
    }
  }
  return marks;
}

} // namespace

Format number_of(hid_t type, const std::string& name) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)
    throw Error(name, ": the dataset holds ", kind == H5T_STRING ? "text" : "compound values",
                ", but only numbers can be read");
  using enum Format::Kind;
  Format number{kind == H5T_FLOAT                   ? real
                : H5Tget_sign(type) == H5T_SGN_NONE ? unsigned_integer
                                                    : signed_integer,
                H5Tget_size(type)};
  if (!is_supported(number))
    throw Error(name, ": numbers of the type ", type_name(number), " cannot be read");
  // h5py writes booleans as an enumeration of int8.
  if (Index value = 0; kind == H5T_ENUM && H5Tenum_valueof(type, "TRUE", &value) >= 0)
    number.kind = unsigned_integer;
  return number;
}

bool is_called_unsigned(hid_t dataset) {
  if (H5Aexists(dataset, "_Unsigned") <= 0) return false;
  const Handle attribute = H5Aopen(dataset, "_Unsigned", H5P_DEFAULT);
  const Handle space = H5Aget_space(attribute), type = H5Aget_type(attribute);
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) return false;
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    H5Aread(attribute, type, static_cast<void*>(&text));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
    return text != nullptr && strcasecmp(text, "true") == 0;
  }
  std::array<char, 16> text{};
  return H5Tget_size(type) < text.size() && H5Aread(attribute, type, text.data()) >= 0 &&
         strcasecmp(text.data(), "true") == 0;
}

Packing packing_of(hid_t dataset, const Format& stored, const std::string& name) {
  return {scale_of(dataset, stored, name), marks_of(dataset, stored, name)};
}

} // namespace hpcweave::input
