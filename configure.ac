AC_PREREQ([2.69])
AC_INIT([profview], [1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

dnl MISSING(what, Debian's package, Homebrew's)
AC_DEFUN([MISSING], [AS_CASE([$host_os],
  [darwin*], [AC_MSG_ERROR([$1 was not found. With Homebrew: brew install $3, and see docs/install.md])],
  [AC_MSG_ERROR([$1 was not found. On Debian or Ubuntu: apt install $2])])])

AS_IF([test -z "$PKG_CONFIG"], [MISSING([pkg-config], [pkg-config], [pkgconf])])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.36], [],
  [MISSING([SQLite 3.36], [libsqlite3-dev], [sqlite])])
PKG_CHECK_MODULES([HTTPD], [libmicrohttpd >= 0.9.71], [],
  [MISSING([libmicrohttpd 0.9.71], [libmicrohttpd-dev], [libmicrohttpd])])
PKG_CHECK_MODULES([CURSES], [ncursesw >= 6.1], [],
  [MISSING([ncursesw 6.1], [libncurses-dev], [ncurses])])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [MISSING([zlib], [zlib1g-dev], [zlib])])
PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4], [], [MISSING([libzstd 1.4], [libzstd-dev], [zstd])])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [],
  [MISSING([Jansson 2.11], [libjansson-dev], [jansson])])
PKG_CHECK_MODULES([PCRE2], [libpcre2-8 >= 10.32], [],
  [MISSING([PCRE2 10.32], [libpcre2-dev], [pcre2])])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([fts_open], [fts], [],
  [AC_MSG_ERROR([fts_open was not found. With musl, install the musl-fts library])])

dnl What differs between systems. Only src/base/system.c acts on these findings.
AC_CHECK_FUNCS([malloc_trim process_vm_readv sched_getaffinity])
AC_CHECK_HEADERS([mach-o/dyld.h])
AC_CHECK_MEMBERS([struct stat.st_mtimespec])
AC_CHECK_DECLS([pipe2, F_FULLFSYNC, F_SETNOSIGPIPE, MREMAP_MAYMOVE, O_TMPFILE, POLLRDHUP,
  POSIX_SPAWN_CLOEXEC_DEFAULT, SOCK_CLOEXEC], [], [], [[
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>]])
AS_CASE([$host_os], [darwin*], [browser_opener=open], [browser_opener=xdg-open])
AC_DEFINE_UNQUOTED([BROWSER_OPENER], ["$browser_opener"], [The program that opens a web address.])

dnl Optional libraries: --with-NAME insists, --without-NAME refuses, and the default detects.
AC_ARG_WITH([bfd], [AS_HELP_STRING([--without-bfd], [do not read symbols from executables])],
  [], [with_bfd=detect])
AC_ARG_VAR([BFD_CFLAGS], [C compiler flags for libbfd])
AC_ARG_VAR([BFD_LIBS], [linker flags for libbfd and all that it needs, overriding the search])
AC_ARG_VAR([BFD_LDFLAGS], [linker flags that say where libbfd is])
have_bfd=no
AS_IF([test "$with_bfd" != no], [FIND_BFD])
AS_IF([test $have_bfd = yes], [AC_DEFINE([HAVE_BFD], [1], [Define if libbfd is used.])],
  [test "$with_bfd" = yes], [MISSING([libbfd], [binutils-dev], [binutils])],
  [BFD_CFLAGS= BFD_LDFLAGS= BFD_LIBS=])

AC_ARG_WITH([cairo], [AS_HELP_STRING([--without-cairo], [do not export SVG, PNG or PDF])],
  [], [with_cairo=detect])
have_cairo=no
AS_IF([test "$with_cairo" != no],
  [PKG_CHECK_MODULES([CAIRO], [cairo cairo-svg cairo-pdf], [have_cairo=yes], [:])])
AS_IF([test $have_cairo = yes], [AC_DEFINE([HAVE_CAIRO], [1], [Define if cairo is used.])],
  [test "$with_cairo" = yes], [MISSING([cairo], [libcairo2-dev], [cairo])])

dnl The layout itself is a plug-in, in a folder where the loader does not look.
AC_ARG_WITH([graphviz], [AS_HELP_STRING([--without-graphviz], [do not draw call graphs])],
  [], [with_graphviz=detect])
have_graphviz=no
AS_IF([test "$with_graphviz" != no],
  [PKG_CHECK_MODULES([GRAPHVIZ], [libgvc],
    [graphviz_plugins=$($PKG_CONFIG --variable=libdir libgvc)/graphviz
     AC_CHECK_LIB([gvplugin_dot_layout], [gvplugin_dot_layout_LTX_library], [have_graphviz=yes], [],
       [-L$graphviz_plugins $GRAPHVIZ_LIBS])
     GRAPHVIZ_LIBS="-L$graphviz_plugins -Wl,-rpath,$graphviz_plugins -lgvplugin_dot_layout $GRAPHVIZ_LIBS"],
    [:])])
AS_IF([test $have_graphviz = yes], [AC_DEFINE([HAVE_GRAPHVIZ], [1], [Define if Graphviz is used.])],
  [test "$with_graphviz" = yes], [MISSING([Graphviz], [libgraphviz-dev], [graphviz])])
AM_CONDITIONAL([HAVE_GRAPHVIZ], [test $have_graphviz = yes])

dnl The agent has a few instructions of x86-64, and finds code with glibc's _dl_find_object.
AC_ARG_WITH([recorder], [AS_HELP_STRING([--without-recorder], [do not record programs])],
  [], [with_recorder=detect])
have_recorder=no
AS_IF([test "$with_recorder" != no],
  [AS_CASE([$host], [x86_64-*-linux-gnu],
    [AC_CHECK_FUNC([_dl_find_object], [have_recorder=yes])])])
AS_IF([test $have_recorder = yes], [AC_DEFINE([HAVE_RECORDER], [1], [Define if programs can be recorded.])],
  [test "$with_recorder" = yes],
  [AC_MSG_ERROR([the recorder needs Linux on x86-64, with glibc 2.35 or later])])
AM_CONDITIONAL([HAVE_RECORDER], [test $have_recorder = yes])

dnl Only `make check` needs these, and it fails without them.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest])

AM_PATH_PYTHON([3.8], [], [:])
AS_IF([test "$PYTHON" != : && test -z "$with_python_prefix$with_python_sys_prefix"],
  [FIND_PYTHON_FOLDER])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != :])

dnl So that `profview demo` works from a build tree.
AC_CONFIG_LINKS([data/demo/leak.ctf:data/demo/leak.ctf
  data/demo/desk.profview.zst:data/demo/desk.profview.zst
  data/demo/shop-leak.spacetime.zst:data/demo/shop-leak.spacetime.zst
  data/demo/shop-leak.symbols:data/demo/shop-leak.symbols])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([symbols from executables (binutils-dev): $have_bfd])
AC_MSG_NOTICE([recording programs (glibc 2.35):         $have_recorder])
AC_MSG_NOTICE([SVG, PNG and PDF (libcairo2-dev):        $have_cairo])
AC_MSG_NOTICE([drawing call graphs (libgraphviz-dev):   $have_graphviz])
