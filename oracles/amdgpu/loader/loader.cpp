#include "oracles/amdgpu/loader/loader.h"

#include "oracles/emulator/hsa_launcher.h"

#include <llvm/Object/ELF.h>

#include <cstring>

namespace ravel::amdgpu {
namespace {

namespace elf = llvm::ELF;
using File = llvm::object::ELF64LEFile;
using Section = File::Elf_Shdr;
using Symbol = File::Elf_Sym;

constexpr uint64_t max_image_bytes = uint64_t{64} << 20;
constexpr uint64_t section_alignment = 256;
/// More than any chip gives a group for its LDS, a lane for its scratch, or a kernel for its arguments.
constexpr uint32_t max_segment_bytes = 4 << 20;

template <class T>
Result<T> checked(llvm::Expected<T> value) {
  if (!value)
    return error("the code object is malformed: {}", llvm::toString(value.takeError()));
  return std::move(*value);
}

struct RelocationRow {
  uint32_t type;
  uint32_t bytes;
  bool relative;
  /// Whether the relocation stores the high half of the value.
  bool high = false;
  /// Whether the relocation's target is a slot that holds the symbol's address.
  bool indirect = false;
};

constexpr RelocationRow relocation_rows[] = {
    {elf::R_AMDGPU_ABS32_LO, 4, false},
    {elf::R_AMDGPU_ABS32_HI, 4, false, true},
    {elf::R_AMDGPU_ABS32, 4, false},
    {elf::R_AMDGPU_ABS64, 8, false},
    {elf::R_AMDGPU_REL32, 4, true},
    {elf::R_AMDGPU_REL64, 8, true},
    {elf::R_AMDGPU_REL32_LO, 4, true},
    {elf::R_AMDGPU_REL32_HI, 4, true, true},
    {elf::R_AMDGPU_GOTPCREL32_LO, 4, true, false, true},
    {elf::R_AMDGPU_GOTPCREL32_HI, 4, true, true, true},
};

class Loader {
public:
  Loader(const File& file, llvm::ArrayRef<Section> sections) : file_(file), sections_(sections) {}

  Result<Kernel> load(std::string_view name, const Chip& chip) {
    RAVEL_TRY(place_sections(true));
    kernel_.code_bytes = kernel_.image.size();
    RAVEL_TRY(place_sections(false));

    const auto* table = std::ranges::find_if(sections_, [](const Section& s) { return s.sh_type == elf::SHT_SYMTAB; });
    if (table == sections_.end())
      return error("the code object has no symbols");
    RAVEL_LET(symbols, checked(file_.symbols(table)));
    for (const Section& section : sections_)
      if (section.sh_type == elf::SHT_RELA && offsets_.contains(section.sh_info))
        RAVEL_TRY(relocate(section, symbols));

    RAVEL_LET(names, checked(file_.getStringTableForSymtab(*table)));
    std::optional<uint64_t> descriptor;
    for (const Symbol& symbol : symbols) {
      RAVEL_LET(symbol_name, checked(symbol.getName(names)));
      if (const auto offset = offset_of(symbol); offset && symbol.getType() == elf::STT_FUNC)
        kernel_.functions[*offset] = symbol_name;
      else if (symbol_name.consume_back(".kd") && std::string_view(symbol_name) == name)
        descriptor = offset;
    }
    if (!descriptor || *descriptor > kernel_.image.size() || kernel_.image.size() - *descriptor < descriptor_bytes)
      return error("the code object has no descriptor for the kernel");
    kernel_.chip = &chip;
    const KernelDescriptor described = parse_descriptor(std::string_view(kernel_.image).substr(*descriptor), chip);
    kernel_.launcher = std::make_shared<HsaLauncher>(described);
    const Allocation& sizes = kernel_.allocation = described.allocation;
    if (std::max({sizes.local_bytes, sizes.scratch_bytes, described.argument_bytes}) > max_segment_bytes)
      return error("the kernel's descriptor asks for a segment of more than {} MiB", max_segment_bytes >> 20);
    kernel_.entry = *descriptor + described.entry_offset;
    const uint32_t ecc = file_.getHeader().e_flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V4;
    kernel_.sram_ecc = ecc == elf::EF_AMDGPU_FEATURE_SRAMECC_ANY_V4 || ecc == elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4;
    // Before version 5 of code objects, LLVM allows for a stack of unknown depth by adding a guess of 16 KiB, and may
    // not say so.
    if (file_.getHeader().e_ident[elf::EI_ABIVERSION] < elf::ELFABIVERSION_AMDGPU_HSA_V5)
      kernel_.allocation.dynamic_stack |= sizes.scratch_bytes >= 16384;
    return std::move(kernel_);
  }

private:
  Result<> place_sections(bool code) {
    for (uint32_t n = 0; n < sections_.size(); ++n) {
      const Section& section = sections_[n];
      if ((section.sh_flags & elf::SHF_ALLOC) == 0 || section.sh_type == elf::SHT_NOTE ||
          ((section.sh_flags & elf::SHF_EXECINSTR) != 0) != code)
        continue;
      const uint64_t offset = kernel_.image.size();
      if (section.sh_size > max_image_bytes - offset)
        return error("the code object is larger than {} MiB", max_image_bytes >> 20);
      if (section.sh_type != elf::SHT_NOBITS) {
        RAVEL_LET(bytes, checked(file_.getSectionContents(section)));
        kernel_.image.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      }
      kernel_.image.resize(llvm::alignTo(offset + section.sh_size, section_alignment));
      RAVEL_LET(name, checked(file_.getSectionName(section)));
      kernel_.has_variables |= (section.sh_flags & elf::SHF_WRITE) != 0 && !name.starts_with(".data.rel.ro");
      offsets_[n] = offset;
    }
    return {};
  }

