#include "ptx/parser.hpp"

#include "machine/error.hpp"
#include "ptx/decode.hpp"

#include <charconv>
#include <cstring>

namespace hpcweave::simulator {
namespace {

constexpr Word max_parameter_bytes = 4096;
constexpr Word max_alignment = 256, max_elements = Word(1) << 32;

/// The first driver that reads a version of PTX, from the release history in the PTX manual.
int first_driver_for(int major, int minor) {
  if (major == 6 && minor >= 3) return 10000 + 10 * (minor - 3);
  if (major == 8 && minor >= 6) return 12010 + 10 * minor;
  return 1000 * (major + (major <= 6 ? 3 : 4)) + 10 * minor;
}

int leading_number(std::string_view text) {
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc() || number > 999)
    refuse("expected a version, not", text);
  return number;
}

/// What follows the space in `.global .align 8 .b8 table[32]`.
struct Declarator {
  std::string_view name;
  Word element_bytes = 0, bytes = 0, alignment = 0;
};

/// Puts `variable` at the end of a frame or of a kernel's parameters, which have `size` so far.
Area append(const Declarator& variable, std::uint32_t& size, Word limit) {
  const Word offset = align_up(size, variable.alignment);
  if (offset + variable.bytes > limit)
    refuse("the limit of " + std::to_string(limit) + " bytes is passed by", variable.name);
  size = offset + variable.bytes;
  return {std::uint32_t(offset), std::uint32_t(variable.bytes)};
}

class Parser {
public:
  Parser(std::string_view ptx, Module& module, Memory& memory)
      : lexer_(ptx), module_(module), memory_(memory) {}

  void parse(Platform platform) {
    try {
      header(platform);
      while (!lexer_.peek().empty()) module_item();
      for (const Function& function : module_.functions)
        if (function.code.empty() && symbols_.find_outermost(function.name)->used)
          refuse("the module uses but does not define", function.name);
    } catch (Error& error) {
      if (!error.message.empty())
        error.message = "PTX line " + std::to_string(lexer_.line()) + ": " + error.message;
      throw;
    }
  }

private:
  void header(Platform platform) {
    lexer_.expect(".version");
    const std::string_view version = lexer_.take();
    const int minor = leading_number(version.substr(version.find('.') + 1));
    if (first_driver_for(leading_number(version), minor) > platform.driver_version)
      throw Error{Result::unsupported_ptx_version};
    lexer_.expect(".target");
    const std::string_view target = lexer_.take();
    if (!target.starts_with("sm_") || leading_number(target.substr(3)) > platform.capability)
      refuse("the device is sm_" + std::to_string(platform.capability) + ", and cannot run",
             target);
    lexer_.expect(".address_size");
    lexer_.expect("64");
  }

  void module_item() {
    const bool is_extern = lexer_.accept(".extern");
    if (!lexer_.accept(".visible") && !lexer_.accept(".weak")) lexer_.accept(".common");
    const std::string_view word = lexer_.take();
    if (word == ".entry" || word == ".func")
      function(word == ".entry");
    else if (word == ".shared")
      shared_variable(is_extern);
    else if (is_extern)
      refuse("the module does not define", declarator().name);
    else if (word == ".global")
      global_variable(Space::global);
    else if (word == ".const")
      global_variable(Space::constant);
    else if (word == ".file")
      lexer_.skip_line();
    else if (word == ".section")
      skip_past("}");
    else if (word == ".pragma")
      skip_past(";");
    else
      refuse("the simulator does not know", word);
  }

  void skip_past(std::string_view token) {
    while (lexer_.take() != token) {
    }
  }

  // Variables.

  Type type() {
    const std::string_view word = lexer_.take();
    if (const auto type = Type::named(word.substr(1)); type && word[0] == '.') return *type;
    refuse("the simulator does not know the type", word);
  }

