// Runs the program and chooses what a page keeps of each step.
//
// A page holds only the memory that it shows: the user's data, frames and heap blocks. The stack
// above the first frame, where the environment is, and the library's own data stay out.
#include <inttypes.h>
#include <unistd.h>

#include "page/arrays.h"
#include "page/encoder.h"
#include "page/heap.h"
#include "page/page.h"
#include "view/story.h"
#include "view/words.h"

enum {
  SCRATCH_DEPTH = 1024,        // as in web/objects.js
  SHOWN_OF_OBJECT = 64 * 1024, // as in web/values.js
  WRITTEN_A_STEP = 256, // on average, at most; the browser keeps each byte and what it replaced
  // These two, which builds share, keep the usual page under 5 MB.
  BYTES_A_STEP = 33,              // on average, at most
  BYTES_A_LISTED_INSTRUCTION = 32 // once it is packed
};

typedef struct {
  Time called_at;
  uint32_t depth; // the cursor's, which counts the library's calls too
  uint64_t address;
  uint64_t code;
} OwnCall;

typedef struct {
  Page *page;
  Run *run;
  const Cpu *cpu;
  Cursor *cursor;
  Storyteller *teller;
  Encoder encoder;
  Effects effects;
  Arena scratch;
  Heap heap;
  VECTOR(OwnCall) calls;
  Registers shown;
  uint64_t arguments; // where argv is
  AddressRange thread_data;
  uint64_t thread_bias; // running address less linked address
  ArrayFinder arrays;
  uint64_t lowest_written; // on the stack, by the user's own code
  uint32_t transfer_count;
  uint64_t standard_output;     // the address of its FILE, or zero
  uint64_t waiting_size;        // of what the page has been told is in that buffer
  uint8_t below[SCRATCH_DEPTH]; // what lay under the stack pointer before the step
} Stepper;

// ---- Registers

// The loader leaves pieces of paths in vector registers, so one is kept only once it has changed.
static void encode_registers(Stepper *stepper, const Registers *before) {
  const Cpu *cpu = stepper->cpu;
  Registers now = *cursor_registers(stepper->cursor);
  uint16_t changed[MAX_REGISTER_BYTES / LANE];
  unsigned count = 0;
  for (const RegisterInfo *info = cpu->registers; info < cpu->registers + cpu->register_count;
       info++) {
    uint8_t *bytes = now.bytes + info->offset;
    bool is_same = memcmp(bytes, before->bytes + info->offset, info->size) == 0;
    if ((info->kind == REGISTER_VECTOR && is_same) || !register_kind_name(info)) continue;
    if (stepper->page->privacy.hidden_registers & followed_bit(info->dwarf_number) &&
        (info->kind == REGISTER_GENERAL || info->kind == REGISTER_VECTOR)) {
      memset(bytes, 0, info->size);
      *bytes = HIDDEN_BYTE;
    }
    for (uint16_t at = info->offset; at < info->offset + info->size; at += LANE) {
      if (load32(now.bytes + at) != load32(stepper->shown.bytes + at)) changed[count++] = at;
    }
  }
  encode_unsigned(&stepper->encoder, count);
  for (unsigned i = 0; i < count; i++) {
    uint8_t *shown = stepper->shown.bytes + changed[i];
    encode_unsigned(&stepper->encoder, changed[i] / LANE);
    encode_signed(&stepper->encoder, (int32_t)(load32(now.bytes + changed[i]) - load32(shown)));
    memcpy(shown, now.bytes + changed[i], LANE);
  }
}

// ---- Calls

static bool is_live(const Cursor *cursor, const OwnCall *call) {
  return cursor_is_in_call(cursor, call->depth, call->called_at);
}

// Returns how many calls have ended. At most one has begun.
static uint32_t follow_calls(Stepper *stepper, bool *has_begun) {
  const Cursor *cursor = stepper->cursor;
  uint32_t before = stepper->calls.count;
  while (stepper->calls.count && !is_live(cursor, &VECTOR_LAST(&stepper->calls)))
    stepper->calls.count--;
  uint32_t ended = before - stepper->calls.count;
  uint32_t depth = cursor_depth(cursor);
  uint32_t known = stepper->calls.count ? VECTOR_LAST(&stepper->calls).depth : 0;
  *has_begun = depth > known && recording_is_own_code(stepper->run->recording, cursor_pc(cursor));
  if (*has_begun) {
    const Call *call = cursor_call(cursor, 0);
    VECTOR_PUSH(&stepper->calls,
                (OwnCall){call->time, depth, call->frame_address, cursor_pc(cursor)});
  }
  return ended;
}

