# shellcheck shell=bash disable=SC2154 # scripts/get sets the variables.
# the newest naga, built with cargo from the source in Debian's unstable suite
need cargo "see https://rustup.rs"
from_unstable librust-naga-dev
crates=$folder/usr/share/cargo/registry
mkdir "$folder/program"
cp "$here"/{Cargo.toml,main.rs} "$folder/program"
NAGA_VERSION=$(basename "$crates"/naga-[0-9]* | cut -d- -f2) cargo install --quiet --offline --path "$folder/program" \
  --root "$folder" --config 'source.crates-io.replace-with="debian"' --config "source.debian.directory='$crates'"
find "$folder" -mindepth 1 -maxdepth 1 ! -name bin -exec rm -rf {} +
