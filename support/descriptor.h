#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace ravel {

/// Owns an open file descriptor.
class Descriptor {
public:
  /// Takes the result of a call that can fail only when the process is out of resources.
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor();

  /// A nameless file. Unlike a pipe, it never blocks its writer.
  static Descriptor in_memory();

  int get() const { return number_; }
  /// Returns whether all the bytes were written.
  bool write(std::string_view bytes) const;
  /// Reads the whole file, whatever the descriptor's position is.
  std::string contents() const;
  /// Makes these bytes the whole file, and puts its position at their start. Returns whether that worked.
  bool replace(std::string_view bytes) const;

private:
  int number_;
};

} // namespace ravel