  std::optional<uint64_t> offset_of(const Symbol& symbol) const {
    const auto section = offsets_.find(symbol.st_shndx);
    return section == offsets_.end() ? std::nullopt : std::optional(section->second + symbol.st_value);
  }

  /// Appends a slot that holds the address of `target`, unless there is one already, and returns its offset.
  uint64_t slot_for(uint64_t target) {
    const auto [slot, added] = slots_.try_emplace(target, kernel_.image.size());
    if (const uint64_t address = image_address + target; added)
      kernel_.image.append(reinterpret_cast<const char*>(&address), sizeof address);
    return slot->second;
  }

  Result<> relocate(const Section& section, llvm::ArrayRef<Symbol> symbols) {
    RAVEL_LET(relocations, checked(file_.relas(section)));
    for (const auto& relocation : relocations) {
      const auto* row = std::ranges::find(relocation_rows, relocation.getType(false), &RelocationRow::type);
      if (row == std::end(relocation_rows))
        return error("the loader lacks relocation type {}", relocation.getType(false));
      const uint64_t place = offsets_[section.sh_info] + relocation.r_offset;
      if (relocation.getSymbol(false) >= symbols.size() || place > kernel_.image.size() ||
          kernel_.image.size() - place < row->bytes)
        return error("the code object is malformed: a relocation is out of range");
      const auto target = offset_of(symbols[relocation.getSymbol(false)]);
      if (!target)
        return error("the code object uses a symbol that it does not define");
      const uint64_t sum = (row->indirect ? slot_for(*target) : *target) + relocation.r_addend +
                           (row->relative ? -place : image_address);
      const uint64_t value = row->high ? sum >> 32 : sum;
      std::memcpy(kernel_.image.data() + place, &value, row->bytes);
    }
    return {};
  }

  const File& file_;
  llvm::ArrayRef<Section> sections_;
  Kernel kernel_;
  /// Where each loaded section starts, by its number.
  std::map<uint32_t, uint64_t> offsets_;
  std::map<uint64_t, uint64_t> slots_;
};

} // namespace

Result<Kernel> load_kernel(std::string_view object, std::string_view name, const Chip& chip) {
  RAVEL_LET(file, checked(File::create(object)));
  if (!file.getHeader().checkMagic() || file.getHeader().e_machine != elf::EM_AMDGPU)
    return error("the output is not an AMDGPU code object");
  RAVEL_LET(sections, checked(file.sections()));
  return Loader(file, sections).load(name, chip);
}

} // namespace ravel::amdgpu
