// Makes sample instructions for every row of the AArch64 table. It prints them, and encodes the
// same ones straight into the object that its argument names.
#include <stdio.h>

#include "base/file.h"
#include "elf/write.h"
#include "isa/aarch64/table.h"

enum { SAMPLES_A_ROW = 4, MOST_TRIES = 20000 };

typedef struct {
  Object *object;
  ObjSymbolId symbols[2]; // a plain one, and a thread-local one
  uint64_t random;
  const A64Row *row;
  McInst inst;
  McOperand operands[A64_MOST_OPERANDS];
} Sampler;

static unsigned below(Sampler *sampler, unsigned limit) {
  sampler->random = hash_mix(sampler->random, 1);
  return (unsigned)(sampler->random >> 33) % limit;
}

static McRegister any_general(Sampler *sampler) {
  unsigned number = below(sampler, 36);
  return number < A64_SP ? number : number % 2 ? A64_SP : A64_ZR;
}

// A repeated run of ones, a piece in its place, bytes of all ones, or a small multiple of
// something.
static int64_t any_pattern(Sampler *sampler) {
  uint64_t value = 0;
  switch (below(sampler, 4)) {
  case 0: {
    unsigned period = 2U << below(sampler, 6);
    uint64_t run = ((uint64_t)2 << below(sampler, period - 1)) - 1;
    for (unsigned at = 0; at < 64; at += period) value |= run << at;
    unsigned turn = below(sampler, 64);
    value = value << turn | value >> (-turn & 63);
    break;
  }
  case 1:
    value = (uint64_t)below(sampler, 1 << 16) << 16 * below(sampler, 4);
    break;
  case 2:
    for (unsigned i = 0; i < sizeof value; i++) value = value << 8 | below(sampler, 2) * UINT8_MAX;
    break;
  default:
    value = (uint64_t)(below(sampler, 2) ? below(sampler, 4) * 90
                                         : below(sampler, 4096) << 12 * below(sampler, 2));
  }
  if (sampler->row->size < 3) value = (uint32_t)value;
  return (int64_t)(below(sampler, 3) ? value : ~value);
}

// The ends of the range come often.
static int64_t any_number(Sampler *sampler, unsigned position) {
  A64Field field = sampler->row->fields[position];
  if (field == A64_FIELD_TWELVE) return (int64_t)below(sampler, 2) * 12;
  McInst so_far = sampler->inst;
  so_far.operand_count = (uint8_t)position;
  A64Encoding encoding;
  a64_place_operands(sampler->row, &so_far, &encoding);
  A64Range range = a64_range(&encoding, field);
  if (!range.step) return any_pattern(sampler);
  if (range.most <= range.least || !below(sampler, 3))
    return below(sampler, 2) ? range.least : range.most;
  return range.least +
         below(sampler, (unsigned)((range.most - range.least) / range.step)) * range.step;
}

// GNU as has movk only for modifiers that check nothing, movn only for signed ones, and no
// thread-local access of 16 bytes.
static bool suits_mnemonic(const Sampler *sampler, A64Modifier modifier) {
  Text name = text_of(a64_modifier_name(modifier));
  if (sampler->row->size == 4) return modifier == A64_LO12;
  if (sampler->inst.opcode == A64_MOVK) return text_ends_with(name, "_NC");
  return sampler->inst.opcode != A64_MOVN || text_ends_with(name, "_S");
}

static McValue any_value(Sampler *sampler, unsigned position) {
  A64Field field = sampler->row->fields[position];
  bool needs_symbol = field == A64_FIELD_PAGE || a64_is_note(field);
  bool may_be_symbol = field != A64_FIELD_SUMMAND || sampler->inst.opcode == A64_ADD;
  for (unsigned tries = 0;
       field != A64_FIELD_LOW_SUMMAND && may_be_symbol && (needs_symbol || tries < 20); tries++) {
    A64Modifier modifier = below(sampler, 8) ? below(sampler, A64_MODIFIER_COUNT) : A64_PLAIN;
    if (!a64_relocation(modifier, field, sampler->row->size) || !suits_mnemonic(sampler, modifier))
      continue;
    if (!needs_symbol && below(sampler, 2)) break;
    bool is_thread_local = modifier >= A64_TPREL_LO12 || a64_is_note(field);
    return (McValue){(int64_t)below(sampler, 2) * 16, sampler->symbols[is_thread_local], MC_SYMBOL,
                     modifier};
  }
  return (McValue){.addend = any_number(sampler, position)};
}

static McOperand any_address(Sampler *sampler, unsigned position) {
  McInst *inst = &sampler->inst;
  unsigned shape = sampler->row->shapes[position];
  inst->prefixes |= (shape - A64_SHAPE_AT) & (A64_PRE_INDEX | A64_POST_INDEX);
  if (shape < A64_SHAPE_INDEXED) {
    inst->displacement = any_value(sampler, position);
  } else {
    inst->index = any_general(sampler);
    inst->scale = 1;
  }
  if (shape == A64_SHAPE_INDEXED) {
    inst->scale = (uint8_t)(1 << below(sampler, 2) * sampler->row->size);
    inst->prefixes |= below(sampler, 4) * A64_INDEX_UXTW | below(sampler, 2) * A64_INDEX_SHIFTED;
  }
  return (McOperand){.kind = MC_MEMORY, .reg = any_general(sampler)};
}

