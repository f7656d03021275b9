#include "driver/words.h"

StringVector split_list(Arena *arena, const char *list, char separator) {
  StringVector parts = {0};
  for (const char *end;; list = end + 1) {
    end = strchrnul(list, separator);
    VECTOR_PUSH_IN(arena, &parts, arena_string(arena, list, (size_t)(end - list)));
    if (!*end) return parts;
  }
}

const char *with_suffix(Arena *arena, const char *path, const char *suffix) {
  const char *dot = strrchr(basename(path), '.');
  size_t length = dot ? (size_t)(dot - path) : strlen(path);
  return arena_format(arena, "%.*s%s", (int)length, path, suffix);
}
