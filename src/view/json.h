// Writes JSON, indented and in ASCII. A `key` is NULL for an item of an array.
#ifndef VITRO_VIEW_JSON_H
#define VITRO_VIEW_JSON_H

#include "base/buffer.h"
#include "base/source.h"
#include "base/vector.h"

// Rises when a member changes its meaning or goes. New members may appear without that.
enum { JSON_SCHEMA_VERSION = 1 };

typedef struct {
  Buffer *out;
  unsigned depth;
  bool is_first; // nothing is in the innermost object or array yet
} Json;

// Opens the outermost object, with the schema's version and the view's name.
Json json_start(Buffer *out, const char *view);
void json_finish(Json *json);

// Opens the object for the other side of --vs.
void json_open_versus(Json *json, const char *options);

void json_open_object(Json *json, const char *key);
void json_close_object(Json *json);
void json_open_array(Json *json, const char *key);
void json_close_array(Json *json);

// A NULL `value` is null. A byte that is not part of UTF-8 becomes U+FFFD.
void json_string(Json *json, const char *key, const char *value);
void json_text(Json *json, const char *key, Text value);
void json_strings(Json *json, const char *key, const StringVector *values);
void json_signed(Json *json, const char *key, int64_t value);
void json_unsigned(Json *json, const char *key, uint64_t value);
void json_bool(Json *json, const char *key, bool value);
void json_null(Json *json, const char *key);

// Adds "file" and "line", which are null if the position is not known.
void json_position(Json *json, SourcePosition position);

// The number, or null.
void json_if_known(Json *json, const char *key, bool is_known, int64_t value);

#endif
