# These come to light only once the sections are laid out.
start:	.skip	outside	# error 8: known only to the linker
	.skip	200, 0x90
	.org	start + 1	# error 7: cannot move backwards
	.uleb128 start	# error 11: known only to the linker
	.skip	start - 1f	# error 8: negative
1:
