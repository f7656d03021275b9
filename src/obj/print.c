// Symbols and values as assembly text.
#include <strings.h>

#include "obj/obj.h"

enum { LETTER = OBJ_STARTS_NAME | OBJ_CONTINUES_NAME };

const uint8_t obj_name_classes[UINT8_MAX + 1] = {['a' ... 'z'] = LETTER,
                                                 ['A' ... 'Z'] = LETTER,
                                                 ['_'] = LETTER,
                                                 ['.'] = LETTER,
                                                 ['0' ... '9'] = OBJ_CONTINUES_NAME,
                                                 ['$'] = OBJ_CONTINUES_NAME,
                                                 [0x80 ... 0xff] = LETTER | OBJ_BEYOND_ASCII};

bool obj_same_word(Text a, Text b) {
  return a.length == b.length && (!a.length || strncasecmp(a.bytes, b.bytes, a.length) == 0);
}

const char *obj_modifier_name(ObjModifier modifier) {
  static const char names[OBJ_MODIFIER_COUNT][sizeof "gotntpoff"] = {[OBJ_PLT] = "PLT",
                                                                     [OBJ_GOTPCREL] = "GOTPCREL",
                                                                     [OBJ_GOT] = "GOT",
                                                                     [OBJ_GOTOFF] = "GOTOFF",
                                                                     [OBJ_GOTPLT] = "GOTPLT",
                                                                     [OBJ_PLTOFF] = "PLTOFF",
                                                                     [OBJ_SIZE] = "SIZE",
                                                                     [OBJ_TPOFF] = "tpoff",
                                                                     [OBJ_GOTTPOFF] = "gottpoff",
                                                                     [OBJ_TLSGD] = "tlsgd",
                                                                     [OBJ_TLSLD] = "tlsld",
                                                                     [OBJ_DTPOFF] = "dtpoff",
                                                                     [OBJ_TLSDESC] = "TLSDESC",
                                                                     [OBJ_TLSCALL] = "TLSCALL",
                                                                     [OBJ_NTPOFF] = "ntpoff",
                                                                     [OBJ_GOTNTPOFF] = "gotntpoff",
                                                                     [OBJ_INDNTPOFF] = "indntpoff",
                                                                     [OBJ_TLSLDM] = "tlsldm"};
  return names[modifier];
}

static bool needs_quotes(const char *name) {
  if (!obj_starts_name(*name) || (name[0] == '.' && !name[1])) return true;
  while (obj_continues_name(*name)) name++;
  return *name;
}

// Between the quotes of a name, a backslash escapes only a quote or itself.
static void print_quoted(Buffer *out, const char *name) {
  buffer_byte(out, '"');
  for (; *name; name++) {
    if (*name == '"' || *name == '\\' || *name == '\n') buffer_byte(out, '\\');
    buffer_byte(out, *name == '\n' ? 'n' : *name);
  }
  buffer_byte(out, '"');
}

void obj_print_symbol(Buffer *out, const Object *object, ObjSymbolId id) {
  const char *name = obj_name(object, id);
  if (!obj_symbol(object, id)->name) {
    obj_symbol(object, id)->is_printed = true;
    buffer_text(out, TEXT(".L"));
    buffer_unsigned(out, id);
  } else if (needs_quotes(name)) {
    print_quoted(out, name);
  } else {
    buffer_string(out, name);
  }
}

void obj_print_modifier(Buffer *out, ObjModifier modifier) {
  if (!modifier) return;
  buffer_byte(out, '@');
  buffer_string(out, obj_modifier_name(modifier));
}

void obj_print_addend(Buffer *out, int64_t addend) {
  if (addend > 0) buffer_byte(out, '+');
  if (addend) buffer_signed(out, addend);
}

void obj_print_value(Buffer *out, const Object *object, ObjValue value) {
  if (obj_is_number(value)) {
    buffer_signed(out, value.addend);
    return;
  }
  if (value.symbol) obj_print_symbol(out, object, value.symbol);
  obj_print_modifier(out, value.modifier);
  if (value.minus) {
    buffer_byte(out, '-');
    obj_print_symbol(out, object, value.minus);
  }
  obj_print_addend(out, value.addend);
}
