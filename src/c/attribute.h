// Attributes, in both syntaxes: reading them, and what they do to types.
#ifndef VITRO_C_ATTRIBUTE_H
#define VITRO_C_ATTRIBUTE_H

#include "c/state.h"

typedef enum __attribute__((packed)) {
  ATTRIBUTE_UNKNOWN,
  ATTRIBUTE_HARMLESS, // a hint or a promise that Vitro has no use for
  ATTRIBUTE_REFUSED,
  ATTRIBUTE_ALIAS,
  ATTRIBUTE_ALIGNED, // also _Alignas
  ATTRIBUTE_ALWAYS_INLINE,
  ATTRIBUTE_ASM_NAME, // an asm label, which travels with the attributes
  ATTRIBUTE_CLEANUP,
  ATTRIBUTE_COLD,
  ATTRIBUTE_COMMON,
  ATTRIBUTE_CONST,
  ATTRIBUTE_CONSTRUCTOR,
  ATTRIBUTE_COPY,
  ATTRIBUTE_DEPRECATED,
  ATTRIBUTE_DESTRUCTOR,
  ATTRIBUTE_ERROR,
  ATTRIBUTE_FALLTHROUGH,
  ATTRIBUTE_FASTCALL,
  ATTRIBUTE_FORMAT,
  ATTRIBUTE_FORMAT_ARG,
  ATTRIBUTE_GNU_INLINE,
  ATTRIBUTE_IFUNC,
  ATTRIBUTE_MALLOC,
  ATTRIBUTE_MAY_ALIAS,
  ATTRIBUTE_MODE,
  ATTRIBUTE_MS_ABI,
  ATTRIBUTE_NAKED,
  ATTRIBUTE_NO_COMMON,
  ATTRIBUTE_NO_DISCARD,
  ATTRIBUTE_NO_INLINE,
  ATTRIBUTE_NO_IPA,
  ATTRIBUTE_NONNULL,
  ATTRIBUTE_NO_RETURN,
  ATTRIBUTE_NO_STACK_PROTECTOR,
  ATTRIBUTE_NO_THROW,
  ATTRIBUTE_OPTIMIZE,
  ATTRIBUTE_PACKED,
  ATTRIBUTE_PURE,
  ATTRIBUTE_REALIGNS_STACK,
  ATTRIBUTE_REGPARM,
  ATTRIBUTE_RETAIN,
  ATTRIBUTE_RETURNS_TWICE,
  ATTRIBUTE_SECTION,
  ATTRIBUTE_SENTINEL,
  ATTRIBUTE_STACK_PROTECT,
  ATTRIBUTE_STDCALL,
  ATTRIBUTE_SYMVER,
  ATTRIBUTE_TARGET,
  ATTRIBUTE_THISCALL,
  ATTRIBUTE_TLS_MODEL,
  ATTRIBUTE_TRANSPARENT_UNION,
  ATTRIBUTE_UNAVAILABLE,
  ATTRIBUTE_UNUSED,
  ATTRIBUTE_USED,
  ATTRIBUTE_VECTOR_SIZE,
  ATTRIBUTE_VISIBILITY,
  ATTRIBUTE_WARNING,
  ATTRIBUTE_WARN_UNUSED_RESULT,
  ATTRIBUTE_WEAK,
  ATTRIBUTE_WEAKREF
} AttributeKind;

#define ATTRIBUTE_BIT(name) ((uint64_t)1 << ATTRIBUTE_##name)
#define ALIASING_ATTRIBUTES (ATTRIBUTE_BIT(ALIAS) | ATTRIBUTE_BIT(IFUNC) | ATTRIBUTE_BIT(WEAKREF))
#define CONVENTION_ATTRIBUTES                                                                      \
  (ATTRIBUTE_BIT(FASTCALL) | ATTRIBUTE_BIT(MS_ABI) | ATTRIBUTE_BIT(REGPARM) |                      \
   ATTRIBUTE_BIT(STDCALL) | ATTRIBUTE_BIT(THISCALL))

// The arguments of one attribute. A list of strings or numbers makes one record for each.
typedef struct AttributeValue {
  const struct AttributeValue *next;
  AttributeKind kind;
  SourceLoc loc;
  uint64_t number;
  uint32_t second_number; // the first argument to check, in `format`
  union {
    const char *string; // or the word of `mode` and `format`, without its underscores
    Identifier *function;
  };
} AttributeValue;

// A zeroed one is empty. The lists of several sets may share their tails.
typedef struct {
  uint64_t present;
  const AttributeValue *values; // the latest first
} Attributes;

static inline bool has_attribute(const Attributes *attributes, AttributeKind kind) {
  return attributes->present >> kind & 1;
}

// The first record of that kind from `value` on, or NULL.
const AttributeValue *next_attribute(const AttributeValue *value, AttributeKind kind);

static inline const AttributeValue *find_attribute(const Attributes *attributes,
                                                   AttributeKind kind) {
  return has_attribute(attributes, kind) ? next_attribute(attributes->values, kind) : NULL;
}

static inline const char *attribute_string(const Attributes *attributes, AttributeKind kind) {
  const AttributeValue *value = find_attribute(attributes, kind);
  return value ? value->string : NULL;
}

void add_attribute(Parser *parser, Attributes *attributes, AttributeValue value);
void merge_attributes(Parser *parser, Attributes *into, const Attributes *from);

// The greatest alignment asked for, or 0.
uint64_t requested_alignment(const Attributes *attributes);

// Returns false, after an error, for a number that is no alignment.
bool check_alignment(Parser *parser, uint64_t alignment, SourceLoc loc);

static inline bool at_standard_attribute(const Parser *parser) {
  return peek(parser) == TOKEN_LEFT_BRACKET && peek_at(parser, 1) == TOKEN_LEFT_BRACKET;
}

static inline bool at_attribute(const Parser *parser) {
  return peek(parser) == KEYWORD_ATTRIBUTE || at_standard_attribute(parser);
}

void parse_attribute_list(Parser *parser, Attributes *attributes);

// Adds any that come next.
static inline void parse_attributes(Parser *parser, Attributes *attributes) {
  while (at_attribute(parser)) parse_attribute_list(parser, attributes);
}

// What regparm, stdcall and their like ask for. They mean nothing but on i386.
uint8_t requested_convention(Parser *parser, const Attributes *attributes);

const Type *change_type_by_attributes(Parser *parser, const Type *type,
                                      const Attributes *attributes);

// Applies those that change the type of whatever is declared.
static inline const Type *declared_type(Parser *parser, const Type *type,
                                        const Attributes *attributes) {
  uint64_t changing = ATTRIBUTE_BIT(MODE) | ATTRIBUTE_BIT(VECTOR_SIZE) | ATTRIBUTE_BIT(NO_RETURN) |
                      CONVENTION_ATTRIBUTES;
  if (LIKELY(!(attributes->present & changing))) return type;
  return change_type_by_attributes(parser, type, attributes);
}

// Applies those that belong to the type only in a typedef, a type name or the definition of a tag.
void adorn_type(Parser *parser, Type *type, const Attributes *attributes, SourceLoc loc);

// The type of the same class and sign that `mode` names.
const Type *type_with_mode(Parser *parser, const Type *type, const AttributeValue *mode);

#endif
