#pragma once

#include "pipeline/spirv/emitter/builder.h"
#include "pipeline/spirv/emitter/emit.h"

namespace ravel::spirv::emitter {

/// How a shader reaches what lies outside its own values: the launch, the buffers, the array and the other lanes.
/// Whatever a program does not use stays out of the module, which keeps a reduced case's module short.
class Runtime {
public:
  Runtime(Builder& builder, const ir::Case& subject, const EmitOptions& options);

  /// The code that starts the entry point.
  void prologue(Code& code);
  Id lane_id(Code& code, uint32_t dimension);
  Id group_id(Code& code, uint32_t dimension);

  Id wave_lane(Code& code);
  uint32_t wave_size() const { return subject_.launch.wave_size; }

  // Each of these gives a pointer to a word.
  Id input_word(Code& code, Id position);
  Id row_word(Code& code, uint32_t position);
  Id array_word(Code& code, Id position);
  Id shared_word(Code& code, Id position);
  /// The variable for a slot of the program's frame.
  Id frame_slot(size_t slot);

  /// Adds an entry to the lane's trace. With the tag `Result`, it also stores the trace's number of entries.
  void record(Code& code, ir::Tag tag, ir::Type type, Id value);

private:
  Id builtin(Id& variable, SpvBuiltIn which, Id type, std::string_view name);
  Id local_index(Code& code);
  Id compute_lane(Code& code);
  /// Adds the group's number, times `stride`, to a value.
  Id add_group(Code& code, Id value, uint32_t stride);

  /// Computes the lane's number times a factor, plus an offset.
  Id lane_position(Code& code, uint32_t factor, uint32_t offset);
  Id buffer_word(Code& code, Id& variable, uint32_t binding, Id position);
  Id slice_start(Code& code);
  Id word_array(uint32_t size);
  Id define_recorder(size_t halves);
  Id define_relay();

  Builder& builder_;
  const ir::Case& subject_;
  const EmitOptions& options_;
  /// Private variables: the lane's number in the launch, and the entries in its trace. Plain stores need neither.
  Id lane_ = 0, entries_ = 0;
  const bool has_subgroups_;
  // Each of these is 0 until it is first needed.
  Id lane_id_ = 0, group_id_ = 0, local_index_ = 0, buffer_type_ = 0, input_ = 0, trace_ = 0, array_ = 0, relay_ = 0;
  Id wave_lane_ = 0, wave_ = 0, wave_size_ = 0, shared_ = 0;
  /// The functions that record a value of one word, and of two.
  std::array<Id, 2> recorders_{};
  std::map<size_t, Id> frame_;
};

} // namespace ravel::spirv::emitter
