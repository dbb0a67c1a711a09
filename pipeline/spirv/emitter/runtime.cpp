#include "pipeline/spirv/emitter/runtime.h"

namespace ravel::spirv::emitter {

Runtime::Runtime(Builder& builder, const ir::Case& subject, const EmitOptions& options)
    : builder_(builder), subject_(subject), options_(options),
      has_subgroups_(subject.launch.wave_size != 0 && builder.minor_version() >= 3) {
  if (options.plain)
    return;
  lane_ = builder.global(SpvStorageClassPrivate, builder.word(), "lane");
  entries_ = builder.global(SpvStorageClassPrivate, builder.word(), "entries");
}

Id Runtime::builtin(Id& variable, SpvBuiltIn which, Id type, std::string_view name) {
  if (variable == 0) {
    variable = builder_.global(SpvStorageClassInput, type, name);
    builder_.annotate(SpvOpDecorate, {variable, SpvDecorationBuiltIn, which});
  }
  return variable;
}

Id Runtime::wave_lane(Code& code) {
  builder_.require(SpvCapabilityGroupNonUniform);
  return code.word(SpvOpLoad, {builtin(wave_lane_, SpvBuiltInSubgroupLocalInvocationId, builder_.word(), "wave_lane")});
}

Id Runtime::lane_id(Code& code, uint32_t dimension) {
  if (has_subgroups_ && dimension == 0)
    return local_index(code);
  const Id vector = builder_.type(SpvOpTypeVector, {builder_.word(), 3});
  const Id all = code.value(SpvOpLoad, vector, {builtin(lane_id_, SpvBuiltInLocalInvocationId, vector, "lane_id")});
  return code.word(SpvOpCompositeExtract, {all, dimension});
}

Id Runtime::group_id(Code& code, uint32_t dimension) {
  const Id vector = builder_.type(SpvOpTypeVector, {builder_.word(), 3});
  const Id all = code.value(SpvOpLoad, vector, {builtin(group_id_, SpvBuiltInWorkgroupId, vector, "group_id")});
  return code.word(SpvOpCompositeExtract, {all, dimension});
}

Id Runtime::local_index(Code& code) {
  if (has_subgroups_) {
    const Id wave = code.word(SpvOpLoad, {builtin(wave_, SpvBuiltInSubgroupId, builder_.word(), "wave")});
    const Id size = code.word(SpvOpLoad, {builtin(wave_size_, SpvBuiltInSubgroupSize, builder_.word(), "wave_size")});
    return code.word(SpvOpIAdd, {code.word(SpvOpIMul, {wave, size}), wave_lane(code)});
  }
  return code.word(SpvOpLoad, {builtin(local_index_, SpvBuiltInLocalInvocationIndex, builder_.word(), "local_index")});
}

Id Runtime::add_group(Code& code, Id value, uint32_t stride) {
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    if (subject_.launch.group_count[dimension] > 1)
      value = code.word(SpvOpIAdd, {value, code.word(SpvOpIMul, {group_id(code, dimension), builder_.word(stride)})});
    stride *= subject_.launch.group_count[dimension];
  }
  return value;
}

Id Runtime::compute_lane(Code& code) { return add_group(code, local_index(code), subject_.launch.lanes_per_group()); }

Id Runtime::lane_position(Code& code, uint32_t factor, uint32_t offset) {
  Id position = options_.plain ? compute_lane(code) : code.word(SpvOpLoad, {lane_});
  if (!options_.plain || factor != 1)
    position = code.word(SpvOpIMul, {position, builder_.word(factor)});
  return options_.plain && offset == 0 ? position : code.word(SpvOpIAdd, {position, builder_.word(offset)});
}

void Runtime::prologue(Code& code) {
  if (options_.plain)
    return;
  code.put(SpvOpStore, {lane_, compute_lane(code)});
  code.put(SpvOpStore, {entries_, builder_.word(0)});
}

