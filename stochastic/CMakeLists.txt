ritzkit_library(stochastic)
target_link_libraries(ritzkit_stochastic PUBLIC ritzkit::common)

# The files of a folder share most of their template instances, so they are compiled together.
# The hot loops are in Eigen and in common/formula, and gain nothing from -O3 here.
set_target_properties(ritzkit_stochastic PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(ritzkit_stochastic PRIVATE $<$<CONFIG:Release>:-O2>)
foreach(folder . density families model reference study)
  file(GLOB sources ${folder}/*.cpp)
  string(REPLACE . top group ${folder})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
