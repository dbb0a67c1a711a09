#include "pipeline/spirv/emitter/builder.h"

namespace ravel::spirv::emitter {
namespace {

// From the specification's table of universal limits.
constexpr size_t max_instruction_words = 65'535;
constexpr Id max_id_bound = 4'194'303;
/// Far below the limit on strings; a longer name helps no reader.
constexpr size_t max_name_bytes = 255;

Words with_string(Words words, std::string_view text) {
  const size_t start = words.size();
  words.resize(start + (text.size() / 4) + 1);
  for (size_t n = 0; n < text.size(); ++n)
    words[start + (n / 4)] |= uint32_t{static_cast<unsigned char>(text[n])} << (8 * (n % 4));
  return words;
}

void append(Words& words, std::span<const uint32_t> more) { words.insert(words.end(), more.begin(), more.end()); }

} // namespace

void Builder::put(Words& section, spv::Op op, const Words& operands) {
  overlong_instruction_ |= operands.size() + 1 > max_instruction_words;
  section.push_back((static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift) | op);
  append(section, operands);
}

void Builder::name(Id id, std::string_view text) {
  put(names_, spv::OpName, with_string({id}, text.substr(0, max_name_bytes)));
}

Id Builder::shared(spv::Op op, Words operands, size_t id_position) {
  const auto [entry, added] = shared_.try_emplace({op, operands}, bound_);
  if (added) {
    operands.insert(operands.begin() + static_cast<ptrdiff_t>(id_position), new_id());
    put(declarations_, op, operands);
  }
  return entry->second;
}

Id Builder::type(spv::Op op, const Words& operands) { return shared(op, operands, 0); }

Id Builder::type(ir::Type scalar) {
  uses_i64_ |= scalar == ir::Type::I64;
  return scalar == ir::Type::I1 ? type(spv::OpTypeBool) : type(spv::OpTypeInt, {ir::bit_width(scalar), 0});
}

Id Builder::constant(spv::Op op, Id result_type, const Words& operands) {
  Words all{result_type};
  append(all, operands);
  return shared(op, std::move(all), 1);
}

Id Builder::constant(ir::Type scalar, uint64_t bits) {
  if (scalar == ir::Type::I1)
    return constant(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type(scalar));
  Words literal{static_cast<uint32_t>(bits)};
  if (scalar == ir::Type::I64)
    literal.push_back(static_cast<uint32_t>(bits >> 32));
  return constant(spv::OpConstant, type(scalar), literal);
}

Id Builder::global(spv::StorageClass storage, Id pointee, std::string_view text, Id initializer) {
  Words operands{pointer(storage, pointee), new_id(), storage};
  if (initializer != 0)
    operands.push_back(initializer);
  put(declarations_, spv::OpVariable, operands);
  const Id id = operands[1];
  name(id, text);
  // An entry point lists only its inputs and outputs before 1.4, and all its globals from then on.
  if (storage == spv::StorageClassInput || minor_version_ >= 4)
    interface_.push_back(id);
  return id;
}

Id Builder::extended_set() {
  if (extended_set_ == 0)
    extended_set_ = new_id();
  return extended_set_;
}

void Builder::add_function(Id id, Id result_type, std::span<const Id> parameter_types, std::span<const Id> parameters,
                           const Words& body) {
  Words signature{result_type};
  append(signature, parameter_types);
  put(functions_, spv::OpFunction,
      {result_type, id, spv::FunctionControlMaskNone, type(spv::OpTypeFunction, signature)});
  for (size_t n = 0; n < parameters.size(); ++n)
    put(functions_, spv::OpFunctionParameter, {parameter_types[n], parameters[n]});
  append(functions_, body);
  put(functions_, spv::OpFunctionEnd, {});
}

bool Builder::too_large() const { return overlong_instruction_ || bound_ > max_id_bound; }

Words Builder::finish(Id entry_point, const Words& group_size) {
  Words words{spv::MagicNumber, 0x10000 | (minor_version_ << 8), /*generator=*/0, bound_, /*reserved=*/0};
  put(words, spv::OpCapability, {spv::CapabilityShader});
  if (uses_i64_)
    put(words, spv::OpCapability, {spv::CapabilityInt64});
  if (extended_set_ != 0)
    put(words, spv::OpExtInstImport, with_string({extended_set_}, "GLSL.std.450"));
  put(words, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Words entry = with_string({spv::ExecutionModelGLCompute, entry_point}, "main");
  append(entry, interface_);
  put(words, spv::OpEntryPoint, entry);
  Words mode{entry_point, spv::ExecutionModeLocalSize};
  append(mode, group_size);
  put(words, spv::OpExecutionMode, mode);
  for (const Words* section : {&names_, &annotations_, &declarations_, &functions_})
    append(words, *section);
  return words;
}

Id Code::value(spv::Op op, Id type, Words operands, Id result) {
  if (result == 0)
    result = builder.new_id();
  operands.insert(operands.begin(), {type, result});
  put(op, operands);
  return result;
}

std::pair<Id, Id> Code::halves(Id wide) {
  const Id low = word(spv::OpUConvert, {wide});
  const Id shifted = value(spv::OpShiftRightLogical, builder.type(ir::Type::I64), {wide, builder.word(32)});
  return {low, word(spv::OpUConvert, {shifted})};
}

} // namespace ravel::spirv::emitter