Id Runtime::buffer_word(Code& code, Id& variable, uint32_t binding, Id position) {
  // The StorageBuffer class came with SPIR-V 1.3, and its older spelling, BufferBlock, was removed in 1.4.
  const bool modern = builder_.minor_version() >= 3;
  const SpvStorageClass storage = modern ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
  if (buffer_type_ == 0) {
    const Id words = builder_.type(SpvOpTypeRuntimeArray, {builder_.word()});
    buffer_type_ = builder_.type(SpvOpTypeStruct, {words});
    builder_.name(buffer_type_, "buffer");
    builder_.annotate(SpvOpDecorate, {words, SpvDecorationArrayStride, sizeof(uint32_t)});
    builder_.annotate(SpvOpDecorate, {buffer_type_, modern ? SpvDecorationBlock : SpvDecorationBufferBlock});
    builder_.annotate(SpvOpMemberDecorate, {buffer_type_, 0, SpvDecorationOffset, 0});
  }
  if (variable == 0) {
    variable = builder_.global(storage, buffer_type_,
                               binding == input_binding ? "input"
                               : options_.plain         ? "output"
                                                        : "trace");
    builder_.annotate(SpvOpDecorate, {variable, SpvDecorationDescriptorSet, 0});
    builder_.annotate(SpvOpDecorate, {variable, SpvDecorationBinding, binding});
    if (binding == input_binding && subject_.program.shared.global)
      builder_.annotate(SpvOpDecorate, {variable, SpvDecorationCoherent});
  }
  return code.value(SpvOpAccessChain, builder_.pointer(storage, builder_.word()),
                    {variable, builder_.word(0), position});
}

Id Runtime::input_word(Code& code, Id position) { return buffer_word(code, input_, input_binding, position); }

Id Runtime::row_word(Code& code, uint32_t position) {
  const auto offset = static_cast<uint32_t>(subject_.inputs.uniform.size()) + position;
  return input_word(code, lane_position(code, subject_.inputs.lane_words, offset));
}

Id Runtime::word_array(uint32_t size) { return builder_.type(SpvOpTypeArray, {builder_.word(), builder_.word(size)}); }

Id Runtime::array_word(Code& code, Id position) {
  if (array_ == 0) {
    const Id type = word_array(subject_.program.array_words);
    array_ = builder_.global(SpvStorageClassPrivate, type, "array", builder_.constant(SpvOpConstantNull, type));
  }
  return code.value(SpvOpAccessChain, builder_.pointer(SpvStorageClassPrivate, builder_.word()), {array_, position});
}

Id Runtime::shared_word(Code& code, Id position) {
  const ir::SharedMemory& memory = subject_.program.shared;
  if (memory.global) {
    const Id first = builder_.word(static_cast<uint32_t>(pipeline::GlobalLayout(subject_).shared_start));
    return input_word(code, add_group(code, code.word(SpvOpIAdd, {position, first}), memory.words));
  }
  if (shared_ == 0)
    shared_ = builder_.global(SpvStorageClassWorkgroup, word_array(memory.words), "common");
  return code.value(SpvOpAccessChain, builder_.pointer(SpvStorageClassWorkgroup, builder_.word()), {shared_, position});
}

Id Runtime::frame_slot(size_t slot) {
  Id& variable = frame_[slot];
  if (variable == 0)
    variable = builder_.global(SpvStorageClassPrivate, builder_.type(subject_.program.frame[slot]),
                               fmt::format("frame{}", slot));
  return variable;
}

Id Runtime::slice_start(Code& code) {
  return code.word(SpvOpIMul, {code.word(SpvOpLoad, {lane_}), builder_.word(pipeline::trace_slice_words)});
}

