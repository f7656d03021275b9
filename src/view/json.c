#include "view/json.h"

#include "base/utf8.h"

enum { INDENT = 2, REPLACEMENT_CHARACTER = 0xfffd, SURROGATE_BITS = 10 };

static void append_character(Buffer *out, uint32_t code) {
  if (code == '"' || code == '\\') buffer_byte(out, '\\');
  if (code >= ' ' && code <= '~') {
    buffer_byte(out, (int)code);
  } else if (code <= UINT16_MAX) {
    buffer_format(out, "\\u%04x", code);
  } else {
    uint32_t rest = code - (UINT16_MAX + 1);
    uint32_t span = 1 << SURROGATE_BITS;
    buffer_format(out, "\\u%04x\\u%04x", SURROGATE_FIRST + rest / span,
                  SURROGATE_FIRST + span + rest % span);
  }
}

static void append_string(Buffer *out, Text text) {
  buffer_byte(out, '"');
  while (text.length) {
    uint32_t code;
    unsigned length = utf8_decode(text, &code);
    append_character(out, length ? code : REPLACEMENT_CHARACTER);
    length = MAX(length, 1);
    text = text_after(text, length);
  }
  buffer_byte(out, '"');
}

static void start_line(Json *json) {
  buffer_byte(json->out, '\n');
  buffer_fill(json->out, ' ', json->depth * INDENT);
}

static void start_value(Json *json, const char *key) {
  if (!json->is_first) buffer_byte(json->out, ',');
  if (json->depth) start_line(json);
  json->is_first = false;
  if (!key) return;
  append_string(json->out, text_of(key));
  buffer_string(json->out, ": ");
}

static void open_with(Json *json, const char *key, char bracket) {
  start_value(json, key);
  buffer_byte(json->out, bracket);
  json->depth++;
  json->is_first = true;
}

static void close_with(Json *json, char bracket) {
  json->depth--;
  if (!json->is_first) start_line(json);
  buffer_byte(json->out, bracket);
  json->is_first = false;
}

void json_open_versus(Json *json, const char *options) {
  json_open_object(json, "versus");
  json_string(json, "options", options);
}

void json_open_object(Json *json, const char *key) { open_with(json, key, '{'); }
void json_close_object(Json *json) { close_with(json, '}'); }
void json_open_array(Json *json, const char *key) { open_with(json, key, '['); }
void json_close_array(Json *json) { close_with(json, ']'); }

Json json_start(Buffer *out, const char *view) {
  Json json = {.out = out, .is_first = true};
  json_open_object(&json, NULL);
  json_unsigned(&json, "schema", JSON_SCHEMA_VERSION);
  json_string(&json, "view", view);
  return json;
}

void json_finish(Json *json) {
  json_close_object(json);
  buffer_byte(json->out, '\n');
}

void json_string(Json *json, const char *key, const char *value) {
  start_value(json, key);
  if (value) {
    append_string(json->out, text_of(value));
  } else {
    buffer_string(json->out, "null");
  }
}

void json_text(Json *json, const char *key, Text value) {
  start_value(json, key);
  append_string(json->out, value);
}

void json_strings(Json *json, const char *key, const StringVector *values) {
  json_open_array(json, key);
  for (uint32_t i = 0; i < values->count; i++) json_string(json, NULL, values->items[i]);
  json_close_array(json);
}

void json_signed(Json *json, const char *key, int64_t value) {
  start_value(json, key);
  buffer_signed(json->out, value);
}

void json_unsigned(Json *json, const char *key, uint64_t value) {
  start_value(json, key);
  buffer_unsigned(json->out, value);
}

void json_bool(Json *json, const char *key, bool value) {
  start_value(json, key);
  buffer_string(json->out, value ? "true" : "false");
}

void json_null(Json *json, const char *key) { json_string(json, key, NULL); }

void json_position(Json *json, SourcePosition position) {
  json_string(json, "file", position.path);
  json_if_known(json, "line", position.path && position.line, position.line);
}

void json_if_known(Json *json, const char *key, bool is_known, int64_t value) {
  if (is_known) {
    json_signed(json, key, value);
  } else {
    json_null(json, key);
  }
}
