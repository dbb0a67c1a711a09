#include "pipeline/vm/file.h"

#include "pipeline/vm/layout.h"
#include "pipeline/vm/opcodes.h"
#include "pipeline/vm/text.h"
#include "pipeline/vm/verify.h"
#include "support/assert.h"

#include <limits>

namespace ravel::vm {
namespace {

constexpr std::string_view magic{"\0rvb", 4};

// The grammar is written once, in the `transfer` functions, for both a Writer and a Reader.

template <class Stream, class InstructionType>
void transfer_instruction(Stream& stream, InstructionType& instruction) {
  stream.item(instruction.opcode);
  const OpcodeInfo& row = info(instruction.opcode);
  const auto field = [&](auto& items, uint8_t length) {
    if (length == any_length)
      stream.list(items);
    else
      stream.items(items, length);
  };
  field(instruction.results, row.results);
  field(instruction.callees, row.callees);
  field(instruction.operands, row.operands);
  if (row.has_immediate)
    stream.item(instruction.immediate);
  field(instruction.targets, row.targets);
  if (row.has_case_values())
    stream.items(instruction.case_values, instruction.targets.size());
}

template <class Stream, class FunctionType>
void transfer_function(Stream& stream, FunctionType& function) {
  stream.list(function.parameters);
  stream.list(function.result_types);
  stream.list(function.code);
}

template <class Stream, class ModuleType>
void transfer_module(Stream& stream, ModuleType& module) {
  for (auto& size : module.launch.group_size)
    stream.item(size);
  for (auto& count : module.launch.group_count)
    stream.item(count);
  stream.item(module.array_words);
  stream.item(module.inputs.lane_words);
  stream.list(module.inputs.uniform);
  stream.list(module.inputs.per_lane);
  stream.list(module.functions);
}

struct Writer {
  std::string bytes{magic};

  void item(uint64_t number) {
    for (; number >= 0x80; number >>= 7)
      bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void item(Enum value) {
    item(std::to_underlying(value));
  }
  void item(Register reg) { item((uint64_t{reg.number} * 8) + (reg.move ? 4 : 0) + std::to_underlying(reg.type)); }
  void item(const Instruction& instruction) {
    RAVEL_ASSERT(well_shaped(instruction));
    transfer_instruction(*this, instruction);
  }
  void item(const Function& function) { transfer_function(*this, function); }

  template <class T>
  void items(const std::vector<T>& all, size_t /*count*/) {
    for (const T& each : all)
      item(each);
  }
  template <class T>
  void list(const std::vector<T>& all) {
    item(all.size());
    items(all, all.size());
  }
};

/// After its first error it reads only zeros, so that every list ends at once.
class Reader {
public:
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  void item(uint64_t& value) { value = number(std::numeric_limits<uint64_t>::max(), "number"); }
  void item(uint32_t& value) { value = static_cast<uint32_t>(number(max_word, "word")); }
  void item(ir::FunctionId& id) { id = id_at<ir::FunctionId>(number(max_word, "callee")); }
  void item(ir::Type& type) { type = bank_types[number(bank_types.size() - 1, "type")]; }
  void item(Opcode& opcode) { opcode = opcode_table()[number(opcode_table().size() - 1, "opcode")].opcode; }
  void item(Register& reg) {
    const uint64_t bits = number((max_word * 8) + 7, "register");
    reg = {bank_types[bits % 4], static_cast<uint32_t>(bits / 8), (bits & 4) != 0};
  }
  void item(Instruction& instruction) {
    count_against_limit(instructions_, "instructions");
    transfer_instruction(*this, instruction);
  }
  void item(Function& function) {
    count_against_limit(functions_, "functions");
    transfer_function(*this, function);
  }

  template <class T>
  void items(std::vector<T>& all, size_t count) {
    // The list grows as it is read, so that a false count cannot cause a huge allocation.
    while (all.size() < count && !error_)
      item(all.emplace_back());
  }
  template <class T>
  void list(std::vector<T>& all) {
    items(all, number(max_word, "count"));
  }

  bool failed() const { return error_.has_value(); }
  Result<> finish() {
    if (offset_ != bytes_.size())
      fail(offset_, "bytes follow the last function");
    return error_ ? std::unexpected(*error_) : Result<>();
  }

private:
  static constexpr uint64_t max_word = std::numeric_limits<uint32_t>::max();

  uint64_t number(uint64_t most, std::string_view what) {
    const size_t start = offset_;
    uint64_t value = 0;
    for (uint32_t shift = 0; !error_; shift += 7) {
      if (offset_ == bytes_.size())
        return fail(start, "the file ends too early");
      const auto byte = static_cast<uint8_t>(bytes_[offset_++]);
      value |= uint64_t{byte & 0x7fU} << shift;
      if ((shift == 63 && byte > 1) || value > most)
        return fail(start, fmt::format("the {} is out of range", what));
      if (byte == 0 && shift != 0)
        return fail(start, fmt::format("the {} is not in its shortest form", what));
      if (byte < 0x80)
        return value;
    }
    return 0;
  }

  void count_against_limit(uint32_t& count, std::string_view what) {
    if (++count > max_instructions)
      fail(offset_, fmt::format("the module has more than {} {}", max_instructions, what));
  }

  uint64_t fail(size_t offset, std::string_view message) {
    if (!error_)
      error_ = Error{fmt::format("byte {}: {}", magic.size() + offset, message)};
    return 0;
  }

  std::string_view bytes_;
  size_t offset_ = 0;
  uint32_t instructions_ = 0;
  uint32_t functions_ = 0;
  std::optional<Error> error_;
};

} // namespace

std::string encode(const Module& module) {
  Writer writer;
  writer.item(format_version);
  transfer_module(writer, module);
  return std::move(writer.bytes);
}

Result<Module> decode(std::string_view bytes) {
  if (!bytes.starts_with(magic))
    return error("byte 0: this is not Ravel bytecode");
  Reader reader(bytes.substr(magic.size()));
  uint32_t version = 0;
  reader.item(version);
  if (!reader.failed() && version != format_version)
    return error("byte {}: the format is {}, and this Ravel reads {}", magic.size(), version, format_version);
  Module module;
  transfer_module(reader, module);
  RAVEL_TRY(reader.finish());
  return module;
}

Result<Module> load(std::string_view bytes, std::string_view file) {
  if (!bytes.contains('\0'))
    return assemble(bytes, file);
  auto decoded = decode(bytes);
  if (!decoded)
    return error("{}: {}", file, decoded.error().message);
  return decoded;
}

Result<Module> load_verified(std::string_view bytes, std::string_view file) {
  RAVEL_LET(module, load(bytes, file));
  if (const auto verified = verify(module); !verified)
    return error("{}: {}", file, verified.error().message);
  return std::move(module);
}

} // namespace ravel::vm
