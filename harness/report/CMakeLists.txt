ravel_library(report DEPS ravel_conformance)

# The page carries its style sheet and its script.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.js)
file(READ page.css style)
file(READ page.js script)
file(CONFIGURE OUTPUT page_assets.inc @ONLY CONTENT [[
constexpr const char* page_style = R"asset(@style@)asset";
constexpr const char* page_script = R"asset(@script@)asset";
]])
target_include_directories(ravel_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
