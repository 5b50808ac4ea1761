# The headers that docs/cpp.md lists, and those that they include.
set(headers
  explain/permutation.h explain/shap.h
  export/sql.h
  models/elastic_net.h models/forest.h models/linear.h
  recipe/apply.h recipe/plan.h recipe/plan_file.h recipe/prepare.h recipe/recipe.h recipe/row.h
  report/charts.h report/page.h report/report.h
  select/methods.h
  stats/entropy.h stats/information.h stats/pearson.h
  table/arrow_c.h table/source.h
  text/splitter.h text/terms.h)
if(TARGET tamis_io)
  list(APPEND headers io/read.h io/write.h)
endif()

set(installed)
while(headers)
  list(POP_FRONT headers header)
  if(header IN_LIST installed)
    continue()
  endif()
  list(APPEND installed ${header})
  set(path ${PROJECT_SOURCE_DIR}/src/tamis/${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${path} DESTINATION include/tamis/${folder} COMPONENT library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} includes REGEX "^#include \"tamis/")
  list(TRANSFORM includes REPLACE "^#include \"tamis/([^\"]+)\".*" "\\1")
  list(APPEND headers ${includes})
endwhile()