  Declarator declarator() {
    Declarator variable;
    if (lexer_.accept(".align")) variable.alignment = lexer_.take_number();
    variable.bytes = variable.element_bytes = type().bytes;
    if (variable.alignment == 0) variable.alignment = variable.element_bytes;
    if (lexer_.accept(".ptr")) {
      lexer_.accept(".global");
      if (lexer_.accept(".align")) lexer_.take_number();
    }
    variable.name = lexer_.take_identifier();
    if (lexer_.accept("[")) {
      const Word count = lexer_.at_number() ? lexer_.take_number() : 0;
      if (count > max_elements) refuse("too many elements in", variable.name);
      variable.bytes *= count;
      lexer_.expect("]");
    }
    if (variable.alignment > max_alignment || !std::has_single_bit(variable.alignment))
      refuse("the simulator does not know the alignment of", variable.name);
    return variable;
  }

  void shared_variable(bool is_dynamic) {
    const Declarator variable = declarator();
    if (variable.bytes > max_shared_bytes) refuse("shared memory is too small for", variable.name);
    const Word index = is_dynamic ? 0 : module_.shared_sizes.size();
    if (!is_dynamic) module_.shared_sizes.push_back(variable.bytes);
    symbols_.declare(variable.name, {Symbol::at_address, address_map::shared_variable(index),
                                     Space::shared, variable.bytes});
    lexer_.expect(";");
  }

  void global_variable(Space space) {
    const Declarator variable = declarator();
    const Word address = memory_.allocate(
        variable.bytes, space == Space::global ? Memory::Kind::variable : Memory::Kind::constant);
    symbols_.declare(variable.name, {Symbol::at_address, address, space, variable.bytes});

    if (lexer_.accept("=")) {
      const bool is_list = lexer_.accept("{");
      Word offset = 0;
      do {
        if (offset == variable.bytes) refuse("too many values for", variable.name);
        const Word value = initial_value();
        std::memcpy(memory_.locate(address + offset, 1), &value, variable.element_bytes);
        offset += variable.element_bytes;
      } while (is_list && lexer_.accept(","));
      if (is_list) lexer_.expect("}");
    }
    lexer_.expect(";");
  }

  /// A number, an address, or one byte of an address, as in `0xFF00(generic(table)+8)`.
  Word initial_value() {
    if (!lexer_.at_number()) return initial_address();
    const Word number = lexer_.take_number();
    if (number == 0 || !lexer_.accept("(")) return number;
    const Word address = initial_address();
    lexer_.expect(")");
    return (address & number) >> std::countr_zero(number);
  }

  Word initial_address() {
    const bool is_generic = lexer_.accept("generic");
    if (is_generic) lexer_.expect("(");
    const Symbol symbol = symbols_.use(lexer_.take_identifier());
    if (is_generic) lexer_.expect(")");
    const Word offset = lexer_.accept("+") || lexer_.peek() == "-" ? lexer_.take_number() : 0;
    return symbol.value + offset + (is_generic ? address_map::window(symbol.space) : 0);
  }

  Area frame_variable(Function& function, const Declarator& variable, Space space) {
    const Area area = append(variable, function.frame_bytes, max_local_bytes);
    function.frame_alignment = std::max(function.frame_alignment, variable.alignment);
    symbols_.declare(variable.name, {Symbol::in_frame, area.offset, space, area.bytes});
    return area;
  }

  // Functions.

  std::vector<Declarator> parameter_list() {
    std::vector<Declarator> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      if (!parameters.empty()) lexer_.expect(",");
      lexer_.expect(".param");
      parameters.push_back(declarator());
    }
    return parameters;
  }

  Function& function_named(std::string_view name) {
    if (const Symbol* known = symbols_.find_outermost(name)) {
      if (known->space != Space::generic) refuse("a second declaration of", name);
      return module_.functions[known->value - address_map::function(0)];
    }
    symbols_.declare(name, {Symbol::at_address, address_map::function(module_.functions.size())});
    Function& function = module_.functions.emplace_back();
    function.name = name;
    function.module = &module_;
    return function;
  }

  void function(bool is_kernel) {
    const std::vector<Declarator> results = parameter_list();
    Function& function = function_named(lexer_.take_identifier());
    function.is_kernel = is_kernel;
    const std::vector<Declarator> parameters = parameter_list();
    while (lexer_.peek().starts_with('.')) attribute(function);
    if (lexer_.accept(";")) return;
    if (!function.code.empty()) refuse("a second definition of", function.name);

    symbols_.open_scope();
    for (const Declarator& result : results)
      function.signature.result = frame_variable(function, result, Space::parameter);
    for (const Declarator& parameter : parameters)
      function.signature.parameters.push_back(
          is_kernel ? kernel_parameter(function, parameter)
                    : frame_variable(function, parameter, Space::parameter));
    body(function);
    symbols_.close_scope();
  }

