// libFuzzer's way into Vitro's programs, which run here through their own main functions.
//
// tools/fuzz-readers sets VITRO_FUZZ_COMMANDS to some command lines, one a line. An input's size
// picks one, so that a finding can be run again. Three words stand for the input:
//
//   FILE.EXTENSION  a file that holds it
//   RECORDING       the same, with its size and checksum made right, to get past the header
//   EXPRESSIONS     a `print` command for each of its lines
#include <stdlib.h>

#include "base/file.h"
#include "base/vector.h"

typedef int Main(int argc, char **argv);
Main vitro_main, vitro_as_main, vitro_cc_main, vitro_ld_main, vitro_objdump_main;
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
  const char *name;
  Main *main;
} programs[] = {{"vitro", vitro_main},
                {"vitro-as", vitro_as_main},
                {"vitro-cc", vitro_cc_main},
                {"vitro-ld", vitro_ld_main},
                {"vitro-objdump", vitro_objdump_main}};

// As docs/recording.md lays the header out.
enum { SIZE_OFFSET = 16, CHECKSUM_OFFSET = 24, HEADER_SIZE = 32 };

typedef VECTOR(char *) Words;

static Words split(Arena *arena, Text text, const char *separators) {
  Words words = {0};
  char *rest = arena_string(arena, text.bytes, text.length);
  for (char *word; (word = strsep(&rest, separators));) VECTOR_PUSH_IN(arena, &words, word);
  return words;
}

static Text sealed(Arena *arena, Text input) {
  if (input.length < HEADER_SIZE) return input;
  char *bytes = arena_copy(arena, input.bytes, input.length);
  Text body = {bytes + HEADER_SIZE, input.length - HEADER_SIZE};
  store64(bytes + SIZE_OFFSET, body.length);
  store64(bytes + CHECKSUM_OFFSET, text_checksum(0, body));
  return (Text){bytes, input.length};
}

static void add_word(Arena *arena, Words *words, char *word, Text input) {
  if (strcmp(word, "EXPRESSIONS") == 0) {
    Words lines = split(arena, input, "\n");
    for (uint32_t i = 0; i < lines.count; i++) {
      VECTOR_PUSH_IN(arena, words, "-ex");
      VECTOR_PUSH_IN(arena, words, arena_format(arena, "print %s", lines.items[i]));
    }
    return;
  }
  bool is_recording = strcmp(word, "RECORDING") == 0;
  if (is_recording) input = sealed(arena, input);
  const char *name = is_recording ? word : strstr(word, "FILE.");
  if (name) REQUIRE(file_write(name, &input, 1, false));
  VECTOR_PUSH_IN(arena, words, word);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Arena arena = {0};
  const char *setting = getenv("VITRO_FUZZ_COMMANDS");
  REQUIRE(setting);
  Words commands = split(&arena, text_of(setting), "\n");
  Words pattern = split(&arena, text_of(commands.items[size % commands.count]), " ");
  Words words = {0};
  for (uint32_t i = 0; i < pattern.count; i++)
    add_word(&arena, &words, pattern.items[i], (Text){(const char *)bytes, size});
  VECTOR_PUSH_IN(&arena, &words, NULL);
  for (size_t i = 0; i < COUNT_OF(programs); i++) {
    if (strcmp(programs[i].name, words.items[0]) == 0)
      programs[i].main((int)words.count - 1, words.items);
  }
  arena_free(&arena);
  return 0;
}
