#include "data_section.hpp"

namespace hpcweave::usgrid::detail {
namespace {

/// A count, and then as many items, each on a line of its own.
auto read_list(MshScanner& in, const char* what, auto read_item) {
  in.end_record();
  std::vector<decltype(read_item())> items(in.plausible(in.size("a count"), 1, what));
  for (auto& item : items) {
    in.end_record();
    item = read_item();
  }
  return items;
}

} // namespace

DataSet read_data_section(MshScanner& in, std::string_view name) {
  const auto texts = read_list(in, "string tags", [&] { return in.text("a string tag"); });
  const auto reals = read_list(in, "real tags", [&] { return in.real("a real tag"); });
  const auto integers = read_list(in, "integer tags", [&] { return in.size("an integer tag"); });
  if (integers.size() < 3)
    in.fail("there must be three integer tags: the step, and the numbers of components and values");
  in.begin_data();
  const Id count = in.plausible(integers[2], 2, "values");
  const Id components = count == 0 ? 1 : in.plausible(integers[1], 1, "components");
  if (components == 0) in.fail("the values have no components");

  DataSet data{.name = std::string(texts.empty() ? "" : texts[0]),
               .is_on_nodes = name == "NodeData",
               .step = integers[0],
               .time = reals.empty() ? 0 : reals[0]};
  const bool is_per_node = name == "ElementNodeData";
  for (Id i = 0; i < count; ++i) {
    data.tags.push_back(in.is_binary() ? in.integer("a tag") : in.size("a tag"));
    const Id nodes = is_per_node ? in.plausible(in.integer("a count"), components, "nodes") : 1;
    for (std::int64_t left = std::int64_t(nodes) * components; left > 0; --left) {
      if (is_per_node) in.allow_line_break();
      data.values.push_back(in.real("a value"));
    }
    data.ends.push_back(data.values.size());
    in.end_record();
  }
  return data;
}

} // namespace hpcweave::usgrid::detail
