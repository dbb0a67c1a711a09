ravel_library(reducers DEPS ravel_ir TEST_DEPS ravel_generators)
file(GLOB passes CONFIGURE_DEPENDS passes/*.cpp)
target_sources(ravel_reducers PRIVATE ${passes})
