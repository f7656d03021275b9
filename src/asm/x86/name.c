// What an instruction's name means. Each name is worked out once, when it is first met, so these
// searches are plain ones and there is no index to build before the first instruction.
#include "asm/x86/syntax.h"

enum { NO_MNEMONIC = X86_MNEMONIC_COUNT };

static const struct {
  char name[10];
  uint16_t mnemonic;
} synonyms[] = {{"sal", X86_SHL},          {"loopz", X86_LOOPE},        {"loopnz", X86_LOOPNE},
                {"pushfd", X86_PUSHF},     {"popfd", X86_POPF},         {"pushad", X86_PUSHA},
                {"popad", X86_POPA},       {"wait", X86_FWAIT},         {"xlat", X86_XLATB},
                {"ud2a", X86_UD2},         {"fcompi", X86_FCOMIP},      {"fucompi", X86_FUCOMIP},
                {"fcmovnae", X86_FCMOVB},  {"fcmovna", X86_FCMOVBE},    {"fcmovae", X86_FCMOVNB},
                {"fcmova", X86_FCMOVNBE},  {"lretl", X86_RETF},         {"ud2b", X86_UD1},
                {"fxsaveq", X86_FXSAVE64}, {"fxrstorq", X86_FXRSTOR64}, {"xsaveq", X86_XSAVE64},
                {"xrstorq", X86_XRSTOR64}};

static const struct {
  char name[4];
  uint8_t condition;
} condition_synonyms[] = {
    {"c", X86_CC_B},   {"nae", X86_CC_B}, {"nb", X86_CC_AE}, {"nc", X86_CC_AE}, {"z", X86_CC_E},
    {"nz", X86_CC_NE}, {"na", X86_CC_BE}, {"nbe", X86_CC_A}, {"pe", X86_CC_P},  {"po", X86_CC_NP},
    {"nge", X86_CC_L}, {"nl", X86_CC_GE}, {"ng", X86_CC_LE}, {"nle", X86_CC_G}};

static const X86PrefixName prefix_synonyms[] = {
    {"repe", X86_PREFIX_REP},   {"repz", X86_PREFIX_REP},       {"repne", X86_PREFIX_REPNE},
    {"bnd", X86_PREFIX_REPNE},  {"xacquire", X86_PREFIX_REPNE}, {"xrelease", X86_PREFIX_REP},
    {"rex.w", X86_PREFIX_REX64}};

static Text without(Text text, size_t front, size_t back) {
  return (Text){text.bytes + front, text.length - front - back};
}

static unsigned find_in_table(Text name) {
  return asm_find_mnemonic(name, x86_names, X86_MNEMONIC_COUNT, sizeof *x86_names);
}

static unsigned find_conditional(Text name, const char *family, X86Mnemonic first) {
  if (!text_starts_with(name, family)) return NO_MNEMONIC;
  for (size_t i = 0; i < COUNT_OF(condition_synonyms); i++) {
    if (text_is(without(name, strlen(family), 0), condition_synonyms[i].name))
      return first + condition_synonyms[i].condition;
  }
  return NO_MNEMONIC;
}

static unsigned find_mnemonic(Text name) {
  unsigned found = find_in_table(name);
  for (size_t i = 0; found == NO_MNEMONIC && i < COUNT_OF(synonyms); i++) {
    if (text_is(name, synonyms[i].name)) found = synonyms[i].mnemonic;
  }
  if (found == NO_MNEMONIC) found = find_conditional(name, "j", X86_JO);
  if (found == NO_MNEMONIC) found = find_conditional(name, "set", X86_SETO);
  return found == NO_MNEMONIC ? find_conditional(name, "cmov", X86_CMOVO) : found;
}

// A reading counts only if some row suits it.
static void add_reading(X86Name *name, X86Reading reading) {
  if (reading.mnemonic == NO_MNEMONIC) return;
  for (const X86Row *row = x86_first_row(reading.mnemonic); row < x86_end_row(reading.mnemonic);
       row++) {
    if (!x86_row_suits(row, reading)) continue;
    REQUIRE(name->count < X86_MOST_READINGS);
    name->readings[name->count++] = reading;
    return;
  }
}

static X86Suffix suffix_of(char letter) {
  const char *found = strchr(X86_SUFFIX_LETTERS, letter);
  return found ? (X86Suffix)(found - X86_SUFFIX_LETTERS) : X86_SUFFIX_NONE;
}

// movzbl, movzb and movzxb give the source's size, and perhaps then the destination's.
static bool add_extension(X86Name *name, Text text) {
  if (!text_starts_with(text, "movz") && !text_starts_with(text, "movs")) return false;
  Text sizes = without(text, strlen("movz"), 0);
  if (text_starts_with(sizes, "x")) sizes = without(sizes, 1, 0);
  if (!sizes.length || sizes.length > 2) return false;
  X86Suffix source = suffix_of(sizes.bytes[0]);
  X86Suffix destination = sizes.length == 2 ? suffix_of(sizes.bytes[1]) : X86_SUFFIX_NONE;
  if (!source || source > X86_SUFFIX_L || (sizes.length == 2 && !destination)) return false;
  add_reading(name, (X86Reading){.mnemonic = text.bytes[3] == 'z' ? X86_MOVZX : X86_MOVSX,
                                 .suffix = destination,
                                 .source_size = 1 << (source - X86_SUFFIX_B)});
  return true;
}

