// What the parts of the legaliser share. Each builds a replacement in front of an instruction.
#ifndef VITRO_CODEGEN_EXPAND_H
#define VITRO_CODEGEN_EXPAND_H

#include "ir/edit.h"

// The integer type of two machine words, which no instruction takes whole.
static inline MachineType double_word(const IrFunction *function) {
  return function->options->target->pointer_type + 1;
}

static inline IrValue low_word(IrBuilder *builder, IrValue value) {
  return ir_convert(builder, IR_TRUNC, double_word(builder->function) - 1, value);
}

static inline IrValue high_word(IrBuilder *builder, IrValue value) {
  IrValue bits = ir_const(builder->function, MT_I32, mt_bits(double_word(builder->function)) / 2);
  return low_word(builder, ir_binary(builder, IR_LSHR, value, bits));
}

static inline IrValue compare_with(IrBuilder *builder, IrCondition condition, IrValue value,
                                   int64_t number) {
  IrFunction *function = builder->function;
  return ir_compare(builder, condition, value,
                    ir_const(function, ir_type(function, value), number));
}

// The address of a new slot for a value of the type.
static inline IrValue temporary_slot(IrFunction *function, MachineType type) {
  uint8_t alignment_log2 = (uint8_t)lowest_bit(MIN(mt_size(type), 16));
  return ir_new_slot(function, (IrSlot){.size = mt_size(type), .alignment_log2 = alignment_log2});
}

// Whether only the runtime can do it, on any target (support_calls.c).
bool needs_support_call(const IrFunction *function, const IrInst *inst);
IrValue expand_to_call(IrBuilder *builder, IrInst inst);

// Both return 0 if they know no better way than lane by lane.
IrValue expand_scalar(IrBuilder *builder, IrInst inst);
IrValue expand_vector(IrBuilder *builder, IrInst inst);
IrValue expand_by_lanes(IrBuilder *builder, IrInst inst);

#endif
