# These come to light only once the sections are laid out.
start:	.skip	outside	# error at outside: known only to the linker
	.skip	200, 0x90
	.org	start + 1	# error at start: cannot move backwards
	.uleb128 start	# error at start: known only to the linker
	.skip	start - 1f	# error at start: negative
1:
