dnl FIND_BFD sets have_bfd and BFD_LIBS. libbfd has no file for pkg-config. A shared libbfd brings
dnl along what it needs, but Fedora's and Homebrew's are static, and then the program must name those
dnl libraries itself. Which ones they are depends on the version and on how it was built, so this
dnl tries the library alone, and then with each of the possible ones that is installed.

AC_DEFUN([TRY_BFD], [
  LIBS="$BFD_LDFLAGS $1 $libs_before_bfd"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <bfd.h>]],
    [[bfd_init(); return !bfd_openr("", 0) || !bfd_demangle(0, "", 0);]])],
    [have_bfd=yes BFD_LIBS="$1"])])

AC_DEFUN([FIND_BFD], [
  AC_MSG_CHECKING([how to link libbfd])
  libs_before_bfd=$LIBS
  cppflags_before_bfd=$CPPFLAGS
  CPPFLAGS="$BFD_CFLAGS $CPPFLAGS"
  AS_IF([test -n "$BFD_LIBS"], [TRY_BFD([$BFD_LIBS])], [
    bfd_needs=
    for bfd_need in -lsframe -liberty -lintl -ldl; do
      LIBS="$BFD_LDFLAGS $bfd_need $libs_before_bfd"
      AC_LINK_IFELSE([AC_LANG_PROGRAM], [bfd_needs="$bfd_needs $bfd_need"])
    done
    bfd_needs="$bfd_needs $ZLIB_LIBS $ZSTD_LIBS"
    for bfd_choice in -lbfd-multiarch -lbfd "-lbfd$bfd_needs"; do
      TRY_BFD([$bfd_choice])
      test $have_bfd = no || break
    done])
  AS_IF([test $have_bfd = yes], [AC_MSG_RESULT([$BFD_LIBS])], [
    AC_MSG_RESULT([not found])
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <bfd.h>]])],
      [AC_MSG_WARN([bfd.h is there, but libbfd does not link. A static libbfd needs libiberty.])])])
  LIBS=$libs_before_bfd
  CPPFLAGS=$cppflags_before_bfd])