// A tail call hands the frame to another function, so for the page one call ends and one begins.
static bool has_changed_function(Stepper *stepper) {
  uint64_t counter = cursor_pc(stepper->cursor);
  if (!stepper->calls.count || !recording_is_own_code(stepper->run->recording, counter))
    return false;
  OwnCall *call = &VECTOR_LAST(&stepper->calls);
  Time time = cursor_time(stepper->cursor);
  if (run_site(stepper->run, time, call->code)->item ==
      run_site(stepper->run, time, counter)->item) {
    return false;
  }
  call->code = counter;
  return true;
}

static void encode_call(Stepper *stepper, const OwnCall *call) {
  encode_event_at(&stepper->encoder, EVENT_ENTER, call->address);
  encode_signed(&stepper->encoder, (int64_t)(call->code - stepper->run->bias));
}

static void encode_calls(Stepper *stepper) {
  bool has_begun;
  uint32_t ended = follow_calls(stepper, &has_begun);
  bool is_replaced = has_changed_function(stepper);
  for (uint32_t i = 0; i < ended + is_replaced; i++)
    encode_unsigned(&stepper->encoder, EVENT_LEAVE);
  if (has_begun || is_replaced) encode_call(stepper, &VECTOR_LAST(&stepper->calls));
}

// ---- Memory

static void encode_masked(Stepper *stepper, StepEvent event, uint64_t address, const uint8_t *bytes,
                          size_t size) {
  if (!size) return;
  uint8_t *masked = arena_copy(&stepper->scratch, bytes, size);
  privacy_mask(&stepper->page->privacy, address, masked, size);
  encode_write(&stepper->encoder, event, address, masked, size);
}

static void encode_contents(Stepper *stepper, uint64_t address, uint64_t size) {
  size = MIN(size, SHOWN_OF_OBJECT);
  uint8_t *bytes = arena_alloc(&stepper->scratch, size);
  size = cursor_read(stepper->cursor, address, bytes, size);
  privacy_see_memory(&stepper->page->privacy, address, (Text){(const char *)bytes, size});
  encode_masked(stepper, EVENT_SCRATCH, address, bytes, size);
}

static void encode_block(Stepper *stepper, AddressRange block, bool is_filled) {
  uint64_t size = block.end - block.start;
  encode_event_at(&stepper->encoder, EVENT_ALLOCATE, block.start);
  encode_unsigned(&stepper->encoder, size);
  encode_unsigned(&stepper->encoder, is_filled);
  if (is_filled) encode_contents(stepper, block.start, size);
}

static bool is_on_stack(const Stepper *stepper, uint64_t address) {
  const Mapping *mapping = cursor_mapping_at(stepper->cursor, address);
  return mapping && mapping->kind == MAPPING_STACK;
}

static bool is_users_memory(Stepper *stepper, const MemoryWrite *write) {
  if (is_on_stack(stepper, write->address)) {
    return stepper->calls.count && write->address < stepper->calls.items[0].address;
  }
  const Item *item = program_item_at(stepper->run->program, write->address - stepper->run->bias);
  return (item && item->is_own) || range_holds(stepper->thread_data, write->address) ||
         heap_overlaps(&stepper->heap,
                       (AddressRange){write->address, write->address + write->size});
}

static void encode_writes(Stepper *stepper) {
  const Effects *effects = &stepper->effects;
  for (uint32_t i = 0; i < effects->writes.count; i++) {
    const MemoryWrite *write = &effects->writes.items[i];
    bool is_own = i < effects->own_write_count;
    if (!is_own && !is_users_memory(stepper, write)) continue;
    if (is_own && is_on_stack(stepper, write->address)) {
      stepper->lowest_written = MIN(stepper->lowest_written, write->address);
    }
    // The middle of a long write is never shown, but its end may have left the object.
    StepEvent event = is_own ? EVENT_WRITE : EVENT_LIBRARY_WRITE;
    uint32_t head = write->size > 2 * SHOWN_OF_OBJECT ? SHOWN_OF_OBJECT : 0;
    uint32_t tail = head ? write->size - SHOWN_OF_OBJECT : 0;
    encode_masked(stepper, event, write->address, write->after, head);
    encode_masked(stepper, event, write->address + tail, write->after + tail, write->size - tail);
  }
}

