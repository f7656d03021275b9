lib_LTLIBRARIES = libshape.la
libshape_la_SOURCES = shape.c
libshape_la_LDFLAGS = -version-info 1 -export-symbols-regex '^shape_'
bin_PROGRAMS = main
main_LDADD = libshape.la
