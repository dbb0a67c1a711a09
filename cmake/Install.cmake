# The program finds share/ravel from its own path (harness/commands/installation.cpp), so an installation can be moved.
install(TARGETS ravel RUNTIME DESTINATION bin)
install(PROGRAMS ci/nightly DESTINATION bin RENAME ravel-nightly)
install(DIRECTORY corpus DESTINATION share/ravel PATTERN stored EXCLUDE)
install(PROGRAMS scripts/get DESTINATION share/ravel/scripts)
install(DIRECTORY docs DESTINATION share/doc/ravel)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/ravel OPTIONAL)

# An LLVM outside the loader's search path must still be found after installation.
set_target_properties(ravel PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(RAVEL_BUILD_TESTS)
  add_test(NAME installation.RunsTheNightlyJob COMMAND ${PROJECT_SOURCE_DIR}/ci/nightly_test ${PROJECT_BINARY_DIR})
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ravel)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fuzzing and conformance harness for control flow in GPU compilers and VMs")
set(CPACK_PACKAGE_DESCRIPTION "Ravel generates programs whose results are known, sends them through LLVM,
SPIRV-Tools, Vulkan drivers and IREE, and reduces each disagreement to a report.")
set(CPACK_PACKAGE_CONTACT "The Ravel project" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, graphviz, mesa-vulkan-drivers, spirv-tools")
if(TARGET ravel::llvm)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", llvm-${LLVM_VERSION_MAJOR}")
endif()
include(CPack)
