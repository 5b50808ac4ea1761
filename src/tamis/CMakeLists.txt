find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.4 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(OpenBLAS REQUIRED CONFIG)
find_package(re2 REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

# In their order of dependence: each folder uses only those before it.
set(folders base table text linalg stats infer expr models explain select steps recipe fit evaluate export report)
list(TRANSFORM folders APPEND /*.cc)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
add_library(tamis_core STATIC ${sources})
add_library(tamis::core ALIAS tamis_core)
target_include_directories(tamis_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_include_directories(tamis_core SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_compile_features(tamis_core PUBLIC cxx_std_20)
target_compile_definitions(tamis_core
  PUBLIC TAMIS_VERSION="${PROJECT_VERSION}"
  # Kernels keep vectors in arrays, which vectors of run-time length do not allow. The x86 targets that are left out
  # add nothing to the ones below them for these loops.
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_ALL_SVE|HWY_RVV|HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
target_link_libraries(tamis_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE hwy::hwy hwy::hwy_contrib ICU::uc ${OpenBLAS_LIBRARIES} re2::re2 TBB::tbb
    "$<BUILD_INTERFACE:FastFloat::fast_float;tomlplusplus::tomlplusplus>")
tamis_package_folder(plotly plotly)
tamis_embed(tamis_core plotly ${plotly}/package_data/plotly.min.js)
tamis_package_folder(lookups spacy_lookups_data)
set(forms ${CMAKE_CURRENT_BINARY_DIR}/irregular_forms.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/irregular_forms.py)
execute_process(COMMAND ${Python_EXECUTABLE} -X utf8 ${PROJECT_SOURCE_DIR}/tools/irregular_forms.py ${lookups}
  OUTPUT_VARIABLE listed COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${forms} CONTENT "@listed@" @ONLY)
tamis_embed(tamis_core irregular_forms ${forms})
tamis_embed(tamis_core page_html report/page/page.html)
tamis_embed(tamis_core page_style report/page/page.css)
set(scripts elements names plots columns summary highlights target quality information tree importance terms made comparison main)
list(TRANSFORM scripts REPLACE .+ report/page/\\0.js)
tamis_embed(tamis_core page_script ${scripts})

# What reads files without Arrow's library, and finds pictures. tamis::io and the Python module each hold these objects.
if(TAMIS_CLI OR TAMIS_PYTHON)
  include(${PROJECT_SOURCE_DIR}/cmake/reading.cmake)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS io/*.cc)
  set(with_arrow ${sources})
  list(FILTER sources EXCLUDE REGEX "/io/(columnar/|write(_behind)?\\.cc)")
  list(REMOVE_ITEM with_arrow ${sources})
  add_library(tamis_read OBJECT ${sources})
  target_link_libraries(tamis_read PUBLIC tamis_core ${TAMIS_READING_LIBRARIES})
  add_library(tamis_image OBJECT image/conversion.cc image/folder.cc image/journal.cc image/picture.cc image/walk.cc)
  target_link_libraries(tamis_image PUBLIC tamis_core ${CMAKE_DL_LIBS})
endif()

if(TAMIS_CLI)
  find_package(Arrow REQUIRED)
  find_package(Parquet REQUIRED)
  add_library(tamis_io STATIC ${with_arrow} $<TARGET_OBJECTS:tamis_read>)
  add_library(tamis::io ALIAS tamis_io)
  target_link_libraries(tamis_io
    PUBLIC tamis_core Arrow::arrow_shared
    PRIVATE ${TAMIS_READING_LIBRARIES} Parquet::parquet_shared)

  find_package(PkgConfig REQUIRED)
  pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp gmodule-2.0)
  find_library(HEIF_LIBRARY heif REQUIRED)
  find_package(TIFF REQUIRED)
  add_library(tamis_vips MODULE image/colours.cc image/vips_module.cc)
  target_include_directories(tamis_vips PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tamis_vips PRIVATE fmt::fmt PkgConfig::vips TIFF::TIFF ${HEIF_LIBRARY})
  set_target_properties(tamis_vips PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(tamis_image tamis_vips)
endif()
