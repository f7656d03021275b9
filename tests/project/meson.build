project('shape', 'c', default_options: ['warning_level=3', 'werror=true'])
cc = meson.get_compiler('c')
assert(cc.get_id() == 'gcc')
assert(not cc.has_argument('-fsanitize=thread'))
assert(cc.has_function('strdup') and not cc.has_function('no_such_function'))

shape = shared_library('shape', 'shape.c', soversion: 1,
  dependencies: [cc.find_library('m'), dependency('threads')],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'shape.map')
executable('main', 'main.c', link_with: shape,
  c_args: '-DSIZEOF_LONG=@0@'.format(cc.sizeof('long')))