// Popped values stay visible, so the page must know when a library call has run over them. What it
// left there is not kept.
static void encode_scratch(Stepper *stepper) {
  const Cpu *cpu = stepper->cpu;
  uint64_t start =
      register_value(cpu, &stepper->effects.before, cpu->stack_pointer) - SCRATCH_DEPTH;
  uint8_t now[SCRATCH_DEPTH];
  if (cursor_read(stepper->cursor, start, now, sizeof now) != sizeof now) return;
  uint64_t first = MAX(start, stepper->lowest_written) - start;
  for (uint64_t at = first; at < sizeof now; at++) {
    uint64_t from = at;
    while (at < sizeof now && now[at] != stepper->below[at]) at++;
    memset(now + from, 0, at - from);
    encode_write(&stepper->encoder, EVENT_SCRATCH, start + from, now + from, at - from);
  }
}

static void encode_transfer(Stepper *stepper, unsigned stream, Text bytes) {
  char *text = arena_string(&stepper->scratch, bytes.bytes, bytes.length);
  for (char *part = text; part < text + bytes.length; part += strlen(part) + 1)
    memmove(part, privacy_text(&stepper->page->privacy, &stepper->scratch, part), strlen(part));
  encode_unsigned(&stepper->encoder, EVENT_TRANSFER);
  encode_unsigned(&stepper->encoder, stream);
  encode_text(&stepper->encoder, (Text){text, bytes.length});
}

// What printf has been given waits in a buffer, between two pointers of glibc's FILE.
static void encode_waiting_output(Stepper *stepper) {
  enum { WRITE_BASE = 4, WRITE_POINTER }; // in words
  unsigned word = stepper->cpu->address_size;
  uint64_t start = 0;
  uint64_t end = 0;
  if (!stepper->standard_output || stepper->page->privacy.has_told_library) return;
  cursor_read(stepper->cursor, stepper->standard_output + (uint64_t)WRITE_BASE * word, &start,
              word);
  cursor_read(stepper->cursor, stepper->standard_output + (uint64_t)WRITE_POINTER * word, &end,
              word);
  start += stepper->waiting_size;
  if (end <= start || end - start > SHOWN_OF_OBJECT) return;
  char *bytes = arena_alloc(&stepper->scratch, end - start);
  Text added = {bytes, cursor_read(stepper->cursor, start, bytes, end - start)};
  encode_transfer(stepper, STREAM_WAITING, added);
  stepper->waiting_size += added.length;
}

static void encode_transfers(Stepper *stepper) {
  const Recording *recording = stepper->run->recording;
  for (; stepper->transfer_count < recording_transfer_count(recording); stepper->transfer_count++) {
    Transfer transfer = recording_transfer(recording, stepper->transfer_count);
    if (transfer.time >= cursor_time(stepper->cursor)) break;
    encode_transfer(stepper, (unsigned)transfer.stream, transfer.bytes);
    if (transfer.stream == STDOUT_FILENO)
      stepper->waiting_size -= MIN(stepper->waiting_size, transfer.bytes.length);
  }
  encode_waiting_output(stepper);
}

static void encode_arrays(Stepper *stepper) {
  RunTimeArrays found = arrays_follow(&stepper->arrays, storyteller_debuggee(stepper->teller),
                                      stepper->cursor, &stepper->scratch);
  for (const RunTimeArray *array = found.items; array < found.items + found.count; array++) {
    encode_event_at(&stepper->encoder, EVENT_ARRAY, array->range.start);
    encode_unsigned(&stepper->encoder, array->range.end - array->range.start);
    encode_unsigned(&stepper->encoder, array->element_size);
    encode_text(&stepper->encoder, text_of(array->name));
  }
}

// ---- Steps

static void encode_data(Stepper *stepper) {
  const Program *program = stepper->run->program;
  const BinarySection *strings = binary_section_named(&program->binary, ".rodata");
  if (strings)
    encode_contents(stepper, strings->header.sh_addr + stepper->run->bias, strings->header.sh_size);
  for (uint32_t i = 0; i < program->items.count; i++) {
    const Item *item = &program->items.items[i];
    if (!item->is_own || item->is_function) continue;
    uint64_t size = item->range.end - item->range.start;
    uint64_t address = running_address(storyteller_debuggee(stepper->teller), stepper->cursor, item,
                                       &stepper->scratch);
    encode_contents(stepper, address, size);
    if (item->symbol->type != STT_TLS) continue;
    AddressRange *all = &stepper->thread_data;
    *all = (AddressRange){all->end ? MIN(all->start, address) : address,
                          MAX(all->end, address + size)};
    stepper->thread_bias = address - item->range.start;
  }
}

