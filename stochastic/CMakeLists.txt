ritzkit_library(stochastic)
target_link_libraries(ritzkit_stochastic PUBLIC ritzkit::common ritzkit::app) # The app for study/.
