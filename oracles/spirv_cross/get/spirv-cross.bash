# shellcheck shell=bash disable=SC2154 # scripts/get sets the variables.
# the newest SPIRV-Cross, from Debian's unstable suite
from_unstable patchelf spirv-cross
relink "$folder/usr/bin/spirv-cross"
mkdir "$folder/bin"
ln -s ../usr/bin/spirv-cross "$folder/bin"
# Debian's build does not print its version, which is the part of the package's between the plus and the dash.
zcat "$folder/usr/share/doc/spirv-cross/changelog.Debian.gz" | sed -En '1s/.*\+([0-9.]+)-.*/\1/p' >"$folder/version"