static McOperand any_register(Sampler *sampler, unsigned position) {
  uint8_t shape = sampler->row->shapes[position];
  A64Field field = sampler->row->fields[position];
  McOperand operand = {MC_REGISTER, shape, .reg = A64_V0 + below(sampler, 32)};
  if (a64_is_lane(shape)) operand.size += (uint8_t)below(sampler, 16 >> MIN(sampler->row->size, 3));
  if (a64_is_list(field)) sampler->inst.prefixes |= (a64_list_length(field) - 1) << A64_LIST_SHIFT;
  if (shape != A64_SHAPE_W && shape != A64_SHAPE_X) return operand;
  operand.size = shape == A64_SHAPE_X ? 8 : 4;
  operand.reg =
      field == A64_FIELD_NEXT ? sampler->operands[position - 1].reg + 1 : any_general(sampler);
  return operand;
}

static McOperand any_operand(Sampler *sampler, unsigned position) {
  unsigned shape = sampler->row->shapes[position];
  if (a64_is_register_shape(shape)) return any_register(sampler, position);
  if (shape >= A64_SHAPE_AT) return any_address(sampler, position);
  McValue value = any_value(sampler, position);
  unsigned number = (unsigned)value.addend;
  if (shape == A64_SHAPE_SHIFT) return a64_detail(below(sampler, A64_CONDITION), number);
  if (shape == A64_SHAPE_CONDITION) return a64_condition(number);
  if (shape == A64_SHAPE_FLOAT) return a64_detail(A64_FLOAT, number);
  if (!value.referent && (uint64_t)value.addend <= UINT8_MAX) return a64_small(number);
  sampler->inst.immediate = value;
  return (McOperand){.kind = MC_IMMEDIATE};
}

// Where only a name will do, few numbers have one.
static bool has_its_names(const Sampler *sampler) {
  Buffer name = {0};
  bool has_all = true;
  for (unsigned i = 0; i < sampler->inst.operand_count; i++) {
    McOperand operand = sampler->operands[i];
    unsigned number =
        operand.kind == MC_DETAIL ? operand.reg : (unsigned)sampler->inst.immediate.addend;
    if (sampler->row->fields[i] >= A64_FIELD_SYSTEM_REGISTER)
      has_all &= a64_print_name(&name, sampler->row->fields[i], number);
  }
  buffer_free(&name);
  return has_all;
}

static bool try_sample(Sampler *sampler, unsigned mnemonic) {
  McInst *inst = &sampler->inst;
  *inst = (McInst){.operands = sampler->operands, .opcode = (uint16_t)mnemonic};
  for (unsigned i = 0; i < A64_MOST_OPERANDS && sampler->row->shapes[i]; i++) {
    sampler->operands[i] = any_operand(sampler, i);
    inst->operand_count++;
  }
  A64Encoding encoding;
  return a64_find_row(inst, &encoding) == sampler->row && has_its_names(sampler);
}

static bool add_samples(Sampler *sampler, unsigned mnemonic, Buffer *text) {
  unsigned count = 0;
  for (unsigned tries = 0; count < SAMPLES_A_ROW && (!count || tries < MOST_TRIES); tries++) {
    if (tries == MOST_TRIES * SAMPLES_A_ROW * 2) return false;
    if (!try_sample(sampler, mnemonic)) continue;
    a64_print(text, sampler->object, &sampler->inst);
    a64_encode(sampler->object, &sampler->inst);
    count++;
  }
  return true;
}

int main(int argc, char **argv) {
  Diagnostics diag = {0};
  Sampler sampler = {.object = obj_new(&aarch64_obj_machine, &diag), .random = 1};
  sampler.symbols[0] = obj_named(sampler.object, TEXT("outside"));
  sampler.symbols[1] = obj_named(sampler.object, TEXT("per_thread"));
  Buffer text = {0};
  bool is_good = argc == 2;
  for (unsigned mnemonic = 0; mnemonic < A64_MNEMONIC_COUNT; mnemonic++) {
    for (sampler.row = a64_first_row(mnemonic); sampler.row < a64_end_row(mnemonic);
         sampler.row++) {
      if (add_samples(&sampler, mnemonic, &text)) continue;
      fprintf(stderr, "nothing reaches row %td of %s\n", sampler.row - a64_first_row(mnemonic),
              a64_names[mnemonic]);
      is_good = false;
    }
  }
  fputs(buffer_terminated(&text), stdout);
  if (obj_finish(sampler.object) && argc == 2) {
    ElfParts file = elf_write_object(sampler.object);
    is_good &= file_write(argv[1], file.parts, file.part_count, false);
  }
  is_good &= !diag.error_count;
  buffer_free(&text);
  obj_free(sampler.object);
  diag_free(&diag);
  return !is_good;
}
