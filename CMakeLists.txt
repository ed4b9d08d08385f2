cmake_minimum_required(VERSION 3.28.0...3.28.0 FATAL_ERROR)

project(LesionSelfTrain)

# The ExtensionsIndex and Utilities/make_archive.py read these as quoted literals.
# The addresses stand in until the project has a public one; see docs/releasing.md.
set(EXTENSION_HOMEPAGE "https://example.org/SlicerLesionSelfTrain")
set(EXTENSION_CONTRIBUTORS "The LesionSelfTrain contributors")
set(EXTENSION_DESCRIPTION "Segment and measure lesions from a click or a few strokes. Needs no GPU and no server.")
set(EXTENSION_ICONURL "https://example.org/SlicerLesionSelfTrain/raw/main/Resources/LesionSelfTrain.png")
set(EXTENSION_SCREENSHOTURLS "https://example.org/SlicerLesionSelfTrain/raw/main/Resources/Screenshots/preview.png")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(LesionSelfTrain)
install(FILES LICENSE DESTINATION ${Slicer_INSTALL_SHARE_DIR} COMPONENT RuntimeLibraries)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
