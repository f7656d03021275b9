// What each part of an instruction's encoding is for.
#include <Zydis/Zydis.h>

#include "page/page.h"

static void name_x86_bytes(char *roles, Text bytes, bool is_wide) {
  static const char letters[ZYDIS_INSTR_SEGMENT_MAX_VALUE + 1] = {
      [ZYDIS_INSTR_SEGMENT_NONE] = '?',         [ZYDIS_INSTR_SEGMENT_PREFIXES] = 'p',
      [ZYDIS_INSTR_SEGMENT_REX] = 'r',          [ZYDIS_INSTR_SEGMENT_XOP] = 'v',
      [ZYDIS_INSTR_SEGMENT_VEX] = 'v',          [ZYDIS_INSTR_SEGMENT_EVEX] = 'v',
      [ZYDIS_INSTR_SEGMENT_MVEX] = 'v',         [ZYDIS_INSTR_SEGMENT_OPCODE] = 'o',
      [ZYDIS_INSTR_SEGMENT_MODRM] = 'm',        [ZYDIS_INSTR_SEGMENT_SIB] = 's',
      [ZYDIS_INSTR_SEGMENT_DISPLACEMENT] = 'd', [ZYDIS_INSTR_SEGMENT_IMMEDIATE] = 'i'};
  ZydisDecoder decoder;
  ZydisDecodedInstruction decoded;
  ZydisInstructionSegments parts;
  ZydisDecoderInit(&decoder, is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  if (ZYAN_FAILED(
          ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.bytes, bytes.length, &decoded)) ||
      ZYAN_FAILED(ZydisGetInstructionSegments(&decoded, &parts))) {
    return;
  }
  for (unsigned i = 0; i < parts.count; i++) {
    memset(roles + parts.segments[i].offset, letters[parts.segments[i].type],
           parts.segments[i].size);
  }
}

const char *byte_roles(const Program *program, Text bytes, Arena *arena) {
  uint16_t machine = program->binary.header.e_machine;
  if (machine == EM_AARCH64) return "";
  char *roles = memset(arena_zeroed(arena, bytes.length + 1), '?', bytes.length);
  name_x86_bytes(roles, bytes, machine == EM_X86_64);
  return roles;
}
