// The saved form of a recording, which docs/recording.md lays out.
//
// One set of functions both writes and reads it, so that the two cannot drift apart. A checksum
// catches damage; every index is checked as well, since a file may come from anyone.
#include <inttypes.h>

#include "base/file.h"
#include "record/kernel.h"
#include "record/model.h"

#define MAGIC "\x89VITRO\r\n"

enum { FORMAT_VERSION = 2, MAGIC_SIZE = sizeof MAGIC - 1 };

typedef struct {
  char magic[MAGIC_SIZE];
  uint32_t version;
  uint32_t machine;
  uint64_t size; // of the body, which follows
  uint64_t checksum;
} Header;

typedef struct {
  Recording *recording;
  Buffer *out; // NULL when reading
  Text rest;   // to be read
  bool is_damaged;
} Codec;

static void expect(Codec *codec, bool condition) { codec->is_damaged |= !condition; }

// ---- Numbers, texts and lists

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS };

// Writes `value`, or reads one; and returns it. Numbers are unsigned LEB128.
static uint64_t code_number(Codec *codec, uint64_t value) {
  if (codec->out) {
    uint64_t rest = value;
    for (; rest >= MORE_DIGITS; rest >>= DIGIT_BITS)
      buffer_byte(codec->out, (uint8_t)(rest | MORE_DIGITS));
    buffer_byte(codec->out, (int)rest);
    return value;
  }
  value = 0;
  for (unsigned shift = 0; shift < 64 && codec->rest.length; shift += DIGIT_BITS) {
    uint8_t digit = (uint8_t)*codec->rest.bytes++;
    codec->rest.length--;
    value |= (uint64_t)(digit % MORE_DIGITS) << shift;
    if (digit < MORE_DIGITS) return value;
  }
  expect(codec, false);
  return 0;
}

#define NUMBER(codec, field) ((field) = (__typeof__(field))code_number(codec, (uint64_t)(field)))

// What is read lies in the file's bytes.
static Text code_text(Codec *codec, Text text) {
  NUMBER(codec, text.length);
  if (codec->out) {
    buffer_text(codec->out, text);
    return text;
  }
  expect(codec, text.length <= codec->rest.length);
  text = (Text){codec->rest.bytes, codec->is_damaged ? 0 : text.length};
  codec->rest = (Text){text.bytes + text.length, codec->rest.length - text.length};
  return text;
}

static void code_kept_text(Codec *codec, Text *text) {
  *text = code_text(codec, *text);
  if (!codec->out) text->bytes = arena_string(&codec->recording->arena, text->bytes, text->length);
}

static void code_string(Codec *codec, const char **string) {
  Text text = text_of(codec->out ? *string : "");
  code_kept_text(codec, &text);
  *string = text.bytes;
}

static void code_buffer(Codec *codec, Buffer *buffer) {
  Text text = code_text(codec, buffer_contents(buffer));
  if (!codec->out) buffer_text(buffer, text);
}

static void code_bytes(Codec *codec, void *bytes, size_t size) {
  Text text = code_text(codec, (Text){bytes, size});
  expect(codec, text.length == size);
  if (!codec->is_damaged) memmove(bytes, text.bytes, size);
}

// A count and then the items. When reading, the vector grows only as far as there are items.
#define LIST(codec, vector, code_item)                                                             \
  for (uint64_t i = 0, count = code_number(codec, (vector)->count);                                \
       i < count && !(codec)->is_damaged; i++) {                                                   \
    if (!(codec)->out) memset(VECTOR_ADD(vector), 0, sizeof(__typeof__(*(vector)->items)));        \
    code_item(codec, &(vector)->items[i]);                                                         \
  }

// ---- The parts

static void code_range(Codec *codec, AddressRange *range) {
  NUMBER(codec, range->start);
  NUMBER(codec, range->end);
  expect(codec, range->start < range->end);
}

static void code_module(Codec *codec, const Module **slot) {
  Module *module = codec->out ? (Module *)*slot : ARENA_NEW(&codec->recording->arena, Module);
  *slot = module;
  code_string(codec, &module->name);
  code_kept_text(codec, &module->bytes);
  NUMBER(codec, module->bias);
  code_range(codec, &module->range);
  NUMBER(codec, module->loaded_at);
}

static void code_attachment(Codec *codec, Attachment *attachment) {
  code_string(codec, &attachment->name);
  code_kept_text(codec, &attachment->bytes);
}

