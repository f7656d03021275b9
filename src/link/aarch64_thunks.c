// The code that the linker adds on AArch64: thunks for far branches, and the way round an erratum.
#include "link/aarch64.h"

enum {
  BRANCH_REACH = 128 << 20,
  THUNK_SIZE = 5 * INSTRUCTION_SIZE,
  HOP_SIZE = 2 * INSTRUCTION_SIZE,
  PAGE_BITS = 12,
  ERRATUM_ZONE = 0xff8 // the last two instructions of a page
};

// ---- Thunks

static bool put_near_address(Site *site, uint64_t target) {
  bool is_near = aarch64_put(site, A64_ADRP | X16, R_AARCH64_ADR_PREL_PG_HI21, target);
  aarch64_put(site, with_registers(A64_ADD_IMMEDIATE, X16, X16), R_AARCH64_ADD_ABS_LO12_NC, target);
  return is_near;
}

static void put_any_address(Site *site, uint64_t target) {
  static const uint32_t types[] = {R_AARCH64_MOVW_UABS_G0_NC, R_AARCH64_MOVW_UABS_G1_NC,
                                   R_AARCH64_MOVW_UABS_G2_NC, R_AARCH64_MOVW_UABS_G3};
  for (uint32_t i = 0; i < COUNT_OF(types); i++)
    aarch64_put(site, (i ? A64_MOVK : A64_MOVZ) | i << HALFWORD_SHIFT | X16, types[i], target);
}

static bool write_thunk(Site start, uint64_t target, bool is_position_independent) {
  Site site = start;
  bool is_near = put_near_address(&site, target);
  if (!is_near) {
    site = start;
    put_any_address(&site, target);
  }
  put_plain(&site, with_registers(A64_BRANCH_TO_REGISTER, 0, X16));
  while (site.bytes < start.bytes + THUNK_SIZE) put_plain(&site, A64_NOP);
  return is_near || !is_position_independent;
}

static bool put_branch(Site *site, uint64_t target) {
  return aarch64_put(site, A64_BRANCH, R_AARCH64_JUMP26, target);
}

static bool write_landing(Site site, uint64_t target) {
  put_plain(&site, A64_LANDING_PAD);
  return put_branch(&site, target);
}

static bool is_landing_pad(const uint8_t *instruction) {
  // bti c, bti j, bti jc, paciasp and pacibsp
  static const uint32_t pads[] = {A64_LANDING_PAD, 0xd503249f, 0xd50324df, 0xd503233f, 0xd503237f};
  for (size_t i = 0; i < COUNT_OF(pads); i++) {
    if (load32(instruction) == pads[i]) return true;
  }
  return false;
}

// ---- Erratum 843419 of the Cortex-A53
//
// An "adrp" at the end of a page, then a load or a store, perhaps one more instruction, and then an
// access at an offset from the page: that last one may go to the wrong address. Mending too much
// does no harm, so the test leaves out most of the erratum's finer conditions.

static bool is_adrp(uint32_t instruction) { return (instruction & A64_ADRP_MASK) == A64_ADRP; }
static bool is_access(uint32_t instruction) { return (instruction & 0x0a000000) == 0x08000000; }

static bool is_access_from(uint32_t instruction, uint32_t base) {
  return (instruction & 0x3b000000) == 0x39000000 && base_of(instruction) == base;
}

static bool starts_erratum(const uint8_t *code, uint64_t size) {
  if (size < 3 * INSTRUCTION_SIZE || !is_adrp(load32(code))) return false;
  uint32_t page = destination_of(load32(code));
  uint32_t second = load32(code + INSTRUCTION_SIZE);
  bool replaces_page = (second & A64_LOAD_MASK) == A64_LOAD && destination_of(second) == page;
  if (!is_access(second) || replaces_page) return false;
  return is_access_from(load32(code + 2 * INSTRUCTION_SIZE), page) ||
         (size >= 4 * INSTRUCTION_SIZE &&
          is_access_from(load32(code + 3 * INSTRUCTION_SIZE), page));
}

static uint64_t find_erratum(const InputSection *section, uint64_t address, uint64_t offset) {
  if (address % INSTRUCTION_SIZE) return section->size;
  for (offset = align_up(offset, INSTRUCTION_SIZE);; offset += INSTRUCTION_SIZE) {
    offset = MAX(address + offset, page_of(address + offset) + ERRATUM_ZONE) - address;
    if (offset >= section->size) return section->size;
    if (starts_erratum(section->bytes + offset, section->size - offset)) return offset;
  }
}

static uint64_t page_named_by(Site adrp) {
  uint32_t instruction = load32(adrp.bytes);
  uint64_t pages = zero_extend(instruction >> 5, 19) << 2 | zero_extend(instruction >> 29, 2);
  return page_of(adrp.address) + ((uint64_t)sign_extend(pages, 21) << PAGE_BITS);
}

// The "adrp" becomes an "adr" if its page is near, and otherwise moves to the detour.
static bool avoid_erratum(Site instruction, Site detour) {
  uint32_t destination = destination_of(load32(instruction.bytes));
  uint64_t page = page_named_by(instruction);
  Site site = detour;
  while (site.bytes < detour.bytes + HOP_SIZE) put_plain(&site, A64_NOP);
  site = instruction;
  if (!is_adrp(load32(instruction.bytes)) ||
      aarch64_put(&site, A64_ADR | destination, R_AARCH64_ADR_PREL_LO21, page)) {
    return true;
  }
  return put_branch(&instruction, detour.address) &&
         aarch64_put(&detour, A64_ADRP | destination, R_AARCH64_ADR_PREL_PG_HI21, page) &&
         put_branch(&detour, instruction.address);
}

const Thunking aarch64_thunking = {.reach = BRANCH_REACH,
                                   .thunk_size = THUNK_SIZE,
                                   .hop_size = HOP_SIZE,
                                   .write_thunk = write_thunk,
                                   .write_landing = write_landing,
                                   .is_landing_pad = is_landing_pad,
                                   .find_erratum = find_erratum,
                                   .avoid_erratum = avoid_erratum};
