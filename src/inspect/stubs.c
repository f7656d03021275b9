// A stub jumps through a slot of the GOT, and the relocation that fills the slot names its symbol.
#include "inspect/stubs.h"

#include <inttypes.h>

#include "disassemble/disassemble.h"

enum {
  X86_ENTRY_SIZE = 16,
  X86_SHORT_ENTRY_SIZE = 8,
  X86_JUMP_SIZE = 6,
  X86_BND = 0xf2,
  X86_JUMP_THROUGH_ADDRESS = 0x25ff, // relative to rip, or absolute on i386
  X86_JUMP_THROUGH_EBX = 0xa3ff,
  AARCH64_WORD = 4
};

static void add_stub(Binary *binary, const BinarySection *section, uint64_t offset, uint64_t slot) {
  uint32_t index = binary_first_slot(binary, slot);
  if (index == binary->slots.count || binary->slots.items[index]->offset != slot) return;
  const BinaryRelocation *relocation = binary->slots.items[index];
  const BinarySymbol *target = relocation->symbol;
  const char *name = target ? target->name : "*ABS*";
  BinarySymbol stub = {.value = section->header.sh_addr + offset,
                       .section = section,
                       .type = target ? target->type : STT_NOTYPE,
                       .binding = STB_GLOBAL,
                       .is_stub = true};
  stub.name = relocation->addend
                  ? arena_format(&binary->arena, "%s+0x%" PRIx64 "@plt", name, relocation->addend)
                  : arena_format(&binary->arena, "%s@plt", name);
  VECTOR_PUSH_IN(&binary->arena, &binary->stubs, stub);
}

static size_t landing_pad_size(Text code) {
  return text_starts_with(code, "\xf3\x0f\x1e") ? strlen("\xf3\x0f\x1e\xfa") : 0;
}

static void find_x86_stubs(Binary *binary, const BinarySection *section) {
  const BinarySection *got = binary_section_named(binary, ".got.plt");
  if (!got) got = binary_section_named(binary, ".got");
  Text code = section->bytes;
  bool is_short = strcmp(section->name, ".plt.got") == 0 && !landing_pad_size(code);
  size_t size = is_short ? X86_SHORT_ENTRY_SIZE : X86_ENTRY_SIZE;
  if (section->header.sh_entsize == X86_SHORT_ENTRY_SIZE) size = X86_SHORT_ENTRY_SIZE;
  for (size_t entry = 0; entry + size <= code.length; entry += size) {
    size_t at = entry + landing_pad_size((Text){code.bytes + entry, size});
    at += (uint8_t)code.bytes[at] == X86_BND;
    if (at + X86_JUMP_SIZE > code.length) return;
    uint16_t opcode = load16(code.bytes + at);
    uint64_t slot = (uint64_t)(int32_t)load32(code.bytes + at + sizeof opcode);
    if (opcode == X86_JUMP_THROUGH_EBX && got) {
      slot += got->header.sh_addr;
    } else if (opcode != X86_JUMP_THROUGH_ADDRESS) {
      continue;
    } else if (binary->header.e_machine == EM_X86_64) {
      slot += section->header.sh_addr + at + X86_JUMP_SIZE;
    }
    add_stub(binary, section, entry, zero_extend(slot, 8 * binary->address_size));
  }
}

// A stub is "adrp x16, PAGE; ldr x17, [x16, OFFSET]; ...", perhaps after "bti c".
static void find_aarch64_stubs(Binary *binary, const BinarySection *section) {
  Text code = section->bytes;
  for (size_t at = 0; at + 2 * AARCH64_WORD <= code.length; at += AARCH64_WORD) {
    uint32_t adrp = load32(code.bytes + at);
    uint32_t load = load32(code.bytes + at + AARCH64_WORD);
    uint64_t page;
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    aarch64_target(adrp, section->header.sh_addr + at, &page);
    bool has_pad = at && load32(code.bytes + at - AARCH64_WORD) == 0xd503245f;
    add_stub(binary, section, at - (has_pad ? AARCH64_WORD : 0),
             page + (load >> 10 & 0xfff) * sizeof(uint64_t));
  }
}

void binary_find_stubs(Binary *binary) {
  static const char names[][9] = {".plt", ".plt.got", ".plt.sec", ".plt.bnd"};
  uint16_t machine = binary->header.e_machine;
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const BinarySection *section = binary_section_named(binary, names[i]);
    if (section && machine == EM_AARCH64) find_aarch64_stubs(binary, section);
    if (section && (machine == EM_X86_64 || machine == EM_386)) find_x86_stubs(binary, section);
  }
}
