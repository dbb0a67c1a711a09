#include "support/descriptor.h"

#include "support/assert.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace ravel {

Descriptor::Descriptor(int number) : number_(number) { RAVEL_ASSERT(number >= 0); }

Descriptor::~Descriptor() {
  if (number_ >= 0)
    close(number_);
}

Descriptor Descriptor::in_memory() { return Descriptor(memfd_create("ravel", MFD_CLOEXEC)); }

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      return false;
    bytes.remove_prefix(count < 0 ? 0 : static_cast<size_t>(count));
  }
  return true;
}

bool Descriptor::replace(std::string_view bytes) const {
  return ftruncate(number_, 0) == 0 && lseek(number_, 0, SEEK_SET) == 0 && write(bytes) &&
         lseek(number_, 0, SEEK_SET) == 0;
}

std::string Descriptor::contents() const {
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  ssize_t count = 0;
  while ((count = pread(number_, buffer.data(), buffer.size(), static_cast<off_t>(bytes.size()))) > 0)
    bytes.append(buffer.data(), static_cast<size_t>(count));
  return bytes;
}

} // namespace ravel
