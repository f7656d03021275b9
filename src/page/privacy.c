#include "page/privacy.h"

#include <stdlib.h>
#include <unistd.h>

// Anything shorter turns up by chance, so it is hidden only where the program is given it.
enum { SHORTEST_SECRET = 4 };

void privacy_free(Privacy *privacy) {
  map_free(&privacy->hidden_bytes);
  arena_free(&privacy->arena);
}

// ---- Hidden bytes

static bool is_hidden(const Privacy *privacy, uint64_t address) {
  return map_get(&privacy->hidden_bytes, KEY_OF(address));
}

static void set_hidden(Privacy *privacy, uint64_t start, uint64_t size, bool hides) {
  if (!hides && !privacy->hidden_bytes.count) return;
  for (uint64_t at = start; at < start + size; at++) {
    if (is_hidden(privacy, at) == hides) continue;
    Text key = {arena_copy(&privacy->arena, &at, sizeof at), sizeof at};
    map_put(&privacy->hidden_bytes, key, hides ? privacy : NULL);
  }
}

void privacy_mask(const Privacy *privacy, uint64_t address, uint8_t *bytes, size_t size) {
  for (size_t i = 0; privacy->hidden_bytes.count && i < size; i++) {
    if (bytes[i] && is_hidden(privacy, address + i)) bytes[i] = HIDDEN_BYTE;
  }
}

// ---- Secrets

static void add_secret(Privacy *privacy, Text secret) {
  if (secret.length < SHORTEST_SECRET) return;
  for (uint32_t i = 0; i < privacy->secrets.count; i++) {
    if (text_equal(privacy->secrets.items[i], secret)) return;
  }
  secret.bytes = arena_string(&privacy->arena, secret.bytes, secret.length);
  VECTOR_PUSH_IN(&privacy->arena, &privacy->secrets, secret);
}

void privacy_add_folder_of(Privacy *privacy, const char *word) {
  const char *path = word && *word == '-' ? strchr(word, '/') : word;
  if (path && *path == '/') add_secret(privacy, (Text){path, (size_t)(strrchr(path, '/') - path)});
}

static Text string_in_memory(const Cursor *cursor, uint64_t address, Arena *arena) {
  size_t length = cursor_string_length(cursor, address);
  char *bytes = arena_zeroed(arena, length + 1);
  return (Text){bytes, cursor_read(cursor, address, bytes, length)};
}

// At first the stack has the count of arguments, and two lists of strings that end in NULL.
static void add_start_up_strings(Privacy *privacy, Recording *recording) {
  Cursor *cursor = cursor_new(recording);
  unsigned word = recording_cpu(recording)->address_size;
  uint64_t string = 0;
  unsigned lists_ended = 0;
  for (uint64_t at = cursor_sp(cursor) + word;
       lists_ended < 2 && cursor_read(cursor, at, &string, word); at += word) {
    lists_ended += !string;
    Text text = string_in_memory(cursor, string, &privacy->arena);
    const char *equals = lists_ended ? strchr(text.bytes, '=') : NULL;
    if (!lists_ended) privacy_add_folder_of(privacy, text.bytes);
    if (!equals) continue;
    Text value = text_of(equals + 1);
    add_secret(privacy, value);
    set_hidden(privacy, string + text.length - value.length, value.length, true);
  }
  cursor_free(cursor);
}

static void drop_secrets_in(Privacy *privacy, Text source) {
  for (uint32_t i = privacy->secrets.count; source.length && i-- > 0;) {
    Text secret = privacy->secrets.items[i];
    if (memmem(source.bytes, source.length, secret.bytes, secret.length))
      privacy->secrets.items[i] = VECTOR_POP(&privacy->secrets);
  }
}

void privacy_add_run(Privacy *privacy, Run *run) {
  const Program *program = run->program;
  char *folder = getcwd(NULL, 0);
  if (folder) add_secret(privacy, text_of(folder));
  free(folder);
  add_start_up_strings(privacy, run->recording);
  const Item *end = program->items.items + program->items.count;
  for (const Item *item = program->items.items; item < end; item++) {
    if (!item->is_own) continue;
    if (item->directory && *item->directory == '/') add_secret(privacy, text_of(item->directory));
    privacy_add_folder_of(privacy, item->unit);
    privacy_add_folder_of(privacy, item->declared.path);
  }
  const char *searched = NULL;
  for (const Item *item = program->items.items; item < end; item++) {
    const char *path = item->declared.path;
    if (!item->is_own || !item->is_function || !path || (searched && !strcmp(path, searched)))
      continue;
    searched = path;
    Site site = {.program = run->program, .item = item, .position = item->declared};
    drop_secrets_in(privacy, run_source(run, &site));
  }
}

// ---- Text

// Quoting may have cut the secret short, or have escaped one of its characters.
static size_t length_to_hide(const char *at, Text secret) {
  size_t same = 0;
  while (same < secret.length && at[same] == secret.bytes[same]) same++;
  if (same == secret.length) return same;
  bool is_cut = same >= SHORTEST_SECRET && strncmp(at + same, "\"...", strlen("\"...")) == 0;
  uint8_t next = (uint8_t)secret.bytes[same];
  bool is_escaped = same && at[same] == '\\' && (next < ' ' || next > '~' || next == '"');
  return is_cut ? same : is_escaped ? same + strcspn(at + same, "\"") : 0;
}

// A pointer into a secret is shown as a string that starts with the rest of it.
static size_t length_of_tail(const char *at, Text secret) {
  for (size_t skipped = 1; skipped < secret.length; skipped++) {
    size_t length = length_to_hide(at, text_after(secret, skipped));
    if (length >= SHORTEST_SECRET || (length && strchr("\"/", at[length]))) return length;
  }
  return 0;
}

