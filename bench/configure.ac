# The kinds of probe that a small Unix program's configure script makes.
AC_INIT([probes], [1])
AC_PROG_CC
AC_PROG_CPP
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_C_INLINE
AC_CHECK_HEADERS([dirent.h fcntl.h locale.h netdb.h poll.h pthread.h signal.h sys/mman.h
                  sys/socket.h sys/wait.h termios.h windows.h])
AC_CHECK_TYPES([ptrdiff_t, ssize_t, uintptr_t, long long])
AC_CHECK_MEMBERS([struct stat.st_mtim, struct stat.st_birthtime])
AC_CHECK_DECLS([environ, strndup])
AC_CHECK_SIZEOF([long])
AC_CHECK_SIZEOF([off_t])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_FUNCS([clock_gettime getline kqueue memmem mkstemp mmap pipe2 realpath setlocale strlcpy])
AC_OUTPUT
