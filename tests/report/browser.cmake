# Reports in headless Chromium, and names in Graphviz.
find_program(ASSAY_CHROMIUM NAMES chromium chromium-browser)
find_program(ASSAY_DOT dot)
set(pages ${CMAKE_CURRENT_BINARY_DIR}/pages)
configure_file(report/check.html ${pages}/check.html COPYONLY)

assay_executable(report_pages SOURCES report/pages.cpp LIBRARIES assay::io FLAGS -O0)
assay_executable(report_example SOURCES ${PROJECT_SOURCE_DIR}/examples/report.cpp LIBRARIES assay::io FLAGS -O0)
add_test(NAME report_pages COMMAND report_pages WORKING_DIRECTORY ${pages})
add_test(NAME report_example COMMAND report_example example.html WORKING_DIRECTORY ${pages})
set_tests_properties(report_pages report_example PROPERTIES FIXTURES_SETUP pages)

if(ASSAY_CHROMIUM)
  # Its sandbox does not start for root, and no name resolves, so nothing leaves the machine.
  add_test(NAME report_in_chromium
           COMMAND ${ASSAY_CHROMIUM} --headless --no-sandbox --disable-gpu --allow-file-access-from-files
                   --disable-background-networking --no-proxy-server "--host-resolver-rules=MAP * ~NOTFOUND"
                   --user-data-dir=${pages}/profile --dump-dom file://${pages}/check.html)
  set_tests_properties(report_in_chromium PROPERTIES FIXTURES_REQUIRED pages TIMEOUT 300
                       PASS_REGULAR_EXPRESSION ">8 pages, 0 faults<")
else()
  assay_skip(report_in_chromium "no Chromium; ./dev test adoption installs it")
endif()

if(ASSAY_DOT)
  add_test(NAME names_in_graphviz COMMAND ${ASSAY_DOT} -Tsvg ${pages}/names.dot)
  set_tests_properties(names_in_graphviz PROPERTIES FIXTURES_REQUIRED pages
                       PASS_REGULAR_EXPRESSION [[>&lt.script&gt.&amp.amp.\\N&quot...</text>]])
else()
  assay_skip(names_in_graphviz "no Graphviz; ./dev test adoption installs it")
endif()
