// Finds out what a step means: which variables its writes belong to, and where control went.
#include <inttypes.h>

#include "view/library_calls.h"
#include "view/story_facts.h"
#include "view/words.h"

enum { MOST_WRITES_TOLD = 6, LONGEST_TRANSFER = 60, LONGEST_VALUE = 60, LARGEST_DECIMAL = 1 << 24 };

struct Storyteller {
  Run *run;
  Debuggee debuggee;
  AddressRange stack;
  uint8_t *is_set; // for each byte of the stack
  uint64_t lowest_set;
  uint32_t next_transfer;
  uint32_t next_system_call;
};

Storyteller *storyteller_new(Run *run) {
  Storyteller *teller = heap_zeroed(1, sizeof *teller);
  teller->run = run;
  if (run->program) debuggee_open(&teller->debuggee, run);
  return teller;
}

void storyteller_free(Storyteller *teller) {
  if (teller->run->program) debuggee_close(&teller->debuggee);
  heap_free(teller->is_set);
  heap_free(teller);
}

Debuggee *storyteller_debuggee(Storyteller *teller) {
  return teller->run->program ? &teller->debuggee : NULL;
}

// ---- Which bytes of the stack are set

// All that is on the stack when the telling starts counts as set.
static void find_stack(Storyteller *teller, const Cursor *cursor) {
  const Mapping *mapping = cursor_mapping_at(cursor, cursor_sp(cursor));
  if (!mapping || mapping->kind != MAPPING_STACK) return;
  teller->stack = (AddressRange){mapping->start, mapping->end};
  teller->is_set = heap_zeroed(mapping->end - mapping->start, 1);
  teller->lowest_set = cursor_sp(cursor);
  memset(teller->is_set + (teller->lowest_set - mapping->start), true,
         mapping->end - teller->lowest_set);
}

static bool is_on_stack(const Storyteller *teller, AddressRange range) {
  return range_holds(teller->stack, range.start) && range.end <= teller->stack.end;
}

bool story_is_unset(const Storyteller *teller, AddressRange range) {
  return is_on_stack(teller, range) && !memchr(teller->is_set + (range.start - teller->stack.start),
                                               true, range.end - range.start);
}

static AddressRange range_of(const MemoryWrite *write) {
  return (AddressRange){write->address, write->address + write->size};
}

// Whatever lies below the stack pointer after a call or a return belongs to no one.
static void follow_stack(Storyteller *teller, const Cursor *cursor, const Effects *effects) {
  for (const MemoryWrite *write = effects->writes.items;
       write < effects->writes.items + effects->writes.count; write++) {
    if (!is_on_stack(teller, range_of(write))) continue;
    memset(teller->is_set + (write->address - teller->stack.start), true, write->size);
    teller->lowest_set = MIN(teller->lowest_set, write->address);
  }
  uint64_t sp = cursor_sp(cursor);
  if (!range_holds(teller->stack, sp) || sp <= teller->lowest_set) return;
  if (effects->kind != INSTRUCTION_CALL && effects->kind != INSTRUCTION_RETURN) return;
  memset(teller->is_set + (teller->lowest_set - teller->stack.start), false,
         sp - teller->lowest_set);
  teller->lowest_set = sp;
}

// ---- Numbers

const char *quoted_briefly(Text text, size_t longest, Arena *arena) {
  Buffer quoted = {0};
  buffer_quoted(&quoted, (Text){text.bytes, MIN(text.length, longest)});
  const char *result =
      arena_format(arena, "%s%s", buffer_terminated(&quoted), text.length > longest ? "..." : "");
  buffer_free(&quoted);
  return result;
}

const char *brief_value(Inquiry *inquiry, Value value) {
  const char *text = value_text(inquiry, value, STYLE_BRIEF, 0);
  return strlen(text) > LONGEST_VALUE ? arena_format(inquiry->arena, "%.*s...", LONGEST_VALUE, text)
                                      : text;
}

const char *story_pointer_text(Storyteller *teller, Cursor *cursor, uint64_t address,
                               Arena *arena) {
  if (!address) return "NULL";
  Inquiry inquiry = inquiry_at(&teller->debuggee, cursor, arena);
  const char *name = holder_of(&inquiry, (AddressRange){address, address}).name;
  if (name) return arena_format(arena, "&%s", name);
  const Site *site = run_site(teller->run, cursor_time(cursor), address);
  return site->item && site->item->is_function && !site->offset ? site->name
                                                                : address_text(arena, address);
}

