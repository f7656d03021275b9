// The x86-64 back end as a record, and how its instructions and its notes are written.
#include "codegen/x86/backend.h"

#include <elf.h>

static void write_real(Output *output, const McInst *inst) {
  if (output->text)
    x86_print(output->text, output->object, inst, output->asm_options.syntax);
  else
    x86_encode(output->object, inst);
}

// The needless prefixes make it 16 bytes, which the linker can replace with a quicker form.
static void write_tls_call(Output *output, const McInst *pseudo) {
  McOperand address[] = {mc_register(X86_RDI, 8, 0), {.kind = MC_MEMORY, .reg = X86_RIP}};
  McOperand target = {.kind = MC_TARGET};
  McValue resolver = {.id = obj_named(output->object, TEXT("__tls_get_addr")),
                      .referent = MC_SYMBOL,
                      .modifier = OBJ_PLT};
  McInst sequence[] = {
      {.opcode = X86_LEA,
       .operands = address,
       .operand_count = 2,
       .displacement = pseudo->displacement,
       .prefixes = X86_PREFIX_DATA16},
      {.opcode = X86_DATA16},
      {.opcode = X86_DATA16},
      {.opcode = X86_REX64},
      {.opcode = X86_CALL, .operands = &target, .operand_count = 1, .immediate = resolver}};
  for (size_t i = 0; i < COUNT_OF(sequence); i++) write_real(output, &sequence[i]);
}

static void write_instruction(Output *output, const McInst *inst) {
  if (UNLIKELY(inst->opcode == X86_TLS_CALL))
    write_tls_call(output, inst);
  else
    write_real(output, inst);
}

static void begin_unit(Output *output, const CodeOptions *options) {
  if (output->text && options->syntax == SYNTAX_INTEL)
    buffer_string(output->text, "\t.intel_syntax noprefix\n");
}

// The note tells the loader that the code keeps the rules of branch tracking and the shadow stack.
static void end_unit(Output *output, const CodeOptions *options) {
  if (!options->marks_branch_targets) return;
  static const struct {
    Elf64_Nhdr header;
    char owner[4];
    uint32_t property[4];
  } note = {{sizeof note.owner, sizeof note.property, NT_GNU_PROPERTY_TYPE_0},
            "GNU",
            {GNU_PROPERTY_X86_FEATURE_1_AND, sizeof(uint32_t),
             GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK}};
  ObjSection *section = obj_section(output->object, TEXT(".note.gnu.property"));
  section->flags |= SHF_ALLOC;
  output_section(output, section);
  output_align(output, 3, 0);
  output_bytes(output, (const uint8_t *)&note, sizeof note, 4);
}

const Backend x86_64_backend = {
    .rules = &x86_rules,
    .machine = &x86_machine,
    .object_machine = &x86_64_machine,
    .selects = x86_selects,
    .polish = x86_polish,
    .add_frame = x86_add_frame,
    .begin_unit = begin_unit,
    .end_unit = end_unit,
    .write_instruction = write_instruction,
    .dwarf_register = x86_dwarf_register,
    .expand_asm = x86_expand_asm,
};
