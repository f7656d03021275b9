#include "link/x86.h"

enum { LONGEST_NOP = 4 };

void x86_pad_with_nops(uint8_t *out, const uint8_t *end) {
  static const char nops[LONGEST_NOP][LONGEST_NOP + 1] = {NOP, IDLE_PREFIX NOP, "\x0f\x1f\x00",
                                                          "\x0f\x1f\x40\x00"};
  while (out < end) {
    size_t size = MIN((size_t)(end - out), LONGEST_NOP);
    out = put(out, (Text){nops[size - 1], size});
  }
}

void x86_write_lazy_path(PltEntry entry, uint8_t *out, uint32_t argument) {
  out = put_field(put(out, TEXT(PUSH_IMMEDIATE)), argument);
  out = put_displacement(entry.site, put(out, TEXT(DIRECT_JUMP)), entry.header_address);
  x86_pad_with_nops(out, entry.site.bytes + PLT_ENTRY_SIZE);
}

void x86_make_direct(uint8_t *field) {
  bool is_call = (field[-1] & MODRM_REGISTER_BITS) == INDIRECT_CALL;
  put(field - 2, is_call ? TEXT(IDLE_ADDRESS_PREFIX DIRECT_CALL) : TEXT(NOP DIRECT_JUMP));
}

// The register moves to the other field of ModRM.
void x86_make_immediate(uint8_t *field) {
  field[-2] = field[-2] == OPCODE_ADD_FROM_MEMORY ? OPCODE_ADD_IMMEDIATE : OPCODE_MOVE_IMMEDIATE;
  field[-1] = MODRM_DIRECT | (field[-1] & MODRM_REGISTER_BITS) >> 3;
}

Rewrite x86_drop_descriptor_call(uint8_t *call) {
  x86_pad_with_nops(call, call + strlen(CALL_THROUGH_AX));
  return (Rewrite){.size = strlen(CALL_THROUGH_AX)};
}

uint64_t x86_thread_pointer(const Elf64_Phdr *tls) {
  return align_up(tls->p_vaddr + tls->p_memsz, tls->p_align);
}

bool x86_has_bytes(Place place, int distance, Text bytes, size_t more) {
  int64_t start = (int64_t)place.relocation->r_offset + distance;
  return start >= 0 && (uint64_t)start + bytes.length + more <= place.section->size &&
         memcmp(place.section->bytes + start, bytes.bytes, bytes.length) == 0;
}

// i386's function has a third underscore, and either may have a version.
Sequence x86_check_tls_call(Place place, Extent extent) {
  if (next_relocation_distance(place) >= extent.after) return SEQUENCE_BROKEN;
  const ElfSymbols *table = &place.section->object->table;
  uint32_t callee = ELF64_R_SYM(place.relocation[1].r_info);
  bool is_known = callee < table->count &&
                  strstr(table->names.bytes + table->items[callee].st_name, "__tls_get_addr");
  return is_known ? SEQUENCE_KNOWN : SEQUENCE_BROKEN;
}