// Addresses on the stack differ only in their last digits. Nothing says what the bits are, so a
// small number is taken for a signed one.
const char *word_text(const Telling *telling, uint64_t bits, unsigned size) {
  const Storyteller *teller = telling->teller;
  int64_t number = sign_extend(bits, size * 8);
  bits = zero_extend(bits, size * 8);
  if (range_holds(teller->stack, bits))
    return arena_format(telling->arena, "..%04x", (uint16_t)bits);
  bool is_small = size < sizeof bits || (number < LARGEST_DECIMAL && number > -LARGEST_DECIMAL);
  if (!teller->run->program) is_small = number >= -9 && number <= 9;
  if (is_small && !(teller->run->program && cursor_mapping_at(telling->cursor, bits))) {
    return arena_format(telling->arena, "%" PRId64, number);
  }
  return address_text(telling->arena, bits);
}

const char *bytes_text(const Telling *telling, const uint8_t *bytes, uint32_t size) {
  uint64_t words[2] = {0};
  if (size > sizeof words) return counted(telling->arena, size, "byte");
  memcpy(words, bytes, size);
  if (size <= sizeof *words) return word_text(telling, words[0], size);
  return arena_format(telling->arena, "{%s, %s}", word_text(telling, words[0], sizeof *words),
                      word_text(telling, words[1], size - (unsigned)sizeof *words));
}

// A PLT entry whose function is picked at run time has a name such as "*ABS*+0x9cd90@plt".
const char *story_place_text(Run *run, Time time, uint64_t address, Arena *arena) {
  const Site *site = run_site(run, time, address);
  if (site->name && *site->name != '*') return run_address_name(run, time, address, arena);
  if (!site->module) return address_text(arena, address);
  return arena_format(arena, "%s+%s", site->module->name,
                      address_text(arena, address - site->module->bias));
}

static const char *place_text(const Telling *telling, uint64_t address) {
  return story_place_text(telling->teller->run, cursor_time(telling->cursor), address,
                          telling->arena);
}

// ---- Memory

static StoryChange variable_change(Telling *telling, Inquiry *inquiry, NamedValue holder,
                                   const MemoryWrite *write) {
  Value now = value_loaded(inquiry, holder.value);
  StoryChange change = {holder.name, "unset", brief_value(inquiry, now)};
  uint64_t size = data_type_plain(now.type)->size;
  uint64_t offset = write->address - now.address;
  if (story_is_unset(telling->teller, range_of(write))) return change;
  change.before = NULL;
  if (inquiry->error || now.bit_size || offset > size || write->size > size - offset) return change;
  uint8_t *bytes = arena_copy(telling->arena, now.bytes, size);
  memcpy(bytes + offset, write->before, write->size);
  now.bytes = bytes;
  change.before = brief_value(inquiry, now);
  return change;
}

// Of the library's writes, only changes to variables are told: the rest are its own bookkeeping.
static void add_write(Telling *telling, Inquiry *inquiry, const MemoryWrite *write,
                      NamedValue holder, bool is_own) {
  StepFacts *facts = &telling->facts;
  const Site *site = run_site(telling->teller->run, telling->effects->end, write->address);
  bool is_news = memcmp(write->before, write->after, write->size) != 0 ||
                 story_is_unset(telling->teller, range_of(write));
  if (!is_own && (!holder.name || !is_news || (site->item && !site->item->is_own))) return;
  if (facts->writes.count == MOST_WRITES_TOLD) {
    facts->untold_write_count++;
    return;
  }
  if (holder.name && holder.value.type->kind == DATA_UNKNOWN) holder.name = NULL;
  WriteFact fact = {.is_variable = holder.name};
  if (holder.name) {
    fact.change = variable_change(telling, inquiry, holder, write);
    inquiry->error = NULL;
  } else {
    const char *place = site->name ? place_text(telling, write->address)
                                   : word_text(telling, write->address, facts->cpu->address_size);
    fact.change.name = arena_format(telling->arena, "[%s]", place);
    fact.change.after = bytes_text(telling, write->after, write->size);
  }
  VECTOR_PUSH_IN(telling->arena, &facts->writes, fact);
  if (holder.name || !is_on_stack(telling->teller, range_of(write))) {
    VECTOR_PUSH_IN(telling->arena, &telling->story->changes, fact.change);
  }
}

