// The source files that a page holds, under names that say nothing of the machine that made it.
#include "page/page.h"

const char *without_folders(Arena *arena, const char *word) {
  const char *path = strchr(word, '/');
  bool is_absolute =
      path && (path == word || (*word == '-' && (path == word + 2 || strchr("=,\"", path[-1]))));
  return is_absolute ? arena_format(arena, "%.*s%s", (int)(path - word), word, basename(path))
                     : word;
}

void page_write_text(Page *page, const char *key, const char *text) {
  json_string(&page->json, key, privacy_text(&page->privacy, page->arena, text));
}

int page_find_source(const Page *page, const char *path) {
  for (uint32_t i = 0; path && i < page->sources.count; i++) {
    if (strcmp(path_within(".", page->sources.items[i].path), path_within(".", path)) == 0) {
      return (int)i;
    }
  }
  return NO_FILE;
}

int page_add_source(Page *page, Program *program, const Item *item, SourcePosition position) {
  if (position.path && item->directory) position.path = path_within(item->directory, position.path);
  int file = page_find_source(page, position.path);
  if (file == NO_FILE && position.path) {
    Site site = {.program = program, .item = item, .position = position};
    PageSource source = {arena_copy_string(page->arena, position.path),
                         run_source(&page->run, &site)};
    if (source.text.bytes)
      source.text.bytes = arena_string(page->arena, source.text.bytes, source.text.length);
    file = (int)page->sources.count;
    VECTOR_PUSH_IN(page->arena, &page->sources, source);
  }
  return file;
}

void page_write_position(Page *page, Program *program, const Item *item, SourcePosition position) {
  json_signed(&page->json, "file", page_add_source(page, program, item, position));
  json_unsigned(&page->json, "line", position.line);
}

void page_write_sources(Page *page) {
  Json *json = &page->json;
  json_open_array(json, "sources");
  for (uint32_t i = 0; i < page->sources.count; i++) {
    const PageSource *source = &page->sources.items[i];
    json_open_object(json, NULL);
    json_string(json, "name", *source->path == '/' ? basename(source->path) : source->path);
    json_string(json, "text", source->text.bytes);
    json_close_object(json);
  }
  json_close_array(json);
}
