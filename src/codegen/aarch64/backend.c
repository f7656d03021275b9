// The AArch64 back end as a record, and how its instructions and its notes are written.
#include "codegen/aarch64/backend.h"

#include <elf.h>

static void write_instruction(Output *output, const McInst *inst) {
  if (output->text)
    a64_print(output->text, output->object, inst);
  else
    a64_encode(output->object, inst);
}

// The note tells the loader that the code marks its branch targets, or signs its return addresses.
static void end_unit(Output *output, const CodeOptions *options) {
  uint32_t features = (options->marks_branch_targets ? GNU_PROPERTY_AARCH64_FEATURE_1_BTI : 0) |
                      (options->signs_return_address ? GNU_PROPERTY_AARCH64_FEATURE_1_PAC : 0);
  if (features) output_property(output, GNU_PROPERTY_AARCH64_FEATURE_1_AND, features);
}

static void end_guarded_call(McInst *call, const Cursor *returned, const Cursor *pad) {
  (void)call;
  (void)pad;
  ADD(returned, A64_MOV, word(aarch64_mc_machine.exception_register), word(A64_ZR));
}

const Backend aarch64_backend = {
    .rules = &a64_rules,
    .machine = &aarch64_mc_machine,
    .object_machine = &aarch64_obj_machine,
    .selects = a64_selects,
    .polish = a64_polish,
    .flag_effect = a64_flag_effect,
    .end_guarded_call = end_guarded_call,
    .add_frame = a64_add_frame,
    .end_unit = end_unit,
    .write_instruction = write_instruction,
    .dwarf_register = a64_dwarf_register,
    .expand_asm = a64_expand_asm,
};