static void code_ending(Codec *codec, Ending *ending) {
  NUMBER(codec, ending->kind);
  NUMBER(codec, ending->status);
  NUMBER(codec, ending->address);
  Text text = code_text(codec, text_of(ending->text));
  expect(codec, ending->kind > ENDING_NONE && ending->kind <= ENDING_LEFT_CODE &&
                    text.length < sizeof ending->text);
  if (!codec->is_damaged) memmove(ending->text, text.bytes, text.length);
}

static void code_mapping(Codec *codec, Mapping *mapping) {
  NUMBER(codec, mapping->start);
  NUMBER(codec, mapping->end);
  NUMBER(codec, mapping->permissions);
  NUMBER(codec, mapping->kind);
  NUMBER(codec, mapping->module);
  expect(codec,
         mapping->kind <= MAPPING_FILE && mapping->end <= codec->recording->platform->stack_top);
  expect(codec,
         mapping->kind != MAPPING_MODULE || mapping->module < codec->recording->modules.count);
  expect(codec, mapping->kind != MAPPING_STACK || mapping->end - mapping->start <= STACK_SIZE);
}

static void code_call(Codec *codec, SavedCall *saved) {
  NUMBER(codec, saved->call.time);
  NUMBER(codec, saved->call.site);
  NUMBER(codec, saved->call.target);
  NUMBER(codec, saved->call.return_address);
  NUMBER(codec, saved->call.frame_address);
  NUMBER(codec, saved->caller);
  expect(codec, saved->caller == NO_CALL || saved->caller < saved - codec->recording->calls.items);
}

// Each is later than the last, and no multiple of the interval lies between them.
static bool follows(const Checkpoint *last, Time time, uint64_t step) {
  return time >= last->time &&
         time <= (last->time / CHECKPOINT_INTERVAL + 1) * CHECKPOINT_INTERVAL &&
         step >= last->step && step - last->step <= time - last->time;
}

static void code_checkpoint(Codec *codec, Checkpoint *checkpoint) {
  const Recording *recording = codec->recording;
  const Cpu *cpu = &recording->platform->cpu;
  NUMBER(codec, checkpoint->time);
  NUMBER(codec, checkpoint->step);
  NUMBER(codec, checkpoint->patch_offset);
  NUMBER(codec, checkpoint->first_mapping);
  NUMBER(codec, checkpoint->mapping_count);
  NUMBER(codec, checkpoint->innermost_call);
  NUMBER(codec, checkpoint->least_depth);
  for (int i = 0; i < cpu->register_count; i++) {
    code_bytes(codec, checkpoint->registers.bytes + cpu->registers[i].offset,
               cpu->registers[i].size);
  }
  bool is_first = checkpoint == recording->checkpoints.items;
  expect(codec, is_first ? !checkpoint->time && !checkpoint->step
                         : follows(checkpoint - 1, checkpoint->time, checkpoint->step));
  expect(codec, checkpoint->patch_offset <= recording->patches.length);
  expect(codec, is_first || checkpoint->patch_offset >= checkpoint[-1].patch_offset);
  expect(codec, checkpoint->innermost_call == NO_CALL ||
                    checkpoint->innermost_call < recording->calls.count);
  expect(codec, (uint64_t)checkpoint->first_mapping + checkpoint->mapping_count <=
                        recording->mappings.count &&
                    mappings_are_valid(recording->mappings.items + checkpoint->first_mapping,
                                       checkpoint->mapping_count));
}

static void code_filter(Codec *codec, Filter *filter) {
  code_bytes(codec, filter->bits, sizeof filter->bits);
}

static void code_system_call(Codec *codec, SystemCall *call) {
  NUMBER(codec, call->time);
  NUMBER(codec, call->number);
  for (int i = 0; i < SYSTEM_CALL_ARGUMENTS; i++) NUMBER(codec, call->arguments[i]);
  NUMBER(codec, call->result);
}

static void code_transfer(Codec *codec, SavedTransfer *transfer) {
  size_t total = codec->recording->transferred.length;
  NUMBER(codec, transfer->time);
  NUMBER(codec, transfer->stream);
  NUMBER(codec, transfer->offset);
  NUMBER(codec, transfer->size);
  expect(codec, transfer->stream <= 2 && transfer->offset <= total &&
                    transfer->size <= total - transfer->offset);
}

