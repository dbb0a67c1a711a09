#include "support/preload/snapshot.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <span>
#include <string_view>

// NOLINTBEGIN(performance-no-int-to-ptr): the kernel lists mappings as numbers.
namespace ravel::preload {
namespace {

/// Copying more than this would cost as much as starting the tool again.
constexpr size_t max_saved_bytes = size_t{64} << 20;

/// Takes the text up to the next separator.
std::string_view next_field(std::string_view& text, char separator) {
  const std::string_view field(text.begin(), std::ranges::find(text, separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

uint64_t number_in(std::string_view text, int base) {
  uint64_t number = 0;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number, base);
  return number;
}

} // namespace

size_t Snapshot::read_mappings(Mappings& into) {
  const int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  size_t size = 0;
  for (ssize_t got = 0; (got = syscall(SYS_read, file, listing_.data() + size, listing_.size() - size)) > 0;)
    size += static_cast<size_t>(got);
  close(file);

  size_t count = 0;
  for (std::string_view rest(listing_.data(), size); !rest.empty(); ++count) {
    if (count == into.size() || size == listing_.size())
      return 0;
    // A line reads `START-END ACCESS OFFSET DEVICE INODE NAME`.
    std::string_view line = next_field(rest, '\n');
    Mapping& mapping = into[count];
    mapping.start = number_in(next_field(line, '-'), 16);
    mapping.end = number_in(next_field(line, ' '), 16);
    std::copy_n(next_field(line, ' ').begin(), mapping.access.size(), mapping.access.begin());
    next_field(line, ' ');
    next_field(line, ' ');
    mapping.inode = number_in(next_field(line, ' '), 10);
    mapping.is_stack = line.ends_with("[stack]");
  }
  return count;
}

bool Snapshot::take() {
  heap_end_ = syscall(SYS_brk, 0);
  // The free end of the heap holds nothing, apart from the header at its start.
  constexpr size_t header_bytes = 64;
  const auto free_bytes = static_cast<size_t>(mallinfo().keepcost);
  const Range unused{heap_end_ - std::max(free_bytes, header_bytes) + header_bytes, heap_end_};

  size_t bytes = 0;
  const auto save = [&](Range range) {
    saved_[saved_count_++] = range;
    bytes += range.size();
  };
  saved_count_ = 0;
  for (const Mapping& mapping : std::span(then_).first(read_mappings(then_))) {
    if (mapping.access[1] != 'w' || mapping.access[3] != 'p')
      continue;
    if (mapping.start <= unused.start && unused.end <= mapping.end) {
      save({mapping.start, unused.start});
      save({unused.end, mapping.end});
    } else {
      save(mapping);
    }
  }
  if (bytes == 0 || bytes > max_saved_bytes)
    return false;

  void* const copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED)
    return false;
  char* to = static_cast<char*>(copy);
  copy_ = to;
  for (const Range& range : std::span(saved_).first(saved_count_))
    to = static_cast<char*>(mempcpy(to, reinterpret_cast<const void*>(range.start), range.size()));
  // A tool that writes through a wild pointer must not reach the copy.
  mprotect(copy, bytes, PROT_READ);
  mapping_count_ = read_mappings(then_);
  return mapping_count_ != 0;
}

bool Snapshot::restore_mappings() {
  if (static_cast<uintptr_t>(syscall(SYS_brk, heap_end_)) != heap_end_)
    return false;
  // The kernel joins mappings that touch, so a new one may have grown onto an old one. Both lists are in order.
  const auto unmap = [](uintptr_t start, uintptr_t end) {
    if (start < end)
      munmap(reinterpret_cast<void*>(start), end - start);
  };
  std::span<const Mapping> older = std::span(then_).first(mapping_count_);
  for (const Mapping& mapping : std::span(now_).first(read_mappings(now_))) {
    uintptr_t kept_to = mapping.start;
    for (; !older.empty() && older[0].start < mapping.end; older = older.subspan(1)) {
      const Mapping& old = older[0];
      if (old.start < mapping.start || old.end > mapping.end || old.access != mapping.access ||
          old.inode != mapping.inode)
        return false;
      if (!mapping.is_stack)
        unmap(kept_to, old.start);
      kept_to = old.end;
    }
    unmap(kept_to, mapping.end);
  }
  return older.empty();
}

bool Snapshot::restore() {
  if (!restore_mappings())
    return false;
  const char* from = copy_;
  for (const Range& range : std::span(saved_).first(saved_count_)) {
    std::memcpy(reinterpret_cast<void*>(range.start), from, range.size());
    from += range.size();
  }
  return true;
}

} // namespace ravel::preload
// NOLINTEND(performance-no-int-to-ptr)
