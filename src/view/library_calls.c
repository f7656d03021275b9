// Reads a call of the C library from the registers, by a table of the functions that people use.
#include "view/library_calls.h"

#include <inttypes.h>
#include <stdlib.h>

#include "view/words.h"

// A signature is a letter for the result and one for each parameter:
//   v  nothing    i  int      l  long     c  character   d  double   p  pointer   s  string
//   q  long long
//   F  a format as for printf, with its arguments        S  the same for scanf
static const struct {
  const char *signature;
  const char *names;
} functions[] = {
    {"iF", "printf"},
    {"ipF", "fprintf sprintf"},
    {"iplF", "snprintf"},
    {"iS", "scanf"},
    {"ipS", "fscanf"},
    {"isS", "sscanf"},
    {"is", "puts atoi remove unlink system"},
    {"ic", "putchar isalpha isdigit isspace isupper islower isalnum ispunct isprint"},
    {"cc", "toupper tolower"},
    {"c", "getchar"},
    {"cp", "getc fgetc"},
    {"icp", "putc fputc ungetc"},
    {"isp", "fputs"},
    {"spip", "fgets"},
    {"pss", "fopen"},
    {"ip", "fclose fflush feof ferror fileno setjmp _setjmp"},
    {"lpllp", "fread fwrite"},
    {"ipli", "fseek"},
    {"lp", "ftell time"},
    {"pl", "malloc"},
    {"pll", "calloc aligned_alloc"},
    {"ppl", "realloc"},
    {"vp", "free rewind"},
    {"ls", "strlen atol"},
    {"qs", "atoll"},
    {"iss", "strcmp strcasecmp rename"},
    {"issl", "strncmp strncasecmp"},
    {"sps", "strcpy"},
    {"sss", "strcat strstr strtok strpbrk"},
    {"ppsl", "strncpy"},
    {"sssl", "strncat"},
    {"ssc", "strchr strrchr"},
    {"lss", "strspn strcspn"},
    {"ss", "strdup getenv"},
    {"si", "strerror"},
    {"vs", "perror"},
    {"lspi", "strtol"},
    {"qspi", "strtoll"},
    {"dsp", "strtod"},
    {"ds", "atof"},
    {"pppl", "memcpy memmove"},
    {"ppil", "memset"},
    {"ppcl", "memchr"},
    {"ippl", "memcmp"},
    {"vpllp", "qsort"},
    {"pppllp", "bsearch"},
    {"i", "rand getpid"},
    {"l", "clock random"},
    {"vi", "srand exit _exit"},
    {"v", "abort __stack_chk_fail"},
    {"p", "__errno_location"},
    {"vssis", "__assert_fail"},
    {"vpi", "longjmp"},
    {"ii", "abs close sleep usleep raise"},
    {"ll", "labs"},
    {"isi", "open"},
    {"lipl", "read write"},
    {"dd", "sqrt cbrt sin cos tan asin acos atan exp log log2 log10 floor ceil round trunc fabs"},
    {"ddd", "pow fmod atan2 hypot fmin fmax"},
};

static const char *signature_of(const char *name) {
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    if (text_is_among(text_of(name), functions[i].names)) return functions[i].signature;
  return NULL;
}

const char *plain_library_name(const char *symbol) {
  return text_starts_with(text_of(symbol), "__isoc99_") ||
                 text_starts_with(text_of(symbol), "__isoc23_")
             ? symbol + strlen("__isoc99_")
             : symbol;
}

const char *callee_name(Run *run, const Cursor *cursor, Arena *arena) {
  const char *name =
      plain_library_name(story_place_text(run, cursor_time(cursor), cursor_pc(cursor), arena));
  return arena_string(arena, name, name_stem(name).length);
}

enum { LONGEST_FORMAT = 1000, LONGEST_SHOWN = 40 };

// Returns false if it cannot be read. A long one is cut.
static bool read_string(const Cursor *cursor, uint64_t address, char *bytes, size_t size) {
  size_t read = cursor_read(cursor, address, bytes, size - 1);
  bytes[read] = '\0';
  return read == size - 1 || strlen(bytes) < read;
}

static const char *double_text(uint64_t bits, Arena *arena) {
  double number;
  memcpy(&number, &bits, sizeof number);
  const char *text = arena_format(arena, "%.15g", number);
  return strtod(text, NULL) == number ? text : arena_format(arena, "%.17g", number);
}

static const char *text_as(Storyteller *teller, Cursor *cursor, char letter, uint64_t bits,
                           Arena *arena) {
  char string[LONGEST_SHOWN + 2];
  int number = (int)bits;
  if (letter == 'd') return double_text(bits, arena);
  unsigned long_bits = recording_cpu(cursor_recording(cursor))->address_size * 8;
  if (letter == 'l') return arena_format(arena, "%" PRId64, sign_extend(bits, long_bits));
  if (letter == 'q') return arena_format(arena, "%" PRId64, (int64_t)bits);
  if (letter == 'u') return decimal_text(arena, (uint32_t)bits);
  if (letter == 'U' || letter == 'Q') return decimal_text(arena, bits);
  if (letter == 'c' && number == '\n') return "'\\n'";
  if (letter == 'c' && number >= ' ' && number <= '~') return arena_format(arena, "'%c'", number);
  if (letter == 'c' || letter == 'i') return arena_format(arena, "%d", number);
  if (letter == 'p' || !read_string(cursor, bits, string, sizeof string))
    return story_pointer_text(teller, cursor, bits, arena);
  return quoted_briefly(text_of(string), LONGEST_SHOWN, arena);
}

