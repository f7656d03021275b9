// Joins the files of web/ and a run's facts into one document.
//
// The assembler copies those files into the program, so building it takes no other tool.
#include <zlib.h>

#include "page/encoder.h"
#include "page/page.h"

enum { LARGEST_PLAIN_FACTS = 1 << 20, COMPRESSION_LEVEL = 4 };

#define EMBEDDED(name, contents)                                                                   \
  __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" contents       \
          ".byte 0\n.popsection");                                                                 \
  extern const char name[]
#define WEB(file) ".incbin \"src/page/web/" file "\"\n"

EMBEDDED(page_skeleton, WEB("page.html"));
EMBEDDED(page_style, WEB("page.css") WEB("code.css") WEB("memory.css"));
EMBEDDED(page_loader, WEB("loader.js"));

// clang-format off
EMBEDDED(page_script,
         WEB("facts.js") WEB("history.js") WEB("objects.js") WEB("numbers.js") WEB("values.js")
         WEB("origins.js") WEB("members.js") WEB("hazards.js") WEB("dom.js") WEB("glossary_x86.js")
         WEB("glossary_aarch64.js") WEB("glossary.js") WEB("listings.js") WEB("stages.js")
         WEB("compare.js") WEB("boxes.js") WEB("registers.js") WEB("memory.js") WEB("shapes.js")
         WEB("arrows.js")
         WEB("pictures.js") WEB("timeline.js") WEB("story.js") WEB("quiz.js") WEB("controls.js")
         WEB("main.js"));
// clang-format on

// Drops the indentation. With no "<" left, no text of the user's can end the script element.
static void append_plainly(Buffer *out, Text facts) {
  bool is_indentation = false;
  for (size_t i = 0; i < facts.length; i++) {
    char byte = facts.bytes[i];
    is_indentation = byte == '\n' || (is_indentation && byte == ' ');
    if (byte == '<') {
      buffer_string(out, "\\u003c");
    } else if (!is_indentation) {
      buffer_byte(out, byte);
    }
  }
}

static void append_facts(Buffer *out, Text facts) {
  size_t start = out->length;
  append_plainly(out, facts);
  uLong size = out->length - start;
  if (size <= LARGEST_PLAIN_FACTS) return;
  uLongf packed_size = compressBound(size);
  Bytef *packed = heap_alloc(packed_size);
  if (compress2(packed, &packed_size, (const Bytef *)out->bytes + start, size, COMPRESSION_LEVEL))
    out_of_memory();
  out->length = start;
  append_base64(out, (Text){(const char *)packed, packed_size});
  heap_free(packed);
}

// Copies the skeleton up to a mark, and returns what follows that.
static const char *copy_until(Buffer *out, const char *skeleton, const char *mark) {
  const char *end = strstr(skeleton, mark);
  REQUIRE(end);
  buffer_append(out, skeleton, (size_t)(end - skeleton));
  return end + strlen(mark);
}

void page_assemble(Text facts, Buffer *out) {
  const char *rest = copy_until(out, page_skeleton, "/* STYLE */");
  buffer_string(out, page_style);
  rest = copy_until(out, rest, "\"FACTS\"");
  append_facts(out, facts);
  rest = copy_until(out, rest, "/* LOADER */");
  buffer_string(out, page_loader);
  rest = copy_until(out, rest, "/* SCRIPT */");
  buffer_string(out, page_script);
  buffer_string(out, rest);
}
