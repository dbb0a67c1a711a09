name: Install Ravel
description: Installs this run's package, and the optional targets that Debian and PyPI have

runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v8
      with:
        name: package
    - shell: bash
      run: |
        apt-get update --quiet=2
        apt-get install --yes --quiet=2 ./ravel_*.deb ca-certificates python3-pip cargo-web
        /usr/share/ravel/scripts/get iree swiftshader radv spirv-cross glslang naga
