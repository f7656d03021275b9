// Arguments and results in their registers. The compiler's own classifier says which those are.
#include "debugger/types.h"
#include "debugger/value.h"
#include "lower/lower.h"
#include "target/aarch64_registers.h"
#include "target/abi.h"
#include "target/x86_registers.h"

// Beyond these, a value is looked for only where the debug information puts it.
enum { MOST_VISITS = 512, MOST_PARAMETERS = 128 };

// From the number that the compiler knows the register by.
static const RegisterInfo *recorded_register(Inquiry *inquiry, unsigned reg) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  const char *name;
  if (!target_is_x86(inquiry->debuggee->target)) {
    name = arena_format(inquiry->arena, reg < A64_V0 ? "x%u" : "v%u", reg % A64_V0);
  } else if (reg >= X86_XMM0) {
    name = reg < X86_ST0 ? arena_format(inquiry->arena, "xmm%u", reg - X86_XMM0)
                         : arena_format(inquiry->arena, "st%u", reg - X86_ST0);
  } else {
    static const char *const stems[] = {
        [X86_RAX] = "ax", [X86_RCX] = "cx", [X86_RDX] = "dx", [X86_RSI] = "si",
        [X86_RDI] = "di", [X86_R8] = "8",   [X86_R9] = "9"};
    name = arena_format(inquiry->arena, "%c%s", cpu->address_size == sizeof(uint64_t) ? 'r' : 'e',
                        stems[reg]);
  }
  return &cpu->registers[cpu_register_named(cpu, text_of(name))];
}

// ---- A type of the debug information as the compiler would have it, as far as passing goes

typedef struct {
  Inquiry *inquiry;
  unsigned visits_left; // zero once a type has proved too involved, or damaged
} Translator;

static const Type *translate(Translator *translator, const DataType *type);

static MachineType scalar_of(const Debuggee *debuggee, const DataType *type) {
  static const MachineType floating_types[] = {[REAL_BINARY16] = MT_VOID,
                                               [REAL_BINARY32] = MT_F32,
                                               [REAL_BINARY64] = MT_F64,
                                               [REAL_X87] = MT_F80,
                                               [REAL_BINARY128] = MT_F128};
  if (type->kind == DATA_FLOATING) return floating_types[floating_format(debuggee, type)];
  if (!is_power_of_two(type->size) || type->size > mt_size(MT_I128)) return MT_VOID;
  return type_is_integral(type) || type->kind == DATA_POINTER ? mt_integer((unsigned)type->size)
                                                              : MT_VOID;
}

// The members of a record that is too large for registers do not matter.
static void translate_members(Translator *translator, Type *record, const DataType *type) {
  Inquiry *inquiry = translator->inquiry;
  const DataMembers *members = data_type_members(inquiry->debuggee->program, type);
  Tag *tag = record->tag = ARENA_NEW(inquiry->arena, Tag);
  record->kind = type->kind == DATA_UNION ? TYPE_UNION : TYPE_STRUCT;
  *tag = (Tag){.id = translator->visits_left,
               .kind = type->kind == DATA_UNION ? TAG_UNION : TAG_STRUCT,
               .type = record};
  if (type->size > ABI_LARGEST_DESCRIBED) return;
  tag->members = ARENA_ARRAY(inquiry->arena, Member, members->count);
  for (; tag->count < members->count && translator->visits_left; tag->count++) {
    const DataMember *member = &members->items[tag->count];
    const Type *inner = translate(translator, member->type);
    uint64_t room = type->size * 8 - MIN(member->bit_offset, type->size * 8);
    bool fits = member->bit_size
                    ? inner->machine_type && member->bit_size <= MIN(room, inner->size * 8)
                    : inner->size <= room / 8;
    if (!fits) translator->visits_left = 0;
    tag->has_flexible_array |= inner->kind == TYPE_ARRAY && !inner->is_complete;
    tag->members[tag->count] = (Member){
        .type = inner,
        .offset = type->size - (room + 7) / 8,
        .alignment_log2 = member->alignment ? floor_log2(member->alignment)
                                            : MIN(inner->alignment_log2, record->alignment_log2),
        .is_bit_field = member->bit_size,
        .bit_offset = member->bit_offset % 8,
        .bit_width = (uint8_t)member->bit_size};
  }
}

static void translate_elements(Translator *translator, Type *whole, const DataType *type) {
  bool is_complex = type->kind == DATA_COMPLEX;
  whole->kind = is_complex ? TYPE_COMPLEX : type->is_vector ? TYPE_VECTOR : TYPE_ARRAY;
  whole->base = translate(translator, is_complex ? complex_part(translator->inquiry->debuggee, type)
                                                 : type->target);
  whole->length = is_complex ? 2 : type->count;
  whole->is_complete = is_complex || type->has_count;
  if (whole->size != whole->length * whole->base->size ||
      (type->is_vector && !whole->base->machine_type))
    translator->visits_left = 0;
}

