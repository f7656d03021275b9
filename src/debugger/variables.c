// Variables and registers as values, and the way back from an address to a variable.
#include "base/search.h"
#include "debugger/locate.h"
#include "debugger/types.h"

enum { MOST_DIMENSIONS = 32, DEEPEST_PART = 64 };

// ---- Arrays whose size is known only at run time

static const DataType *sized_type(Inquiry *inquiry, const DataType *type);

static bool read_count(Inquiry *inquiry, Dwarf_Die *range, uint64_t *count) {
  Dwarf_Attribute bound;
  if (dwarf_attr(range, DW_AT_count, &bound)) return locate_number(inquiry, &bound, count);
  if (!dwarf_attr(range, DW_AT_upper_bound, &bound) || !locate_number(inquiry, &bound, count))
    return false;
  ++*count;
  return true;
}

static const DataType *sized_array(Inquiry *inquiry, const DataType *array) {
  Program *program = inquiry->debuggee->program;
  uint64_t counts[MOST_DIMENSIONS];
  unsigned dimensions = 0;
  FOR_EACH_CHILD(range, program, array->entry) {
    if (dimensions == MOST_DIMENSIONS || !read_count(inquiry, &range, &counts[dimensions++]))
      return array;
  }
  const DataType *type = sized_type(inquiry, die_type(program, array->entry));
  while (dimensions) type = array_type(inquiry->debuggee, type, counts[--dimensions]);
  return type;
}

static const DataType *sized_type(Inquiry *inquiry, const DataType *type) {
  const DataType *plain = data_type_plain(type);
  if (plain->kind == DATA_POINTER && plain->target->is_variable) {
    return pointer_to(inquiry->debuggee, sized_type(inquiry, plain->target));
  }
  return plain->kind == DATA_ARRAY && plain->is_variable && plain->entry
             ? sized_array(inquiry, plain)
             : type;
}

// ---- Variables

// Until the prologue has stored a parameter in the frame, it is where the caller put it.
static Value unstored_parameter(Inquiry *inquiry, const ScopeVariable *parameter) {
  const StackFrame *frame = &inquiry->frame;
  const Scope *scope = scope_of_function(inquiry->debuggee, frame->function);
  uint64_t start = frame->function->range.start + inquiry->debuggee->bias;
  if (frame->site < start ||
      frame->site >= debuggee_body_start(inquiry->debuggee, frame->function)) {
    return (Value){0};
  }
  uint32_t position = 0;
  for (uint32_t i = 0; i < scope->variables.count; i++) {
    if (&scope->variables.items[i] == parameter) {
      const Registers *registers = frame_entry_registers(inquiry->debuggee, inquiry->cursor, frame);
      return registers ? passed_value(inquiry, frame->function, position, registers) : (Value){0};
    }
    position += scope->variables.items[i].is_parameter;
  }
  return (Value){0};
}

Value variable_value(Inquiry *inquiry, const ScopeVariable *variable) {
  if (inquiry->is_dry) {
    Inquiry real = *inquiry;
    real.is_dry = false;
    bool is_live = inquiry->frame.called_at != END_OF_TIME;
    return value_in_memory(is_live ? sized_type(&real, variable->type) : variable->type, 0);
  }
  Value value = variable->is_parameter ? unstored_parameter(inquiry, variable) : (Value){0};
  inquiry->used_registers |= value.type != NULL;
  if (!value.type)
    value = locate_variable(inquiry, variable->entry, sized_type(inquiry, variable->type));
  inquiry->used_locals |=
      value.home != HOME_MEMORY || !debuggee_symbol_at(inquiry->debuggee, value.address).name;
  return value;
}

// One variable that cannot be found does not hide the others.
NamedValues frame_variables(Inquiry *inquiry) {
  NamedValues values = {0};
  const char *error = inquiry->error;
  for (const Scope *scope = inquiry->frame.scope; scope; scope = scope_around(scope)) {
    for (uint32_t i = 0; i < scope->variables.count; i++) {
      const ScopeVariable *variable = &scope->variables.items[i];
      inquiry->error = NULL;
      Value value = variable_value(inquiry, variable);
      if (inquiry->error) value = value_missing(inquiry, variable->type);
      VECTOR_PUSH_IN(inquiry->arena, &values,
                     (NamedValue){variable->name, value, variable->is_parameter});
    }
  }
  inquiry->error = error;
  return values;
}

