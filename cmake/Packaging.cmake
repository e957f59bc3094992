# What `cmake --install` and CPack put in place. There are no links, since krew refuses them.

include(GNUInstallDirs)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(TARGET hookfilter POST_BUILD
  COMMAND hookfilter __man > ${generated}/hookfilter.1
  COMMAND hookfilter completion bash > ${generated}/hookfilter
  COMMAND hookfilter completion zsh > ${generated}/_hookfilter
  COMMAND hookfilter completion fish > ${generated}/hookfilter.fish)

if(CMAKE_BUILD_TYPE STREQUAL "Release")
  target_link_options(hookfilter PRIVATE -s)
endif()

set(share ${CMAKE_INSTALL_DATADIR})
install(TARGETS hookfilter)
install(PROGRAMS $<TARGET_FILE:hookfilter> TYPE BIN RENAME kubectl-hookfilter)
install(PROGRAMS packaging/kubectl/kubectl_complete-hookfilter TYPE BIN)
install(DIRECTORY packaging/helm-post-renderer packaging/cso DESTINATION ${share}/hookfilter
        USE_SOURCE_PERMISSIONS)
install(FILES LICENSE DESTINATION ${share}/doc/hookfilter)
install(FILES ${generated}/hookfilter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/hookfilter DESTINATION ${share}/bash-completion/completions)
install(FILES ${generated}/_hookfilter DESTINATION ${share}/zsh/vendor-completions)
install(FILES ${generated}/hookfilter.fish DESTINATION ${share}/fish/vendor_completions.d)

string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME hookfilter-${PROJECT_VERSION}-${system}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The hookfilter maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Orders rendered manifests, repairs what breaks outside Helm, and converts hooks\nfor kubectl, Argo CD, kapp, Flux and other tools.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
if(NOT HOOKFILTER_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
