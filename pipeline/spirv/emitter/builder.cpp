#include "pipeline/spirv/emitter/builder.h"

#include "pipeline/spirv/emitter/emit.h"
#include "pipeline/spirv/validator/validate.h"

namespace ravel::spirv::emitter {
namespace {

// This is one of the specification's universal limits.
constexpr size_t max_instruction_words = 65'535;
/// Names are cut to this length. It is far below the limit on strings, but a longer name helps no reader.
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

Id Builder::type(ir::Type of) {
  if (is_vector(of))
    return type(SpvOpTypeVector, {type(element(of)), length(of)});
  if (is_array(of))
    return type(SpvOpTypeArray, {type(member(of, 0)), word(length(of))});
  if (is_aggregate(of)) {
    Words members(length(of));
    for (uint32_t n = 0; n < members.size(); ++n)
      members[n] = type(member(of, n));
    return type(SpvOpTypeStruct, members);
  }
  for (const auto& [feature, capability] : feature_capabilities)
    if (info(of).features.contains(feature))
      capabilities_.insert(capability);
  if (kind(of) == ir::TypeKind::Float)
    return type(SpvOpTypeFloat, {bit_width(of)});
  return of == ir::Type::I1 ? type(SpvOpTypeBool) : type(SpvOpTypeInt, {bit_width(of), 0});
}

Id Builder::constant(SpvOp op, Id result_type, const Words& operands) {
  Words all{result_type};
  append(all, operands);
  return shared(op, std::move(all), 1);
}

Id Builder::constant(ir::Type of, uint64_t bits) {
  const Id result_type = type(of);
  if (is_aggregate(of))
    return constant(SpvOpConstantNull, result_type);
  if (is_vector(of))
    return constant(SpvOpConstantComposite, result_type, Words(length(of), constant(element(of), bits)));
  if (of == ir::Type::I1)
    return constant(bits != 0 ? SpvOpConstantTrue : SpvOpConstantFalse, result_type);
  Words literal{static_cast<uint32_t>(bits)};
  if (bit_width(of) > 32)
    literal.push_back(static_cast<uint32_t>(bits >> 32));
  return constant(SpvOpConstant, result_type, literal);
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

Words Builder::finish(Id entry_point, const Words& group_size, bool maximal_reconvergence) {
  Words words{SpvMagicNumber, 0x10000 | (minor_version_ << 8), /*generator=*/0, bound_, /*reserved=*/0};
  for (const SpvCapability capability : capabilities_)
    put(words, SpvOpCapability, {capability});
  if (maximal_reconvergence)
    put(words, SpvOpExtension, with_string({}, "SPV_KHR_maximal_reconvergence"));
  if (extended_set_ != 0)
    put(words, SpvOpExtInstImport, with_string({extended_set_}, "GLSL.std.450"));
  put(words, SpvOpMemoryModel, {SpvAddressingModelLogical, SpvMemoryModelGLSL450});
  Words entry = with_string({SpvExecutionModelGLCompute, entry_point}, "main");
  append(entry, interface_);
  put(words, SpvOpEntryPoint, entry);
  Words mode{entry_point, SpvExecutionModeLocalSize};
  append(mode, group_size);
  put(words, SpvOpExecutionMode, mode);
  if (maximal_reconvergence)
    put(words, SpvOpExecutionMode, {entry_point, maximally_reconverges});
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

Id Code::select(ir::Type condition_type, Id condition, ir::Type type, Id if_true, Id if_false) {
  const Id result_type = builder.type(type);
  // Before 1.4 each element needs a condition of its own, and an aggregate cannot be chosen whole.
  if (builder.minor_version() < 4 && is_aggregate(type)) {
    Words members(length(type));
    for (uint32_t n = 0; n < members.size(); ++n) {
      const Id member_type = builder.type(member(type, n));
      const Id first = value(SpvOpCompositeExtract, member_type, {if_true, n});
      members[n] = select(condition_type, condition, member(type, n), first,
                          value(SpvOpCompositeExtract, member_type, {if_false, n}));
    }
    return value(SpvOpCompositeConstruct, result_type, members);
  }
  if (builder.minor_version() < 4 && is_vector(type) && !is_vector(condition_type))
    condition =
        value(SpvOpCompositeConstruct, builder.type(with_element(type, ir::Type::I1)), Words(length(type), condition));
  return value(SpvOpSelect, result_type, {condition, if_true, if_false});
}

std::pair<Id, Id> Code::halves(Id wide) {
  const Id low = word(SpvOpUConvert, {wide});
  const Id shifted = value(SpvOpShiftRightLogical, builder.type(ir::Type::I64), {wide, builder.word(32)});
  return {low, word(SpvOpUConvert, {shifted})};
}

} // namespace ravel::spirv::emitter
