#include "view/words.h"

#include "base/buffer.h"

const char *position_text(Arena *arena, SourcePosition position) {
  if (!position.path || !position.line) return NULL;
  return arena_format(arena, "%s:%u", position.path, position.line);
}

const char *decimal_text(Arena *arena, uint64_t number) {
  return arena_format(arena, "%llu", (unsigned long long)number);
}

const char *address_text(Arena *arena, uint64_t address) {
  return arena_format(arena, "0x%llx", (unsigned long long)address);
}

const char *counted(Arena *arena, uint64_t count, const char *noun) {
  return arena_format(arena, "%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : "s");
}

const char *joined(Arena *arena, const char *list, const char *separator, const char *item) {
  if (!list || !item) return list ? list : item;
  return arena_format(arena, "%s%s%s", list, separator, item);
}

const char *all_joined(Arena *arena, const StringVector *items, const char *separator) {
  if (!items->count) return NULL;
  Buffer text = {0};
  for (uint32_t i = 0; i < items->count; i++)
    buffer_format(&text, "%s%s", i ? separator : "", items->items[i]);
  const char *whole = arena_copy_string(arena, buffer_terminated(&text));
  buffer_free(&text);
  return whole;
}