// How many bytes from the start of the range belong to one variable, or else to none.
static uint32_t first_piece(Inquiry *inquiry, AddressRange range) {
  enum { LONGEST_GAP = 64 };
  uint64_t size = range.end - range.start;
  if (holder_of(inquiry, range).name) return (uint32_t)size;
  NamedValue first = holder_of(inquiry, (AddressRange){range.start, range.start});
  if (first.name)
    return (uint32_t)MAX(1, MIN(size, first.value.address + first.value.type->size - range.start));
  for (uint32_t gap = 1; gap < MIN(size, LONGEST_GAP); gap++) {
    if (holder_of(inquiry, (AddressRange){range.start + gap, range.start + gap}).name) return gap;
  }
  return (uint32_t)size;
}

// One write may reach several variables, as when it overruns the first.
static void find_write(Telling *telling, Inquiry *inquiry, MemoryWrite rest, bool is_own) {
  const Mapping *mapping = cursor_mapping_at(telling->cursor, rest.address);
  bool may_be_variable =
      inquiry && mapping && (mapping->kind == MAPPING_STACK || mapping->kind == MAPPING_MODULE) &&
      !(is_own && telling->effects->kind == INSTRUCTION_CALL) && !telling->facts.effect.is_push;
  while (rest.size) {
    MemoryWrite piece = rest;
    if (may_be_variable) piece.size = first_piece(inquiry, range_of(&rest));
    add_write(telling, inquiry, &piece,
              may_be_variable ? holder_of(inquiry, range_of(&piece)) : (NamedValue){0}, is_own);
    rest = (MemoryWrite){rest.address + piece.size, rest.size - piece.size,
                         rest.before + piece.size, rest.after + piece.size};
  }
}

static void find_memory(Telling *telling, Inquiry *inquiry) {
  const Effects *effects = telling->effects;
  bool hides_push = (telling->facts.arguments || telling->facts.asks_own_address) &&
                    effects->kind == INSTRUCTION_CALL && telling->facts.cpu->pushed_by_call;
  for (uint32_t i = hides_push; i < effects->writes.count; i++) {
    find_write(telling, inquiry, effects->writes.items[i], i < effects->own_write_count);
  }
  if (inquiry && effects->kind == INSTRUCTION_PLAIN && effects->reads.count == 1 &&
      !telling->facts.stack_pointer) {
    telling->facts.loaded_from = holder_of(inquiry, effects->reads.items[0]).name;
  }
}

// ---- Control

// A push of a register that must be preserved, before anything has been put in it.
static void find_saved_register(Telling *telling) {
  enum { LONGEST_PROLOGUE = 12 };
  StepFacts *facts = &telling->facts;
  if (!facts->effect.is_push || facts->effect.copies_from < 0) return;
  if (!(facts->processor->callee_saved & followed_bit(facts->effect.copies_from))) return;
  if (!cursor_depth(telling->cursor)) return;
  const Call *call = cursor_call(telling->cursor, 0);
  if (telling->effects->start - call->time > LONGEST_PROLOGUE) return;
  const char *caller = run_site(telling->teller->run, call->time, call->site)->name;
  facts->saved_for = caller ? caller : "the caller";
}

// With the cursor just after the step's first instruction.
static void find_control(Telling *telling, bool by_instruction) {
  StepFacts *facts = &telling->facts;
  const Effects *effects = telling->effects;
  Run *run = telling->teller->run;
  uint64_t next = effects->address + effects->length;
  uint64_t pc = cursor_pc(telling->cursor);
  const Site *site = run_site(run, effects->start, effects->address);
  facts->function = site->name;
  if (effects->kind == INSTRUCTION_CALL) {
    facts->return_address = address_text(telling->arena, next);
    facts->return_place = place_text(telling, next);
  }
  bool is_jump =
      facts->effect.kind != DECODED_OTHER && (pc != next || facts->effect.kind != DECODED_BRANCH);
  if (is_jump) facts->destination = place_text(telling, pc);
  if (effects->kind == INSTRUCTION_RETURN) {
    if (!site->item || !site->item->type || site->program != run->program) return;
    Inquiry inquiry = inquiry_at(&telling->teller->debuggee, telling->cursor, telling->arena);
    Value value = returned_value(&inquiry, site->item);
    if (value.type) facts->result = brief_value(&inquiry, value);
  } else if (!by_instruction && is_address_thunk(run_site(run, effects->start, pc)->name)) {
    facts->asks_own_address = true;
  } else if (!by_instruction && !recording_is_own_code(run->recording, pc)) {
    facts->destination = callee_name(run, telling->cursor, telling->arena);
    facts->arguments =
        library_arguments(telling->teller, telling->cursor, facts->destination, telling->arena);
  }
}

