# shellcheck shell=bash disable=SC2154 # scripts/get sets the variables.
# the newest glslang, from Debian's unstable suite
from_unstable patchelf glslang-tools
relink "$folder/usr/bin/glslang"
mkdir "$folder/bin"
ln -s ../usr/bin/glslang "$folder/bin"
