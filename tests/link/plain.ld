/* The shortest kind of script, whose output Linux can run. */
SECTIONS {
  . = 0x10000;
  .text : { *(.text*) *(.vectors) }
  .rodata : { *(.rodata) *(.unwanted) }
  . = 0x8000000;
  .data : { *(.data) wanted = .; }
  .bss : { *(.bss) *(COMMON) }
  /DISCARD/ : { *(.note*) }
}
