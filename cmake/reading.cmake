# The libraries that reading files needs, apart from Arrow. tamis-config.cmake includes this too.
find_package(BZip2 REQUIRED)
find_package(EXPAT REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
# minizip's own CMake package asks for the headers of every compressor that it can use.
foreach(name minizip readstat zstd)
  find_library(TAMIS_${name}_LIBRARY ${name} REQUIRED)
  if(NOT TARGET tamis::${name})
    add_library(tamis::${name} UNKNOWN IMPORTED)
    set_target_properties(tamis::${name} PROPERTIES IMPORTED_LOCATION ${TAMIS_${name}_LIBRARY})
  endif()
endforeach()
set(TAMIS_READING_LIBRARIES
  BZip2::BZip2 EXPAT::EXPAT ICU::uc tamis::minizip tamis::readstat simdjson::simdjson ZLIB::ZLIB tamis::zstd)