static void encode_arguments(Stepper *stepper) {
  StringVector arguments = recording_arguments(stepper->run->recording);
  unsigned word = stepper->cpu->address_size;
  encode_contents(stepper, stepper->arguments, (arguments.count + 1ULL) * word);
  for (uint32_t i = 0; i < arguments.count; i++) {
    uint64_t address = 0;
    cursor_read(stepper->cursor, stepper->arguments + (uint64_t)i * word, &address, word);
    encode_contents(stepper, address, strlen(arguments.items[i]) + 1);
  }
}

// Unset bytes stay out: they hold what the loader left there. On i386, argc and argv lie above the
// return address.
static void encode_stack(Stepper *stepper) {
  const Processor *processor = stepper->run->program->processor;
  uint64_t low =
      cursor_sp(stepper->cursor) - (cursor_step(stepper->cursor) ? processor->red_zone : 0);
  if (!stepper->calls.count || !is_on_stack(stepper, low)) return;
  uint64_t high = stepper->calls.items[0].address - processor->pushed_by_call;
  unsigned arguments = processor->word < sizeof(uint64_t) ? 2 * processor->word : 0;
  encode_contents(stepper, high, processor->pushed_by_call + arguments);
  for (uint64_t at = low; at < high;) {
    uint64_t from = at;
    while (at < high && at - from < SHOWN_OF_OBJECT &&
           !story_is_unset(stepper->teller, (AddressRange){at, at + 1}))
      at++;
    if (at == from)
      at++;
    else
      encode_contents(stepper, from, at - from);
  }
}

// The state in which the page starts, as a step from nothing.
static void encode_start(Stepper *stepper) {
  privacy_see_registers(&stepper->page->privacy, stepper->cpu, &stepper->shown,
                        cursor_registers(stepper->cursor), false);
  encode_sentence(&stepper->encoder, "");
  encode_registers(stepper, cursor_registers(stepper->cursor));
  encode_data(stepper);
  encode_arguments(stepper);
  for (uint32_t i = 0; i < stepper->calls.count; i++)
    encode_call(stepper, &stepper->calls.items[i]);
  for (uint32_t i = 0; i < stepper->heap.count; i++)
    encode_block(stepper, stepper->heap.items[i], true);
  encode_stack(stepper);
  encode_arrays(stepper);
  encode_transfers(stepper);
  encode_unsigned(&stepper->encoder, EVENT_END);
}

static void encode_step(Stepper *stepper, const char *sentence, HeapChange change) {
  Encoder *encoder = &stepper->encoder;
  encode_sentence(encoder, sentence);
  encode_registers(stepper, &stepper->effects.before);
  encode_writes(stepper);
  if (stepper->effects.reads.count && stepper->effects.kind == INSTRUCTION_PLAIN) {
    AddressRange read = stepper->effects.reads.items[0];
    encode_event_at(encoder, EVENT_READ, read.start);
    encode_unsigned(encoder, read.end - read.start);
  }
  if (stepper->effects.end - stepper->effects.start > 1) {
    encode_unsigned(encoder, EVENT_LIBRARY);
    encode_scratch(stepper);
    encode_transfers(stepper);
  }
  if (change.freed) encode_event_at(encoder, EVENT_FREE, change.freed);
  if (change.block.start) encode_block(stepper, change.block, change.is_filled);
  encode_calls(stepper);
  encode_arrays(stepper);
  encode_unsigned(encoder, EVENT_END);
}

uint64_t page_run_count(const Page *page, uint64_t address) {
  const uint64_t *count = map_get(&page->run_counts, KEY_OF(address));
  return count ? *count : 0;
}

static void count_instruction(Page *page, uint64_t address) {
  address -= page->run.bias;
  uint64_t *count = map_get(&page->run_counts, KEY_OF(address));
  if (!count) {
    Text key = {arena_copy(page->arena, &address, sizeof address), sizeof address};
    map_put(&page->run_counts, key, count = ARENA_NEW(page->arena, uint64_t));
  }
  ++*count;
}

