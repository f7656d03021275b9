#include "driver/dependencies.h"

#include "base/file.h"

enum { LINE_WIDTH = 72 };

static const char *rule_name(Arena *arena, const char *path) {
  while (text_starts_with(text_of(path), "./")) path += 1 + strspn(path + 1, "/");
  return quoted_for_make(arena, path);
}

static void append_word(Buffer *out, size_t *column, const char *word) {
  size_t length = strlen(word);
  if (*column && *column + length > LINE_WIDTH) {
    buffer_string(out, " \\\n ");
    *column = 1;
  } else if (*column) {
    buffer_byte(out, ' ');
    ++*column;
  }
  buffer_string(out, word);
  *column += length;
}

static bool is_in_rule(const DependencyOptions *options, const Dependency *file) {
  bool is_in_scope = options->scope == DEPEND_ON_ALL_FILES || !file->is_system;
  return is_in_scope && strcmp(file->path, "-") != 0 && strcmp(file->path, "<stdin>") != 0;
}

void dependencies_print(const DependencyOptions *options, const char *default_target,
                        const DependencyVector *files, Buffer *out) {
  Arena arena = {0};
  size_t column = 0;
  for (uint32_t i = 0; i < options->targets.count; i++) {
    append_word(out, &column, options->targets.items[i]);
  }
  if (!options->targets.count) append_word(out, &column, rule_name(&arena, default_target));
  buffer_byte(out, ':');
  column++;
  for (uint32_t i = 0; i < files->count; i++) {
    const Dependency *file = &files->items[i];
    if (is_in_rule(options, file)) append_word(out, &column, rule_name(&arena, file->path));
  }
  buffer_byte(out, '\n');
  for (uint32_t i = 1; options->has_phony_targets && i < files->count; i++) {
    const Dependency *file = &files->items[i];
    if (is_in_rule(options, file)) buffer_format(out, "%s:\n", rule_name(&arena, file->path));
  }
  arena_free(&arena);
}