// `call` is what was innermost when the library was entered.
static void find_library_outcome(Telling *telling, Call call) {
  StepFacts *facts = &telling->facts;
  Recording *recording = telling->teller->run->recording;
  uint64_t pc = cursor_pc(telling->cursor);
  if (pc == call.return_address && cursor_sp(telling->cursor) >= call.frame_address) {
    facts->result =
        library_result(telling->teller, telling->cursor, facts->destination, telling->arena);
  } else if (recording_is_own_code(recording, pc)) {
    facts->landing = place_text(telling, pc);
  }
}

static void find_transfers(Telling *telling) {
  Storyteller *teller = telling->teller;
  const Recording *recording = teller->run->recording;
  Buffer input = {0};
  Buffer output = {0};
  for (; teller->next_transfer < recording_transfer_count(recording); teller->next_transfer++) {
    Transfer transfer = recording_transfer(recording, teller->next_transfer);
    if (transfer.time >= telling->effects->end) break;
    if (transfer.time >= telling->effects->start)
      buffer_text(transfer.stream ? &output : &input, transfer.bytes);
  }
  if (input.length)
    telling->facts.input =
        quoted_briefly(buffer_contents(&input), LONGEST_TRANSFER, telling->arena);
  if (output.length)
    telling->facts.output =
        quoted_briefly(buffer_contents(&output), LONGEST_TRANSFER, telling->arena);
  buffer_free(&input);
  buffer_free(&output);
}

static void find_system_call(Telling *telling) {
  Storyteller *teller = telling->teller;
  const Recording *recording = teller->run->recording;
  for (; teller->next_system_call < recording_system_call_count(recording);
       teller->next_system_call++) {
    const SystemCall *call = recording_system_call(recording, teller->next_system_call);
    if (call->time < telling->effects->start) continue;
    telling->facts.system_call = recording_system_call_name(recording, call->number);
    if (recording_ending(recording)->kind && call->time + 1 == recording_time(recording)) return;
    telling->facts.result =
        word_text(telling, (uint64_t)call->result, telling->facts.cpu->address_size);
    return;
  }
}

// ---- A step

static void read_instruction(Telling *telling) {
  StepFacts *facts = &telling->facts;
  Run *run = telling->teller->run;
  uint64_t pc = cursor_pc(telling->cursor);
  Decoded decoded;
  facts->cpu = recording_cpu(run->recording);
  facts->processor = processor_for(facts->cpu->machine);
  facts->sigil = run->syntax == SYNTAX_ATT && facts->processor->has_sigil ? "%" : "";
  facts->instruction =
      run_instruction_text(run, telling->cursor, pc, SPELT_BRIEFLY, &decoded, telling->arena);
  if (facts->instruction) facts->effect = cursor_effect_at(telling->cursor, pc);
}

static bool tell_step(Telling *telling, bool by_instruction, Effects *effects) {
  Cursor *cursor = telling->cursor;
  read_instruction(telling);
  if (!cursor_take_instruction(cursor, effects)) return false;
  find_control(telling, by_instruction);
  if (telling->facts.asks_own_address) cursor_finish_step(cursor, effects);
  if (!telling->facts.arguments) find_registers(telling);
  find_saved_register(telling);
  if (effects->kind == INSTRUCTION_SYSTEM_CALL) find_system_call(telling);
  Call call = cursor_depth(cursor) ? *cursor_call(cursor, 0) : (Call){0};
  if (!by_instruction) cursor_finish_step(cursor, effects);
  if (telling->facts.arguments) find_library_outcome(telling, call);
  find_transfers(telling);
  Debuggee *debuggee = storyteller_debuggee(telling->teller);
  Inquiry inquiry = debuggee ? inquiry_at(debuggee, cursor, telling->arena) : (Inquiry){0};
  find_memory(telling, debuggee ? &inquiry : NULL);
  if (debuggee) find_variables_in_registers(telling, &inquiry);
  put_into_words(&telling->facts, telling->story);
  return true;
}

bool story_take_step(Storyteller *teller, Cursor *cursor, bool by_instruction, Effects *effects,
                     Story *story, Arena *arena) {
  if (!teller->is_set) find_stack(teller, cursor);
  bool has_moved;
  if (story) {
    *story = (Story){0};
    Telling telling = {teller, cursor, arena, effects, {.arena = arena, .effects = effects}, story};
    has_moved = tell_step(&telling, by_instruction, effects);
  } else {
    has_moved = by_instruction ? cursor_take_instruction(cursor, effects)
                               : cursor_take_step(cursor, effects);
  }
  if (has_moved) follow_stack(teller, cursor, effects);
  return has_moved;
}
