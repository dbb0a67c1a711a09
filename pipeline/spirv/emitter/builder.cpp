#include "pipeline/spirv/emitter/builder.h"

namespace ravel::spirv::emitter {
namespace {

// From the specification's table of universal limits.
constexpr size_t max_instruction_words = 65'535;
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

void Builder::put(Words& section, SpvOp op, const Words& operands) {
  overlong_instruction_ |= operands.size() + 1 > max_instruction_words;
  section.push_back((static_cast<uint32_t>(operands.size() + 1) << SpvWordCountShift) | op);
  append(section, operands);
}

void Builder::name(Id id, std::string_view text) {
  put(names_, SpvOpName, with_string({id}, text.substr(0, max_name_bytes)));
}

Id Builder::shared(SpvOp op, Words operands, size_t id_position) {
  const auto [entry, added] = shared_.try_emplace({op, operands}, bound_);
  if (added) {
    operands.insert(operands.begin() + static_cast<ptrdiff_t>(id_position), new_id());
    put(declarations_, op, operands);
  }
  return entry->second;
}

Id Builder::type(SpvOp op, const Words& operands) { return shared(op, operands, 0); }

Id Builder::type(ir::Type scalar) {
  uses_i64_ |= scalar == ir::Type::I64;
  return scalar == ir::Type::I1 ? type(SpvOpTypeBool) : type(SpvOpTypeInt, {ir::bit_width(scalar), 0});
}

Id Builder::constant(SpvOp op, Id result_type, const Words& operands) {
  Words all{result_type};
  append(all, operands);
  return shared(op, std::move(all), 1);
}

Id Builder::constant(ir::Type scalar, uint64_t bits) {
  if (scalar == ir::Type::I1)
    return constant(bits != 0 ? SpvOpConstantTrue : SpvOpConstantFalse, type(scalar));
  Words literal{static_cast<uint32_t>(bits)};
  if (scalar == ir::Type::I64)
    literal.push_back(static_cast<uint32_t>(bits >> 32));
  return constant(SpvOpConstant, type(scalar), literal);
}

Id Builder::global(SpvStorageClass storage, Id pointee, std::string_view text, Id initializer) {
  Words operands{pointer(storage, pointee), new_id(), storage};
  if (initializer != 0)
    operands.push_back(initializer);
  put(declarations_, SpvOpVariable, operands);
  const Id id = operands[1];
  name(id, text);
  // An entry point lists only its inputs and outputs before 1.4, and all its globals from then on.
  if (storage == SpvStorageClassInput || minor_version_ >= 4)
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
  put(functions_, SpvOpFunction, {result_type, id, SpvFunctionControlMaskNone, type(SpvOpTypeFunction, signature)});
  for (size_t n = 0; n < parameters.size(); ++n)
    put(functions_, SpvOpFunctionParameter, {parameter_types[n], parameters[n]});
  append(functions_, body);
  put(functions_, SpvOpFunctionEnd, {});
}

bool Builder::too_large() const { return overlong_instruction_ || bound_ > max_id_bound; }

Words Builder::finish(Id entry_point, const Words& group_size) {
  Words words{SpvMagicNumber, 0x10000 | (minor_version_ << 8), /*generator=*/0, bound_, /*reserved=*/0};
  put(words, SpvOpCapability, {SpvCapabilityShader});
  if (uses_i64_)
    put(words, SpvOpCapability, {SpvCapabilityInt64});
  if (extended_set_ != 0)
    put(words, SpvOpExtInstImport, with_string({extended_set_}, "GLSL.std.450"));
  put(words, SpvOpMemoryModel, {SpvAddressingModelLogical, SpvMemoryModelGLSL450});
  Words entry = with_string({SpvExecutionModelGLCompute, entry_point}, "main");
  append(entry, interface_);
  put(words, SpvOpEntryPoint, entry);
  Words mode{entry_point, SpvExecutionModeLocalSize};
  append(mode, group_size);
  put(words, SpvOpExecutionMode, mode);
  for (const Words* section : {&names_, &annotations_, &declarations_, &functions_})
    append(words, *section);
  return words;
}

Id Code::value(SpvOp op, Id type, Words operands, Id result) {
  if (result == 0)
    result = builder.new_id();
  operands.insert(operands.begin(), {type, result});
  put(op, operands);
  return result;
}

std::pair<Id, Id> Code::halves(Id wide) {
  const Id low = word(SpvOpUConvert, {wide});
  const Id shifted = value(SpvOpShiftRightLogical, builder.type(ir::Type::I64), {wide, builder.word(32)});
  return {low, word(SpvOpUConvert, {shifted})};
}

} // namespace ravel::spirv::emitter
