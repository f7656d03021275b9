// Putting the values of an initializer in their places: in an image, or in a list of stores.
#include "c/filler.h"

#include "c/entity.h"

// From so many constants up, a local is better copied from an image than stored piece by piece,
// provided that the image is not mostly gaps.
enum { FEWEST_FOR_IMAGE = 12, MOST_BYTES_EACH = 32 };

// ---- Static objects

static bool write_value(Filler *filler, uint64_t offset, const Member *bit_field,
                        const Expr *value);

static bool write_literal(Filler *filler, uint64_t offset, const Expr *literal) {
  const Initializer *initializer = literal->initializer;
  image_clear(&filler->image, offset, literal->type->size);
  for (const InitializerPart *part = initializer->parts;
       part < initializer->parts + initializer->count; part++)
    if (!write_value(filler, offset + part->offset, part->bit_field, part->value)) return false;
  return true;
}

static bool write_aggregate(Filler *filler, uint64_t offset, const Expr *value) {
  uint64_t size = value->type->size;
  switch (value->kind) {
  case EXPR_STRING:
    image_write_bytes(&filler->image, offset, value->string.bytes, size);
    return true;
  case EXPR_LITERAL:
    return write_literal(filler, offset, value);
  case EXPR_BITCAST:
    return write_value(filler, offset, NULL, value->operand);
  case EXPR_CONDITIONAL:
    return constant_truth(value->condition) >= 0 &&
           write_value(filler, offset, NULL,
                       constant_truth(value->condition) ? value->then : value->otherwise);
  default: {
    uint64_t from;
    const Global *source = locate_constant_object(filler->parser, value, &from);
    if (source) image_copy(&filler->image, offset, &source->image, from, size);
    return source;
  }
  }
}

static bool write_value(Filler *filler, uint64_t offset, const Member *bit_field,
                        const Expr *value) {
  Constant constant = {.number = value};
  if (value->kind != EXPR_INTEGER) {
    if (!type_is_scalar(value->type)) return write_aggregate(filler, offset, value);
    if (!evaluate_constant(filler->parser, value, &constant)) return false;
    if (constant.target && (bit_field || filler->is_constexpr)) return false;
  }
  image_write(&filler->image, offset, bit_field, &constant);
  return true;
}

static void write_store(Filler *filler, const Store *store) {
  if (!store->value)
    image_clear(&filler->image, store->offset, store->size);
  else if (!write_value(filler, store->offset, store->bit_field, store->value))
    report_error(filler->parser, store->value->loc, "initializer element is not constant");
}

void fill(Filler *filler, Store store) {
  filler->has_overwrites |= store.offset < filler->end && !store.bit_field;
  if (store.value) filler->end = MAX(filler->end, store.offset + store.size);
  if (filler->is_static && !filler->open_ranges)
    write_store(filler, &store);
  else
    VECTOR_PUSH(&filler->parser->stores, store);
}

void flush_stores(Filler *filler, uint32_t first) {
  Parser *parser = filler->parser;
  for (uint32_t i = first; i < parser->stores.count && !parser->diag->error_count; i++)
    write_store(filler, &parser->stores.items[i]);
  parser->stores.count = first;
}

// ---- Ranges

// The value of a range is evaluated once, before any store.
static void share_value(Filler *filler, Store *store) {
  if (store->value && !type_is_array(store->value->type))
    store->value = save_value(filler->parser, store->value, &filler->setup);
}

void repeat_stores(Filler *filler, uint32_t first, uint64_t count, uint64_t stride) {
  Parser *parser = filler->parser;
  uint32_t end = parser->stores.count;
  for (uint32_t i = first; i < end; i++) {
    if (!filler->is_static) share_value(filler, &parser->stores.items[i]);
    Store store = parser->stores.items[i];
    for (uint64_t left = count; left && !parser->diag->error_count; left--) {
      Store copy = store;
      copy.offset -= left * stride;
      fill(filler, copy);
    }
  }
}

// ---- Locals

