# Run by cpack once the files are staged: gives the archive the libraries that a server may lack.
if(CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

# The host's own: the C and C++ runtimes, which its drivers were built against; the OpenCL loader,
# which alone knows where those drivers are; and NVIDIA's libraries.
set(from_the_host "^ld-" "^lib(c|m|mvec|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so" "^libOpenCL"
                  "^lib(cuda|npp|nv)")

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(bundle ${root}/${CPACK_FB_PLUGIN_DIR}/bundled)

# Puts in bundled/NAME each library of the binary that is not among `from_the_host` or `provided`.
function(bundle_libraries binary provided result)
  cmake_path(GET binary STEM name)
  file(GET_RUNTIME_DEPENDENCIES MODULES ${binary} PRE_EXCLUDE_REGEXES ${from_the_host}
       POST_EXCLUDE_FILES ${provided} RESOLVED_DEPENDENCIES_VAR libraries)
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME soname)
    file(REAL_PATH ${library} file)
    file(MAKE_DIRECTORY ${bundle}/${name})
    file(COPY_FILE ${file} ${bundle}/${name}/${soname})
    bundle_licence(${file})
  endforeach()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

function(bundle_licence library)
  # dpkg knows some files of /usr/lib by their place in /lib.
  string(REGEX REPLACE "^/usr/" "*/" pattern ${library})
  execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${bundle}/licences/${package})
  else()
    message(WARNING "Found no licence to ship with ${library}")
  endif()
endfunction()

file(MAKE_DIRECTORY ${bundle}/licences)
bundle_libraries(${root}/bin/bench "" of_bench)
file(GLOB plugins ${root}/${CPACK_FB_PLUGIN_DIR}/*.so)
foreach(plugin IN LISTS plugins)
  bundle_libraries(${plugin} "${of_bench}" unused)
endforeach()