static const Type *translate(Translator *translator, const DataType *type) {
  const Debuggee *debuggee = translator->inquiry->debuggee;
  type = data_type_plain(type);
  Type *made = ARENA_NEW(translator->inquiry->arena, Type);
  *made = (Type){type->kind == DATA_FLOATING ? TYPE_DOUBLE : TYPE_INT, scalar_of(debuggee, type),
                 .alignment_log2 = floor_log2(data_type_alignment(debuggee->program, type) | 1),
                 .size = type->size};
  if (!translator->visits_left || !--translator->visits_left || made->machine_type) return made;
  if (type_has_members(type))
    translate_members(translator, made, type);
  else if (type->kind == DATA_ARRAY || type->kind == DATA_COMPLEX)
    translate_elements(translator, made, type);
  else
    translator->visits_left = 0;
  return made;
}

// The alignment is 0 if the type cannot be described.
static AbiType describe(Inquiry *inquiry, const DataType *type) {
  Translator translator = {inquiry, MOST_VISITS};
  const Type *made = translate(&translator, type);
  if (!translator.visits_left) return (AbiType){0};
  uint32_t alignment = (uint32_t)type_alignment(made);
  AbiType described = {made->size, alignment, alignment, .scalar = made->machine_type};
  if (!described.scalar) lower_describe_aggregate(&described, made);
  return described;
}

// ---- Values

static Value gather(Inquiry *inquiry, const DataType *type, AbiPassing passing,
                    const AbiPart *parts, const Registers *registers) {
  uint8_t bytes[ABI_LARGEST_DESCRIBED + MAX_REGISTER_SIZE] = {0};
  if (passing.way == ABI_BY_REFERENCE && parts->place == ABI_REGISTER)
    return value_in_memory(
        type, load64(registers->bytes + recorded_register(inquiry, parts->reg)->offset));
  if (passing.way != ABI_IN_PIECES || type->size > ABI_LARGEST_DESCRIBED) return (Value){0};
  for (unsigned i = 0; i < passing.piece_count; i++) {
    if (parts[i].place != ABI_REGISTER) return (Value){0};
    const RegisterInfo *info = recorded_register(inquiry, parts[i].reg);
    const uint8_t *contents = registers->bytes + info->offset;
    AbiPiece piece = passing.pieces[i];
    if (info->kind == REGISTER_X87 && piece.size <= sizeof(double)) {
      RealFormat format = piece.size == sizeof(double) ? REAL_BINARY64 : REAL_BINARY32;
      real_encode(real_convert(format, real_decode(REAL_X87, contents), NULL),
                  bytes + piece.offset);
    } else {
      memcpy(bytes + piece.offset, contents, MIN(info->size, piece.size));
    }
  }
  return value_of_bytes(inquiry, type, bytes);
}

static bool add_result(Inquiry *inquiry, AbiSignature *signature, const Item *function,
                       AbiPassing *passing) {
  if (type_kind(function->type) == DATA_VOID) return true;
  AbiType described = describe(inquiry, function->type);
  if (!described.alignment) return false;
  const Target *target = inquiry->debuggee->target;
  *passing = target->abi->add_result(signature, &described, target->baseline_features);
  return true;
}

// Those of the call that has just returned.
static const Registers *registers_at_call(Inquiry *inquiry) {
  Cursor *scout = debuggee_scout(inquiry->debuggee);
  cursor_go_to(scout, cursor_time(inquiry->cursor) - 1);
  if (cursor_depth(scout)) cursor_go_to(scout, cursor_call(scout, 0)->time);
  return cursor_registers(scout);
}

Value returned_value(Inquiry *inquiry, const Item *function) {
  if (!item_keeps_convention(function) || type_kind(function->type) == DATA_VOID) return (Value){0};
  AbiPart hidden[ABI_MOST_PIECES];
  AbiSignature signature = {.parameters = hidden};
  AbiPassing passing = {0};
  if (!add_result(inquiry, &signature, function, &passing)) return (Value){0};
  if (passing.way == ABI_BY_REFERENCE && !signature.result_count) // its address is not returned
    return gather(inquiry, function->type, passing, hidden, registers_at_call(inquiry));
  return gather(inquiry, function->type, passing, signature.results,
                cursor_registers(inquiry->cursor));
}

Value passed_value(Inquiry *inquiry, const Item *function, uint32_t position,
                   const Registers *registers) {
  if (!item_keeps_convention(function) || position >= MOST_PARAMETERS) return (Value){0};
  Program *program = inquiry->debuggee->program;
  const DataType *type = type_of_function(inquiry->debuggee, function);
  const DataMembers *parameters = data_type_members(program, type);
  AbiSignature signature = {
      .parameters = ARENA_ARRAY(inquiry->arena, AbiPart, (position + 2) * ABI_MOST_PIECES)};
  const Target *target = inquiry->debuggee->target;
  if (!add_result(inquiry, &signature, function, &(AbiPassing){0})) return (Value){0};
  for (uint32_t i = 0; i < parameters->count; i++) {
    const DataType *parameter = parameters->items[i].type;
    const AbiPart *parts = signature.parameters + signature.parameter_count;
    AbiType described = describe(inquiry, parameter);
    if (!described.alignment) break;
    AbiPassing passing =
        target->abi->add_parameter(&signature, &described, target->baseline_features, true);
    bool was_widened = !type->has_prototype && described.scalar == MT_F32;
    if (i == position)
      return was_widened ? (Value){0} : gather(inquiry, parameter, passing, parts, registers);
  }
  return (Value){0};
}