Value symbol_value(Inquiry *inquiry, RunningSymbol symbol) {
  Debuggee *debuggee = inquiry->debuggee;
  const Item *item = symbol.item;
  if (!item || item->is_function)
    return value_in_memory(type_of_function(debuggee, symbol.module ? NULL : item),
                           symbol.range.start);
  const DataType *type = symbol.module ? NULL : item->type;
  if (!type)
    type = strcmp(item->name, "errno") == 0 ? DEBUG_INT
                                            : undescribed_type(debuggee, item->symbol->size);
  if (item->symbol->type != STT_TLS) return value_in_memory(type, symbol.range.start);
  return value_in_memory(type, locate_thread_local(inquiry, symbol.module, item->symbol->value));
}

// ---- Registers

// A vector register is a union of all the ways to cut it into lanes.
static const DataType *vector_register_type(Debuggee *debuggee, unsigned size) {
  void **slot = map_slot(&debuggee->types, TEXT("union vec128"));
  if (*slot && *slot != &debug_void) return *slot;
  DataType *type = *slot = ARENA_NEW(&debuggee->arena, DataType);
  *type = (DataType){DATA_UNION, "vec128", .size = size, .has_size = true, .has_members = true};
  static const DataType byte = {
      DATA_SIGNED,         "int8_t", .size = 1, .has_size = true, .is_negatable = true,
      .spelling = "int8_t"};
  const DataType *lanes[] = {&debug_float, &debug_double,
                             &byte,        integer_type(2, true),
                             DEBUG_INT,    c_integer_type(debuggee, sizeof(uint64_t), true)};
  for (size_t i = 0; i < COUNT_OF(lanes); i++) {
    unsigned count = size / (unsigned)lanes[i]->size;
    const char *name = lanes[i]->kind == DATA_FLOATING
                           ? arena_format(&debuggee->arena, "v%u_%s", count, lanes[i]->name)
                           : arena_format(&debuggee->arena, "v%u_int%u", count, size * 8 / count);
    VECTOR_PUSH_IN(&debuggee->arena, &type->members,
                   (DataMember){name, .type = array_type(debuggee, lanes[i], count)});
  }
  VECTOR_PUSH_IN(&debuggee->arena, &type->members,
                 (DataMember){"uint128", .type = integer_type(size, false)});
  return type;
}

static const DataType *register_type(Debuggee *debuggee, int reg) {
  static const DataType code = {DATA_FUNCTION, .target = &debug_void, .spelling = "void ()"};
  const Cpu *cpu = debuggee->cpu;
  const RegisterInfo *info = &cpu->registers[reg];
  if (reg == cpu->stack_pointer || reg == cpu->frame_pointer)
    return pointer_to(debuggee, &debug_void);
  switch (info->kind) {
  case REGISTER_COUNTER:
    return pointer_to(debuggee, &code);
  case REGISTER_FLAGS:
    return &debug_flags;
  case REGISTER_X87:
    return &debug_x87;
  case REGISTER_VECTOR:
    return vector_register_type(debuggee, info->size);
  default:
    return c_integer_type(debuggee, info->size, info->kind == REGISTER_GENERAL);
  }
}

Value register_in_frame(Inquiry *inquiry, int reg) {
  const Cpu *cpu = inquiry->debuggee->cpu;
  const RegisterInfo *info = &cpu->registers[reg];
  uint8_t *bytes = arena_zeroed(inquiry->arena, MAX_REGISTER_SIZE);
  const Registers *registers = frame_registers(inquiry->debuggee, inquiry->cursor, &inquiry->frame);
  memcpy(bytes, registers->bytes + info->offset, info->size);
  if (reg == cpu->counter && inquiry->frame.level) store64(bytes, inquiry->frame.pc);
  inquiry->used_registers = true;
  return (Value){register_type(inquiry->debuggee, reg), HOME_REGISTER, .reg = reg, .bytes = bytes};
}