static void add_suffixed(X86Name *name, Text text) {
  bool is_long_long =
      text_starts_with(text, "fi") && text_ends_with(text, "ll") && !text_is(text, "fimull");
  X86Suffix suffix = is_long_long ? X86_SUFFIX_Q : suffix_of(text.bytes[text.length - 1]);
  if (!suffix) return;
  uint16_t mnemonic = (uint16_t)find_mnemonic(without(text, 0, is_long_long ? 2 : 1));
  add_reading(name, (X86Reading){.mnemonic = mnemonic, .suffix = suffix});
}

// Returns -1 if there is no such predicate. Those that the table names with no "_" have one too.
static int find_predicate(Text text, unsigned count) {
  static const char flavours[][3] = {"oq", "os", "os", "q",  "uq", "us", "us", "q",
                                     "",   "us", "us", "oq", "",   "os", "os", "uq"};
  for (unsigned i = 0; i < count; i++) {
    if (!text_starts_with(text, x86_predicates[i])) continue;
    Text rest = without(text, strlen(x86_predicates[i]), 0);
    if (!rest.length) return (int)i;
    if (i < COUNT_OF(flavours) && flavours[i][0] && rest.bytes[0] == '_' &&
        text_is(without(rest, 1, 0), flavours[i]))
      return (int)i;
  }
  return -1;
}

// cmpltsd and pclmullqhqdq have their last operand in the middle of the name.
static void add_with_immediate(X86Name *name, Text text) {
  static const char halves[][8] = {"lqlqdq", "hqlqdq", "lqhqdq", "hqhqdq"};
  bool is_vex = text_starts_with(text, "v");
  Text legacy = without(text, is_vex, 0);
  X86Reading reading = {.mnemonic = NO_MNEMONIC};
  if (text_starts_with(legacy, "cmp") && legacy.length > strlen("cmpps")) {
    const char *type = legacy.bytes + legacy.length - 2;
    unsigned mnemonic = find_in_table((Text){(char[]){'c', 'm', 'p', type[0], type[1]}, 5});
    int predicate = find_predicate(without(legacy, strlen("cmp"), 2),
                                   is_vex ? X86_VEX_PREDICATE_COUNT : X86_SSE_PREDICATE_COUNT);
    if (predicate >= 0 && x86_is_floating_comparison(mnemonic))
      reading = (X86Reading){.mnemonic = mnemonic + is_vex, .immediate = 1 + predicate};
  }
  for (unsigned i = 0; text_starts_with(legacy, "pclmul") && i < COUNT_OF(halves); i++) {
    if (text_is(without(legacy, strlen("pclmul"), 0), halves[i]))
      reading =
          (X86Reading){.mnemonic = X86_PCLMULQDQ + is_vex, .immediate = 1 + (i & 1) + (i & 2) * 8};
  }
  add_reading(name, reading);
}

static void add_string_family(X86Name *name, Text text) {
  for (unsigned mnemonic = X86_MOVSB; mnemonic <= X86_OUTSB; mnemonic++) {
    Text member = text_of(x86_names[mnemonic]);
    if (text_ends_with(member, "B") && obj_same_word(without(member, 0, 1), text))
      add_reading(name, (X86Reading){.mnemonic = mnemonic, .is_unsized = true});
  }
}

static uint16_t find_prefix(Text text) {
  for (size_t i = 0; i < X86_PREFIX_NAME_COUNT; i++) {
    if (text_is(text, x86_prefix_names[i].name)) return x86_prefix_names[i].bit;
  }
  for (size_t i = 0; i < COUNT_OF(prefix_synonyms); i++) {
    if (text_is(text, prefix_synonyms[i].name)) return prefix_synonyms[i].bit;
  }
  X86Register reg = x86_find_register(text);
  return reg.number >= X86_ES && reg.number <= X86_GS ? reg.number - X86_ES + 1 : 0;
}

const void *x86_find_name(Assembler *as, Text text) {
  X86Name name = {.prefix = find_prefix(text)};
  if (!name.prefix) {
    if (!add_extension(&name, text)) add_suffixed(&name, text);
    add_reading(&name, (X86Reading){.mnemonic = find_mnemonic(text)});
    for (size_t i = 0; i < X86_OWN_NAME_COUNT; i++) {
      if (text_is(text, x86_own_names[i].name))
        add_reading(&name, (X86Reading){.mnemonic = x86_own_names[i].mnemonic});
    }
    if (!name.count) add_with_immediate(&name, text);
    if (!name.count) add_string_family(&name, text);
  }
  return name.prefix || name.count ? arena_copy(&as->arena, &name, sizeof name) : NULL;
}

// In AT&T syntax, each name is offered with the suffix that the misspelt one has too.
void x86_offer_names(Assembler *as, Suggestion *suggestion) {
  char last = suggestion->wanted.bytes[suggestion->wanted.length - 1];
  for (unsigned mnemonic = 0; mnemonic < X86_MNEMONIC_COUNT; mnemonic++) {
    size_t length = strlen(x86_names[mnemonic]);
    char *name = asm_spell_mnemonic(as, x86_names[mnemonic]);
    name[length] = last;
    X86Name suffixed = {0};
    add_reading(&suffixed, (X86Reading){.mnemonic = mnemonic, .suffix = suffix_of(last)});
    if (as->syntax == SYNTAX_ATT && suffix_of(last) && suffixed.count)
      suggestion_offer(suggestion, (Text){name, length + 1});
    suggestion_offer(suggestion, (Text){name, length});
  }
}
