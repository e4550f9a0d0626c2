#!/bin/sh
# Usage: embed.sh DIRECTORY OUTPUT.c
# Writes the page's files as the table that src/assets/assets.h declares.
set -eu
directory=$1
output=$2

# A directory counts as newer when a file has left it.
if [ -f "$output" ] && [ -z "$(find "$directory" -newer "$output" ! -name 'assets.*')" ]; then
    exit 0
fi

list_files() {
    (cd "$directory" && find . -type f ! -name '.*' \
        \( -name '*.html' -o -name '*.css' -o -name '*.js' -o -name '*.svg' \)) | LC_ALL=C sort
}

{
    echo '/* Written by web/embed.sh. */'
    echo '#include "assets/assets.h"'
    echo 'const struct asset assets[] = {'
    list_files | while read -r file; do
        echo "{\"${file#./}\", (const char *)(const unsigned char[]){"
        od -An -v -tu1 "$directory/$file" | sed 's/[0-9][0-9]*/&,/g'
        echo '0}},'
    done
    echo '{0}};'
} >"$output.tmp"
mv "$output.tmp" "$output"