  Area kernel_parameter(Function& kernel, const Declarator& parameter) {
    const Area area = append(parameter, kernel.parameter_bytes, max_parameter_bytes);
    symbols_.declare(parameter.name,
                     {Symbol::at_address, area.offset, Space::parameter, area.bytes});
    return area;
  }

  void attribute(Function& function) {
    const std::string_view word = lexer_.take();
    if (word == ".maxntid")
      function.max_threads = std::min(function.max_threads, extent().volume());
    else if (word == ".reqntid")
      function.required_block = extent();
    else if (word == ".minnctapersm" || word == ".maxnreg")
      lexer_.take_number();
    else if (word != ".noreturn")
      refuse("the simulator does not know", word);
  }

  Extent extent() {
    Extent extent{unsigned(lexer_.take_number())};
    if (lexer_.accept(",")) extent.y = lexer_.take_number();
    if (lexer_.accept(",")) extent.z = lexer_.take_number();
    return extent;
  }

  void body(Function& function) {
    Builder builder(function, symbols_);
    // The arguments of one call make room for those of the next when their scope closes.
    std::vector<std::uint32_t> frame_bytes_at_brace;
    std::uint32_t most_frame_bytes = 0;
    if (lexer_.peek() != "{") lexer_.expect("{");
    do {
      const std::string_view word = lexer_.take();
      builder.set_line(lexer_.line());
      if (word == "{") {
        symbols_.open_scope();
        frame_bytes_at_brace.push_back(function.frame_bytes);
      } else if (word == "}") {
        symbols_.close_scope();
        most_frame_bytes = std::max(most_frame_bytes, function.frame_bytes);
        function.frame_bytes = frame_bytes_at_brace.back();
        frame_bytes_at_brace.pop_back();
      } else if (word.starts_with('.')) {
        directive(word, builder);
      } else if (!lexer_.accept(":")) {
        instruction(word, builder);
      } else if (lexer_.accept(".callprototype")) {
        skip_past(";");
      } else {
        builder.define_label(word);
      }
    } while (!frame_bytes_at_brace.empty());

    decode_end(builder);
    builder.finish();
    function.frame_bytes = most_frame_bytes;
  }

  void directive(std::string_view word, Builder& builder) {
    if (word == ".reg") {
      registers(builder);
    } else if (word == ".local" || word == ".param") {
      frame_variable(builder.function(), declarator(),
                     word == ".local" ? Space::local : Space::parameter);
      lexer_.expect(";");
    } else if (word == ".shared") {
      shared_variable(/*is_dynamic=*/false);
    } else if (word == ".loc") {
      lexer_.skip_line();
    } else if (word == ".pragma") {
      skip_past(";");
    } else {
      refuse("the simulator does not know", word);
    }
  }

  void registers(Builder& builder) {
    type();
    do {
      const std::string_view name = lexer_.take_identifier();
      if (lexer_.accept("<")) {
        const Word count = lexer_.take_number();
        symbols_.declare_family(name, builder.allocate(count), count);
        lexer_.expect(">");
      } else {
        symbols_.declare(name, {Symbol::in_register, builder.allocate()});
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void instruction(std::string_view word, Builder& builder) {
    std::optional<Guard> guard;
    if (word == "@") {
      const bool runs_if = !lexer_.accept("!");
      guard = Guard{builder.source({Operand::named, lexer_.take(), 0, {}}), runs_if};
      word = lexer_.take();
    }
    Statement statement(word, lexer_);
    decode(statement, guard, builder);
  }

  Lexer lexer_;
  Symbols symbols_;
  Module& module_;
  Memory& memory_;
};

} // namespace

std::unique_ptr<Module> load_module(std::string_view ptx, Platform platform, Memory& memory) {
  auto module = std::make_unique<Module>();
  Parser(ptx, *module, memory).parse(platform);
  return module;
}

} // namespace hpcweave::simulator
