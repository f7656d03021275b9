/* A kernel that runs in the top of memory and is loaded at 1 MB. */
OUTPUT_FORMAT("elf64-x86-64")
OUTPUT_ARCH(i386:x86-64)
PHDRS {
  code PT_LOAD FLAGS(5);
  data PT_LOAD;
}
base = 0xffffffff80000000;
SECTIONS {
  . = base + 1M;
  .text : AT(ADDR(.text) - base) { *(.vectors) *(.text .text.*) } :code
  .rodata ALIGN(4K) : AT(ADDR(.rodata) - base) { *(.rodata .unwanted) }
  . = ALIGN(CONSTANT(MAXPAGESIZE));
  .data : { *(.data) offset_in_data = 4; . = 0x100; after_gap = ABSOLUTE(.); } :data
  .bss : SUBALIGN(64) { *(COMMON) *(.bss) }
  wanted = MAX(SIZEOF(.text), 3) * 2 + (1 << 4 | 7 % 4) - (5 > 4 && !0 ? 1 : 9);
  /DISCARD/ : { *(.note*) }
}
