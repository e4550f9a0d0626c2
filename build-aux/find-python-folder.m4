dnl FIND_PYTHON_FOLDER sets pythondir to a folder under the prefix that Python really searches, if there
dnl is one. Automake's choice is always PREFIX/lib/pythonX.Y/site-packages, whereas Debian's Python
dnl searches /usr/local/lib/pythonX.Y/dist-packages. The first Python on the PATH may be that of a
dnl virtual environment, so the system's is asked too, unless the user has named one.

AC_DEFUN([FIND_PYTHON_FOLDER], [
  AC_MSG_CHECKING([for a folder under the prefix that Python searches])
  AS_IF([test "$prefix" = NONE], [python_root=$ac_default_prefix], [python_root=$prefix])
  AS_IF([test -n "$ac_cv_env_PYTHON_set"], [system_python=], [system_python=/usr/bin/python3])
  python_folder=
  for candidate in "$PYTHON" $system_python; do
    python_folder=$($candidate -c '
import os, site, sys
root = os.path.join(sys.argv.pop(), "")
for folder in site.getsitepackages() + list((site.getusersitepackages(),)):
    if folder.startswith(root + "lib"):
        print(os.path.relpath(folder, root))
        break
' "$python_root" 2>&AS_MESSAGE_LOG_FD)
    test -z "$python_folder" || break
  done
  AS_IF([test -n "$python_folder"], [pythondir="\${prefix}/$python_folder"])
  AC_MSG_RESULT([${python_folder:-none}])])