// ---- From an address to a name

static bool holds(Value value, AddressRange range) {
  uint64_t size = value_span(value);
  return value.home == HOME_MEMORY && range.start - value.address < size &&
         range.end - value.address <= size;
}

// Returns false if no one part holds all of the range.
static bool narrow_once(Inquiry *inquiry, NamedValue *holder, AddressRange range) {
  const DataType *type = data_type_plain(holder->value.type);
  if (type->kind == DATA_ARRAY && type->target->size) {
    uint64_t index = (range.start - holder->value.address) / type->target->size;
    Value element = value_element(inquiry, holder->value, (int64_t)index);
    if (!holds(element, range)) return false;
    holder->name =
        arena_format(inquiry->arena, "%s[%llu]", holder->name, (unsigned long long)index);
    holder->value = element;
    return true;
  }
  if (!type_has_members(type)) return false;
  const DataMembers *members = data_type_members(inquiry->debuggee->program, type);
  for (uint32_t i = 0; i < members->count; i++) {
    const DataMember *member = &members->items[i];
    Value part = member->bit_size ? (Value){0} : value_member(inquiry, holder->value, member);
    if (!part.type || !holds(part, range)) continue;
    if (member->name)
      holder->name = arena_format(inquiry->arena, "%s.%s", holder->name, member->name);
    holder->value = part;
    return true;
  }
  return false;
}

static NamedValue narrowed(Inquiry *inquiry, NamedValue holder, AddressRange range) {
  for (unsigned depth = 0; depth < DEEPEST_PART; depth++) {
    bool is_start = range.start == range.end && range.start == holder.value.address;
    if (is_start || !narrow_once(inquiry, &holder, range)) break;
  }
  return holder;
}

// In a prologue, a parameter already owns the place where it is about to be stored.
static NamedValue holder_in_call(Inquiry inquiry, uint32_t level, AddressRange range) {
  inquiry.frame = frame_at_level(inquiry.debuggee, inquiry.cursor, level);
  const Item *function = inquiry.frame.function;
  if (function && range_holds(function->range, inquiry.frame.site - inquiry.debuggee->bias)) {
    inquiry.frame.site = MAX(inquiry.frame.site, debuggee_body_start(inquiry.debuggee, function));
  }
  do {
    NamedValues variables = frame_variables(&inquiry);
    for (uint32_t i = 0; i < variables.count; i++) {
      if (holds(variables.items[i].value, range)) return variables.items[i];
    }
  } while (frame_is_inlined(&inquiry.frame) &&
           frame_go_out(inquiry.debuggee, inquiry.cursor, &inquiry.frame));
  return (NamedValue){0};
}

// A frame ends at its frame address, but the arguments that were passed on the stack lie beyond.
static NamedValue holder_on_stack(Inquiry *inquiry, AddressRange range) {
  uint32_t depth = cursor_depth(inquiry->cursor);
  uint32_t level = cursor_level_above(inquiry->cursor, range.start);
  Inquiry aside = {inquiry->debuggee, inquiry->cursor, .arena = inquiry->arena};
  NamedValue holder = level ? holder_in_call(aside, level - 1, range) : (NamedValue){0};
  return holder.name || level == depth ? holder : holder_in_call(aside, level, range);
}

NamedValue holder_of(Inquiry *inquiry, AddressRange range) {
  const Mapping *mapping = cursor_mapping_at(inquiry->cursor, range.start);
  NamedValue holder = {0};
  if (mapping && mapping->kind == MAPPING_STACK) {
    holder = holder_on_stack(inquiry, range);
  } else {
    RunningSymbol symbol = debuggee_symbol_at(inquiry->debuggee, range.start);
    if (symbol.item && !symbol.item->is_function)
      holder = (NamedValue){symbol.name, .value = symbol_value(inquiry, symbol)};
    if (holder.name && !holds(holder.value, range)) holder.name = NULL;
  }
  return holder.name ? narrowed(inquiry, holder, range) : holder;
}