const char *privacy_text(const Privacy *privacy, Arena *arena, const char *text) {
  char *masked = NULL;
  for (uint32_t i = 0; text && i < privacy->secrets.count; i++) {
    Text secret = privacy->secrets.items[i];
    const char starts[] = {*secret.bytes, '"', '\0'};
    for (const char *at = text; (at = strpbrk(at, starts)); at++) {
      bool is_tail = *at == '"' && privacy->hidden_bytes.count;
      size_t length = is_tail ? length_of_tail(at + 1, secret) : length_to_hide(at, secret);
      if (length && !masked) masked = arena_copy_string(arena, text);
      if (length) memset(masked + (at - text) + is_tail, HIDDEN_BYTE, length);
    }
  }
  return masked ? masked : text;
}

// ---- The run

void privacy_see_memory(Privacy *privacy, uint64_t address, Text bytes) {
  const char *end = bytes.bytes + bytes.length;
  for (uint32_t i = 0; i < privacy->secrets.count; i++) {
    Text secret = privacy->secrets.items[i];
    for (const char *at = bytes.bytes;
         (at = memmem(at, (size_t)(end - at), secret.bytes, SHORTEST_SECRET)); at++) {
      size_t same = SHORTEST_SECRET;
      while (same < secret.length && at + same < end && at[same] == secret.bytes[same]) same++;
      bool is_cut = at + same == end || !at[same];
      if (same == secret.length || is_cut)
        set_hidden(privacy, address + (uint64_t)(at - bytes.bytes), same, true);
    }
  }
}

static bool has_piece_of_secret(const Privacy *privacy, const uint8_t *bytes, size_t size) {
  for (uint32_t i = 0; i < privacy->secrets.count; i++) {
    Text secret = privacy->secrets.items[i];
    for (size_t at = 0; at + SHORTEST_SECRET <= size; at++) {
      if (memmem(secret.bytes, secret.length, bytes + at, SHORTEST_SECRET)) return true;
    }
  }
  return false;
}

static bool holds_data(const RegisterInfo *info) {
  return info->kind == REGISTER_GENERAL || info->kind == REGISTER_VECTOR;
}

void privacy_see_registers(Privacy *privacy, const Cpu *cpu, const Registers *before,
                           const Registers *after, bool hides_characters) {
  for (const RegisterInfo *info = cpu->registers; info < cpu->registers + cpu->register_count;
       info++) {
    const uint8_t *bytes = after->bytes + info->offset;
    if (!holds_data(info) || memcmp(bytes, before->bytes + info->offset, info->size) == 0) continue;
    privacy->hidden_registers &= ~followed_bit(info->dwarf_number);
    bool is_character = hides_characters && load32(bytes) <= UINT8_MAX;
    if (is_character || has_piece_of_secret(privacy, bytes, info->size))
      privacy->hidden_registers |= followed_bit(info->dwarf_number);
  }
}

static bool follow_instruction(Privacy *privacy, Run *run, const Cursor *cursor,
                               const Effects *effects) {
  const Processor *processor = run->program->processor;
  Effect effect = cursor_effect_at(cursor, effects->address);
  bool uses_hidden = effect.read & privacy->hidden_registers;
  for (uint32_t i = 0; i < effects->reads.count; i++) {
    for (uint64_t at = effects->reads.items[i].start; at < effects->reads.items[i].end; at++)
      uses_hidden |= is_hidden(privacy, at);
  }
  uint64_t written = effect.written & ~followed_bit(processor->stack_pointer);
  if (effect.access.size && effect.sum.to == effect.access.base)
    written &= ~followed_bit(effect.sum.to);
  privacy->own_registers |= written;
  privacy->hidden_registers &= ~written;
  if (uses_hidden) privacy->hidden_registers |= written;
  for (uint32_t i = 0; i < effects->own_write_count; i++)
    set_hidden(privacy, effects->writes.items[i].address, effects->writes.items[i].size,
               uses_hidden);
  return uses_hidden;
}

// Such as a character for putchar. The stack is looked at as far as a second argument.
static bool passes_hidden(const Privacy *privacy, const Run *run, const Effects *effects) {
  const Processor *processor = run->program->processor;
  const Cpu *cpu = recording_cpu(run->recording);
  uint64_t stack = register_value(cpu, &effects->before, cpu->stack_pointer);
  if (processor->word < sizeof(uint64_t))
    return is_hidden(privacy, stack) || is_hidden(privacy, stack + processor->word);
  return privacy->hidden_registers & privacy->own_registers & processor->argument_registers;
}

bool privacy_see_step(Privacy *privacy, Run *run, const Cursor *cursor, const Effects *effects) {
  bool uses_hidden = (privacy->hidden_bytes.count || privacy->hidden_registers) &&
                     follow_instruction(privacy, run, cursor, effects);
  if (effects->end - effects->start == 1) return uses_hidden;
  bool is_told = effects->kind == INSTRUCTION_CALL && passes_hidden(privacy, run, effects);
  privacy->has_told_library |= is_told;
  privacy->own_registers = 0;
  for (uint32_t i = effects->own_write_count; i < effects->writes.count; i++) {
    const MemoryWrite *write = &effects->writes.items[i];
    set_hidden(privacy, write->address, write->size, false);
    privacy_see_memory(privacy, write->address, (Text){(const char *)write->after, write->size});
  }
  privacy_see_registers(privacy, recording_cpu(run->recording), &effects->before, &effects->after,
                        is_told);
  return uses_hidden || is_told;
}