// An overridden value is not evaluated at all.
static void drop_dead_stores(const Filler *filler, Store *stores, uint32_t count) {
  uint8_t *is_overwritten = heap_zeroed(filler->end + 1, 1);
  for (uint32_t i = count; i--;) {
    Store *store = &stores[i];
    if (store->offset >= filler->end) continue;
    bool is_dead = store->size && is_overwritten[store->offset];
    if (!store->bit_field)
      memset(is_overwritten + store->offset, true, MIN(store->size, filler->end - store->offset));
    if (is_dead) store->value = NULL;
  }
  heap_free(is_overwritten);
}

static bool is_plain_number(const Store *store) {
  return store->value && !store->bit_field && expr_is_number(store->value);
}

// Moves the numbers to an image, if that pays, and returns the store that copies it.
static Store extract_image(Filler *filler, Store *stores, uint32_t count, SourceLoc loc) {
  Parser *parser = filler->parser;
  uint64_t numbers = 0;
  uint64_t end = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (stores[i].value && filler->has_overwrites && !is_plain_number(&stores[i]))
      return (Store){0};
    if (!is_plain_number(&stores[i])) continue;
    numbers++;
    end = MAX(end, stores[i].offset + stores[i].size);
  }
  if (numbers < FEWEST_FOR_IMAGE || end > numbers * MOST_BYTES_EACH) return (Store){0};
  for (uint32_t i = 0; i < count; i++) {
    if (!is_plain_number(&stores[i])) continue;
    write_store(filler, &stores[i]);
    stores[i].value = NULL;
  }
  const Type *byte = qualified(parser, basic_type(parser, TYPE_CHAR), QUALIFIER_CONST);
  const Type *type = array_of(parser, byte, end, loc);
  Global *global = private_global(parser, GLOBAL_VARIABLE, type, loc);
  global->alignment_log2 = lowest_bit(parser->target->max_alignment);
  global->image = image_finish(&filler->image, &parser->unit);
  global->has_value = true;
  return (Store){.size = end, .value = global_node(parser, global, type, loc)};
}

static void add_part(Initializer *initializer, const Store *store) {
  if (store->value)
    initializer->parts[initializer->count++] =
        (InitializerPart){store->offset, store->bit_field, store->value};
}

static void run_setup_first(const Filler *filler, Initializer *initializer) {
  for (uint32_t i = 0; i < initializer->count; i++) {
    InitializerPart *part = &initializer->parts[i];
    if (type_is_array(part->value->type)) continue;
    part->value = sequence(filler->parser, filler->setup, part->value);
    return;
  }
}

const Initializer *finish_local_stores(Filler *filler, const Type *type, SourceLoc loc) {
  Parser *parser = filler->parser;
  uint32_t count = parser->stores.count - filler->first_store;
  Store *stores = count ? &parser->stores.items[filler->first_store] : NULL;
  parser->stores.count = filler->first_store;
  if (filler->has_overwrites) drop_dead_stores(filler, stores, count);
  Store image = {0};
  if (count >= FEWEST_FOR_IMAGE && !type_is_vector(type))
    image = extract_image(filler, stores, count, loc);

  uint64_t covered = image.size;
  uint32_t live = image.value != NULL;
  for (uint32_t i = 0; i < count; i++) {
    if (stores[i].value && !stores[i].bit_field && stores[i].offset >= image.size)
      covered += stores[i].size;
    live += stores[i].value != NULL;
  }
  Initializer *initializer =
      arena_alloc(parser->tree, sizeof *initializer + live * sizeof(InitializerPart));
  initializer->clears = filler->has_overwrites || covered < type->size || type->is_variable_size;
  initializer->count = 0;
  add_part(initializer, &image);
  bool skips_zeros = initializer->clears && !filler->has_overwrites && !type_is_vector(type);
  for (uint32_t i = 0; i < count; i++)
    if (!skips_zeros || !stores[i].value || !expr_is_zero(stores[i].value))
      add_part(initializer, &stores[i]);
  if (filler->setup) run_setup_first(filler, initializer);
  return initializer;
}