static void code_pages(Codec *codec, History *history) {
  if (!codec->out) history->checkpoint_count = codec->recording->checkpoints.count;
  uint64_t count = code_number(codec, history->pages.count);
  Buffer exported = {0};
  for (uint64_t i = 0; i < count && !codec->is_damaged; i++) {
    const Page *page = codec->out ? history->pages.items[i] : &(Page){0};
    uint64_t address = code_number(codec, page->address);
    exported.length = 0;
    history_export(page, &exported);
    Text log = code_text(codec, buffer_contents(&exported));
    if (!codec->out) expect(codec, history_adopt(history, address, log));
  }
  buffer_free(&exported);
}

static void code_body(Codec *codec) {
  Recording *recording = codec->recording;
  NUMBER(codec, recording->time);
  NUMBER(codec, recording->steps);
  code_ending(codec, &recording->ending);
  LIST(codec, &recording->arguments, code_string)
  LIST(codec, &recording->own_code, code_range)
  LIST(codec, &recording->modules, code_module)
  LIST(codec, &recording->attachments, code_attachment)
  code_buffer(codec, &recording->patches);
  LIST(codec, &recording->mappings, code_mapping)
  LIST(codec, &recording->calls, code_call)
  LIST(codec, &recording->checkpoints, code_checkpoint)
  LIST(codec, &recording->filters, code_filter)
  code_pages(codec, &recording->history);
  LIST(codec, &recording->system_calls, code_system_call)
  code_buffer(codec, &recording->transferred);
  LIST(codec, &recording->transfers, code_transfer)
  expect(codec,
         recording->checkpoints.count &&
             recording->filters.count > recording->time / CHECKPOINT_INTERVAL &&
             follows(&VECTOR_LAST(&recording->checkpoints), recording->time, recording->steps));
}

// ---- The file

bool recording_save(const Recording *recording, const char *path) {
  Recording copy = *recording; // coding assigns each field the value that it has
  if (!copy.ending.kind) recording_end(&copy, ENDING_INTERRUPTED, "saved before the program ended");
  Buffer body = {0};
  code_body(&(Codec){.recording = &copy, .out = &body});
  Header header = {MAGIC, FORMAT_VERSION, copy.platform->cpu.machine, body.length,
                   text_checksum(0, buffer_contents(&body))};
  const Text parts[] = {{(const char *)&header, sizeof header}, buffer_contents(&body)};
  bool is_written = file_write(path, parts, COUNT_OF(parts), false);
  buffer_free(&body);
  return is_written;
}

bool is_saved_recording(Text bytes) { return text_starts_with(bytes, MAGIC); }

// Appends what is wrong, if anything is.
static bool read_header(Text bytes, Header *header, Buffer *error) {
  if (!is_saved_recording(bytes) || bytes.length < sizeof *header) {
    buffer_string(error,
                  is_saved_recording(bytes) ? "the recording is cut short" : "not a recording");
    return false;
  }
  memcpy(header, bytes.bytes, sizeof *header);
  Text body = {bytes.bytes + sizeof *header, bytes.length - sizeof *header};
  if (header->version != FORMAT_VERSION) {
    buffer_format(
        error,
        "the recording has format version %u, and this Vitro reads version %d; record it again",
        header->version, FORMAT_VERSION);
  } else if (body.length < header->size) {
    buffer_format(error, "the recording is cut short: %" PRIu64 " bytes are missing",
                  header->size - body.length);
  } else if (body.length > header->size || text_checksum(0, body) != header->checksum) {
    buffer_string(error, "the recording is damaged: its checksum does not match");
  } else if (header->machine > UINT16_MAX || !cpu_for((uint16_t)header->machine)) {
    buffer_format(error, "the recording is for machine %u, which this Vitro cannot replay",
                  header->machine);
  } else {
    return true;
  }
  return false;
}

Recording *recording_load(Text bytes, Buffer *error) {
  Header header;
  if (!read_header(bytes, &header, error)) return NULL;
  Recording *recording = recording_new(platform_of(cpu_for((uint16_t)header.machine)));
  Codec codec = {.recording = recording, .rest = {bytes.bytes + sizeof header, header.size}};
  code_body(&codec);
  if (!codec.is_damaged && codec.rest.length == 0) return recording;
  buffer_string(error, "the recording is damaged: its parts do not agree");
  recording_free(recording);
  return NULL;
}