static bool take_step(Stepper *stepper, bool is_kept) {
  arena_reset(&stepper->scratch);
  Cursor *cursor = stepper->cursor;
  if (is_kept)
    cursor_read(cursor, cursor_sp(cursor) - SCRATCH_DEPTH, stepper->below, SCRATCH_DEPTH);
  Story story;
  if (!story_take_step(stepper->teller, cursor, false, &stepper->effects, is_kept ? &story : NULL,
                       &stepper->scratch)) {
    return false;
  }
  HeapChange change =
      heap_follow(&stepper->heap, stepper->run, cursor, &stepper->effects, &stepper->scratch);
  Privacy *privacy = &stepper->page->privacy;
  if (privacy_see_step(privacy, stepper->run, cursor, &stepper->effects))
    story.sentence = "used a folder's name or a value from the environment, which the page hides.";
  if (is_kept) {
    count_instruction(stepper->page, stepper->effects.address);
    encode_step(stepper, privacy_text(privacy, &stepper->scratch, story.sentence), change);
  } else {
    bool has_begun;
    follow_calls(stepper, &has_begun);
    has_changed_function(stepper);
  }
  return true;
}

static bool has_room(const Stepper *stepper, uint64_t limit) {
  const Encoder *encoder = &stepper->encoder;
  uint64_t size = encoder->bytes.length + encoder->pattern_size +
                  (uint64_t)stepper->page->run_counts.count * BYTES_A_LISTED_INSTRUCTION;
  limit = MAX(limit, USUAL_STEP_LIMIT);
  return size * (stepper->page->request->versus ? 2 : 1) / BYTES_A_STEP < limit &&
         encoder->written_size / WRITTEN_A_STEP < limit;
}

static void write_ending(Stepper *stepper, uint64_t count, uint64_t limit) {
  const Recording *recording = stepper->run->recording;
  const Ending *ending = recording_ending(recording);
  bool is_at_end =
      ending->kind != ENDING_NONE && cursor_time(stepper->cursor) == recording_time(recording);
  bool is_whole = is_at_end && (ending->kind == ENDING_EXIT || ending->kind == ENDING_SIGNAL);
  const char *text = ending->text;
  if (count == limit && !is_whole) {
    text = arena_format(&stepper->scratch, "the limit of %" PRIu64 " steps was reached", limit);
  } else if (!is_at_end) {
    text = has_room(stepper, limit) ? "it was interrupted" : "the page is full";
  }
  json_bool(&stepper->page->json, "isCut", !is_whole);
  page_write_text(stepper->page, "ending", text);
  Page *page = stepper->page;
  text = arena_format(page->arena, "%s; %s", counted(&stepper->scratch, count, "step"), text);
  if (page->is_versus)
    text = arena_format(page->arena, "%s; with %s, %s", page->summary, page->request->versus, text);
  page->summary = text;
}

void page_write_steps(Page *page, uint64_t first, uint64_t limit) {
  Run *run = &page->run;
  Stepper stepper = {page,
                     run,
                     recording_cpu(run->recording),
                     cursor_new(run->recording),
                     storyteller_new(run),
                     .lowest_written = UINT64_MAX};
  bool has_begun;
  stepper.arguments = cursor_sp(stepper.cursor) + stepper.cpu->address_size;
  cursor_go_to_step(stepper.cursor, 0);
  stepper.standard_output =
      debuggee_symbol_named(storyteller_debuggee(stepper.teller), TEXT("_IO_2_1_stdout_"), NULL)
          .range.start;
  follow_calls(&stepper, &has_begun);
  for (uint64_t skipped = 0; skipped < first && take_step(&stepper, false);) skipped++;
  encode_start(&stepper);

  uint64_t count = 0;
  while (count < limit && has_room(&stepper, limit) && take_step(&stepper, true)) count++;
  json_unsigned(&page->json, "firstStep", first);
  json_unsigned(&page->json, "stepCount", count);
  write_ending(&stepper, count, limit);
  json_unsigned(&page->json, "argumentsAt", stepper.arguments);
  json_signed(&page->json, "threadBias", (int64_t)stepper.thread_bias);
  page->next_address = cursor_pc(stepper.cursor) - run->bias;
  encoder_finish(&stepper.encoder, &page->json);

  storyteller_free(stepper.teller);
  cursor_free(stepper.cursor);
  effects_free(&stepper.effects);
  arena_free(&stepper.scratch);
  arrays_free(&stepper.arrays);
  VECTOR_FREE(&stepper.heap);
  VECTOR_FREE(&stepper.calls);
}