/// Defines `void record(tag, low[, high])`. The trace buffer starts zeroed, so a narrow value needs no high word.
Id Runtime::define_recorder(size_t halves) {
  const Id function = builder_.new_id();
  builder_.name(function, halves == 1 ? "record" : "record_wide");
  Code code{builder_};
  code.put(SpvOpLabel, {builder_.new_id()});
  const Id entries = code.word(SpvOpLoad, {entries_});
  code.put(SpvOpStore, {entries_, code.word(SpvOpIAdd, {entries, builder_.word(1)})});
  const Id wrapped = code.word(SpvOpBitwiseAnd, {entries, builder_.word(ir::max_trace_entries - 1)});
  const Id offset = code.word(SpvOpIMul, {wrapped, builder_.word(pipeline::trace_entry_words)});
  const Id start = code.word(SpvOpIAdd, {slice_start(code), offset});
  Words parameters;
  for (uint32_t n = 0; n <= halves; ++n) {
    parameters.push_back(builder_.new_id());
    const Id position = code.word(SpvOpIAdd, {start, builder_.word(1 + n)});
    code.put(SpvOpStore, {buffer_word(code, trace_, trace_binding, position), parameters.back()});
  }
  code.put(SpvOpReturn);
  builder_.add_function(function, builder_.type(SpvOpTypeVoid), Words(parameters.size(), builder_.word()), parameters,
                        code.words);
  return function;
}

/// Defines `word relay(word)`: a lane posts its word, the lane before it copies that to a second array, and the first
/// reads it back. With two arrays, a barrier separates every read from the next write, also from one call to the next.
Id Runtime::define_relay() {
  const uint32_t lanes = subject_.launch.lanes_per_group();
  const Id posted = builder_.global(SpvStorageClassWorkgroup, word_array(lanes), "posted");
  const Id returned = builder_.global(SpvStorageClassWorkgroup, word_array(lanes), "returned");
  const Id function = builder_.new_id();
  const Id parameter = builder_.new_id();
  builder_.name(function, "relay");

  Code code{builder_};
  const auto element = [&](Id array, Id position) {
    return code.value(SpvOpAccessChain, builder_.pointer(SpvStorageClassWorkgroup, builder_.word()), {array, position});
  };
  const Words barrier{builder_.word(SpvScopeWorkgroup), builder_.word(SpvScopeWorkgroup),
                      builder_.word(SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask)};
  code.put(SpvOpLabel, {builder_.new_id()});
  const Id own = local_index(code);
  const Id next = code.word(SpvOpUMod, {code.word(SpvOpIAdd, {own, builder_.word(1)}), builder_.word(lanes)});
  code.put(SpvOpStore, {element(posted, own), parameter});
  code.put(SpvOpControlBarrier, barrier);
  code.put(SpvOpStore, {element(returned, next), code.word(SpvOpLoad, {element(posted, next)})});
  code.put(SpvOpControlBarrier, barrier);
  code.put(SpvOpReturnValue, {code.word(SpvOpLoad, {element(returned, own)})});
  builder_.add_function(function, builder_.word(), Words{builder_.word()}, Words{parameter}, code.words);
  return function;
}

void Runtime::record(Code& code, ir::Tag tag, ir::Type type, Id value) {
  if (options_.silent)
    return;
  Words halves{value};
  if (type == ir::Type::I1) {
    halves = {code.word(SpvOpSelect, {value, builder_.word(1), builder_.word(0)})};
  } else if (bit_width(type) < 32) {
    halves = {code.word(SpvOpUConvert, {value})};
  } else if (bit_width(type) > 32) {
    const auto [low, high] = code.halves(value);
    halves = {low, high};
  }
  if (tag == ir::Tag::Yield && options_.barriers) {
    if (relay_ == 0)
      relay_ = define_relay();
    for (Id& half : halves)
      half = code.word(SpvOpFunctionCall, {relay_, half});
  }
  if (options_.plain) {
    for (size_t half = 0; half < halves.size(); ++half) {
      const Id position = lane_position(code, 1, options_.plain->claim(tag, half));
      code.put(SpvOpStore, {buffer_word(code, trace_, trace_binding, position), halves[half]});
    }
    return;
  }
  Id& recorder = recorders_[halves.size() - 1];
  if (recorder == 0)
    recorder = define_recorder(halves.size());
  halves.insert(halves.begin(), {recorder, builder_.word(std::to_underlying(tag))});
  code.value(SpvOpFunctionCall, builder_.type(SpvOpTypeVoid), halves);
  if (tag == ir::Tag::Result)
    code.put(SpvOpStore,
             {buffer_word(code, trace_, trace_binding, slice_start(code)), code.word(SpvOpLoad, {entries_})});
}

} // namespace ravel::spirv::emitter
