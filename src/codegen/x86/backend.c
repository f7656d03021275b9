// The x86-64 and i386 back ends as records, and how their instructions and notes are written.
#include "codegen/x86/backend.h"

#include <elf.h>

static void write_real(Output *output, const McInst *inst) {
  if (output->text)
    x86_print(output->text, output->object, inst, output->asm_options.syntax);
  else
    x86_encode(output->object, inst);
}

static McValue named(const Output *output, Text name, ObjModifier modifier) {
  return (McValue){
      .id = obj_named(output->object, name), .referent = MC_SYMBOL, .modifier = modifier};
}

static void write_call(Output *output, McValue callee) {
  write_real(output, &(McInst){.opcode = X86_CALL,
                               .operands = &(McOperand){.kind = MC_TARGET},
                               .operand_count = 1,
                               .immediate = callee});
}

// The needless prefixes make it 16 bytes, which the linker can replace with a quicker form.
static void write_tls_call(Output *output, const McInst *pseudo) {
  McOperand address[] = {mc_register(X86_RDI, 8, 0), {.kind = MC_MEMORY, .reg = X86_RIP}};
  McInst sequence[] = {{.opcode = X86_LEA,
                        .operands = address,
                        .operand_count = 2,
                        .displacement = pseudo->displacement,
                        .prefixes = X86_PREFIX_DATA16},
                       {.opcode = X86_DATA16},
                       {.opcode = X86_DATA16},
                       {.opcode = X86_REX64}};
  for (size_t i = 0; i < COUNT_OF(sequence); i++) write_real(output, &sequence[i]);
  write_call(output, named(output, TEXT("__tls_get_addr"), OBJ_PLT));
}

static void write_instruction(Output *output, const McInst *inst) {
  if (UNLIKELY(inst->opcode == X86_TLS_CALL))
    write_tls_call(output, inst);
  else
    write_real(output, inst);
}

// With ebx as an index it takes 12 bytes, for the same reason.
static void write_i386_tls_call(Output *output, const McInst *pseudo) {
  McOperand operands[] = {mc_register(X86_RAX, 4, 0), {.kind = MC_MEMORY, .reg = MC_NO_REGISTER}};
  write_real(output, &(McInst){.opcode = X86_LEA,
                               .operands = operands,
                               .operand_count = 2,
                               .displacement = pseudo->displacement,
                               .index = X86_RBX,
                               .scale = 1});
  write_call(output, named(output, TEXT("___tls_get_addr"), OBJ_PLT));
}

// Only a call can tell where the code is. These functions give their return address in a register,
// and have gcc's names so that the linker keeps one copy of each.
static const char thunk_names[X86_R8][sizeof "__x86.get_pc_thunk.ax"] = {
    "__x86.get_pc_thunk.ax",
    "__x86.get_pc_thunk.cx",
    "__x86.get_pc_thunk.dx",
    "__x86.get_pc_thunk.bx",
    [X86_RBP] = "__x86.get_pc_thunk.bp",
    "__x86.get_pc_thunk.si",
    "__x86.get_pc_thunk.di"};

static void write_got_search(Output *output, const McInst *pseudo) {
  McOperand operands[] = {pseudo->operands[0], {.kind = MC_IMMEDIATE}};
  write_call(output, named(output, text_of(thunk_names[operands[0].reg]), OBJ_PLAIN));
  write_real(output, &(McInst){.opcode = X86_ADD,
                               .operands = operands,
                               .operand_count = 2,
                               .immediate = named(output, TEXT(X86_GOT_NAME), OBJ_PLAIN)});
}

static void write_thunk(Output *output, const CodeOptions *options, unsigned reg,
                        ObjSymbolId symbol) {
  Object *object = output->object;
  Text name = text_of(arena_format(&object->arena, ".text.%s", thunk_names[reg]));
  output_shared_definition(output, name, symbol, STT_FUNC);
  output_label(output, symbol);
  if (notes_unwinding(options)) output_procedure_start(output, 0);
  McOperand operands[] = {mc_register(reg, 4, 0), {.kind = MC_MEMORY, .size = 4, .reg = X86_RSP}};
  write_real(output, &(McInst){.opcode = X86_MOV, .operands = operands, .operand_count = 2});
  write_real(output, &(McInst){.opcode = X86_RET});
  if (notes_unwinding(options)) output_procedure_end(output, 0);
  output_size_to_here(output, symbol);
}

static void write_i386_instruction(Output *output, const McInst *inst) {
  if (LIKELY(inst->opcode < MC_FIRST_PSEUDO))
    write_real(output, inst);
  else
    (inst->opcode == X86_TLS_CALL ? write_i386_tls_call : write_got_search)(output, inst);
}

static void begin_unit(Output *output, const CodeOptions *options) {
  if (output->text && options->syntax == SYNTAX_INTEL)
    buffer_string(output->text, "\t.intel_syntax noprefix\n");
}

// The note tells the loader that the code keeps the rules of branch tracking and the shadow stack.
static void end_unit(Output *output, const CodeOptions *options) {
  if (options->marks_branch_targets)
    output_property(output, GNU_PROPERTY_X86_FEATURE_1_AND,
                    GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK);
}

static void end_i386_unit(Output *output, const CodeOptions *options) {
  for (unsigned reg = 0; reg < X86_R8; reg++) {
    ObjSymbolId symbol = reg == X86_RSP ? 0 : obj_find(output->object, text_of(thunk_names[reg]));
    if (symbol && obj_symbol(output->object, symbol)->kind == OBJ_UNDEFINED)
      write_thunk(output, options, reg, symbol);
  }
  end_unit(output, options);
}

const Backend x86_64_backend = {
    .rules = &x86_rules,
    .machine = &x86_64_mc_machine,
    .object_machine = &x86_64_obj_machine,
    .selects = x86_selects,
    .takes_pairs = x86_64_takes_pairs,
    .polish = x86_polish,
    .flag_effect = x86_flag_effect,
    .end_guarded_call = x86_end_guarded_call,
    .add_frame = x86_add_frame,
    .begin_unit = begin_unit,
    .end_unit = end_unit,
    .write_instruction = write_instruction,
    .dwarf_register = x86_dwarf_register,
    .expand_asm = x86_expand_asm,
};

const Backend i386_backend = {
    .rules = &x86_rules,
    .machine = &i386_mc_machine,
    .object_machine = &i386_obj_machine,
    .selects = x86_selects,
    .takes_pairs = i386_takes_pairs,
    .polish = x86_polish,
    .flag_effect = x86_flag_effect,
    .end_guarded_call = x86_end_guarded_call,
    .add_frame = x86_add_frame,
    .begin_unit = begin_unit,
    .end_unit = end_i386_unit,
    .write_instruction = write_i386_instruction,
    .dwarf_register = i386_dwarf_register,
    .expand_asm = x86_expand_asm,
};
