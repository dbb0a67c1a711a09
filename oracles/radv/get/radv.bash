# shellcheck shell=bash
# the newest RADV, with the shim that stands in for a GPU, from Debian's unstable suite
from_unstable mesa-vulkan-drivers mesa-drm-shim
write_manifest usr/lib/x86_64-linux-gnu/libvulkan_radeon.so
