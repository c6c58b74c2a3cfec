#include "kernels.hpp"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>
#include <optional>
#include <set>
#include <stdexcept>

namespace hpcweave::report {
namespace {

using llvm::StringRef;
using llvm::object::ELFSymbolRef;

constexpr auto as_spelled = llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath;

template <class T> T checked(llvm::Expected<T> result) {
  if (!result) throw std::runtime_error(llvm::toString(result.takeError()));
  return std::move(*result);
}

/// Gives each section addresses of its own, since inlined calls are looked up by address alone.
struct SectionsApart : llvm::LoadedObjectInfoHelper<SectionsApart> {
  std::uint64_t getSectionLoadAddress(const llvm::object::SectionRef& section) const override {
    return section.isText() ? section.getIndex() << 32 : 0;
  }
};

/// The line tables and the inlined calls of one translation unit.
class Lines {
public:
  explicit Lines(llvm::DWARFUnit& unit)
      : unit_(unit), table_(*unit.getContext().getLineTableForUnit(&unit)) {}

  struct Frame {
    llvm::DWARFDie call;
    Place place;
  };
  /// For each stretch of the function's code, the calls that lead to it, the outermost first.
  std::vector<std::vector<Frame>> stacks_in(const ELFSymbolRef& function) const {
    const llvm::object::SectionRef section = *checked(function.getSection());
    const std::uint64_t start =
        SectionsApart().getSectionLoadAddress(section) + checked(function.getValue());
    std::vector<std::uint32_t> rows;
    table_.lookupAddressRange({start, section.getIndex()}, function.getSize(), rows);
    std::vector<std::vector<Frame>> stacks;
    stacks.reserve(rows.size());
    for (const std::uint32_t row : rows) stacks.push_back(stack_at(table_.Rows[row]));
    return stacks;
  }

  /// g++ gives the place of a lambda only to its class.
  Place definition_of(llvm::DWARFDie function) const {
    using namespace llvm::dwarf;
    if (function.getDeclLine() == 0) {
      for (const Attribute link : {DW_AT_abstract_origin, DW_AT_specification})
        if (const llvm::DWARFDie next = function.getAttributeValueAsReferencedDie(link))
          function = next;
      function = function.getParent();
    }
    // getDeclFile finds nothing if the file's number is an implicit constant.
    return place_of(toUnsigned(function.findRecursively(DW_AT_decl_file), 0),
                    function.getDeclLine());
  }

private:
  Place place_of(std::uint64_t file, std::uint64_t line) const {
    Place place{{}, unsigned(line)};
    table_.getFileNameByIndex(file, {}, as_spelled, place.file);
    return place;
  }

  std::vector<Frame> stack_at(const llvm::DWARFDebugLine::Row& row) const {
    llvm::SmallVector<llvm::DWARFDie> calls;
    unit_.getInlinedChainForAddress(row.Address.Address, calls);
    std::vector<Frame> stack;
    std::uint32_t file = row.File, line = row.Line, column = 0, discriminator = 0;
    for (const llvm::DWARFDie& call : calls) {
      stack.push_back({call, place_of(file, line)});
      call.getCallerFrame(file, line, column, discriminator);
    }
    std::ranges::reverse(stack);
    return stack;
  }

  llvm::DWARFUnit& unit_;
  const llvm::DWARFDebugLine::LineTable& table_;
};

/// Of the user's functions that the DSL calls there, the one with the most code.
std::optional<Place> kernel_in(const ELFSymbolRef& function, const Lines& lines,
                               const IsUsers& is_users) {
  bool has_loop = false;
  std::map<Place, int> sizes;
  for (const std::vector<Lines::Frame>& stack : lines.stacks_in(function))
    for (const auto& [call, place] : llvm::drop_begin(stack, stack.empty() ? 0 : 1)) {
      has_loop = has_loop || is_kernel_loop(place);
      const Place head = lines.definition_of(call);
      if (head.line == 0 || !is_users(head.file)) continue;
      ++sizes[head];
      break;
    }
  if (!has_loop || sizes.empty()) return std::nullopt;
  return std::ranges::max_element(sizes, {}, [](const auto& it) { return it.second; })->first;
}

constexpr char scalar_topic = 1;

struct Remark {
  std::string subject; ///< a type
  std::string text;    ///< after a byte that gives its topic
};

std::optional<Remark> remark_at(const ELFSymbolRef& symbol) {
  const std::string name = llvm::demangle(checked(symbol.getName()));
  StringRef subject = name;
  if (!subject.consume_front("hpcweave::dsl::RemarksOn<")) return std::nullopt;
  const StringRef section = checked(checked(symbol.getSection())->getContents());
  return Remark{subject.rsplit(">::text<").first.trim().str(),
                section.substr(checked(symbol.getValue())).split('\0').first.str()};
}

/// Whether `type` is the class of the function `name`, or a template argument in it at any depth.
bool mentions(StringRef name, StringRef type) {
  if (name.starts_with(type)) return true;
  for (std::size_t at = name.find(type); at != StringRef::npos; at = name.find(type, at + 1)) {
    const StringRef before = name.take_front(at).rtrim(), after = name.substr(at + type.size());
    if ((before.ends_with("<") || before.ends_with(",")) && after.ltrim().find_first_of(",>") == 0)
      return true;
  }
  return false;
}

} // namespace

bool is_kernel_loop(const Place& place) {
  static std::map<std::string, std::set<unsigned>> marked;
  const auto [lines, is_new] = marked.try_emplace(place.file);
  if (const auto file = is_new ? llvm::MemoryBuffer::getFile(place.file) : nullptr; file && *file) {
    unsigned number = 0;
    for (const StringRef line : llvm::split((*file)->getBuffer(), '\n')) {
      ++number;
      // The loop's head may lie behind a pragma.
      if (line.trim() == "// kernel loop") lines->second.insert({number + 1, number + 2});
    }
  }
  return lines->second.contains(place.line);
}

std::vector<Kernel> find_kernels(const std::string& path, const IsUsers& is_users) {
  const auto file = checked(llvm::object::ObjectFile::createObjectFile(path));
  const auto* object = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(file.getBinary());
  if (!object) throw std::runtime_error("--report needs a compiler that writes ELF");
  const SectionsApart layout;
  const auto dwarf = llvm::DWARFContext::create(
      *object, llvm::DWARFContext::ProcessDebugRelocations::Process, &layout);

  if (dwarf->getNumCompileUnits() == 0) return {};
  const Lines lines(*dwarf->compile_units().begin()->get());

  std::vector<Kernel> kernels;
  std::vector<Remark> remarks;
  for (const ELFSymbolRef symbol : object->symbols()) {
    if (symbol.getSize() == 0) continue;
    const StringRef name = checked(symbol.getName());
    if (symbol.getELFType() != llvm::ELF::STT_FUNC) {
      if (auto remark = remark_at(symbol)) remarks.push_back(std::move(*remark));
    } else if (name.contains("hpcweave") && !name.contains(".cold")) {
      if (auto place = kernel_in(symbol, lines, is_users)) kernels.push_back({name.str(), *place});
    }
  }

  std::ranges::sort(remarks, {}, &Remark::text);
  for (Kernel& kernel : kernels) {
    const std::string name = llvm::demangle(kernel.symbol);
    for (const Remark& remark : remarks) {
      if (!mentions(name, remark.subject)) continue;
      kernel.remarks.push_back(remark.text.substr(1));
      kernel.is_scalar = kernel.is_scalar || remark.text.front() == scalar_topic;
    }
  }
  return kernels;
}

} // namespace hpcweave::report
