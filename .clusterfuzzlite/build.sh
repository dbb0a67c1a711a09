#!/usr/bin/env bash
exec "$SRC/ravel/ci/oss-fuzz/build.sh"
