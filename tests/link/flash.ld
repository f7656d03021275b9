/* Code in flash, with data that start-up code copies to RAM. */
ENTRY(_start)
MEMORY {
  FLASH (rx) : ORIGIN = 0x8000000, LENGTH = 64K
  RAM (rw!x) : org = 0x20000000, len = 8K
}
REGION_ALIAS("ROM", FLASH);
stack_size = DEFINED(stack_size) ? stack_size : 0x400;
stack_top = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
  .vectors : { KEEP(*(.vectors)) . = ALIGN(64); } > ROM = 0xff
  .text : { *(.text) *(SORT(.text.*)) . = ALIGN(4); text_end = .; } > FLASH = 0xcccccccc
  .rodata : { *(.rodata*) BYTE(1) SHORT(2) LONG(SIZEOF(.bss)) QUAD(data_load) } > FLASH
  .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } > RAM AT> FLASH
  data_load = LOADADDR(.data);
  .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
  .stack (NOLOAD) : { . = ALIGN(16); . += stack_size; stack_end = .; } > RAM
  PROVIDE(wanted = bss_end - bss_start);
  PROVIDE(unwanted = 1);
  PROVIDE(counter = 2);
  /DISCARD/ : { *(.unwanted) *(.note*) *(.comment) }
}
ASSERT(stack_end <= stack_top, "no room for the stack")