typedef struct {
  Storyteller *teller;
  Cursor *cursor;
  Arena *arena;
  const Cpu *cpu;
  int integers_taken;
  int floats_taken;
  uint64_t stack;
  const char *text;
} Arguments;

static uint64_t take(Arguments *arguments, char letter) {
  const Cpu *cpu = arguments->cpu;
  uint64_t bits = 0;
  if (letter == 'd' && arguments->floats_taken < cpu->floating_argument_count) {
    bits = cursor_register(arguments->cursor,
                           cpu->first_floating_argument + arguments->floats_taken++);
  } else if (letter != 'd' && arguments->integers_taken < cpu->integer_argument_count) {
    bits = cursor_register(arguments->cursor, cpu->integer_arguments[arguments->integers_taken++]);
  } else {
    size_t size = strchr("dqQ", letter) ? sizeof bits : cpu->address_size;
    cursor_read(arguments->cursor, arguments->stack, &bits, size);
    arguments->stack += size;
  }
  const char *text = text_as(arguments->teller, arguments->cursor, letter, bits, arguments->arena);
  arguments->text = joined(arguments->arena, arguments->text, ", ", text);
  return bits;
}

// Takes what one of printf's conversions consumes. Returns false if that is not understood.
static bool take_printed(Arguments *arguments, Text modifiers, char conversion) {
  int longs = 0;
  for (size_t i = 0; i < modifiers.length; i++) {
    if (strchr("L$", modifiers.bytes[i])) return false;
    if (modifiers.bytes[i] == '*') take(arguments, 'i');
    if (strchr("ljzt", modifiers.bytes[i])) longs = longs || modifiers.bytes[i] == 'j' ? 2 : 1;
  }
  static const struct {
    const char *conversions, *letters; // for the plain one, the long one and the long long one
  } kinds[] = {{"di", "ilq"}, {"ouxX", "uUQ"}, {"aAeEfFgG", "ddd"},
               {"c", "cii"},  {"s", "spp"},    {"pn", "ppp"}};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (!strchr(kinds[i].conversions, conversion)) continue;
    take(arguments, kinds[i].letters[longs]);
    return true;
  }
  return conversion == 'm';
}

// Of scanf's "[^%]", where a ']' that comes first is a member.
static const char *end_of_set(const char *open) {
  const char *first = open + 1 + (open[1] == '^');
  const char *close = *first ? strchr(first + 1, ']') : NULL;
  return close ? close : open;
}

static void take_formatted(Arguments *arguments, bool is_scanned) {
  char format[LONGEST_FORMAT];
  if (!read_string(arguments->cursor, take(arguments, 's'), format, sizeof format)) return;
  bool is_understood = strlen(format) < sizeof format - 1;
  for (const char *at = format; is_understood && (at = strchr(at, '%')); at++) {
    Text modifiers = {at + 1, strspn(at + 1, "0123456789$*.+- #'hljztL")};
    at = modifiers.bytes + modifiers.length;
    if (!*at) break;
    if (is_scanned && *at == '[') at = end_of_set(at);
    if (*at == '%' || (is_scanned && *modifiers.bytes == '*')) continue;
    if (is_scanned) take(arguments, 'p');
    is_understood = is_scanned || take_printed(arguments, modifiers, *at);
  }
  if (!is_understood) arguments->text = joined(arguments->arena, arguments->text, ", ", "...");
}

const char *library_arguments(Storyteller *teller, Cursor *cursor, const char *name, Arena *arena) {
  const char *signature = signature_of(name);
  if (!signature) return "...";
  const Cpu *cpu = recording_cpu(cursor_recording(cursor));
  Arguments arguments = {teller, cursor, arena, cpu,
                         .stack = cursor_sp(cursor) + cpu->pushed_by_call};
  for (const char *letter = signature + 1; *letter; letter++) {
    if (*letter == 'F' || *letter == 'S') {
      take_formatted(&arguments, *letter == 'S');
    } else {
      take(&arguments, *letter);
    }
  }
  return arguments.text ? arguments.text : "";
}

const char *library_result(Storyteller *teller, Cursor *cursor, const char *name, Arena *arena) {
  const char *signature = signature_of(name);
  if (!signature || *signature == 'v') return NULL;
  const Cpu *cpu = recording_cpu(cursor_recording(cursor));
  uint64_t bits = cursor_register(cursor, *signature == 'd' ? cpu->floating_result : cpu->result);
  const RegisterInfo *floating = &cpu->registers[cpu->floating_result];
  if (*signature == 'd' && floating->kind == REGISTER_X87)
    bits = real_convert(REAL_BINARY64,
                        real_decode(REAL_X87, cursor_registers(cursor)->bytes + floating->offset),
                        NULL)
               .low;
  if (*signature == 'q' && cpu->address_size < sizeof bits)
    bits |= cursor_register(cursor, cpu_register_named(cpu, TEXT("edx"))) << 32;
  return text_as(teller, cursor, *signature, bits, arena);
}
