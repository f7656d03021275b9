// The ELF header, the program headers and the section table, as bytes.
#include "link/context.h"

void number_sections(Link *link) {
  InputSection *names = &link->own[OWN_SHSTRTAB];
  Buffer *text = &link->workers[0].scratch;
  text->length = 0;
  buffer_byte(text, '\0');
  link->section_count = 1;
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    OutputSection *output = link->outputs.items[i];
    output->index = output->is_omitted ? MAX(link->section_count - 1, 1) : link->section_count++;
    if (output->is_omitted) continue;
    output->name_offset = (uint32_t)text->length;
    buffer_append(text, output->name, strlen(output->name) + 1);
  }
  set_contents(names, arena_copy(link->arena, text->bytes, text->length), text->length);
  names->output->size = names->offset + names->size;
  if (link->section_count >= SHN_LORESERVE && !link->is_relocatable) {
    link_error(link, "the output would have %u sections, and the limit is %d", link->section_count,
               SHN_LORESERVE - 1);
  }
}

// Indirect functions, unique symbols and retained sections mean what they do only under this mark.
static bool uses_gnu_extensions(const Link *link) {
  for (uint32_t i = 0; i < link->objects.count; i++) {
    if (link->objects.items[i]->uses_gnu_extensions) return true;
  }
  return false;
}

static void count_sections(const Link *link, Elf64_Ehdr *file, Elf64_Shdr *first) {
  elf_count_sections(file, first, link->section_count, link->own[OWN_SHSTRTAB].output->index);
}

void write_file_header(Worker *worker, const InputSection *section, uint8_t *out) {
  const Link *link = worker->link;
  uint32_t segment_count = link->segments.count;
  uint16_t type = link->is_relocatable ? ET_REL : link->is_position_independent ? ET_DYN : ET_EXEC;
  Elf64_Ehdr header = elf_new_header(link->machine->is_narrow, type, machine_number(link),
                                     uses_gnu_extensions(link));
  header.e_entry = link->entry_address;
  header.e_shoff = link->section_table_offset;
  count_sections(link, &header, &(Elf64_Shdr){0});
  if (segment_count) {
    header.e_phoff = header.e_ehsize;
    header.e_phentsize = (uint16_t)size_of(link, ELF_SEGMENT);
    header.e_phnum = (uint16_t)segment_count;
  }
  memset(out, 0, section->size);
  out = put_record(link, ELF_FILE_HEADER, out, &header);
  for (uint32_t i = 0; i < segment_count; i++)
    out = put_record(link, ELF_SEGMENT, out, &link->segments.items[i]);
}

void write_section_table(Worker *worker, const InputSection *section, uint8_t *out) {
  (void)section;
  const Link *link = worker->link;
  Elf64_Shdr first = {0};
  count_sections(link, &(Elf64_Ehdr){0}, &first);
  out = put_record(link, ELF_SECTION, out, &first);
  for (uint32_t i = 0; i < link->outputs.count; i++) {
    const OutputSection *output = link->outputs.items[i];
    if (output->is_omitted) continue;
    Elf64_Shdr header = {.sh_name = output->name_offset,
                         .sh_type = output->type,
                         .sh_flags = output->flags,
                         .sh_addr = output->address,
                         .sh_offset = output->file_offset,
                         .sh_size = output->size,
                         .sh_link = output->linked ? output->linked->index : 0,
                         .sh_info = output->described ? output->described->index : output->info,
                         .sh_addralign = output->alignment,
                         .sh_entsize = output->entry_size};
    out = put_record(link, ELF_SECTION, out, &header);
  }
}
