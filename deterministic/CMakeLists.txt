ritzkit_library(deterministic EXCLUDE "^fem/module/")
target_link_libraries(ritzkit_deterministic PUBLIC ritzkit::common)
